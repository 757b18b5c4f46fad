//! Where in a record a query matches: the lines that a hit shows, and the parts of them to mark.

use std::ops::Range;
use std::ptr;

use hunkmail_parse::{File, Hunk, Record};

use crate::node::{Node, Query, Term};
use crate::spelling::MailedLine;
use crate::texts::{Text, prose_lines};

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

/// Where a line stands in a file's diff.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The hunk's index in the file.
    pub hunk: usize,
    /// The line's index in the hunk; 0 for its heading too.
    pub line: usize,
}

/// A matching line.
#[derive(Debug)]
pub struct Place<'a> {
    /// The kind of line.
    pub side: Side,
    /// The file, unless the line is in the message.
    pub file: Option<&'a File>,
    /// Where it stands in the file's diff.
    pub position: Position,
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
        let all_files: Vec<&File> = record.files.iter().collect();
        let reasons = reasons(&self.root, record, &all_files);

        let terms: Vec<&Term> = reasons.iter().map(|reason| reason.term).collect();
        let mut places = places_in_prose(record, &terms);
        for file in &record.files {
            let terms: Vec<&Term> = reasons
                .iter()
                .filter(|reason| reason.applies_to(file))
                .map(|reason| reason.term)
                .collect();
            for (index, hunk) in file.hunks.iter().enumerate() {
                if file.at_mask.is_some() || terms.iter().any(|term| may_be_in(term, hunk)) {
                    places.extend(places_in_hunk(file, index, &terms));
                }
            }
        }
        places
    }

    /// The parts of a title or message line to mark.
    pub fn marks_in_prose(&self, line: &str) -> Vec<Range<usize>> {
        matching_ranges(
            &self.root.wanted_terms(),
            Side::Message,
            MailedLine::new(line, None),
        )
    }
}

/// A term that counts for the record.
struct Reason<'a> {
    term: &'a Term,
    /// The files that it may look in, in the record's order.
    scope: Vec<&'a File>,
}

impl Reason<'_> {
    fn applies_to(&self, file: &File) -> bool {
        if !self.term.is_per_file() {
            return true;
        }
        // The record's files lie in one slice, so their order is that of their addresses.
        let found = self
            .scope
            .binary_search_by_key(&ptr::from_ref(file), |own| ptr::from_ref(*own));
        found.is_ok() && self.term.holds_in_file(file)
    }
}

/// The terms below the node, without those under NOT or in an alternative that failed.
fn reasons<'a>(node: &'a Node, record: &Record, scope: &[&'a File]) -> Vec<Reason<'a>> {
    match node {
        Node::Term(term, _) => vec![Reason {
            term,
            scope: scope.to_vec(),
        }],
        Node::And(nodes) => nodes
            .iter()
            .flat_map(|node| reasons(node, record, scope))
            .collect(),
        Node::Or(nodes) => nodes
            .iter()
            .filter(|node| node.holds(record, scope))
            .flat_map(|node| reasons(node, record, scope))
            .collect(),
        Node::Not(_) => Vec::new(),
        Node::Within { files, body, .. } => reasons(body, record, &files.pick(scope)),
    }
}

fn places_in_prose<'a>(record: &'a Record, terms: &[&Term]) -> Vec<Place<'a>> {
    let mut places = Vec::new();
    for (number, line) in (1..).zip(prose_lines(record)) {
        let ranges = matching_ranges(terms, Side::Message, line);
        if !ranges.is_empty() {
            places.push(Place {
                side: Side::Message,
                file: None,
                position: Position::default(),
                number,
                text: line.text,
                ranges,
            });
        }
    }
    places
}

