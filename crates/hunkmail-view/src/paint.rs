//! Cuts lines into spans that each have one look.

use std::collections::HashMap;
use std::ops::Range;

use hunkmail_parse::{File, Line, Record};
use hunkmail_query::{Query, Side};

use crate::syntax::{self, Reader, Token};
use crate::words::{self, Ranges};

/// Past this many lines of one record, syntax colours would cost more than about a second.
const MAX_COLOURED_LINES: usize = 3000;

/// A part of a line.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    /// Straight from the mail: it still has to be made harmless.
    pub text: &'a str,
    /// What it is in its language.
    pub token: Option<Token>,
    /// It differs from the line that this one replaces or is replaced by.
    pub is_changed: bool,
    /// A search term matches it.
    pub is_match: bool,
}

/// A line of a hunk, in spans.
pub struct PaintedLine<'a> {
    /// The marker and the numbers.
    pub line: Line<'a>,
    /// The whole text.
    pub spans: Vec<Span<'a>>,
    /// For a removed line, the position of the added line that replaces it.
    partner: Option<usize>,
}

/// Where a query matches in a record's hunks, by path, hunk and line.
#[derive(Default)]
pub struct Marks<'a>(HashMap<(&'a str, (usize, usize)), Ranges>);

impl<'a> Marks<'a> {
    /// The matches of a query, if there is one.
    pub fn of(query: Option<&Query>, record: &'a Record) -> Self {
        let places = query
            .into_iter()
            .flat_map(|query| query.places(record))
            .filter(|place| place.side != Side::Function);
        Marks(
            places
                .filter_map(|place| {
                    Some(((place.file?.path.as_str(), place.position), place.ranges))
                })
                .collect(),
        )
    }
}

/// Paints the hunks of one record.
pub struct Painter<'a> {
    marks: Marks<'a>,
    coloured_lines_left: usize,
    has_colours: bool,
}

impl<'a> Painter<'a> {
    /// Without colours, lines are still paired, but no grammar is loaded.
    pub fn new(marks: Marks<'a>, has_colours: bool) -> Self {
        Painter {
            marks,
            coloured_lines_left: MAX_COLOURED_LINES,
            has_colours,
        }
    }

    /// The lines of the file's hunk at this position.
    pub fn hunk(&mut self, file: &'a File, position: usize) -> Vec<PaintedLine<'a>> {
        self.part_of_hunk(file, position, 0..usize::MAX)
    }

    /// Only these lines of the hunk.
    pub fn part_of_hunk(
        &mut self,
        file: &'a File,
        position: usize,
        part: Range<usize>,
    ) -> Vec<PaintedLine<'a>> {
        let lines: Vec<_> = file.hunks[position]
            .lines()
            .take(part.end)
            .skip(part.start)
            .collect();
        let (changed, partners) = changed_words(&lines);
        let grammar = (self.has_colours && self.coloured_lines_left > 0)
            .then(|| syntax::grammar(&file.path))
            .flatten();
        let mut readers = grammar.map(|grammar| (Reader::new(grammar), Reader::new(grammar)));
        let has_removals = lines.iter().any(|line| line.marker == '-');
        let paint = |(at, line): (usize, &Line<'a>)| {
            let tokens = match (&mut readers, line.marker) {
                _ if self.coloured_lines_left == 0 => Vec::new(),
                (Some((old, _)), '-') => old.tokens(line.text),
                (Some((_, new)), '+') => new.tokens(line.text),
                (Some((old, new)), ' ') => {
                    has_removals.then(|| old.tokens(line.text));
                    new.tokens(line.text)
                }
                _ => Vec::new(),
            };
            self.coloured_lines_left = self.coloured_lines_left.saturating_sub(1);
            let matches = self
                .marks
                .0
                .get(&(file.path.as_str(), (position, part.start + at)))
                .map_or(&[][..], Vec::as_slice);
            PaintedLine {
                line: *line,
                spans: spans(line.text, &tokens, &changed[at], matches),
                partner: partners[at],
            }
        };
        lines.iter().enumerate().map(paint).collect()
    }
}

/// For each line, the parts that changed and, if it is a removed one, its partner.
fn changed_words(lines: &[Line]) -> (Vec<Ranges>, Vec<Option<usize>>) {
    let (mut changed, mut partners) = (vec![Vec::new(); lines.len()], vec![None; lines.len()]);
    let mut start = 0;
    for run in lines.chunk_by(|above, line| {
        above.marker != ' ' && line.marker != ' ' && (above.marker, line.marker) != ('+', '-')
    }) {
        let side = |marker| -> (Vec<_>, Vec<_>) {
            (start..)
                .zip(run)
                .filter(|(_, line)| line.marker == marker)
                .map(|(at, line)| (at, line.text))
                .unzip()
        };
        let ((old_positions, removed), (new_positions, added)) = (side('-'), side('+'));
        for (old, new, old_ranges, new_ranges) in words::pair_up(&removed, &added) {
            let (old, new) = (old_positions[old], new_positions[new]);
            (changed[old], changed[new], partners[old]) = (old_ranges, new_ranges, Some(new));
        }
        start += run.len();
    }
    (changed, partners)
}

