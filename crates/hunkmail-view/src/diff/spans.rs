//! Cuts a line into spans that each have one look.

use std::ops::Range;

use hunkmail_query::Query;

use super::syntax::{SyntaxToken, TokenRange};

/// A longer line is cut down in a list of results.
const EXCERPT_BYTES: usize = 300;
/// How much of an excerpt stands before the first match.
const LEAD_BYTES: usize = EXCERPT_BYTES / 3;

/// A part of a line.
#[derive(Clone, Copy, Debug)]
pub struct LineSpan<'a> {
    /// Straight from the mail: it still has to be escaped.
    pub text: &'a str,
    /// What it is in its language.
    pub token: Option<SyntaxToken>,
    /// It differs from the line that this one replaces or is replaced by.
    pub is_changed: bool,
    /// A search term matches it.
    pub is_match: bool,
}

const ELLIPSIS: LineSpan = LineSpan {
    text: "…",
    token: None,
    is_changed: false,
    is_match: false,
};

/// All that gives the parts of a line their looks. Within each layer, the ranges are in order and
/// apart.
#[derive(Default)]
pub(crate) struct Layers<'a> {
    pub tokens: &'a [TokenRange],
    pub changed: &'a [Range<usize>],
    pub matches: &'a [Range<usize>],
}

impl Layers<'_> {
    /// The whole text, cut wherever a range of any layer begins or ends.
    pub fn spans<'t>(&self, text: &'t str) -> Vec<LineSpan<'t>> {
        let mut cuts = vec![0, text.len()];
        let token_ranges = self.tokens.iter().map(|token| &token.range);
        for range in token_ranges.chain(self.changed).chain(self.matches) {
            cuts.extend([range.start, range.end]);
        }
        cuts.sort_unstable();
        cuts.dedup();

        let mut spans = Vec::new();
        for &[start, end] in cuts.array_windows() {
            spans.push(LineSpan {
                text: text.get(start..end).unwrap_or_default(),
                token: self.token_at(start),
                is_changed: covers(self.changed, start),
                is_match: covers(self.matches, start),
            });
        }
        spans
    }

    fn token_at(&self, at: usize) -> Option<SyntaxToken> {
        let found = self.tokens.iter().find(|token| token.range.contains(&at))?;
        Some(found.token)
    }
}

fn covers(ranges: &[Range<usize>], at: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= at);
    ranges.get(next).is_some_and(|range| range.contains(&at))
}

/// A line with only its matches marked.
pub fn marked_spans<'a>(text: &'a str, matches: &[Range<usize>]) -> Vec<LineSpan<'a>> {
    Layers {
        matches,
        ..Layers::default()
    }
    .spans(text)
}

/// A title or a line of a message, with the matches of a query if there is one.
pub fn marked_prose<'a>(text: &'a str, query: Option<&Query>) -> Vec<LineSpan<'a>> {
    match query {
        Some(query) => marked_spans(text, &query.marks_in_prose(text)),
        None => marked_spans(text, &[]),
    }
}

/// As [`marked_spans`], but a very long line is cut down to the surroundings of its first match.
pub fn excerpt<'a>(text: &'a str, matches: &[Range<usize>]) -> Vec<LineSpan<'a>> {
    if text.len() <= EXCERPT_BYTES {
        return marked_spans(text, matches);
    }
    let first_match = matches.first().map_or(0, |first| first.start);
    let start = text.floor_char_boundary(first_match.saturating_sub(LEAD_BYTES));
    let end = text.floor_char_boundary(start + EXCERPT_BYTES);
    let matches_inside: Vec<Range<usize>> = matches
        .iter()
        .take_while(|range| range.start < end)
        .map(|range| range.start - start..range.end.min(end) - start)
        .collect();

    let mut spans = marked_spans(&text[start..end], &matches_inside);
    if start > 0 {
        spans.insert(0, ELLIPSIS);
    }
    if end < text.len() {
        spans.push(ELLIPSIS);
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_the_surroundings_of_its_first_match() {
        let text = "é".repeat(200) + "lamp" + &"x".repeat(400);
        let spans = excerpt(&text, &[400..404, 590..700, 750..751]);
        let found: Vec<_> = spans
            .iter()
            .map(|span| (span.text, span.is_match))
            .collect();
        let want = [
            ("…", false),
            (&text[300..400], false),
            ("lamp", true),
            (&text[404..590], false),
            (&text[590..600], true),
            ("…", false),
        ];
        assert_eq!(found, want);
    }
}
