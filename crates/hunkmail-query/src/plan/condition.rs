//! The tree that an engine runs.

use std::fmt;
use std::ops::RangeInclusive;

use hunkmail_parse::{Id, Status};

use super::names::{NameKind, NameTest};
use crate::node::Measure;
use crate::terms::keys::Key;
use crate::terms::standing::StandingTest;
use crate::terms::text::TextField;

/// A condition on one record. An engine must answer each exactly, except [`Condition::Contains`].
#[derive(Debug)]
pub enum Condition<'q> {
    /// Every record meets it.
    All,
    /// Some line of the text has this case-folded string. An engine may let other records pass
    /// too, so the planner never relies on it to leave one out. Here the message includes the notes.
    Contains(TextField, String),
    /// The title, the prose, the author, a path or a changed line has this case-folded word.
    Word(String, Extent),
    /// The record has this value for the key, cut as by [`indexed_value`].
    ///
    /// [`indexed_value`]: crate::terms::keys::indexed_value
    Key(Key, String, Extent),
    /// Some file has this status.
    Status(Status),
    /// The measure is known, and lies in the range.
    Range(Measure, RangeInclusive<i64>),
    /// One of the record's names of this kind passes the test.
    Name(NameTest<'q>),
    /// The record's standing passes the test.
    Standing(&'q StandingTest),
    /// It is one of these records.
    Ids(Vec<Id>),
    /// All hold.
    And(Vec<Condition<'q>>),
    /// At least one holds.
    Or(Vec<Condition<'q>>),
    /// The inner condition does not hold.
    Not(Box<Condition<'q>>),
}

/// How much of a stored word or value is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// All of it.
    Whole,
    /// Its start.
    Prefix,
}

impl<'q> Condition<'q> {
    pub(super) fn and(conditions: Vec<Condition<'q>>) -> Condition<'q> {
        let mut parts = Vec::new();
        for condition in conditions {
            match condition {
                Condition::All => {}
                Condition::And(inner) => parts.extend(inner),
                other => parts.push(other),
            }
        }
        match parts.len() {
            0 => Condition::All,
            1 => parts.remove(0),
            _ => Condition::And(parts),
        }
    }

    pub(super) fn or(mut conditions: Vec<Condition<'q>>) -> Condition<'q> {
        if conditions.iter().any(|part| matches!(part, Condition::All)) {
            Condition::All
        } else if conditions.len() == 1 {
            conditions.remove(0)
        } else {
            Condition::Or(conditions)
        }
    }

    /// Says whether there were any. Only a test that every hit must pass is dropped.
    pub(super) fn drop_narrowed_names(&mut self) -> bool {
        let Condition::And(parts) = self else {
            return false;
        };
        let mut narrowed = Vec::new();
        for part in parts.iter() {
            match part {
                Condition::Contains(TextField::Path, _) => narrowed.push(NameKind::Path),
                Condition::Contains(TextField::Author, _) => narrowed.push(NameKind::Author),
                Condition::Contains(TextField::Committer, _) => narrowed.push(NameKind::Committer),
                Condition::Contains(TextField::From, _) => narrowed.push(NameKind::Sender),
                _ => {}
            }
        }
        let count = parts.len();
        parts.retain(
            |part| !matches!(part, Condition::Name(test) if narrowed.contains(&test.kind())),
        );
        parts.len() < count
    }

    /// The weaker condition that leaves no record out for having something.
    pub(super) fn without_negations(self) -> Condition<'q> {
        let each = |parts: Vec<Self>| parts.into_iter().map(Self::without_negations).collect();
        match self {
            Condition::Not(_) => Condition::All,
            Condition::And(parts) => Condition::and(each(parts)),
            Condition::Or(parts) => Condition::or(each(parts)),
            other => other,
        }
    }
}

impl fmt::Display for Condition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Condition::All => f.write_str("every record"),
            Condition::Contains(text, string) => write!(f, "contains({}, {string:?})", name(text)),
            Condition::Word(word, extent) => write!(f, "word({word}{extent})"),
            Condition::Key(key, value, extent) => write!(f, "key({}, {value}{extent})", name(key)),
            Condition::Status(status) => write!(f, "status({})", status.name()),
            Condition::Range(measure, _) => write!(f, "range({})", name(measure)),
            Condition::Name(test) => write!(f, "names({})", name(&test.kind())),
            Condition::Standing(StandingTest::State(state)) => write!(f, "state({})", state.name()),
            Condition::Standing(StandingTest::Thread { .. }) => f.write_str("thread"),
            Condition::Ids(ids) => write!(f, "ids({})", ids.len()),
            Condition::And(parts) => write!(f, "({})", joined(parts, " AND ")),
            Condition::Or(parts) => write!(f, "({})", joined(parts, " OR ")),
            Condition::Not(inner) => write!(f, "NOT {inner}"),
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Extent::Whole => Ok(()),
            Extent::Prefix => f.write_str("*"),
        }
    }
}

fn name(variant: &dyn fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn joined(parts: &[Condition], operator: &str) -> String {
    let parts: Vec<_> = parts.iter().map(Condition::to_string).collect();
    parts.join(operator)
}
