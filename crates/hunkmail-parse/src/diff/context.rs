//! Context diffs (`diff -c`), as CVS mails them, turned into unified hunks.
//!
//! ```text
//! ***************
//! *** 1,2 ****
//! ! int period = 8;
//!   int lit;
//! --- 1,2 ----
//! ! int period = 12;
//!   int lit;
//! ```

use super::fold;
use super::hunk::{HunkBuilder, HunkRange, MarkedLine, Marker};
use super::splitter::{DiffSplitter, HunkOrigin};
use crate::text::{self, TextLine};

/// The line that opens a hunk. A heading may follow it.
pub const HUNK_RULE: &str = "***************";
/// A marker and the space after it.
const MARKER_WIDTH: usize = 2;

/// How one half of a hunk is written.
struct HalfSyntax {
    before_range: &'static str,
    after_range: &'static str,
    /// Of a line that only this side has. `!` marks a changed line on either side.
    own_marker: u8,
}

const OLD: HalfSyntax = HalfSyntax {
    before_range: "*** ",
    after_range: " ****",
    own_marker: b'-',
};
const NEW: HalfSyntax = HalfSyntax {
    before_range: "--- ",
    after_range: " ----",
    own_marker: b'+',
};

pub fn read_hunk(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let heading = lines[0].after(HUNK_RULE)?.trim();
    if splitter.files.is_empty() {
        return None;
    }
    let below = &lines[1..];
    let halves = Halves::read(below)?;
    if let Some(used) = read_folded(splitter, heading, below, &halves) {
        return Some(1 + used);
    }
    splitter.add_hunk(halves.build(heading), HunkOrigin::AsMailed);
    // The old half's context may fill the counts of a new half in which the text ends.
    let new = &halves.new;
    let is_short = !new.lines.is_empty() && new.declared > Some(new.lines.len() as u32);
    if is_short
        && halves.mailed_lines == below.len()
        && let Some(file) = splitter.files.last_mut()
    {
        file.incomplete = true;
    }
    Some(1 + halves.mailed_lines)
}

/// Reads a hunk in which a server folded lines.
fn read_folded(
    splitter: &mut DiffSplitter,
    heading: &str,
    below: &[TextLine],
    as_mailed: &Halves,
) -> Option<usize> {
    if !below[..as_mailed.mailed_lines].iter().any(fold::is_long) || as_mailed.is_whole(below) {
        return None;
    }
    let (mailed, _) = text::split_before(below, |line| line.starts_with(HUNK_RULE));
    for sign in fold::SIGNS {
        let Some(joined) = fold::undo(mailed, sign) else {
            continue;
        };
        let lines = joined.lines();
        if let Some(halves) = Halves::read(&lines)
            && halves.is_whole(&lines)
        {
            splitter.add_hunk(halves.build(heading), HunkOrigin::Repaired);
            return Some(joined.mailed_lines(halves.mailed_lines));
        }
    }
    None
}

/// Reads the end of a hunk whose rule was left out, and says how many lines that took. With their
/// tops missing, the halves cannot be lined up, so each is a hunk of its own.
pub fn read_rest_of_hunk(splitter: &mut DiffSplitter, lines: &[TextLine]) -> usize {
    let old_start = usize::from(Half::read(lines, &OLD).is_some());
    let (old, from_new_range) =
        text::split_before(&lines[old_start..], |line| !is_in_half(&OLD, line));
    let mut new_start = 0;
    if Half::read(from_new_range, &NEW).is_some() {
        add_half(splitter, old, Marker::Removed);
        new_start = old_start + old.len() + 1;
    }
    let (new, below) = text::split_before(&lines[new_start..], |line| !is_in_half(&NEW, line));
    // A line that only an old half has leaves open which side the `!` lines are from.
    if below.first().is_some_and(|line| is_in_half(&OLD, line)) {
        return new_start;
    }
    let new = text::without_trailing_empty(new);
    add_half(splitter, new, Marker::Added);
    new_start + new.len()
}

fn is_in_half(side: &HalfSyntax, line: &TextLine) -> bool {
    is_marked_for(side, line) || is_remark(line)
}

fn add_half(splitter: &mut DiffSplitter, lines: &[TextLine], change: Marker) {
    if !lines.is_empty() {
        let marked: Vec<MarkedLine> = lines.iter().map(|line| take_apart(line, change)).collect();
        splitter.add_hunk(HunkBuilder::at_unknown_place(&marked), HunkOrigin::AsMailed);
    }
}

/// What stands below a hunk's rule.
struct Halves<'l, 'a> {
    old: Half<'l, 'a>,
    new: Half<'l, 'a>,
    mailed_lines: usize,
}

impl<'l, 'a> Halves<'l, 'a> {
    fn read(lines: &'l [TextLine<'a>]) -> Option<Self> {
        let old = Half::read(lines, &OLD)?;
        let mut mailed_lines = old.mailed_lines();
        let new = match Half::read(&lines[mailed_lines..], &NEW) {
            Some(new) => {
                mailed_lines += new.mailed_lines();
                new
            }
            None => Half::cut_off_below(&old),
        };
        Some(Halves {
            old,
            new,
            mailed_lines,
        })
    }

    fn build(&self, heading: &str) -> HunkBuilder {
        let Halves { old, new, .. } = self;
        let mut hunk = HunkBuilder::new(old.range(new), new.range(old), heading);
        interleave(&mut hunk, old.lines, new.lines);
        hunk
    }

    /// Whether the counts are met, and none of the lines that it was read from is left over.
    fn is_whole(&self, lines: &[TextLine]) -> bool {
        let ends_hunk = |line: &TextLine| {
            line.is_empty() || text::starts_with_any(line, &[HUNK_RULE, "Index: ", "diff ", "--- "])
        };
        lines.get(self.mailed_lines).is_none_or(ends_hunk) && self.build("").is_whole()
    }
}

