//! Counts by two keys at once, such as author and year. They load the head of every hit.

use std::cmp::Reverse;

use hunkmail_engine::{Count, Records, Search};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::stats::change::Change;
use crate::stats::tally::{Counting, Grouping, RowNames, distinct_names, for_each_change, period};
use hunkmail_commits::error::Result;

/// `None` for the records that have no such value.
type Key = Option<String>;

/// The totals of one pair of keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PairRow {
    /// Of the first grouping.
    pub key: Key,
    /// Of the second.
    pub key2: Key,
    /// A commit that was announced several times counts once.
    pub records: u64,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
}

/// The rows with one first key stand together. Each key is ordered as it would be alone.
pub fn pair_rows(
    archive: &Records,
    search: &Search,
    groupings: [Grouping; 2],
) -> Result<Vec<PairRow>> {
    let people = RowNames::new(archive, &groupings)?;
    let [first, second] = groupings;
    let mut groups: FxHashMap<Key, Group> = FxHashMap::default();
    for_each_change(archive, search, &groupings, Counting::Changes, |change| {
        let inner_shares = shares(&change, second, &people);
        for outer in shares(&change, first, &people) {
            let group = groups.entry(outer.key).or_default();
            group.records += 1;
            for inner in &inner_shares {
                // A path takes only its own lines, whichever of the two it is.
                let count = if first == Grouping::Path {
                    outer.count
                } else {
                    inner.count
                };
                *group.counts.entry(inner.key.clone()).or_default() += count;
            }
        }
    })?;

    let mut groups = Vec::from_iter(groups);
    groups.sort_by_cached_key(|(key, group)| Rank::of(first, key, group.records));
    let mut rows = Vec::new();
    for (key, group) in groups {
        let mut counts = Vec::from_iter(group.counts);
        counts.sort_by_cached_key(|(key2, count)| Rank::of(second, key2, count.records));
        rows.extend(counts.into_iter().map(|(key2, count)| PairRow {
            key: key.clone(),
            key2,
            records: count.records,
            added: count.added,
            removed: count.removed,
        }));
    }
    Ok(rows)
}

/// All that has one first key.
#[derive(Default)]
struct Group {
    records: u64,
    counts: FxHashMap<Key, Count>,
}

/// What a change adds to one key.
struct Share {
    key: Key,
    count: Count,
}

fn shares(change: &Change, grouping: Grouping, people: &RowNames) -> Vec<Share> {
    let keys = match grouping {
        Grouping::Author => vec![people.name(&change.author).map(String::from)],
        Grouping::Reviewer => distinct_names(&change.reviewers, people),
        Grouping::Month | Grouping::Year => vec![period(change.day, grouping)],
        Grouping::Thread => vec![change.thread_key()],
        Grouping::List if change.lists.is_empty() => vec![None],
        Grouping::List => change.lists.iter().cloned().map(Some).collect(),
        Grouping::Path => {
            let shares = change.files.iter().map(|file| Share {
                key: Some(file.path.clone()),
                count: file.count,
            });
            return shares.collect();
        }
    };
    let count = change.count();
    keys.into_iter().map(|key| Share { key, count }).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Period(String),
    NoPeriod,
    Size(Reverse<u64>, Key),
}

impl Rank {
    fn of(grouping: Grouping, key: &Key, records: u64) -> Rank {
        match (grouping, key) {
            (Grouping::Month | Grouping::Year, Some(period)) => Rank::Period(period.clone()),
            (Grouping::Month | Grouping::Year, None) => Rank::NoPeriod,
            _ => Rank::Size(Reverse(records), key.clone()),
        }
    }
}
