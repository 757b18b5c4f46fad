//! Where in a record a query matches.

use std::ops::Range;

use hunkmail_parse::{File, Hunk, Record};

use crate::{Node, Query, Term, Text};

/// The kind of line that matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of the same name")]
pub enum Side {
    Message,
    Added,
    Removed,
    Context,
    Function,
}

impl Side {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Side::Message => "message",
            Side::Added => "added",
            Side::Removed => "removed",
            Side::Context => "context",
            Side::Function => "function",
        }
    }
}

/// A matching line.
#[derive(Debug)]
pub struct Place<'a> {
    /// The kind of line.
    pub side: Side,
    /// The file, unless the line is in the message.
    pub file: Option<&'a File>,
    /// The hunk's index in the file, and the line's index in the hunk.
    pub position: (usize, usize),
    /// The line's number in the new file; for a removed line, in the old one; or in the message.
    pub number: u32,
    /// The line without its marker.
    pub text: &'a str,
    /// The matching parts of `text`, in order and apart.
    pub ranges: Vec<Range<usize>>,
}

impl Query {
    /// The lines that make the record match, in the record's order.
    pub fn places<'a>(&self, record: &'a Record) -> Vec<Place<'a>> {
        let mut reasons = Vec::new();
        self.root.reasons(
            record,
            &record.files.iter().collect::<Vec<_>>(),
            &mut reasons,
        );
        let mut places = Vec::new();
        let terms: Vec<_> = reasons.iter().map(|(term, _)| *term).collect();
        for (number, text) in (1..).zip(record.message.lines().chain(record.notes.lines())) {
            let ranges = find(&terms, Side::Message, text);
            places.extend(ranges.map(|ranges| Place {
                side: Side::Message,
                file: None,
                position: (0, 0),
                number,
                text,
                ranges,
            }));
        }
        for file in &record.files {
            let applies = |term: &Term, files: &[&File]| {
                // The chosen files are in the record's order, and so in that of their addresses.
                let is_chosen = || {
                    files
                        .binary_search_by_key(&std::ptr::from_ref(file), |chosen| {
                            std::ptr::from_ref(*chosen)
                        })
                        .is_ok()
                };
                !term.is_per_file() || (is_chosen() && term.holds_in_file(file))
            };
            let terms: Vec<_> = reasons
                .iter()
                .filter(|(term, files)| applies(term, files))
                .map(|(term, _)| *term)
                .collect();
            let is_worth_reading = |hunk: &Hunk| terms.iter().any(|term| may_be_in(term, hunk));
            for (index, hunk) in file
                .hunks
                .iter()
                .enumerate()
                .filter(|(_, hunk)| is_worth_reading(hunk))
            {
                let mut try_line = |side, line, number: Option<u32>, text| {
                    let place = |ranges| Place {
                        side,
                        file: Some(file),
                        position: (index, line),
                        number: number.unwrap_or(0),
                        text,
                        ranges,
                    };
                    places.extend(find(&terms, side, text).map(place));
                };
                try_line(Side::Function, 0, Some(hunk.new_start), &hunk.heading);
                for (at, line) in hunk.lines().enumerate() {
                    match line.marker {
                        '+' => try_line(Side::Added, at, line.new_number, line.text),
                        '-' => try_line(Side::Removed, at, line.old_number, line.text),
                        ' ' => try_line(Side::Context, at, line.new_number, line.text),
                        _ => {}
                    }
                }
            }
        }
        places
    }

    /// The parts of a title or message line to mark.
    pub fn marks_in_prose(&self, line: &str) -> Vec<Range<usize>> {
        find(&self.root.wanted_terms(), Side::Message, line).unwrap_or_default()
    }
}

impl Node {
    /// Collects the terms that count for the record, each with the files that it may look in.
    fn reasons<'q, 'r>(
        &'q self,
        record: &Record,
        files: &[&'r File],
        out: &mut Vec<(&'q Term, Vec<&'r File>)>,
    ) {
        match self {
            Node::Term(term, _) => out.push((term, files.to_vec())),
            Node::And(nodes) => nodes
                .iter()
                .for_each(|node| node.reasons(record, files, out)),
            Node::Or(nodes) => nodes
                .iter()
                .filter(|node| node.holds(record, files))
                .for_each(|node| node.reasons(record, files, out)),
            Node::Not(_) => {}
            Node::Within {
                files: choice,
                body,
                ..
            } => body.reasons(record, &choice.choose(files), out),
        }
    }
}

fn may_be_in(term: &Term, hunk: &Hunk) -> bool {
    match term {
        Term::Words(phrase) => phrase.pattern().may_be_in(&hunk.text),
        Term::Text(Text::Function, _) => true,
        Term::Text(text, pattern) | Term::Surplus(text, pattern) => {
            !text.markers().is_empty() && pattern.may_be_in(&hunk.text)
        }
        _ => false,
    }
}

/// `None` if no term matches. A pattern such as `^$` matches without marking anything.
fn find(terms: &[&Term], side: Side, line: &str) -> Option<Vec<Range<usize>>> {
    let mut ranges = Vec::new();
    for term in terms {
        match term {
            Term::Words(phrase) if !matches!(side, Side::Context | Side::Function) => {
                ranges.extend(phrase.find_all(line))
            }
            Term::Text(text, pattern) | Term::Surplus(text, pattern)
                if covers(*text, side, line) =>
            {
                ranges.extend(pattern.find_all(line))
            }
            _ => {}
        }
    }
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        kept.end = if overlaps {
            kept.end.max(next.end)
        } else {
            kept.end
        };
        overlaps
    });
    (!ranges.is_empty()).then_some(ranges)
}

fn covers(text: Text, side: Side, line: &str) -> bool {
    match (side, text) {
        (Side::Message, Text::Quoted | Text::Unquoted) => {
            line.starts_with('>') == (text == Text::Quoted)
        }
        (Side::Message, Text::Trailer) => hunkmail_parse::is_trailer(line),
        (Side::Message, _) => matches!(text, Text::Message | Text::Body),
        (Side::Function, _) => text == Text::Function && !line.is_empty(),
        (Side::Added, _) => text.markers().contains(&'+'),
        (Side::Removed, _) => text.markers().contains(&'-'),
        (Side::Context, _) => text.markers().contains(&' '),
    }
}
