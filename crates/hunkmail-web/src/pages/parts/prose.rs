//! A record's message and notes: long quotations folded, with links, and with the query's marks.

use std::ops::Range;

use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_view::{LineSpan, Voice, below_title, label, marked_spans, passages};

use super::links::{LinkTarget, Linker, ProseLink};
use crate::failure::Failure;

const MAX_BYTES: usize = 256 << 10;

/// The message or the notes.
pub struct Prose<'a> {
    /// In the style sheet.
    pub class: &'static str,
    pub blocks: Vec<ProseBlock<'a>>,
    pub is_cut: bool,
}

/// Neighbouring lines in one voice.
pub struct ProseBlock<'a> {
    pub is_quoted: bool,
    /// A quotation in which the query matches stays open.
    pub is_folded: bool,
    pub lines: Vec<ProseLine<'a>>,
}

pub struct ProseLine<'a> {
    /// As in a hit: from 1, through the message and then the notes.
    pub number: usize,
    pub pieces: Vec<ProsePiece<'a>>,
}

pub struct ProsePiece<'a> {
    pub target: Option<LinkTarget>,
    pub spans: Vec<LineSpan<'a>>,
}

/// The part of the message or the notes that a page shows.
struct ShownText<'a> {
    class: &'static str,
    text: &'a str,
    first_number: usize,
    is_cut: bool,
}

pub fn of<'a>(
    record: &'a Record,
    query: Option<&Query>,
    linker: &mut Linker,
) -> Result<Vec<Prose<'a>>, Failure> {
    let mut all = Vec::new();
    for excerpt in excerpts(record) {
        let mut number = excerpt.first_number;
        let mut blocks = Vec::new();
        for passage in passages(excerpt.text) {
            let mut block = ProseBlock {
                is_quoted: passage.voice != Voice::Own,
                is_folded: passage.voice == Voice::Folded,
                lines: Vec::new(),
            };
            for text in passage.text.lines() {
                let marks = query.map_or(Vec::new(), |query| query.marks_in_prose(text));
                block.is_folded &= marks.is_empty();
                let pieces = pieces(text, linker.links(text, record)?, &marks);
                block.lines.push(ProseLine { number, pieces });
                number += 1;
            }
            blocks.push(block);
        }
        all.push(Prose {
            class: excerpt.class,
            blocks,
            is_cut: excerpt.is_cut,
        });
    }
    Ok(all)
}

/// A stretch of what `writer` wrote, line by line and with its links.
pub fn linked_lines<'a>(
    text: &'a str,
    writer: &Record,
    linker: &mut Linker,
) -> Result<Vec<Vec<ProsePiece<'a>>>, Failure> {
    let mut lines = Vec::new();
    for line in text.lines() {
        lines.push(pieces(line, linker.links(line, writer)?, &[]));
    }
    Ok(lines)
}

/// Whether the record's page shows this line.
pub fn has_line(record: &Record, number: usize) -> bool {
    excerpts(record).iter().any(|excerpt| {
        let first = excerpt.first_number;
        (first..first + excerpt.text.lines().count()).contains(&number)
    })
}

fn excerpts(record: &Record) -> Vec<ShownText<'_>> {
    let message = &record.message;
    let body = below_title(message, label::title(record));
    let lines_above = message[..message.len() - body.len()].lines().count();
    let mut excerpts = vec![
        ShownText::new("message", body, lines_above),
        ShownText::new("notes", &record.notes, message.lines().count()),
    ];
    excerpts.retain(|excerpt| !excerpt.text.is_empty());
    excerpts
}

impl Prose<'_> {
    /// Ends a block at each of these lines, so that something can stand below it.
    pub fn break_below(&mut self, is_break: impl Fn(usize) -> bool) {
        for block in std::mem::take(&mut self.blocks) {
            let mut is_open = false;
            for line in block.lines {
                let number = line.number;
                match self.blocks.last_mut() {
                    Some(last) if is_open => last.lines.push(line),
                    _ => self.blocks.push(ProseBlock {
                        lines: vec![line],
                        ..block
                    }),
                }
                is_open = !is_break(number);
            }
        }
    }
}

impl<'a> ShownText<'a> {
    fn new(class: &'static str, whole: &'a str, lines_above: usize) -> ShownText<'a> {
        ShownText {
            class,
            text: &whole[..whole.floor_char_boundary(MAX_BYTES)],
            first_number: lines_above + 1,
            is_cut: whole.len() > MAX_BYTES,
        }
    }
}

/// The whole line, cut where a link begins or ends.
fn pieces<'a>(text: &'a str, links: Vec<ProseLink>, marks: &[Range<usize>]) -> Vec<ProsePiece<'a>> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for ProseLink { range, target } in links {
        pieces.push(piece(text, done..range.start, None, marks));
        done = range.end;
        pieces.push(piece(text, range, Some(target), marks));
    }
    pieces.push(piece(text, done..text.len(), None, marks));
    pieces
}

fn piece<'a>(
    text: &'a str,
    range: Range<usize>,
    target: Option<LinkTarget>,
    marks: &[Range<usize>],
) -> ProsePiece<'a> {
    let inside = |offset: usize| offset.clamp(range.start, range.end) - range.start;
    let mut own_marks = Vec::new();
    for mark in marks {
        if inside(mark.start) < inside(mark.end) {
            own_marks.push(inside(mark.start)..inside(mark.end));
        }
    }
    ProsePiece {
        target,
        spans: marked_spans(&text[range], &own_marks),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_may_reach_into_a_link() {
        let target = LinkTarget {
            href: String::new(),
            title: None,
        };
        let range = 4..8;
        let mut shown = String::new();
        for piece in pieces(
            "see lamp now",
            vec![ProseLink { range, target }],
            &[2..6, 9..10],
        ) {
            for span in piece.spans {
                if span.is_match {
                    shown += &span.text.to_uppercase();
                } else {
                    shown += span.text;
                }
            }
            shown.push('|');
        }
        assert_eq!(shown, "seE |LAmp| Now|");
    }
}
