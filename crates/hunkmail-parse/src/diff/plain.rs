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

use super::path::Names;
use super::splitter::{Format, Headers, Splitter};
use super::style::Style;
use super::{context, cvs};
use crate::record::{File, Status};
use crate::text::{self, Line};

/// `Index: lamp.c`, and the lines of detail below it.
pub fn read_index(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    const MAY_FOLLOW: &[&str] = &["====", "diff ", "--- ", "*** ", "RCS file"];
    const DETAILS: &[&str] = &["====", "RCS file: ", "retrieving revision "];

    let name = lines[0].after("Index: ")?.trim();
    if !text::starts_with_any(lines.get(1)?, MAY_FOLLOW) {
        return None;
    }
    let (details, _) =
        text::split_before(&lines[1..], |line| !text::starts_with_any(line, DETAILS));
    let mut path = without_status(name).to_owned();
    if splitter.style == Style::Cvs
        && let Some(rcs_file) = text::field(details, "RCS file")
        && let Some(whole_path) = cvs::path_in_repository(rcs_file)
    {
        path = whole_path;
    }
    splitter.files.push(File::new(path, Status::Modified));
    splitter.headers = Headers::AfterIndex;
    Some(1 + details.len())
}

/// Subversion writes `Index: lamp.c (deleted)` where it leaves the content out.
fn without_status(name: &str) -> &str {
    name.strip_suffix(" (added)")
        .or(name.strip_suffix(" (deleted)"))
        .unwrap_or(name)
}

/// The command that diff or CVS echoes above a file, such as `diff -ru old/lamp.c new/lamp.c`.
pub fn read_command(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    if !lines[0].starts_with("diff -") {
        return None;
    }
    if splitter.headers != Headers::Ended {
        if splitter.style == Style::Cvs
            && let Some(file) = splitter.files.last_mut()
        {
            cvs::read_revisions(file, &lines[0]);
        }
        return Some(1);
    }
    // With no header above, it is a command only if the names follow. It may have been wrapped.
    let names_follow = text::first(&lines[1..], 2)
        .iter()
        .any(|line| text::starts_with_any(line, &["+++ ", "*** "]));
    if !names_follow {
        return None;
    }
    let is_wrapped = !text::starts_with_any(&lines[1], &["--- ", "*** "]);
    let command_lines = if is_wrapped { 2 } else { 1 };
    let below = &lines[command_lines..];
    let name_lines = match read_unified_names(splitter, below) {
        Some(used) => used,
        None => read_context_names(splitter, below)?,
    };
    Some(command_lines + name_lines)
}

/// `--- old` and `+++ new`.
pub fn read_unified_names(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    read_names(splitter, lines, Format::Unified)
}

/// `*** old` and `--- new`.
pub fn read_context_names(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    read_names(splitter, lines, Format::Context)
}

fn read_names(splitter: &mut Splitter, lines: &[Line], format: Format) -> Option<usize> {
    let [old, new, below @ ..] = lines else {
        return None;
    };
    let (old, new) = match format {
        Format::Unified => (old.after("--- ")?, new.after("+++ ")?),
        Format::Context => (old.after("*** ")?, new.after("--- ")?),
    };
    // With no header above, two such lines may be prose.
    let headers = splitter.headers;
    if headers == Headers::Ended && !text::first(below, 3).iter().any(opens_hunk) {
        return None;
    }

    let names = Names::parse(old, new);
    match splitter.files.last_mut() {
        Some(file) if headers != Headers::Ended => {
            // quilt's `Index: linux/lamp.c` carries the tree's name, which `--- linux.orig/lamp.c`
            // and `+++ linux/lamp.c` reveal.
            let may_be_quilt = headers == Headers::AfterIndex && splitter.style == Style::Plain;
            if may_be_quilt && names.differ_in_root() {
                file.path = names.path().into();
            }
            if file.status == Status::Modified {
                file.status = names.status();
            }
        }
        _ => splitter.files.push(names.file()),
    }
    if splitter.style == Style::Cvs
        && let Some(file) = splitter.files.last_mut()
    {
        file.old_revision = file.old_revision.take().or(cvs::revision_after_name(old));
        file.new_revision = file.new_revision.take().or(cvs::revision_after_name(new));
    }
    splitter.headers = Headers::Ended;
    splitter.format = format;
    Some(2)
}

fn opens_hunk(line: &Line) -> bool {
    line.starts_with("@@") || line.starts_with(context::HUNK_RULE)
}
