//! Paints a diff: gives each line of a hunk its syntax, its changed words and its matches.

use std::borrow::Cow;
use std::ops::Range;
use std::{iter, ptr};

use hunkmail_parse::{File, Line, Record};
use hunkmail_query::{FileTerms, MatchedTerms, Query};

use super::limits::PaintLimits;
use super::spans::{Layers, LineSpan};
use super::syntax::{self, Highlighter, TokenRange};
use super::words;

/// A painted line takes many times its size, so a hunk past either of these is painted in stretches.
const STRETCH_LINES: usize = 20_000;
const STRETCH_BYTES: usize = 1 << 20;

/// A line of a hunk, in spans.
pub struct PaintedLine<'a> {
    /// The marker and the numbers.
    pub line: Line<'a>,
    /// Among its hunk's lines.
    pub index: usize,
    /// The whole text.
    pub spans: Vec<LineSpan<'a>>,
    /// For a removed line, the position of the added line that replaces it.
    pub(crate) partner: Option<usize>,
}

/// Paints the hunks of one record.
pub struct Painter<'a> {
    reasons: Option<MatchedTerms<'a>>,
    /// Finding a file's terms reads all its hunks, so those of the latest file are kept.
    latest_terms: Option<FileTerms<'a>>,
    limits: PaintLimits,
}

impl<'a> Painter<'a> {
    /// It marks the matches of the query, if there is one.
    pub fn new(record: &'a Record, query: Option<&'a Query>, limits: PaintLimits) -> Self {
        Painter {
            reasons: query.map(|query| MatchedTerms::of(query, record)),
            latest_terms: None,
            limits,
        }
    }

    /// The lines of the file's hunk at this position: all at once, or those of a huge hunk in
    /// stretches. Only lines of one stretch can be partners.
    pub fn hunk(
        &mut self,
        file: &'a File,
        position: usize,
    ) -> impl Iterator<Item = Vec<PaintedLine<'a>>> {
        let mut lines = file.hunks[position].lines();
        let mut done = 0;
        iter::from_fn(move || {
            let painted = self.paint(file, next_stretch(&mut lines)?, done);
            done += painted.len();
            Some(painted)
        })
    }

    /// Only these lines of the hunk.
    pub fn part_of_hunk(
        &mut self,
        file: &'a File,
        position: usize,
        part: Range<usize>,
    ) -> Vec<PaintedLine<'a>> {
        let hunk = &file.hunks[position];
        let lines = hunk.lines().take(part.end).skip(part.start);
        self.paint(file, lines.collect(), part.start)
    }

    fn paint(
        &mut self,
        file: &'a File,
        lines: Vec<Line<'a>>,
        first: usize,
    ) -> Vec<PaintedLine<'a>> {
        let coloured = lines.len().min(self.limits.coloured_lines);
        self.limits.coloured_lines -= coloured;
        let tokens = tokens_of_each(&file.path, &lines[..coloured], self.limits);
        let changes = words::changes(&lines, self.limits);

        let mut painted = Vec::new();
        for (index, (line, change)) in lines.into_iter().zip(changes).enumerate() {
            let layers = Layers {
                tokens: tokens.get(index).map_or(&[], Vec::as_slice),
                changed: &change.ranges,
                matches: &self.matches_in(file, &line),
            };
            painted.push(PaintedLine {
                line,
                index: first + index,
                spans: layers.spans(line.text),
                partner: change.partner,
            });
        }
        painted
    }

    fn matches_in(&mut self, file: &'a File, line: &Line) -> Vec<Range<usize>> {
        let Some(reasons) = &self.reasons else {
            return Vec::new();
        };
        let terms = match &mut self.latest_terms {
            Some(terms) if ptr::eq(terms.file, file) => terms,
            latest => latest.insert(reasons.in_file(file)),
        };
        terms.marks_in(line)
    }
}

/// Paints a file's lines with their syntax. `None` stands for lines that are not known.
pub fn paint_file<'a>(
    path: &str,
    lines: &'a [Option<Cow<str>>],
    limits: PaintLimits,
) -> Vec<Vec<LineSpan<'a>>> {
    let grammar = syntax::grammar(path);
    let mut highlighter = grammar.map(Highlighter::new);
    let mut painted = Vec::new();
    for line in lines {
        let Some(text) = line else {
            // A comment may end in the gap.
            highlighter = grammar.map(Highlighter::new);
            painted.push(Vec::new());
            continue;
        };
        let tokens = match &mut highlighter {
            Some(highlighter) if limits.allows_colours() => highlighter.read(text),
            _ => Vec::new(),
        };
        let layers = Layers {
            tokens: &tokens,
            ..Layers::default()
        };
        painted.push(layers.spans(text));
    }
    painted
}

fn next_stretch<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Option<Vec<Line<'a>>> {
    let mut stretch = Vec::new();
    let mut bytes = 0;
    for line in lines.take(STRETCH_LINES) {
        stretch.push(line);
        bytes += line.text.len();
        if bytes >= STRETCH_BYTES {
            break;
        }
    }
    if stretch.is_empty() {
        return None;
    }
    Some(stretch)
}

/// The tokens of each line; nothing at all if no grammar knows the file.
fn tokens_of_each(path: &str, lines: &[Line], limits: PaintLimits) -> Vec<Vec<TokenRange>> {
    // Asking for a grammar loads them all.
    if lines.is_empty() {
        return Vec::new();
    }
    let Some(grammar) = syntax::grammar(path) else {
        return Vec::new();
    };
    // The old and the new text are read apart, since a comment may open in only one of them.
    let mut old = Highlighter::new(grammar);
    let mut new = Highlighter::new(grammar);
    let has_removals = lines.iter().any(|line| line.marker == '-');
    let mut tokens = Vec::new();
    for line in lines {
        if !limits.allows_colours() {
            break;
        }
        if line.marker == ' ' && has_removals {
            old.read(line.text);
        }
        tokens.push(match line.marker {
            '-' => old.read(line.text),
            '+' | ' ' => new.read(line.text),
            _ => Vec::new(),
        });
    }
    tokens
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::Hunk;

    use super::*;

    #[test]
    fn past_its_deadlines_the_text_is_whole_but_plain() {
        let (mut file, mut hunk) = (File::default(), Hunk::default());
        hunk.text = "-int period = 8;\n+int period = 12;\n".into();
        file.path = "lamp.c".into();
        file.hunks.push(hunk);
        let record = Record::default();
        for (deadline, is_painted) in [(None, true), (Some(std::time::Instant::now()), false)] {
            let mut limits = PaintLimits::of_a_page();
            (limits.colours_until, limits.words_until) = (deadline, deadline);
            let mut painter = Painter::new(&record, None, limits);
            let spans = painter.part_of_hunk(&file, 0, 0..2).remove(1).spans;
            let text: String = spans.iter().map(|span| span.text).collect();
            assert_eq!(text, "int period = 12;");
            assert_eq!(spans.iter().any(|span| span.token.is_some()), is_painted);
            assert_eq!(spans.iter().any(|span| span.is_changed), is_painted);
        }
    }
}