/// Each kind of range is in order, and its ranges are apart.
fn spans<'a>(
    text: &'a str,
    tokens: &[(Range<usize>, Token)],
    changed: &[Range<usize>],
    matches: &[Range<usize>],
) -> Vec<Span<'a>> {
    let ranges = tokens
        .iter()
        .map(|(range, _)| range)
        .chain(changed)
        .chain(matches);
    let mut cuts: Vec<_> = ranges
        .flat_map(|range| [range.start, range.end])
        .chain([0, text.len()])
        .collect();
    cuts.sort_unstable();
    cuts.dedup();
    let covers = |ranges: &[Range<usize>], at| {
        ranges
            .get(ranges.partition_point(|range| range.end <= at))
            .is_some_and(|range| range.contains(&at))
    };
    let span = |cut: &[usize]| Span {
        text: text.get(cut[0]..cut[1]).unwrap_or_default(),
        token: tokens
            .iter()
            .find(|(range, _)| range.contains(&cut[0]))
            .map(|(_, token)| *token),
        is_changed: covers(changed, cut[0]),
        is_match: covers(matches, cut[0]),
    };
    cuts.windows(2).map(span).collect()
}

/// A line with only its matches marked.
pub fn marked_spans<'a>(text: &'a str, matches: &[Range<usize>]) -> Vec<Span<'a>> {
    spans(text, &[], &[], matches)
}

/// As [`marked_spans`], but a very long line is cut down to the surroundings of its first match.
pub fn excerpt<'a>(text: &'a str, matches: &[Range<usize>]) -> Vec<Span<'a>> {
    const MAX_BYTES: usize = 300;
    if text.len() <= MAX_BYTES {
        return marked_spans(text, matches);
    }
    let start = text.floor_char_boundary(
        matches
            .first()
            .map_or(0, |first| first.start.saturating_sub(MAX_BYTES / 3)),
    );
    let end = text.floor_char_boundary(start + MAX_BYTES);
    let inside: Vec<_> = matches
        .iter()
        .take_while(|range| range.start < end)
        .map(|range| range.start - start..range.end.min(end) - start)
        .collect();
    let gap = |is_cut: bool| {
        is_cut.then_some(Span {
            text: "…",
            token: None,
            is_changed: false,
            is_match: false,
        })
    };
    gap(start > 0)
        .into_iter()
        .chain(marked_spans(&text[start..end], &inside))
        .chain(gap(end < text.len()))
        .collect()
}

/// The rows of a two-column view: old on the left, new on the right, partners level with each other.
pub fn side_by_side<'l, 'a>(lines: &'l [PaintedLine<'a>]) -> Vec<[Option<&'l PaintedLine<'a>>; 2]> {
    let mut rows = Vec::new();
    let (mut left, mut right) = (Vec::<usize>::new(), Vec::<usize>::new());
    let mut flush = |left: &mut Vec<usize>, right: &mut Vec<usize>, lefts: usize, rights: usize| {
        let (mut left, mut right) = (left.drain(..lefts), right.drain(..rights));
        rows.extend(
            (0..lefts.max(rights))
                .map(|_| [left.next(), right.next()].map(|at| at.map(|at| &lines[at]))),
        );
    };
    let mut flush_run = |left: &mut Vec<usize>, right: &mut Vec<usize>| {
        while !left.is_empty() || !right.is_empty() {
            let pair = left
                .iter()
                .enumerate()
                .find_map(|(at, old)| Some((at, right.binary_search(&lines[*old].partner?).ok()?)));
            let (lefts, rights) = match pair {
                Some((0, 0)) => (1, 1),
                Some(above) => above,
                None => (left.len(), right.len()),
            };
            flush(left, right, lefts, rights);
        }
    };
    for (at, painted) in lines.iter().enumerate() {
        match painted.line.marker {
            '-' => left.push(at),
            '+' => right.push(at),
            '\\' if right.is_empty() && !left.is_empty() => left.push(at),
            '\\' => right.push(at),
            _ => {
                flush_run(&mut left, &mut right);
                (left, right) = (vec![at], vec![at]);
                flush_run(&mut left, &mut right);
            }
        }
    }
    flush_run(&mut left, &mut right);
    rows
}
