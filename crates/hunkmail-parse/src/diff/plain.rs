//! The file headers that diff itself writes, and that CVS, Subversion and quilt put above them.
//!
//! ```text
//! Index: lamp.c
//! ===================================================================
//! RCS file: /cvsroot/lamp/src/lamp.c,v
//! retrieving revision 1.1
//! diff -u -r1.1 lamp.c
//! --- lamp.c    1 Jun 2024 07:00:00 -0000
//! +++ lamp.c    3 Jun 2024 07:00:00 -0000
//! ```

use std::borrow::Cow;

use super::hunk_header::HunkHeader;
use super::path::{self, DiffNames};
use super::splitter::{DiffSplitter, HeaderState, HunkFormat, Style};
use super::unified::NARROWEST_MARGIN;
use super::{context, cvs};
use crate::record::{File, Status};
use crate::text::{self, TextLine};

/// `Index: lamp.c`, and the lines of detail below it.
pub fn read_index(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    const MAY_FOLLOW: &[&str] = &["====", "diff ", "--- ", "*** ", "RCS file", "<<Binary"];
    const DETAILS: &[&str] = &["====", "RCS file: ", "retrieving revision "];

    let name = path::as_written(lines[0].after("Index: ")?, lines.get(1)?);
    if !text::starts_with_any(&lines[1], MAY_FOLLOW) {
        return None;
    }
    let (details, _) =
        text::split_before(&lines[1..], |line| !text::starts_with_any(line, DETAILS));
    let (name, status) = split_status(name);
    let mut path = name.to_owned();
    if splitter.style == Style::Cvs
        && let Some(rcs_file) = text::field(details, "RCS file")
        && let Some(whole_path) = cvs::path_in_repository(rcs_file)
    {
        path = whole_path;
    }
    // svnlook heads a file without hunks again, above its properties.
    if let Some(last) = splitter.files.last()
        && last.path == path
        && last.hunks.is_empty()
    {
        splitter.headers = HeaderState::AfterPath;
    } else {
        splitter.push_file(File {
            incomplete: status != Status::Modified,
            ..File::new(path, status)
        });
        splitter.headers = HeaderState::AfterIndex;
    }
    Some(1 + details.len())
}

/// Subversion writes `Index: lamp.c (deleted)` where it leaves the content out.
fn split_status(name: &str) -> (&str, Status) {
    if let Some(name) = name.strip_suffix(" (added)") {
        (name, Status::Added)
    } else if let Some(name) = name.strip_suffix(" (deleted)") {
        (name, Status::Deleted)
    } else {
        (name, Status::Modified)
    }
}

/// The command that diff or CVS echoes above a file, such as `diff -ru old/lamp.c new/lamp.c`.
pub fn read_command(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    if !lines[0].starts_with("diff -") {
        return None;
    }
    if splitter.headers != HeaderState::Ended {
        if splitter.style == Style::Cvs
            && let Some(file) = splitter.files.last_mut()
        {
            cvs::read_revisions(file, &lines[0]);
        }
        return Some(1);
    }
    // With no header above, it is a command only if the names follow. It may have been wrapped.
    let is_wrapped = !text::starts_with_any(lines.get(1)?, &["---", "***"]);
    let command_lines = if is_wrapped { 2 } else { 1 };
    let below = &lines[command_lines..];
    let name_lines = match read_unified_names(splitter, below) {
        Some(used) => used,
        None => read_context_names(splitter, below)?,
    };
    Some(command_lines + name_lines)
}

/// `--- old` and `+++ new`.
pub fn read_unified_names(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    read_names(splitter, lines, HunkFormat::Unified)
}

/// `*** old` and `--- new`.
pub fn read_context_names(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    read_names(splitter, lines, HunkFormat::Context)
}

fn read_names(
    splitter: &mut DiffSplitter,
    lines: &[TextLine],
    format: HunkFormat,
) -> Option<usize> {
    let (old_mark, new_mark, hunk_opening) = match format {
        HunkFormat::Unified => ("---", "+++", "@@ -"),
        HunkFormat::Context => ("***", "---", context::HUNK_RULE),
    };
    let (old, below) = name_line(lines, old_mark, new_mark)?;
    let (new, below) = name_line(below, new_mark, hunk_opening)?;
    // With no header above, two such lines may be prose.
    let headers = splitter.headers;
    if headers == HeaderState::Ended && !text::first(below, 3).iter().any(opens_hunk) {
        return None;
    }

    let (old, new) = (old.as_ref(), new.as_ref());
    let names = DiffNames::parse(old, new);
    match splitter.files.last_mut() {
        Some(file) if headers != HeaderState::Ended => {
            // quilt's `Index: linux/lamp.c` carries the tree's name, which `--- linux.orig/lamp.c`
            // and `+++ linux/lamp.c` reveal.
            let may_be_quilt = headers == HeaderState::AfterIndex && splitter.style == Style::Plain;
            if may_be_quilt && names.differ_in_root() {
                file.path = names.path().into();
            }
            // A space before the tab outlasts a mail program that strips the ends of lines.
            if names.path().trim_end() == file.path {
                file.path = names.path().into();
            }
            if file.status == Status::Modified {
                file.status = names.status();
            }
        }
        _ => splitter.push_file(names.file()),
    }
    if splitter.style == Style::Cvs
        && let Some(file) = splitter.files.last_mut()
    {
        file.old_revision = file.old_revision.take().or(cvs::revision_after_name(old));
        file.new_revision = file.new_revision.take().or(cvs::revision_after_name(new));
    }
    splitter.headers = HeaderState::Ended;
    splitter.format = format;
    Some(lines.len() - below.len())
}

/// The text after the mark, and the lines below it. A mail program may have wrapped the line:
///
/// ```text
/// --- lamp-1.0/src/light/lens/fresnel.c    2024-06-01
/// 09:00:00.000000000 +0200
/// +++
/// lamp/src/light/lens/fresnel.c
/// ```
fn name_line<'l, 'a>(
    lines: &'l [TextLine<'a>],
    mark: &str,
    next_mark: &str,
) -> Option<(Cow<'a, str>, &'l [TextLine<'a>])> {
    let (line, below) = lines.split_first()?;
    let after_mark = line.after(mark)?;
    if !after_mark.is_empty() && !after_mark.starts_with(' ') {
        return None;
    }
    if let [tail, next, ..] = below
        && tail.starts_with(|c: char| c.is_alphanumeric() || "/.(".contains(c))
        && next.starts_with(next_mark)
        && line.len() + tail.len() > NARROWEST_MARGIN
    {
        let whole = format!("{} {}", after_mark.trim_end(), tail.text);
        return Some((whole.trim_start().to_owned().into(), &below[1..]));
    }
    Some((after_mark.strip_prefix(' ')?.into(), below))
}

/// People who paste a hunk into a reply often keep only the `+++` line above it.
pub fn read_new_name(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let name = lines[0].after("+++ ")?;
    HunkHeader::parse(lines.get(1)?)?;
    if splitter.headers == HeaderState::Ended {
        splitter.push_file(DiffNames::parse(name, name).file());
    }
    splitter.format = HunkFormat::Unified;
    Some(1)
}

fn opens_hunk(line: &TextLine) -> bool {
    line.starts_with("@@") || line.starts_with(context::HUNK_RULE)
}
