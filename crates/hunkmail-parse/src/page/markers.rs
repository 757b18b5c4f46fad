//! Gives a hunk's context lines back the space that a page took with all other indentation.
//!
//! ```text
//! @@ -1,2 +1,2 @@
//! -int period = 8;
//! +int period = 12;
//! int lit;
//! ```
//!
//! A context line that itself begins with a sign passes for a change. The hunk then misses its
//! counts, and is flagged by its reader.

use crate::diff::hunk::Marker;
use crate::diff::hunk_header::{HunkHeader, LinesDue};
use crate::diff::{path, remark};
use crate::text;

/// A hunk that lost its empty lines too ends before its counts do, at one of these.
const BELOW_HUNK: &[&str] = &[
    "@@ -",
    "diff -",
    "diff  -",
    "Index: ",
    "Modified: ",
    "Added: ",
    "Deleted: ",
    "Removed: ",
    "Copied: ",
    "Propchange: ",
    "Property changes on: ",
    "=== ",
    "=====================================",
    "_______________________________________________",
    "-------------- next part",
    "Patches currently in ",
    "This was sent by the SourceForge",
    "hooks/post-receive",
];

#[derive(Clone, Copy)]
enum Place {
    Outside,
    InUnifiedHunk(LinesDue),
    /// In one half of a context diff's hunk, with so many lines to come.
    InHalf(usize),
}

pub fn restore(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let mut restored = String::with_capacity(text.len() + lines.len());
    let mut place = Place::Outside;
    for (at, line) in lines.iter().enumerate() {
        if let Some(header) = HunkHeader::parse(line)
            && header.parents == 1
        {
            place = Place::InUnifiedHunk(header.lines_due());
        } else if let Some(length) = length_of_half(line) {
            place = Place::InHalf(length);
        } else if ends_hunk(&lines[at..]) {
            place = Place::Outside;
        } else {
            let lost;
            (lost, place) = step(place, line);
            restored.push_str(lost);
        }
        restored.push_str(line);
        restored.push('\n');
    }
    restored
}

/// What the line has lost, and the place of the line below.
fn step(place: Place, line: &str) -> (&'static str, Place) {
    match place {
        Place::Outside | Place::InHalf(0) => ("", Place::Outside),
        Place::InHalf(due) => match line.as_bytes() {
            [] | [b'!' | b'+' | b'-'] | [b'!' | b'+' | b'-', b' ', ..] => {
                ("", Place::InHalf(due - 1))
            }
            _ => ("  ", Place::InHalf(due - 1)),
        },
        Place::InUnifiedHunk(due) => {
            let (lost, marker) = match line.as_bytes() {
                [b'+', ..] => ("", Marker::Added),
                [b'-', ..] => ("", Marker::Removed),
                [b'\\', b' ', ..] => ("", Marker::NoNewline),
                [] => ("", Marker::Context),
                _ => (" ", Marker::Context),
            };
            match due.after(marker) {
                Some(due) => (lost, Place::InUnifiedHunk(due)),
                None => ("", Place::Outside),
            }
        }
    }
}

/// `*** 1,3 ****` or `--- 1,3 ----`
fn length_of_half(line: &str) -> Option<usize> {
    let range = match line.strip_prefix("*** ") {
        Some(rest) => rest.strip_suffix(" ****")?,
        None => line.strip_prefix("--- ")?.strip_suffix(" ----")?,
    };
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    last.checked_sub(first)?.checked_add(1)
}

fn ends_hunk(lines: &[&str]) -> bool {
    let line = lines[0];
    let below = lines.get(1).copied().unwrap_or_default();
    let first_word = line.split(' ').next().unwrap_or_default();
    text::starts_with_any(line, BELOW_HUNK)
        || line.starts_with("***************") && length_of_half(below).is_some()
        || line.starts_with("--- ") && below.starts_with("+++ ")
        || line.starts_with("commit ") && text::starts_with_any(below, &["Author:", "Merge:"])
        || line.starts_with("http") && below.starts_with("----------")
        || path::is_cvs_revision(first_word) && line.contains('/') && below.starts_with("Index: ")
        || line.trim_end() == "--" && !below.starts_with(['+', '-', '@'])
        || remark::is_truncation_mark(line) && !line.starts_with('*')
}
