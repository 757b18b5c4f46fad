//! The `@@` line that opens a hunk, and the counts by which it bounds the lines below.
//!
//! unidiff's reader of this line panics on a number that is too large, and knows no merges.

use super::hunk::{HunkRange, Marker};

/// Far more than any real merge has.
const MAX_PARENTS: usize = 64;

/// `@@ -1,2 +1,3 @@ heading`, with one more `@` and `-` range for each further parent of a merge.
#[derive(Debug, PartialEq, Eq)]
pub struct HunkHeader<'a> {
    /// The range in the first parent.
    pub old: HunkRange,
    pub new: HunkRange,
    pub parents: usize,
    pub heading: &'a str,
}

impl<'a> HunkHeader<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let rest = line.trim_start_matches('@');
        let fence = &line[..line.len() - rest.len()];
        let parents = fence.len().saturating_sub(1);
        if !(1..=MAX_PARENTS).contains(&parents) {
            return None;
        }
        let (ranges, heading) = rest.split_once(fence)?;
        let mut ranges = ranges.split_ascii_whitespace();
        let old = ranges.next()?.strip_prefix('-')?;
        let new = ranges.nth(parents - 1)?.strip_prefix('+')?;
        Some(HunkHeader {
            old: parse_range(old)?,
            new: parse_range(new)?,
            parents,
            heading: heading.strip_prefix(' ').unwrap_or(heading),
        })
    }

    pub fn lines_due(&self) -> LinesDue {
        LinesDue {
            old: self.old.lines,
            new: self.new.lines,
        }
    }
}

/// `12,3`, or `12` for a single line.
fn parse_range(text: &str) -> Option<HunkRange> {
    let (start, lines) = text.split_once(',').unwrap_or((text, "1"));
    Some(HunkRange {
        start: start.parse().ok()?,
        lines: lines.parse().ok()?,
    })
}

/// How many more lines of the old and of the new file a hunk must show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LinesDue {
    old: u32,
    new: u32,
}

impl LinesDue {
    pub const NONE: LinesDue = LinesDue { old: 0, new: 0 };
    pub const ONE_OF_EACH: LinesDue = LinesDue { old: 1, new: 1 };

    /// Whether context alone could make up the rest.
    pub fn is_only_context(self) -> bool {
        self.old == self.new
    }

    /// What is due below a line with this marker; `None` if the hunk has no room for the line.
    pub fn after(mut self, marker: Marker) -> Option<LinesDue> {
        if matches!(marker, Marker::Context | Marker::Removed) {
            self.old = self.old.checked_sub(1)?;
        }
        if matches!(marker, Marker::Context | Marker::Added) {
            self.new = self.new.checked_sub(1)?;
        }
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_give_their_ranges_and_heading() {
        // The line; the old start and length, then the new; the parents; the heading.
        let cases = [
            ("@@ -1,2 +3,4 @@", [1, 2, 3, 4], 1, ""),
            ("@@ -7 +8 @@", [7, 1, 8, 1], 1, ""),
            ("@@ -0,0 +1 @@", [0, 0, 1, 1], 1, ""),
            ("@@ -1,2 +3,4 @@ int main()", [1, 2, 3, 4], 1, "int main()"),
            ("@@ -1,2 +3,4 @@  indented", [1, 2, 3, 4], 1, " indented"),
            ("@@ -1,2 +3,4 @@ a @@ b", [1, 2, 3, 4], 1, "a @@ b"),
            ("@@  -1,2\t+3,4@@", [1, 2, 3, 4], 1, ""),
            ("@@ -4294967295 +1 @@", [u32::MAX, 1, 1, 1], 1, ""),
            ("@@@ -1,2 -5,6 +3,4 @@@ turn", [1, 2, 3, 4], 2, "turn"),
            ("@@@@ -1 -2 -3 +4 @@@@", [1, 1, 4, 1], 3, ""),
        ];
        for (line, [old_start, old_lines, new_start, new_lines], parents, heading) in cases {
            let expected = HunkHeader {
                old: HunkRange {
                    start: old_start,
                    lines: old_lines,
                },
                new: HunkRange {
                    start: new_start,
                    lines: new_lines,
                },
                parents,
                heading,
            };
            assert_eq!(HunkHeader::parse(line), Some(expected), "{line}");
        }
    }

    #[test]
    fn other_lines_are_no_headers() {
        let lines = [
            "",
            "@@",
            "@ -1 +1 @",
            " @@ -1 +1 @@",
            "@@ -1 +1",
            "@@ -1 @@",
            "@@ +1 -1 @@",
            "@@ -1, +1 @@",
            "@@ is no hunk @@",
            "@@ -4294967296 +1 @@",
            "@@ -1 +١ @@",
            "@@@ -1 +1 @@@",
            "@@@ -1 -1 +1 @@",
        ];
        for line in lines {
            assert_eq!(HunkHeader::parse(line), None, "{line}");
        }
    }
}
