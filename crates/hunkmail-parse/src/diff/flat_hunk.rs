//! Finds the lines of one hunk whose line breaks became spaces.
//!
//! ```text
//! @@ -1,2 +1,2 @@ int lit; -int t = a - 8; +int t = a + 12;
//! ```
//!
//! Any ` +` or ` -` may open a changed line or be an operator. Each gets a score from its
//! surroundings, and the best are taken in the numbers that the hunk's header demands.

use std::cmp::Reverse;

use super::hunk::{HunkBuilder, HunkRange, Marker};
use super::hunk_header::HunkHeader;
use crate::record::Hunk;
use crate::text::TextLine;

const NO_NEWLINE: &str = " \\ No newline at end of file";

/// A place where a changed line may begin.
#[derive(Clone, Copy)]
struct LineStart {
    at: usize,
    /// Above zero, a line probably begins here.
    score: i64,
}

/// A change in the number of removed lines. The added lines change with it, since the header
/// fixes the difference between the two.
#[derive(Clone, Copy)]
pub enum Adjustment {
    OneMore,
    OneFewer,
}

pub struct FlatHunk<'a> {
    old: HunkRange,
    new: HunkRange,
    /// All that follows the header.
    text: &'a str,
    /// Best first.
    minuses: Vec<LineStart>,
    /// Best first.
    pluses: Vec<LineStart>,
    /// How many of the minuses are taken.
    removed: usize,
}

impl<'a> FlatHunk<'a> {
    /// Takes as few lines as the header allows, and then more for as long as they look likely.
    pub fn parse(text: &'a str) -> Option<Self> {
        let HunkHeader {
            old,
            new,
            heading: text,
            ..
        } = HunkHeader::parse(text)?;
        let minuses = openings(text, '-');
        let fewest_removed = old.lines.saturating_sub(new.lines) as usize;
        let mut hunk = FlatHunk {
            old,
            new,
            text,
            removed: fewest_removed.min(minuses.len()),
            minuses,
            pluses: openings(text, '+'),
        };

        while let Some(gain) = hunk.gain(Adjustment::OneMore) {
            let changes_something = hunk.removed + hunk.added() > 0;
            if gain <= 0 && changes_something {
                break;
            }
            hunk.take(Adjustment::OneMore);
        }
        Some(hunk)
    }

    /// About the memory that reading the hunks of a text takes.
    pub fn bytes_for(text: &str) -> usize {
        let signs = text.matches(" +").count() + text.matches(" -").count();
        let hunks = text.matches(" @@ -").count();
        signs * size_of::<LineStart>() + hunks * (size_of::<FlatHunk>() + 2 * size_of::<Hunk>())
    }

    pub fn removed(&self) -> usize {
        self.removed
    }

    /// How many of the pluses are taken.
    fn added(&self) -> usize {
        let demanded = self.added_beside(self.removed).unwrap_or(0);
        demanded.min(self.pluses.len())
    }

    /// How many added lines the header demands beside so many removed ones.
    fn added_beside(&self, removed: usize) -> Option<usize> {
        (removed + self.new.lines as usize).checked_sub(self.old.lines as usize)
    }

    /// What the step would add to the hunk's score; `None` if it cannot be taken.
    pub fn gain(&self, step: Adjustment) -> Option<i64> {
        match step {
            Adjustment::OneMore => self.score_of_next_pair(self.removed),
            Adjustment::OneFewer => Some(-self.score_of_next_pair(self.removed.checked_sub(1)?)?),
        }
    }

    /// Takes a step that has a [`gain`](Self::gain).
    pub fn take(&mut self, step: Adjustment) {
        match step {
            Adjustment::OneMore => self.removed += 1,
            Adjustment::OneFewer => self.removed -= 1,
        }
    }

    /// The score of the best minus and plus that are left when `removed` minuses are taken.
    fn score_of_next_pair(&self, removed: usize) -> Option<i64> {
        if removed >= self.old.lines as usize {
            return None;
        }
        let minus = self.minuses.get(removed)?;
        let plus = self.pluses.get(self.added_beside(removed)?)?;
        Some(minus.score + plus.score)
    }

    /// Whether exactly the likely places were taken, and in the numbers that the header demands.
    pub fn is_certain(&self) -> bool {
        self.added_beside(self.removed) == Some(self.added())
            && leaves_no_doubt(&self.minuses, self.removed)
            && leaves_no_doubt(&self.pluses, self.added())
    }

    /// Whether the text has fewer signs than the header demands, as when it is cut short.
    pub fn lacks_changes(&self) -> bool {
        self.added_beside(self.removed) != Some(self.added()) || self.removed + self.added() == 0
    }

