//! Where a rule for saved pages may look. A patched file may hold any text, a page's too:
//!
//! ```text
//! @@ -1,2 +1,2 @@
//!  [main]
//! -Next message
//! ```
//!
//! So a heading is sought only above the diff, a menu only outside its hunks, and nothing at all
//! in a diff or log that is as its program wrote it.

use crate::diff::hunk::Marker;
use crate::diff::hunk_header::{HunkHeader, LinesDue};
use crate::text::{self, TextLine};

const DIFF_OPENINGS: &[&str] = &[
    "diff -", "diff  -", "Index: ", "--- ", "*** ", "@@ -", "=== ",
];

pub fn opens_diff(line: &str) -> bool {
    // CVS's `*** empty log message ***` is a title.
    text::starts_with_any(line, DIFF_OPENINGS) && !line.trim_end().ends_with(" ***")
}

pub fn is_log_entry(line: &str) -> bool {
    let Some(rest) = line.strip_prefix("commit ") else {
        return false;
    };
    // A message may cite a commit too: `commit 1f3a5c7 upstream.`
    let name = rest.split(" (").next().unwrap_or(rest);
    name.len() >= 40 && !name.contains([' ', '.']) && !rest.contains("(\"")
}

/// The lines among which a heading may begin.
pub fn above_change<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    text::split_before(lines, |line| opens_diff(line) || is_log_entry(line)).0
}

/// The positions of the lines that belong to no whole hunk.
pub fn outside_hunks(lines: &[TextLine]) -> Vec<usize> {
    let mut outside = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        match whole_hunk(&lines[at..]) {
            Some(length) => at += length,
            None => {
                outside.push(at);
                at += 1;
            }
        }
    }
    outside
}

/// Where a page's foot may begin. A hunk that misses its counts may end anywhere.
pub fn below_last_hunk(lines: &[TextLine]) -> usize {
    match lines.iter().rposition(|line| line.starts_with("@@ -")) {
        Some(header) => header + whole_hunk(&lines[header..]).unwrap_or(0),
        None => 0,
    }
}

/// The length of the hunk that the lines open with, if it meets its counts as it stands.
fn whole_hunk(lines: &[TextLine]) -> Option<usize> {
    let mut due = HunkHeader::parse(lines.first()?)?.lines_due();
    let mut length = 1;
    while due != LinesDue::NONE {
        due = due.after(Marker::of(lines.get(length)?)?)?;
        length += 1;
    }
    Some(length)
}

/// Whether the lines open with a diff or with git's log, and are neither damaged nor cut.
pub fn is_program_output(lines: &[TextLine]) -> bool {
    let [first, .., last] = lines else {
        return false;
    };
    if text::starts_with_any(last, &["diff --git ", "Index: "]) {
        return false;
    }
    let has_indent = lines.iter().any(|line| line.starts_with([' ', '\t']));
    if is_log_entry(first) {
        // git pads this label, and a page that keeps the padding has kept the message's indent.
        let has_padding = lines.iter().any(|line| line.starts_with("Date:  "));
        let has_blank = lines.iter().any(|line| line.is_empty());
        return has_indent && has_blank || has_padding && !has_indent;
    }
    if !opens_diff(first) {
        return false;
    }
    for at in outside_hunks(lines) {
        let is_flat = !lines[at].starts_with(['@', ' ', '+']) && lines[at].contains(" @@ -");
        let lost_markers = !has_indent && text::starts_with_any(&lines[at], &["@@ -", "*****"]);
        if is_flat || lost_markers {
            return false;
        }
    }
    true
}
