//! Where in a record a query matches: the lines that a hit shows, and the parts of them to mark.

use std::ops::Range;
use std::ptr;

use hunkmail_parse::{File, Hunk, Line, Record};

use crate::node::{Node, Query, Term};
use crate::terms::masked::MailedLine;
use crate::terms::text::{TextField, prose_lines};

/// A term marks no more parts of one line. It may match at each of a million bytes.
const MAX_MARKS: usize = 1000;

/// The kind of line that matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of the same name")]
pub enum LineKind {
    Message,
    Added,
    Removed,
    Context,
    Function,
}

impl LineKind {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            LineKind::Message => "message",
            LineKind::Added => "added",
            LineKind::Removed => "removed",
            LineKind::Context => "context",
            LineKind::Function => "function",
        }
    }

    /// `None` for the remark below a last line without a newline.
    fn of(line: &Line) -> Option<LineKind> {
        match line.marker {
            '+' => Some(LineKind::Added),
            '-' => Some(LineKind::Removed),
            ' ' => Some(LineKind::Context),
            _ => None,
        }
    }
}

/// Where a line stands in a file's diff.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LinePosition {
    /// The hunk's index in the file.
    pub hunk: usize,
    /// The line's index in the hunk; 0 for its heading too.
    pub line: usize,
}

/// A matching line.
#[derive(Clone, Debug)]
pub struct MatchedLine<'a> {
    /// The kind of line.
    pub side: LineKind,
    /// The file, unless the line is in the message.
    pub file: Option<&'a File>,
    /// Where it stands in the file's diff.
    pub position: LinePosition,
    /// The line's number in the new file; for a removed line, in the old one; or in the message.
    pub number: u32,
    /// The line without its marker.
    pub text: &'a str,
    /// The matching parts of `text`, in order and apart.
    pub ranges: Vec<Range<usize>>,
}

impl Query {
    /// The lines that make the record match, in the record's order. They are found one by one,
    /// since there may be millions.
    pub fn places<'a>(&'a self, record: &'a Record) -> impl Iterator<Item = MatchedLine<'a>> {
        let matched_terms = MatchedTerms::of(self, record);
        let terms = matched_terms.all.iter().map(|scoped| scoped.term).collect();
        let in_files = record
            .files
            .iter()
            .flat_map(move |file| matched_terms.in_file(file).places());
        places_in_prose(record, terms).chain(in_files)
    }

    /// The parts of a title or message line to mark.
    pub fn marks_in_prose(&self, line: &str) -> Vec<Range<usize>> {
        matching_ranges(
            &self.root.wanted_terms(),
            LineKind::Message,
            MailedLine::new(line, None),
        )
    }
}

/// The terms of a query that count for one record.
pub struct MatchedTerms<'a> {
    all: Vec<ScopedTerm<'a>>,
}

impl<'a> MatchedTerms<'a> {
    /// Finds them by matching the record.
    pub fn of(query: &'a Query, record: &'a Record) -> Self {
        let all_files: Vec<&File> = record.files.iter().collect();
        MatchedTerms {
            all: matched_terms(&query.root, record, &all_files),
        }
    }

    /// Those that count in one of the record's files.
    pub fn in_file(&self, file: &'a File) -> FileTerms<'a> {
        let terms = self
            .all
            .iter()
            .filter(|scoped| scoped.applies_to(file))
            .map(|scoped| scoped.term)
            .collect();
        FileTerms { file, terms }
    }
}

/// The terms that count in one file.
#[derive(Clone)]
pub struct FileTerms<'a> {
    /// The file.
    pub file: &'a File,
    terms: Vec<&'a Term>,
}

impl<'a> FileTerms<'a> {
    /// The parts to mark in one of the file's lines.
    pub fn marks_in(&self, line: &Line) -> Vec<Range<usize>> {
        match LineKind::of(line) {
            Some(side) => matching_ranges(&self.terms, side, MailedLine::in_hunk(self.file, *line)),
            None => Vec::new(),
        }
    }

    fn places(self) -> impl Iterator<Item = MatchedLine<'a>> + use<'a> {
        (0..self.file.hunks.len())
            .filter_map(move |hunk_index| self.places_in_hunk(hunk_index))
            .flatten()
    }

    /// `None` for a hunk whose lines need not be looked at.
    fn places_in_hunk(
        &self,
        hunk_index: usize,
    ) -> Option<impl Iterator<Item = MatchedLine<'a>> + use<'a>> {
        let hunk = &self.file.hunks[hunk_index];
        let is_masked = self.file.at_mask.is_some();
        if !is_masked && !self.terms.iter().any(|term| may_be_in(term, hunk)) {
            return None;
        }
        let terms = self.clone();
        let in_lines = hunk.lines().enumerate().filter_map(move |(index, line)| {
            let position = LinePosition {
                hunk: hunk_index,
                line: index,
            };
            terms.place_in_line(position, &line)
        });
        Some(
            self.place_in_heading(hunk_index)
                .into_iter()
                .chain(in_lines),
        )
    }

