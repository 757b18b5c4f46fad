//! Gives a hunk's context lines back the space that a page took with all other indentation.
//!
//! ```text
//! @@ -1,2 +1,2 @@
//! -int period = 8;
//! +int period = 12;
//! int lit;
//! ```
//!
//! A context line that itself begins with a sign passes for a change, unless the counts tell. The
//! hunk then misses its counts, and is flagged by its reader.

use crate::diff::hunk::Marker;
use crate::diff::hunk_header::{HunkHeader, LinesDue};
use crate::diff::{path, remark};
use crate::text;

/// A hunk that lost its empty lines too ends before its counts do, at one of these.
const BELOW_HUNK: &[&str] = &[
    "@@",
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

/// How many lines of context diff puts around a change, unless it is told otherwise.
const USUAL_CONTEXT: usize = 3;

pub fn restore(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let mut restored = String::with_capacity(text.len() + lines.len());
    let mut rest = &lines[..];
    while let [line, below @ ..] = rest {
        push_line(&mut restored, "", line);
        let used = if let Some(header) = HunkHeader::parse(line)
            && header.parents == 1
        {
            restore_unified(&mut restored, &header, below)
        } else if let Some(length) = length_of_half(line) {
            restore_half(&mut restored, up_to_end(below, length))
        } else {
            0
        };
        rest = &below[used..];
    }
    restored
}

fn push_line(text: &mut String, lost: &str, line: &str) {
    if !line.is_empty() {
        text.push_str(lost);
    }
    text.push_str(line);
    text.push('\n');
}

/// The lines above whatever follows a hunk, and no more than `most`.
fn up_to_end<'l, 'a>(lines: &'l [&'a str], most: usize) -> &'l [&'a str] {
    let most = most.min(lines.len());
    let end = (0..most).find(|&at| ends_hunk(&lines[at..]));
    &lines[..end.unwrap_or(most)]
}

/// Writes the hunk's lines, and says how many it has.
fn restore_unified(restored: &mut String, header: &HunkHeader, below: &[&str]) -> usize {
    // Each side may end with a remark on its missing newline.
    let most = header.old.lines as usize + header.new.lines as usize + 2;
    let lines = up_to_end(below, most);
    let mut markers: Vec<Marker> = lines.iter().map(|line| marker(line)).collect();
    if !meets_counts(header, &markers) {
        take_edges_for_context(header, &mut markers);
    }
    let mut due = header.lines_due();
    for (at, (line, marker)) in lines.iter().zip(markers).enumerate() {
        let Some(due_below) = due.after(marker) else {
            return at;
        };
        due = due_below;
        let is_lost = marker == Marker::Context && !line.starts_with(' ');
        push_line(restored, if is_lost { " " } else { "" }, line);
    }
    lines.len()
}

fn marker(line: &str) -> Marker {
    Marker::of(line).unwrap_or(Marker::Context)
}

/// Whether the first lines are just those that the header declares.
fn meets_counts(header: &HunkHeader, markers: &[Marker]) -> bool {
    let mut due = header.lines_due();
    for marker in markers {
        match due.after(*marker) {
            Some(LinesDue::NONE) => return true,
            Some(due_below) => due = due_below,
            None => break,
        }
    }
    false
}

/// An item such as `- oil the gear` at the hunk's top or bottom is context, if the hunk then has
/// as many more lines as its header says. That holds even where empty lines were lost.
fn take_edges_for_context(header: &HunkHeader, markers: &mut Vec<Marker>) {
    let declared = i64::from(header.new.lines) - i64::from(header.old.lines);
    if growth(markers) == declared {
        return;
    }
    for (top, bottom) in [
        (USUAL_CONTEXT, USUAL_CONTEXT),
        (USUAL_CONTEXT, 0),
        (0, USUAL_CONTEXT),
    ] {
        if top + bottom >= markers.len() {
            continue;
        }
        let mut tried = markers.clone();
        tried[..top].fill(Marker::Context);
        tried[markers.len() - bottom..].fill(Marker::Context);
        let has_change = tried.iter().any(|marker| *marker != Marker::Context);
        if has_change && growth(&tried) == declared {
            *markers = tried;
            return;
        }
    }
}

fn growth(markers: &[Marker]) -> i64 {
    let count = |wanted| markers.iter().filter(|marker| **marker == wanted).count() as i64;
    count(Marker::Added) - count(Marker::Removed)
}

/// Writes one half of a context diff's hunk, and says how many lines it has.
fn restore_half(restored: &mut String, lines: &[&str]) -> usize {
    for line in lines {
        let is_marked = matches!(
            line.as_bytes(),
            [b'!' | b'+' | b'-'] | [b'!' | b'+' | b'-' | b' ', b' ', ..]
        );
        push_line(restored, if is_marked { "" } else { "  " }, line);
    }
    lines.len()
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
        || length_of_half(line).is_some()
        || line.starts_with("***************") && length_of_half(below).is_some()
        || line.starts_with("--- ") && below.starts_with("+++ ")
        || line.starts_with("commit ") && text::starts_with_any(below, &["Author:", "Merge:"])
        || line.starts_with("http") && below.starts_with("----------")
        || path::is_cvs_revision(first_word) && line.contains('/') && below.starts_with("Index: ")
        || line.trim_end() == "--" && !below.starts_with(['+', '-', '@'])
        || remark::is_truncation_mark(line) && !line.starts_with('*')
}

#[cfg(test)]
mod tests {
    use super::restore;

    #[test]
    fn context_gets_its_marker_as_far_as_the_counts_reach() {
        for (damaged, expected) in [
            (
                "@@ -1,2 +1 @@\n-a\nb\nBye\n",
                "@@ -1,2 +1 @@\n-a\n b\nBye\n",
            ),
            // Empty lines were lost too.
            (
                "@@ -1,4 +1,3 @@\n-a\nb\nIndex: c\n",
                "@@ -1,4 +1,3 @@\n-a\n b\nIndex: c\n",
            ),
            // The first item is context, or the hunk would not grow.
            (
                "@@ -2,4 +2,5 @@\n- a\nb\nc\n+d\ne\n",
                "@@ -2,4 +2,5 @@\n - a\n b\n c\n+d\n e\n",
            ),
            (
                "*** 1,2 ****\n! a\nb\n--- 1 ----\nb\n",
                "*** 1,2 ****\n! a\n  b\n--- 1 ----\n  b\n",
            ),
        ] {
            assert_eq!(restore(damaged), expected);
        }
    }
}
