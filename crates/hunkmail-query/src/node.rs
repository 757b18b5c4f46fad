//! A parsed query: a tree of nodes whose leaves are terms. The reader builds it, the matcher and
//! the planner walk it, and it displays as it was understood.

use std::fmt;
use std::ops::RangeInclusive;

use globset::GlobMatcher;
use hunkmail_parse::{Date, Record, Status};

use crate::rewrite::QueryText;
use crate::terms::keys::Key;
use crate::terms::pattern::Pattern;
use crate::terms::person::PersonTerm;
use crate::terms::standing::StandingTest;
use crate::terms::text::TextField;
use crate::terms::words::Phrase;

/// A query that is ready to run. It displays as it was understood.
#[derive(Debug)]
pub struct Query {
    /// The top of the tree.
    pub root: Node,
    /// If the query is nothing but a pasted name: finds the records that have the name.
    pub named: Option<Box<Query>>,
    /// The query's text, in the pieces that advice takes apart.
    pub text: QueryText,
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
    Text(TextField, Pattern),
    /// The author passes the test.
    Author(PersonTerm),
    /// One of the reviewers does.
    Reviewer(PersonTerm),
    /// A glob on a path, and the longest run of plain characters in it.
    Glob(GlobMatcher, String),
    /// A file has the pattern more often in its `Added` or `Removed` lines than in the others, as
    /// with git's pickaxe, `log -S`.
    Pickaxe(TextField, Pattern),
    /// Some file has this status.
    Status(Status),
    /// One of the record's values for the key agrees with this one, which is in lower case.
    Key(Key, String),
    /// A number or timestamp lies in the range.
    Range(Measure, RangeInclusive<i64>),
    /// What the function counts in the record lies in the range. No index has it.
    Count(fn(&Record) -> usize, RangeInclusive<i64>),
    /// The record's thread or state passes the test.
    Standing(StandingTest),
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
            Measure::Date => record.date.map(Date::timestamp),
            Measure::Sent => record.sent.map(Date::timestamp),
            Measure::Committed => record.committed.map(Date::timestamp),
            Measure::Lines => {
                let (added, removed) = record.line_counts();
                Some((added + removed) as i64)
            }
            Measure::Files => Some(record.files.len() as i64),
        }
    }
}

impl Term {
    pub(crate) fn is_path(&self) -> bool {
        matches!(self, Term::Text(TextField::Path, _) | Term::Glob(..))
    }

    /// Whether it is a line term: one that looks only in the files that `path:` picks.
    pub(crate) fn is_per_file(&self) -> bool {
        match self {
            Term::Pickaxe(..) | Term::Status(_) => true,
            Term::Text(text, _) => text.is_in_hunks(),
            _ => false,
        }
    }

    pub(crate) fn pattern(&self) -> Option<&Pattern> {
        match self {
            Term::Words(phrase) => Some(phrase.pattern()),
            Term::Text(_, pattern) | Term::Pickaxe(_, pattern) => Some(pattern),
            Term::Author(test) | Term::Reviewer(test) => test.pattern(),
            _ => None,
        }
    }

    /// Whether the matcher can test it without a record's message, recipients and hunks.
    /// Whatever is not named here gets the whole record, which is slower but never wrong.
    pub fn needs_only_head(&self) -> bool {
        use TextField::{
            Author, Branch, Committer, From, List, MessageId, Path, Project, Subject, Title,
        };
        match self {
            Term::Text(text, _) => matches!(
                text,
                Path | Author
                    | Committer
                    | From
                    | Title
                    | Subject
                    | MessageId
                    | List
                    | Project
                    | Branch
            ),
            Term::Key(key, _) => matches!(
                key,
                Key::Revision | Key::Blob | Key::OldBlob | Key::NewBlob | Key::Kind | Key::Dialect
            ),
            Term::Glob(..) | Term::Status(_) | Term::Range(..) | Term::Standing(_) => true,
            Term::Author(_) | Term::Reviewer(_) => true,
            Term::Words(_) | Term::Pickaxe(..) | Term::Count(..) => false,
        }
    }
}

impl Node {
    /// Every term at or below this node, negated or not.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Node::Term(term, _) => vec![term],
            Node::And(nodes) | Node::Or(nodes) => nodes.iter().flat_map(Node::terms).collect(),
            Node::Not(node) => node.terms(),
            Node::Within { files, body, .. } => [files.terms(), body.terms()].concat(),
        }
    }

    /// Whether any of them passes the test.
    pub fn any_term(&self, test: &dyn Fn(&Term) -> bool) -> bool {
        self.terms().into_iter().any(test)
    }

    /// Those that test a thread or a state.
    pub fn standing_tests(&self) -> Vec<&StandingTest> {
        let mut tests = Vec::new();
        for term in self.terms() {
            if let Term::Standing(test) = term {
                tests.push(test);
            }
        }
        tests
    }

    /// The terms that speak for a record, not against it.
    pub fn wanted_terms(&self) -> Vec<&Term> {
        match self {
            Node::Term(term, _) => vec![term],
            Node::And(nodes) | Node::Or(nodes) => {
                nodes.iter().flat_map(Node::wanted_terms).collect()
            }
            Node::Not(_) => Vec::new(),
            Node::Within { files, body, .. } => {
                [files.wanted_terms(), body.wanted_terms()].concat()
            }
        }
    }

    /// Joins nodes with AND. Beside line terms, the path terms become a choice of files.
    pub(crate) fn group(nodes: Vec<Node>) -> Node {
        let has_paths = nodes.iter().any(Node::has_only_paths);
        let has_line_terms = nodes.iter().any(|node| node.any_term(&Term::is_per_file));
        if !has_paths || !has_line_terms {
            return Node::all_of(nodes);
        }
        let (paths, rest) = nodes.into_iter().partition(Node::has_only_paths);
        let files = Node::all_of(paths);
        Node::Within {
            needs_file: !files.wanted_terms().is_empty(),
            files: Box::new(files),
            body: Box::new(Node::all_of(rest)),
        }
    }

    fn all_of(mut nodes: Vec<Node>) -> Node {
        match nodes.len() {
            1 => nodes.remove(0),
            _ => Node::And(nodes),
        }
    }

    fn has_only_paths(&self) -> bool {
        !self.any_term(&|term| !term.is_path())
    }

    /// The node as it is shown beside an operator.
    fn as_operand(&self) -> String {
        match self {
            Node::Term(..) | Node::Not(_) => self.to_string(),
            Node::And(_) | Node::Or(_) | Node::Within { .. } => format!("({self})"),
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Node::Term(_, shown) => f.write_str(shown),
            Node::And(nodes) if nodes.is_empty() => f.write_str("everything"),
            Node::And(nodes) => f.write_str(&joined(nodes, " AND ")),
            Node::Or(nodes) => f.write_str(&joined(nodes, " OR ")),
            Node::Not(node) => write!(f, "NOT {}", node.as_operand()),
            Node::Within { files, body, .. } => {
                write!(
                    f,
                    "{} in files with {}",
                    body.as_operand(),
                    files.as_operand()
                )
            }
        }
    }
}

fn joined(nodes: &[Node], operator: &str) -> String {
    let operands: Vec<String> = nodes.iter().map(Node::as_operand).collect();
    operands.join(operator)
}

impl From<Term> for Query {
    fn from(term: Term) -> Query {
        Node::Term(term, String::new()).into()
    }
}

impl From<Node> for Query {
    fn from(root: Node) -> Query {
        Query {
            root,
            named: None,
            text: QueryText::default(),
        }
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}