    pub fn build(&self) -> HunkBuilder {
        let taken = self.minuses[..self.removed]
            .iter()
            .chain(&self.pluses[..self.added()]);
        let mut cuts: Vec<usize> = taken.map(|opening| opening.at).collect();
        cuts.sort_unstable();
        cuts.push(self.text.len());

        let mut hunk = HunkBuilder::new(self.old, self.new, "");
        let has_context = self.removed < self.old.lines as usize;
        push_context(&mut hunk, &self.text[..cuts[0]]);
        for pair in cuts.windows(2) {
            let (sign, rest) = self.text[pair[0]..pair[1]].split_at(1);
            let marker = if sign == "+" {
                Marker::Added
            } else {
                Marker::Removed
            };
            let end = if let Some(remark) = rest.find(NO_NEWLINE) {
                remark
            } else if has_context {
                line_end(rest)
            } else {
                rest.len()
            };
            hunk.push(marker, TextLine::new(rest[..end].trim_end()));
            push_context(&mut hunk, &rest[end..]);
        }
        hunk
    }
}

fn leaves_no_doubt(openings: &[LineStart], taken: usize) -> bool {
    let likely = openings.iter().filter(|opening| opening.score > 0).count();
    taken == openings.len() || taken == likely
}

/// All the context between two changes becomes one line.
fn push_context(hunk: &mut HunkBuilder, context: &str) {
    let context = context.trim_start_matches(NO_NEWLINE).trim();
    if !context.is_empty() {
        hunk.push(Marker::Context, TextLine::new(context));
    }
}

/// Each `sign` that opens a word, the most likely first.
fn openings(text: &str, sign: char) -> Vec<LineStart> {
    let mut openings = Vec::new();
    for (at, _) in text.match_indices(sign) {
        let (before, after) = (&text[..at], &text[at + 1..]);
        if before.is_empty() || before.ends_with(' ') {
            let score = score_of_text_before(before.trim_end()) + score_of_text_after(after);
            openings.push(LineStart { at, score });
        }
    }
    openings.sort_by_key(|opening| Reverse(opening.score));
    openings
}

/// How much the text before a sign looks like the end of a line.
fn score_of_text_before(before: &str) -> i64 {
    let last_word = before.rsplit(' ').next().unwrap_or_default();
    match before.chars().last() {
        // `lit = 1; -`
        None | Some(';' | '{' | '}') => 4,
        // The end of a comment, or a changed line that is empty.
        _ if before.ends_with("*/") || matches!(last_word, "+" | "-") => 3,
        // `return -EINVAL` and `t = -1` go on with an operand.
        _ if last_word == "return" => -4,
        Some('=' | '(' | '*' | '/' | '<' | '?' | '[') => -4,
        // A label, a sentence or an `#include <…>` may end here.
        Some(':' | '.' | '>') => 1,
        _ => 0,
    }
}

/// How much the text after a sign looks like the start of a line.
fn score_of_text_after(after: &str) -> i64 {
    match after.as_bytes() {
        // An empty line, or an indent.
        [] | [b'\t', ..] | [b' ', b' ' | b'\t', ..] => 5,
        // `+=` and `->`
        [b'=' | b'>', ..] => -6,
        // `-1`
        [b'0'..=b'9', ..] => -2,
        // `a - b` and `++i`
        [b' ' | b'+' | b'-', ..] => -1,
        _ => 2,
    }
}

/// Where a changed line ends and context begins: at the gap that a context marker leaves,
/// or else after the first whole statement.
fn line_end(text: &str) -> usize {
    let code = text.trim_start();
    let indent = text.len() - code.len();
    match code.find("  ") {
        Some(gap) => indent + gap,
        None => indent + statement_end(code),
    }
}

fn statement_end(code: &str) -> usize {
    let mut depth: i64 = 0;
    for (at, byte) in code.bytes().enumerate() {
        match byte {
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' => depth -= 1,
            _ => {}
        }
        let (head, rest) = code.as_bytes().split_at(at + 1);
        let is_closed = depth <= 0 && (matches!(byte, b';' | b'}') || head.ends_with(b"*/"));
        let opens_block = depth == 1 && head.ends_with(b") {");
        if (is_closed || opens_block) && may_open_line(rest) {
            return head.len();
        }
    }
    code.len()
}

/// `lit = 1; /* on */` and `} else` stay on one line.
fn may_open_line(rest: &[u8]) -> bool {
    const CONTINUATIONS: &[&[u8]] = &[b" /*", b" //", b" else", b" while"];
    rest.starts_with(b" ") && !CONTINUATIONS.iter().any(|more| rest.starts_with(more))
}
