//! A parsed query.

use std::fmt;
use std::ops::RangeInclusive;

use globset::GlobMatcher;
use hunkmail_parse::{Record, Status};

use crate::words::Phrase;
use crate::{Pattern, Text};

/// A query that is ready to run. It displays as it was understood.
#[derive(Debug)]
pub struct Query {
    /// The top of the tree.
    pub root: Node,
}

/// A part of a query.
#[derive(Debug)]
pub enum Node {
    /// One test, and how to show it.
    Term(Term, String),
    /// All hold. With none, every record matches.
    And(Vec<Node>),
    /// At least one holds.
    Or(Vec<Node>),
    /// The inner node does not hold.
    Not(Box<Node>),
    /// `body` holds when its line terms see only some of the files.
    Within {
        /// Path terms, tested file by file.
        files: Box<Node>,
        /// Whether some file must pass, which `NOT path:` alone does not demand.
        needs_file: bool,
        /// The rest of the group.
        body: Box<Node>,
    },
}

/// One test on a record.
#[derive(Debug)]
pub enum Term {
    /// A word or phrase, wherever words are looked for.
    Words(Phrase),
    /// A pattern in one line of some text.
    Text(Text, Pattern),
    /// A glob on a path, and the longest run of plain characters in it.
    Glob(GlobMatcher, String),
    /// A file has the pattern more often in its `Added` or `Removed` lines than in the others.
    Surplus(Text, Pattern),
    /// Some file has this status.
    Status(Status),
    /// One of the record's values for the key agrees with this one, which is in lower case.
    Key(Key, String),
    /// A number or timestamp lies in the range.
    Range(Measure, RangeInclusive<i64>),
}

/// A property with short, exact values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of the same name")]
pub enum Key {
    Revision,
    Fixes,
    Reverts,
    Blob,
    OldBlob,
    NewBlob,
    PatchId,
    Kind,
    Is,
    Dialect,
}

/// A property that is a number or a timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of the same name")]
pub enum Measure {
    Date,
    Sent,
    Committed,
    Lines,
    Files,
}

impl Measure {
    /// Every measure, in the order of their numbers.
    pub const ALL: [Measure; 5] = [
        Measure::Date,
        Measure::Sent,
        Measure::Committed,
        Measure::Lines,
        Measure::Files,
    ];

    /// The record's value, if it has one.
    pub fn of(self, record: &Record) -> Option<i64> {
        match self {
            Measure::Date => record.date.map(|date| date.timestamp()),
            Measure::Sent => record.sent.map(|date| date.timestamp()),
            Measure::Committed => record.committed.map(|date| date.timestamp()),
            Measure::Lines => Some(
                record
                    .files
                    .iter()
                    .map(|file| (file.added + file.removed) as i64)
                    .sum(),
            ),
            Measure::Files => Some(record.files.len() as i64),
        }
    }
}

impl Term {
    pub(crate) fn is_path(&self) -> bool {
        matches!(self, Term::Text(Text::Path, _) | Term::Glob(..))
    }

    /// Whether it looks only in the files that `path:` picks.
    pub(crate) fn is_per_file(&self) -> bool {
        matches!(self, Term::Surplus(..) | Term::Status(_))
            || matches!(self, Term::Text(text, _) if text.is_in_hunks())
    }
}

impl Node {
    /// Whether any term at or below this node passes the test.
    pub fn any_term(&self, test: &dyn Fn(&Term) -> bool) -> bool {
        match self {
            Node::Term(term, _) => test(term),
            Node::And(nodes) | Node::Or(nodes) => nodes.iter().any(|node| node.any_term(test)),
            Node::Not(node) => node.any_term(test),
            Node::Within { files, body, .. } => files.any_term(test) || body.any_term(test),
        }
    }

    /// The terms that speak for a record, not against it.
    pub fn wanted_terms(&self) -> Vec<&Term> {
        match self {
            Node::Term(term, _) => vec![term],
            Node::And(nodes) | Node::Or(nodes) => {
                nodes.iter().flat_map(Node::wanted_terms).collect()
            }
            Node::Not(_) => Vec::new(),
            Node::Within { files, body, .. } => [files, body]
                .into_iter()
                .flat_map(|node| node.wanted_terms())
                .collect(),
        }
    }

    /// Joins nodes with AND. Beside line terms, the path terms become a choice of files.
    pub(crate) fn group(nodes: Vec<Node>) -> Node {
        let all = |mut nodes: Vec<Node>| {
            if nodes.len() == 1 {
                nodes.remove(0)
            } else {
                Node::And(nodes)
            }
        };
        let is_path_only = |node: &Node| !node.any_term(&|term| !term.is_path());
        if !nodes.iter().any(is_path_only)
            || !nodes.iter().any(|node| node.any_term(&Term::is_per_file))
        {
            return all(nodes);
        }
        let (paths, rest): (Vec<_>, Vec<_>) = nodes.into_iter().partition(is_path_only);
        let needs_file = paths.iter().any(|node| !node.wanted_terms().is_empty());
        Node::Within {
            files: Box::new(all(paths)),
            needs_file,
            body: Box::new(all(rest)),
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |node: &Node| {
            if matches!(node, Node::Term(..) | Node::Not(_)) {
                node.to_string()
            } else {
                format!("({node})")
            }
        };
        let joined =
            |nodes: &[Node], operator| nodes.iter().map(operand).collect::<Vec<_>>().join(operator);
        match self {
            Node::Term(_, shown) => f.write_str(shown),
            Node::And(nodes) if nodes.is_empty() => f.write_str("everything"),
            Node::And(nodes) => f.write_str(&joined(nodes, " AND ")),
            Node::Or(nodes) => f.write_str(&joined(nodes, " OR ")),
            Node::Not(node) => write!(f, "NOT {}", operand(node)),
            Node::Within { files, body, .. } => {
                write!(f, "{} in files with {}", operand(body), operand(files))
            }
        }
    }
}

impl From<Term> for Query {
    fn from(term: Term) -> Query {
        Query {
            root: Node::Term(term, String::new()),
        }
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}
