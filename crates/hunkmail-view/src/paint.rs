//! Paints a diff: gives each line of a hunk its syntax, its changed words and its matches.

use std::collections::HashMap;
use std::ops::Range;

use hunkmail_parse::{File, Line, Record};
use hunkmail_query::{Position, Query, Side};

use crate::spans::{Layers, Span};
use crate::syntax::{self, Reader, TokenRange};
use crate::words;

/// Past this many lines of one record, syntax colours would cost more than about a second.
const MAX_COLOURED_LINES: usize = 3000;

/// A line of a hunk, in spans.
pub struct PaintedLine<'a> {
    /// The marker and the numbers.
    pub line: Line<'a>,
    /// The whole text.
    pub spans: Vec<Span<'a>>,
    /// For a removed line, the position of the added line that replaces it.
    pub(crate) partner: Option<usize>,
}

/// Where a query matches in a record's hunks.
#[derive(Default)]
pub struct Marks<'a> {
    ranges: HashMap<MarkedLine<'a>, Vec<Range<usize>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct MarkedLine<'a> {
    path: &'a str,
    position: Position,
}

impl<'a> Marks<'a> {
    /// The matches of a query, if there is one.
    pub fn of(query: Option<&Query>, record: &'a Record) -> Self {
        let mut marks = Marks::default();
        let Some(query) = query else {
            return marks;
        };
        for place in query.places(record) {
            if let Some(file) = place.file
                && place.side != Side::Function
            {
                let line = MarkedLine {
                    path: &file.path,
                    position: place.position,
                };
                marks.ranges.insert(line, place.ranges);
            }
        }
        marks
    }

    fn in_line(&self, file: &'a File, position: Position) -> &[Range<usize>] {
        let line = MarkedLine {
            path: &file.path,
            position,
        };
        self.ranges.get(&line).map_or(&[], Vec::as_slice)
    }
}

/// Paints the hunks of one record.
pub struct Painter<'a> {
    marks: Marks<'a>,
    coloured_lines_left: usize,
}

impl<'a> Painter<'a> {
    /// Without colours, lines are still paired, but no grammar is loaded.
    pub fn new(marks: Marks<'a>, has_colours: bool) -> Self {
        let coloured_lines_left = if has_colours { MAX_COLOURED_LINES } else { 0 };
        Painter {
            marks,
            coloured_lines_left,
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
        let hunk = &file.hunks[position];
        let lines: Vec<Line> = hunk.lines().take(part.end).skip(part.start).collect();
        let coloured = lines.len().min(self.coloured_lines_left);
        self.coloured_lines_left -= coloured;
        let tokens = tokens_of_each(&file.path, &lines[..coloured]);
        let changes = words::changes(&lines);

        let mut painted = Vec::new();
        for (index, (line, change)) in lines.into_iter().zip(changes).enumerate() {
            let place = Position {
                hunk: position,
                line: part.start + index,
            };
            let layers = Layers {
                tokens: tokens.get(index).map_or(&[], Vec::as_slice),
                changed: &change.ranges,
                matches: self.marks.in_line(file, place),
            };
            painted.push(PaintedLine {
                line,
                spans: layers.spans(line.text),
                partner: change.partner,
            });
        }
        painted
    }
}

/// The tokens of each line; nothing at all if no grammar knows the file.
fn tokens_of_each(path: &str, lines: &[Line]) -> Vec<Vec<TokenRange>> {
    // Asking for a grammar loads them all.
    if lines.is_empty() {
        return Vec::new();
    }
    let Some(grammar) = syntax::grammar(path) else {
        return Vec::new();
    };
    // The old and the new text are read apart, since a comment may open in only one of them.
    let mut old = Reader::new(grammar);
    let mut new = Reader::new(grammar);
    let has_removals = lines.iter().any(|line| line.marker == '-');
    let mut tokens = Vec::new();
    for line in lines {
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
