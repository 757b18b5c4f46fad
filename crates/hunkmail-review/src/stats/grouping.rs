//! What a row can stand for: which keys a change has, and in which order the rows come.

use std::cmp::Reverse;
use std::sync::Arc;

use chrono::{Datelike, NaiveDate};
use hunkmail_commits::error::Result;
use hunkmail_engine::{Count, Records};
use hunkmail_facts::people::People;
use hunkmail_parse::{Person, Standing};
use hunkmail_query::State;

use super::change::CountedChange;

/// What to count by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Grouping {
    Author,
    Reviewer,
    Month,
    Year,
    Path,
    /// Each file or folder with which `dir:` keeps a hit, if the query has deciding files.
    Folder,
    List,
    Thread,
    State,
}

/// `None` for the records that have no such value.
pub(super) type RowKey = Option<String>;

/// A row's place among the rows. The least comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RowOrder<'a> {
    Period(&'a str),
    NoPeriod,
    Size(Reverse<u64>, &'a RowKey),
}

impl Grouping {
    /// The rows that the change adds to, and what it adds to each.
    pub(super) fn shares(self, change: &CountedChange, names: &RowNames) -> Vec<(RowKey, Count)> {
        let keys = match self {
            Grouping::Author => vec![names.of(&change.author)],
            Grouping::Reviewer => change.reviewers.iter().map(|one| names.of(one)).collect(),
            Grouping::Month | Grouping::Year => vec![self.period(change.day)],
            Grouping::Thread => vec![Some(change.standing.thread.to_string())],
            Grouping::State => state_keys(change.standing),
            Grouping::List if change.lists.is_empty() => vec![None],
            Grouping::List => change.lists.iter().cloned().map(Some).collect(),
            Grouping::Folder => change.folders.iter().cloned().map(Some).collect(),
            Grouping::Path => {
                let files = change.files.iter();
                return files
                    .map(|file| (Some(file.path.clone()), file.count))
                    .collect();
            }
        };
        let count = change.count();
        keys.into_iter().map(|key| (key, count)).collect()
    }

    /// The month or year of a day since 1970. It is in UTC, as `date:` counts.
    pub(super) fn period(self, day: Option<i64>) -> RowKey {
        let date = NaiveDate::from_epoch_days(i32::try_from(day?).ok()?)?;
        if self == Grouping::Year {
            return Some(format!("{:04}", date.year()));
        }
        Some(format!("{:04}-{:02}", date.year(), date.month()))
    }

    /// Periods come in their own order, and all else with the most records first.
    pub(super) fn order(self, key: &RowKey, records: u64) -> RowOrder<'_> {
        match (self, key) {
            (Grouping::Month | Grouping::Year, Some(period)) => RowOrder::Period(period),
            (Grouping::Month | Grouping::Year, None) => RowOrder::NoPeriod,
            _ => RowOrder::Size(Reverse(records), key),
        }
    }
}

/// A patch may be in several states, and counts in each, as `is:` finds it in each.
fn state_keys(standing: Standing) -> Vec<RowKey> {
    let mut keys = Vec::from_iter(State::all_of(standing).map(|it| Some(it.name().into())));
    if keys.is_empty() {
        keys.push(Some("none".into()));
    }
    keys
}

/// As much of who is who as the groupings need.
pub(super) struct RowNames(Arc<People>);

impl RowNames {
    pub fn new(archive: &Records, groupings: &[Grouping]) -> Result<RowNames> {
        let people = if groupings.contains(&Grouping::Reviewer) {
            archive.people_and_reviewers()?.clone()
        } else if groupings.contains(&Grouping::Author) {
            archive.people()?.clone()
        } else {
            Arc::default()
        };
        Ok(RowNames(people))
    }

    pub fn of(&self, person: &Person) -> RowKey {
        self.0.name(person).map(String::from)
    }
}
