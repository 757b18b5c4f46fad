//! Finds the files and hunks in a mail's lines.
//!
//! This module walks down the lines and offers each to the readers that may know it. A reader
//! takes a whole header or hunk at once, and hunks are bounded by their `@@` counts, so code that
//! looks like a header stays code. Only checked lines reach unidiff, which panics or misreads on
//! raw mail.

mod combined;
mod context;
pub mod cvs;
mod flat_hunk;
mod flattened;
mod fold;
mod found;
mod gap;
mod git;

pub mod hunk;
pub mod hunk_header;
mod joined;
mod other_tools;
pub mod path;
mod plain;
pub mod remark;
pub mod second_change;
mod splitter;
pub mod stat;

pub mod subversion;
mod unified;

use crate::budget::{Budget, MAX_ITEMS};
use crate::record::{File, Status};
use crate::text::TextLine;
pub use found::Diff;
use splitter::DiffSplitter;
pub use splitter::Style;

/// Reads what begins at the first line, and says how many lines that took. A reader that does
/// not know the line returns `None` and changes nothing.
type ReadDiffLines = fn(&mut DiffSplitter, &[TextLine]) -> Option<usize>;

pub fn parse(lines: &[TextLine], style: Style, budget: &Budget) -> Diff {
    split(DiffSplitter::new(style, budget), lines)
}

/// Reads a CVS diff, of which the lines in `lists` name the files.
pub fn parse_cvs<'a>(lines: &[TextLine<'a>], lists: &[TextLine<'a>], budget: &Budget) -> Diff {
    let mut splitter = DiffSplitter::new(Style::Cvs, budget);
    for line in lists {
        splitter
            .listed_words
            .extend(line.text.split([' ', '\t', '/']));
    }
    split(splitter, lines)
}

fn split<'a>(mut splitter: DiffSplitter<'a>, lines: &[TextLine<'a>]) -> Diff {
    let mut start = None;
    let mut at = 0;
    while at < lines.len() && splitter.files.len() <= MAX_ITEMS && !splitter.budget.is_spent() {
        let line = lines[at];
        let used = read_next(&mut splitter, &lines[at..]);
        match (used, start) {
            (Some(_), None) if !splitter.files.is_empty() => start = Some(at),
            (None, Some(_)) => splitter.keep_stray(line),
            _ => {}
        }
        if let Some(totals) = stat::DiffstatTotals::parse(&line) {
            splitter.stated_deletions = Some(totals.deletions as usize);
        }
        at += used.unwrap_or(1);
    }

    let mut diff = splitter.into_diff(start.unwrap_or(lines.len()));
    for file in &mut diff.files {
        if file.hunks.is_empty() && promises_hunks(file) {
            file.incomplete = true;
        }
    }
    diff
}

/// Asks the readers in turn, until one knows the first line.
fn read_next(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    if splitter.style == Style::Cvs
        && let Some(used) = cvs::read_whole_file(splitter, lines)
    {
        return Some(used);
    }
    for read in readers_for(&lines[0]) {
        if let Some(used) = read(splitter, lines) {
            return Some(used);
        }
    }
    remark::read(splitter, lines)
}

/// The readers that may know a line. Its first byte spares most prose from all of them.
fn readers_for(line: &str) -> &'static [ReadDiffLines] {
    match line.bytes().next() {
        Some(b'd') => &[
            flattened::read,
            git::read_header,
            other_tools::read_mercurial,
            plain::read_command,
        ],
        Some(b'@') => &[unified::read_hunk, combined::read_hunk],
        Some(b'*') => &[context::read_hunk, plain::read_context_names],
        Some(b'-') => &[flattened::read_unified, plain::read_unified_names],
        Some(b'+') => &[plain::read_new_name],
        Some(b'I') => &[plain::read_index],
        Some(b'=') => &[other_tools::read_bazaar, other_tools::read_gitlab],
        Some(b'[') => &[gap::read],
        Some(b'A' | b'C' | b'D' | b'M' | b'R') => &[subversion::read_file_header],
        Some(b'P') => &[subversion::read_properties],
        _ => &[],
    }
}

/// Whether the file's headers tell of a change that only hunks could show.
fn promises_hunks(file: &File) -> bool {
    if file.binary {
        return false;
    }
    let is_unexplained = file.status == Status::Modified
        && file.old_mode == file.new_mode
        && file.properties.is_none()
        && !file.directory;
    let has_content = git::blob_has_content(file.old_blob.as_deref())
        || git::blob_has_content(file.new_blob.as_deref());
    is_unexplained || (has_content && file.old_blob != file.new_blob)
}