fn places_in_hunk<'a>(file: &'a File, hunk_index: usize, terms: &[&Term]) -> Vec<Place<'a>> {
    let hunk = &file.hunks[hunk_index];
    let mut places = Vec::new();
    let heading = MailedLine::new(&hunk.heading, file.at_mask.as_deref());
    let ranges = matching_ranges(terms, Side::Function, heading);
    if !ranges.is_empty() {
        places.push(Place {
            side: Side::Function,
            file: Some(file),
            position: Position {
                hunk: hunk_index,
                line: 0,
            },
            number: hunk.new_start,
            text: &hunk.heading,
            ranges,
        });
    }
    for (line_index, line) in hunk.lines().enumerate() {
        let side = match line.marker {
            '+' => Side::Added,
            '-' => Side::Removed,
            ' ' => Side::Context,
            _ => continue,
        };
        let ranges = matching_ranges(terms, side, MailedLine::in_hunk(file, line));
        if !ranges.is_empty() {
            places.push(Place {
                side,
                file: Some(file),
                position: Position {
                    hunk: hunk_index,
                    line: line_index,
                },
                number: line.new_number.or(line.old_number).unwrap_or(0),
                text: line.text,
                ranges,
            });
        }
    }
    places
}

/// False only if the term marks nothing in the hunk.
fn may_be_in(term: &Term, hunk: &Hunk) -> bool {
    match term {
        Term::Words(phrase) => phrase.pattern().may_be_in(&hunk.text),
        Term::Text(Text::Function, _) => true,
        Term::Text(text, pattern) | Term::Surplus(text, pattern) => {
            !text.markers().is_empty() && pattern.may_be_in(&hunk.text)
        }
        Term::Glob(..) | Term::Status(_) | Term::Key(..) | Term::Range(..) => false,
    }
}

/// Empty if no term matches. A pattern such as `^$` matches with one empty range.
fn matching_ranges(terms: &[&Term], side: Side, line: MailedLine) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for term in terms {
        match term {
            Term::Words(phrase) if !matches!(side, Side::Context | Side::Function) => {
                ranges.extend(line.find_all(|text| phrase.find_all(text)));
            }
            Term::Text(text, pattern) | Term::Surplus(text, pattern)
                if has_line(*text, side, line.text) =>
            {
                ranges.extend(line.find_all(|text| pattern.find_all(text).collect()));
            }
            _ => {}
        }
    }
    merged(ranges)
}

fn has_line(text: Text, side: Side, line: &str) -> bool {
    match side {
        Side::Message => text.has_prose_line(line),
        Side::Function => text == Text::Function && !line.is_empty(),
        Side::Added => text.markers().contains(&'+'),
        Side::Removed => text.markers().contains(&'-'),
        Side::Context => text.markers().contains(&' '),
    }
}

/// The ranges in order, with those that touch or overlap made one.
fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{commit, file};

    /// `side number: text`, with each matching part in brackets.
    fn describe(place: &Place) -> String {
        let mut text = place.text.to_string();
        for range in place.ranges.iter().rev() {
            text.insert(range.end, ']');
            text.insert(range.start, '[');
        }
        format!("{} {}: {text}", place.side.name(), place.number)
    }

    #[test]
    fn the_lines_that_count_are_found_and_marked() {
        let mut lamp = file("lamp.c", &[" int lit;\n+\n+dim(lamp);\n-lit = 1;"]);
        lamp.hunks[0].heading = "void start(void)".into();
        let horn = file("horn.c", &["+dim(horn);"]);
        let record = commit("Dim it\n> is it lit?", vec![lamp, horn]);
        let cases: &[(&str, &[&str])] = &[
            (
                "lit",
                &["message 2: > is it [lit]?", "removed 11: [lit] = 1;"],
            ),
            ("context:lit", &["context 10: int [lit];"]),
            ("function:start", &["function 10: void [start](void)"]),
            ("quoted:it", &["message 2: > is [it] l[it]?"]),
            ("added:/^$/", &["added 11: []"]),
            ("added:dim path:horn", &["added 10: [dim](horn);"]),
            (
                "added:(lamp) added:am added:;  path:lamp",
                &["added 12: dim[(lamp);]"],
            ),
            (
                "(added:lamp fog) OR added:horn",
                &["added 10: dim([horn]);"],
            ),
            ("NOT (lit fog)", &[]),
        ];
        for (query, want) in cases {
            let places = Query::parse(query).unwrap().places(&record);
            let found: Vec<String> = places.iter().map(describe).collect();
            assert_eq!(found, *want, "{query}");
        }
    }
}
