//! Counts by two keys at once, such as author and year. They load the head of every hit.

use hunkmail_commits::error::Result;
use hunkmail_engine::{Count, Records, Search};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::change::CountedChange;
use super::grouping::{Grouping, RowKey, RowNames};
use super::hits::{Counting, for_each_change};

/// The totals of one pair of keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PairRow {
    /// Of the first grouping.
    pub key: Option<String>,
    /// Of the second.
    pub key2: Option<String>,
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
    let names = RowNames::new(archive, &groupings)?;
    let [first, second] = groupings;
    let mut groups: FxHashMap<RowKey, PairGroup> = FxHashMap::default();
    let add = |change: CountedChange| {
        let inner_shares = second.shares(&change, &names);
        if inner_shares.is_empty() {
            return;
        }
        for (key, outer) in first.shares(&change, &names) {
            let group = groups.entry(key).or_default();
            group.records += 1;
            for (key2, inner) in &inner_shares {
                // A path takes only its own lines, whichever of the two it is.
                let count = if first == Grouping::Path {
                    outer
                } else {
                    *inner
                };
                *group.counts.entry(key2.clone()).or_default() += count;
            }
        }
    };
    for_each_change(archive, search, &groupings, Counting::Changes, &names, add)?;

    let mut groups = Vec::from_iter(&groups);
    groups.sort_unstable_by_key(|(key, group)| first.order(key, group.records));
    let mut rows = Vec::new();
    for (key, group) in groups {
        let mut counts = Vec::from_iter(&group.counts);
        counts.sort_unstable_by_key(|(key2, count)| second.order(key2, count.records));
        for (key2, count) in counts {
            rows.push(PairRow {
                key: key.clone(),
                key2: key2.clone(),
                records: count.records,
                added: count.added,
                removed: count.removed,
            });
        }
    }
    Ok(rows)
}

/// All that has one first key.
#[derive(Default)]
struct PairGroup {
    records: u64,
    counts: FxHashMap<RowKey, Count>,
}
