//! Whether a record matches.

use std::collections::HashMap;

use hunkmail_parse::{File, Record};

use crate::words::Phrase;
use crate::{Node, Pattern, Query, Term, Text, facts};

impl Query {
    /// Whether the record matches.
    pub fn matches(&self, record: &Record) -> bool {
        self.root
            .holds(record, &record.files.iter().collect::<Vec<_>>())
    }

    /// The files of a hit that the query's path terms pick, or all of them if they pick none.
    pub fn picked_files<'a>(&self, record: &'a Record) -> Vec<&'a File> {
        let all: Vec<_> = record.files.iter().collect();
        let picked = match &self.root {
            Node::Within { files, .. } => files.choose(&all),
            root => {
                let paths: Vec<_> = root
                    .wanted_terms()
                    .into_iter()
                    .filter(|term| term.is_path())
                    .collect();
                all.iter()
                    .copied()
                    .filter(|file| paths.iter().any(|term| term.holds_in_file(file)))
                    .collect()
            }
        };
        if picked.is_empty() { all } else { picked }
    }
}

impl Node {
    /// `files` are those in which line terms may look.
    pub(crate) fn holds(&self, record: &Record, files: &[&File]) -> bool {
        match self {
            Node::Term(term, _) => term.holds(record, files),
            Node::And(nodes) => nodes.iter().all(|node| node.holds(record, files)),
            Node::Or(nodes) => nodes.iter().any(|node| node.holds(record, files)),
            Node::Not(node) => !node.holds(record, files),
            Node::Within {
                files: choice,
                needs_file,
                body,
            } => {
                let chosen = choice.choose(files);
                (!needs_file || !chosen.is_empty()) && body.holds(record, &chosen)
            }
        }
    }

    pub(crate) fn choose<'a>(&self, files: &[&'a File]) -> Vec<&'a File> {
        files
            .iter()
            .copied()
            .filter(|file| self.picks(file))
            .collect()
    }

    /// Tests one file against a node that has only path terms.
    fn picks(&self, file: &File) -> bool {
        match self {
            Node::Term(term, _) => term.holds_in_file(file),
            Node::And(nodes) => nodes.iter().all(|node| node.picks(file)),
            Node::Or(nodes) => nodes.iter().any(|node| node.picks(file)),
            Node::Not(node) => !node.picks(file),
            Node::Within { .. } => false,
        }
    }
}

impl Term {
    fn holds(&self, record: &Record, files: &[&File]) -> bool {
        match self {
            _ if self.is_per_file() => files.iter().any(|file| self.holds_in_file(file)),
            Term::Words(phrase) => has_phrase(record, phrase),
            Term::Text(text, pattern) => text.any_line(record, &mut |line| pattern.is_match(line)),
            Term::Key(key, value) => facts::has_value(record, *key, value),
            Term::Range(measure, range) => measure
                .of(record)
                .is_some_and(|value| range.contains(&value)),
            _ => record.files.iter().any(|file| self.holds_in_file(file)),
        }
    }

    pub(crate) fn holds_in_file(&self, file: &File) -> bool {
        match self {
            Term::Text(text @ (Text::Path | Text::Function), pattern) => {
                text.any_line_in_file(file, &mut |line| pattern.is_match(line))
            }
            Term::Text(text, pattern) => {
                let mut lines = file
                    .hunks
                    .iter()
                    .filter(|hunk| pattern.may_be_in(&hunk.text))
                    .flat_map(|hunk| hunk.lines());
                lines.any(|line| {
                    text.markers().contains(&line.marker) && pattern.is_match(line.text)
                })
            }
            Term::Glob(glob, _) => {
                Text::Path.any_line_in_file(file, &mut |path| glob.is_match(path))
            }
            Term::Surplus(side, pattern) => has_surplus(file, *side, pattern),
            Term::Status(status) => file.status == *status,
            Term::Words(_) | Term::Key(..) | Term::Range(..) => false,
        }
    }
}

fn has_phrase(record: &Record, phrase: &Phrase) -> bool {
    let mut has = |text: &str| phrase.find_all(text).next().is_some();
    // Prose is searched whole, so that a phrase is found across a line break.
    has(&record.message)
        || has(&record.notes)
        || [Text::Title, Text::Author, Text::Path, Text::Changed]
            .iter()
            .any(|text| text.any_line(record, &mut has))
}

fn has_surplus(file: &File, side: Text, pattern: &Pattern) -> bool {
    // For each line without its indent: how often it was gained, and the occurrences gained with it.
    let mut balance: HashMap<&str, (i64, i64)> = HashMap::new();
    let lines = file.hunks.iter().filter(|hunk| {
        pattern.may_be_in(&hunk.text) || pattern.as_literal().is_none_or(|text| text.trim() != text)
    });
    for line in lines
        .flat_map(|hunk| hunk.lines())
        .filter(|line| matches!(line.marker, '+' | '-'))
    {
        let sign = if side.markers().contains(&line.marker) {
            1
        } else {
            -1
        };
        let (lines, occurrences) = balance.entry(line.text.trim()).or_default();
        *lines += sign;
        *occurrences += sign * pattern.find_all(line.text).count() as i64;
    }
    balance
        .values()
        .filter(|(lines, _)| *lines != 0)
        .map(|(_, occurrences)| occurrences)
        .sum::<i64>()
        > 0
}