/// The old or the new half of a hunk. A half without changes is mailed without its lines.
struct Half<'l, 'a> {
    start: u32,
    /// `None` for a range of one number, which means one line, or none.
    declared: Option<u32>,
    lines: &'l [TextLine<'a>],
}

impl<'l, 'a> Half<'l, 'a> {
    fn read(lines: &'l [TextLine<'a>], side: &HalfSyntax) -> Option<Self> {
        let (range, below) = lines.split_first()?;
        let range = range.after(side.before_range)?.trim_end();
        let range = range.strip_suffix(side.after_range)?;
        let (start, declared) = match range.split_once(',') {
            Some((first, last)) => {
                let first: u32 = first.parse().ok()?;
                let last: u32 = last.parse().ok()?;
                (first, Some(last.saturating_add(1).saturating_sub(first)))
            }
            None => (range.parse().ok()?, None),
        };
        Some(Half {
            start,
            declared,
            lines: own_lines(below, side, declared.unwrap_or(1)),
        })
    }

    /// Stands in for a new half that the mail lacks. It declares more lines than there are, so
    /// that the hunk counts as cut.
    fn cut_off_below(old: &Half) -> Self {
        Half {
            start: old.start,
            declared: Some(old.lines.len() as u32 + 1),
            lines: &[],
        }
    }

    /// With the line that gives the range.
    fn mailed_lines(&self) -> usize {
        1 + self.lines.len()
    }

    fn range(&self, other: &Half) -> HunkRange {
        let lines = match self.declared {
            Some(declared) => declared,
            None if !self.lines.is_empty() || other.lines.iter().any(is_context) => 1,
            None => 0,
        };
        HunkRange {
            start: self.start,
            lines,
        }
    }
}

/// Those of the lines below a range that are its half's.
fn own_lines<'l, 'a>(
    below: &'l [TextLine<'a>],
    side: &HalfSyntax,
    mut due: u32,
) -> &'l [TextLine<'a>] {
    let mut count = 0;
    for line in below {
        if !line.starts_with("\\ ") {
            if due == 0 || !is_marked_for(side, line) {
                break;
            }
            due -= 1;
        }
        count += 1;
    }
    let lines = &below[..count];
    // Blank lines below a half that was cut or left out are not its lines.
    if due > 0 {
        text::without_trailing_empty(lines)
    } else if lines.iter().all(is_context) {
        &[]
    } else {
        lines
    }
}

/// An empty line is context that lost its spaces.
fn is_marked_for(side: &HalfSyntax, line: &TextLine) -> bool {
    match line.as_bytes() {
        [] => true,
        [marker] | [marker, b' ' | b'\t', ..] => [b' ', b'!', side.own_marker].contains(marker),
        _ => false,
    }
}

fn is_context(line: &TextLine) -> bool {
    line.is_empty() || line.starts_with(' ')
}

fn is_remark(line: &TextLine) -> bool {
    line.starts_with('\\')
}

/// Walks down both halves: the old changes, the new changes, one shared line, and so on.
fn interleave(hunk: &mut HunkBuilder, mut old: &[TextLine], mut new: &[TextLine]) {
    loop {
        old = push_changes(hunk, Marker::Removed, old);
        new = push_changes(hunk, Marker::Added, new);
        let shared = match (old, new) {
            ([line, ..], _) => line.skip(MARKER_WIDTH),
            ([], [line, ..]) => line.skip(MARKER_WIDTH),
            ([], []) => return,
        };
        hunk.push(Marker::Context, shared);
        old = text::skip(old, 1);
        new = text::skip(new, 1);
        // Both halves repeat `\ No newline at end of file` below a shared last line.
        if old.first().is_some_and(is_remark) && new.first().is_some_and(is_remark) {
            new = &new[1..];
        }
    }
}

/// Pushes the lines above the next context line, and returns the rest.
fn push_changes<'l, 'a>(
    hunk: &mut HunkBuilder,
    marker: Marker,
    lines: &'l [TextLine<'a>],
) -> &'l [TextLine<'a>] {
    let (changes, rest) = text::split_before(lines, is_context);
    for line in changes {
        let MarkedLine { marker, content } = take_apart(line, marker);
        hunk.push(marker, content);
    }
    rest
}

/// `change` is what a changed line means in the line's half.
fn take_apart<'a>(line: &TextLine<'a>, change: Marker) -> MarkedLine<'a> {
    let (marker, content) = if is_remark(line) {
        (Marker::NoNewline, line.skip(1))
    } else if is_context(line) {
        (Marker::Context, line.skip(MARKER_WIDTH))
    } else {
        (change, line.skip(MARKER_WIDTH))
    };
    MarkedLine { marker, content }
}
