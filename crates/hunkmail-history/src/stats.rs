//! Counts of records and changed lines.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use hunkmail_index::{Detail, Index, Search, change_keys};
use hunkmail_parse::{Date, Id, Record};
use serde::Serialize;

use crate::error::Result;
use crate::mailmap::Mailmap;
use crate::repeats;
use crate::times::sent_at;

/// What to count by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Grouping {
    Author,
    Month,
    Year,
    Path,
    List,
}

/// The totals of one author, period, path or list.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Row {
    /// `None` for the records that have no such value.
    pub key: Option<String>,
    /// A commit that was announced several times counts once.
    pub records: u64,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
}

/// What is counted of one change.
struct Change {
    rank: (std::cmp::Reverse<i64>, Id),
    keys: Vec<u64>,
    author: Option<String>,
    date: Option<Date>,
    lists: Vec<String>,
    files: Vec<(String, u64, u64)>,
}

/// The hits of a query, ready to be counted in any grouping.
pub struct Tally {
    changes: Vec<Change>,
    /// The hits, repeats included.
    pub hits: usize,
}

impl Tally {
    /// Runs the search to its end. Lines count only in the files that its path terms pick.
    pub fn of(index: &Index, search: &Search) -> Result<Tally> {
        let mailmap = Mailmap::of(index.archive())?;
        let reduce = |record: Record| Change {
            rank: (std::cmp::Reverse(sent_at(&record)), record.id),
            keys: change_keys(&record),
            author: mailmap.name(&record.author).map(String::from),
            date: record.date,
            lists: record.lists().into_iter().map(String::from).collect(),
            files: search
                .query
                .picked_files(&record)
                .into_iter()
                .map(|file| (file.path.clone(), file.added, file.removed))
                .collect(),
        };
        let mut hits = Vec::new();
        index.search(
            &Search {
                limit: None,
                detail: Detail::Head,
                ..*search
            },
            reduce,
            |change| {
                hits.push(change);
                ControlFlow::Continue(())
            },
        )?;
        hits.sort_unstable_by_key(|change| change.rank);
        let groups = repeats::groups_by_keys(hits.iter().map(|change| &change.keys));
        let mut changes: Vec<Option<Change>> = Vec::with_capacity(hits.len());
        for (change, group) in hits.into_iter().zip(groups) {
            match changes.get_mut(group).and_then(Option::as_mut) {
                Some(first) => {
                    first.absorb(change);
                    changes.push(None);
                }
                None => changes.push(Some(change)),
            }
        }
        Ok(Tally {
            hits: changes.len(),
            changes: changes.into_iter().flatten().collect(),
        })
    }

    /// Periods come in their own order; all else with the most records first.
    pub fn rows(&self, grouping: Grouping) -> Vec<Row> {
        let mut rows: HashMap<Option<&str>, Row> = HashMap::new();
        let periods: Vec<_> = self
            .changes
            .iter()
            .map(|change| period(change.date, grouping))
            .collect();
        for (change, period) in self.changes.iter().zip(&periods) {
            let mut count = |key, (added, removed)| {
                let row = rows.entry(key).or_default();
                (row.records, row.added, row.removed) =
                    (row.records + 1, row.added + added, row.removed + removed);
            };
            let lines = change
                .files
                .iter()
                .fold((0, 0), |sum, (_, added, removed)| {
                    (sum.0 + added, sum.1 + removed)
                });
            match grouping {
                Grouping::Author => count(change.author.as_deref(), lines),
                Grouping::Month | Grouping::Year => count(period.as_deref(), lines),
                Grouping::Path => change
                    .files
                    .iter()
                    .for_each(|(path, added, removed)| count(Some(path), (*added, *removed))),
                Grouping::List if change.lists.is_empty() => count(None, lines),
                Grouping::List => change
                    .lists
                    .iter()
                    .for_each(|list| count(Some(list), lines)),
            }
        }
        let mut rows: Vec<_> = rows
            .into_iter()
            .map(|(key, row)| Row {
                key: key.map(String::from),
                ..row
            })
            .collect();
        let weight = |row: &Row| {
            if matches!(grouping, Grouping::Month | Grouping::Year) {
                u64::from(row.key.is_some())
            } else {
                row.records
            }
        };
        rows.sort_unstable_by(|a, b| weight(b).cmp(&weight(a)).then_with(|| a.key.cmp(&b.key)));
        rows
    }
}

impl Change {
    /// Takes from another mail about the same commit what this one does not show.
    fn absorb(&mut self, other: Change) {
        let shown: HashSet<_> = other
            .files
            .iter()
            .filter(|(_, added, removed)| added + removed > 0)
            .map(|(path, ..)| path)
            .collect();
        self.files
            .retain(|(path, added, removed)| added + removed > 0 || !shown.contains(path));
        let known: HashSet<_> = self.files.iter().map(|(path, ..)| path.clone()).collect();
        self.files.extend(
            other
                .files
                .into_iter()
                .filter(|(path, ..)| !known.contains(path)),
        );
        self.lists.extend(other.lists);
        self.lists.sort_unstable();
        self.lists.dedup();
    }
}

/// In UTC, as `date:` counts.
fn period(date: Option<Date>, grouping: Grouping) -> Option<String> {
    use chrono::Datelike;
    let moment = chrono::DateTime::from_timestamp(date?.timestamp(), 0)?;
    match grouping {
        Grouping::Month => Some(format!("{:04}-{:02}", moment.year(), moment.month())),
        Grouping::Year => Some(format!("{:04}", moment.year())),
        _ => None,
    }
}