    fn place_in_heading(&self, hunk_index: usize) -> Option<MatchedLine<'a>> {
        let hunk = &self.file.hunks[hunk_index];
        let heading = MailedLine::new(&hunk.heading, self.file.at_mask.as_deref());
        let ranges = matching_ranges(&self.terms, LineKind::Function, heading);
        if ranges.is_empty() {
            return None;
        }
        Some(MatchedLine {
            side: LineKind::Function,
            file: Some(self.file),
            position: LinePosition {
                hunk: hunk_index,
                line: 0,
            },
            number: hunk.new_start,
            text: &hunk.heading,
            ranges,
        })
    }

    fn place_in_line(&self, position: LinePosition, line: &Line<'a>) -> Option<MatchedLine<'a>> {
        let ranges = self.marks_in(line);
        if ranges.is_empty() {
            return None;
        }
        Some(MatchedLine {
            side: LineKind::of(line)?,
            file: Some(self.file),
            position,
            number: line.new_number.or(line.old_number).unwrap_or(0),
            text: line.text,
            ranges,
        })
    }
}

/// A term that counts for the record.
struct ScopedTerm<'a> {
    term: &'a Term,
    /// The files that it may look in, in the record's order.
    scope: Vec<&'a File>,
}

impl ScopedTerm<'_> {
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
fn matched_terms<'a>(node: &'a Node, record: &Record, scope: &[&'a File]) -> Vec<ScopedTerm<'a>> {
    match node {
        Node::Term(term, _) => vec![ScopedTerm {
            term,
            scope: scope.to_vec(),
        }],
        Node::And(nodes) => nodes
            .iter()
            .flat_map(|node| matched_terms(node, record, scope))
            .collect(),
        Node::Or(nodes) => nodes
            .iter()
            .filter(|node| node.holds(record, scope))
            .flat_map(|node| matched_terms(node, record, scope))
            .collect(),
        Node::Not(_) => Vec::new(),
        Node::Within { files, body, .. } => matched_terms(body, record, &files.pick(scope)),
    }
}

fn places_in_prose<'a>(
    record: &'a Record,
    terms: Vec<&'a Term>,
) -> impl Iterator<Item = MatchedLine<'a>> {
    (1..)
        .zip(prose_lines(record))
        .filter_map(move |(number, line)| {
            let ranges = matching_ranges(&terms, LineKind::Message, line);
            if ranges.is_empty() {
                return None;
            }
            Some(MatchedLine {
                side: LineKind::Message,
                file: None,
                position: LinePosition::default(),
                number,
                text: line.text,
                ranges,
            })
        })
}

/// False only if the term marks nothing in the hunk.
fn may_be_in(term: &Term, hunk: &Hunk) -> bool {
    match term {
        Term::Words(phrase) => phrase.pattern().may_be_in(&hunk.text),
        Term::Text(text, _) if text.has_headings() && !hunk.heading.is_empty() => true,
        Term::Text(text, pattern) | Term::Pickaxe(text, pattern) => {
            !text.markers().is_empty() && pattern.may_be_in(&hunk.text)
        }
        _ => false,
    }
}

/// Empty if no term matches. A pattern such as `^$` matches with one empty range.
fn matching_ranges(terms: &[&Term], side: LineKind, line: MailedLine) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for term in terms {
        match term {
            Term::Words(phrase) if !matches!(side, LineKind::Context | LineKind::Function) => {
                ranges
                    .extend(line.find_all(|text| phrase.find_all(text).take(MAX_MARKS).collect()));
            }
            Term::Text(text, pattern) | Term::Pickaxe(text, pattern)
                if has_line(*text, side, line.text) =>
            {
                ranges
                    .extend(line.find_all(|text| pattern.find_all(text).take(MAX_MARKS).collect()));
            }
            _ => {}
        }
    }
    merged(ranges)
}

fn has_line(text: TextField, side: LineKind, line: &str) -> bool {
    match side {
        LineKind::Message => text.has_prose_line(line),
        LineKind::Function => text.has_headings() && !line.is_empty(),
        LineKind::Added => text.markers().contains(&'+'),
        LineKind::Removed => text.markers().contains(&'-'),
        LineKind::Context => text.markers().contains(&' '),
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
    fn describe(place: MatchedLine) -> String {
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
            let parsed = Query::parse(query).unwrap();
            let found: Vec<String> = parsed.places(&record).map(describe).collect();
            assert_eq!(found, *want, "{query}");
        }
    }
}
