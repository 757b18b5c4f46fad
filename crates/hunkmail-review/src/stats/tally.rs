//! Counts of records and changed lines by one key, or by several keys side by side.
//!
//! Where the engine can sum the hits from its columns, only repeated commits are loaded.

use std::thread;

use hunkmail_commits::error::Result;
use hunkmail_engine::{Count, Detail, Records, Search, Totals, TotalsRequest};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::change::{CountedChange, merge_repeats};
use super::grouping::{Grouping, RowKey, RowNames};
use super::hits::{Counting, for_each_change};

/// The totals of one person, period, path, list or thread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct StatsRow {
    /// `None` for the records that have no such value.
    pub key: Option<String>,
    /// A commit that was announced several times counts once.
    pub records: u64,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
}

/// The hits of a query, counted.
pub struct Tally {
    /// The hits, repeats included.
    pub hits: usize,
    counts: FxHashMap<Grouping, FxHashMap<RowKey, Count>>,
}

impl Tally {
    /// Runs the search to its end. Lines count only in the files that its path terms pick.
    pub fn of(
        archive: &Records,
        search: &Search,
        groupings: &[Grouping],
        counting: Counting,
    ) -> Result<Tally> {
        let mut totals = None;
        if let Some(request) = request_for(groupings) {
            totals = thread::scope(|scope| {
                // Finding out who is who takes about as long as the sums.
                if request.by_author {
                    scope.spawn(|| archive.people().is_ok());
                }
                archive.totals(search, request)
            })?;
        }
        let names = RowNames::new(archive, groupings)?;
        let counts = groupings.iter().map(|by| (*by, FxHashMap::default()));
        let mut tally = Tally {
            hits: 0,
            counts: counts.collect(),
        };
        let Some(totals) = totals else {
            let add = |change| tally.add_change(&change, &names);
            tally.hits = for_each_change(archive, search, groupings, counting, &names, add)?;
            return Ok(tally);
        };

        let reduce = |record| CountedChange::of(record, search.query);
        let mut announcements = archive.load_reduced(&totals.repeated, Detail::Head, reduce)?;
        tally.hits = totals.summed + announcements.len();
        tally.add_totals(totals, &names);
        if counting == Counting::Changes {
            announcements = merge_repeats(archive, announcements)?;
        }
        for change in announcements {
            tally.add_change(&change, &names);
        }
        Ok(tally)
    }

    fn add_totals(&mut self, totals: Totals, names: &RowNames) {
        let mut add = |grouping, key, count| {
            if let Some(counts) = self.counts.get_mut(&grouping) {
                *counts.entry(key).or_default() += count;
            }
        };
        for (author, count) in totals.by_author {
            add(Grouping::Author, names.of(&author), count);
        }
        for (day, count) in totals.by_day {
            add(Grouping::Month, Grouping::Month.period(day), count);
            add(Grouping::Year, Grouping::Year.period(day), count);
        }
        for (path, count) in totals.by_path {
            add(Grouping::Path, Some(path), count);
        }
        for (list, count) in totals.by_list {
            add(Grouping::List, list, count);
        }
    }

    fn add_change(&mut self, change: &CountedChange, names: &RowNames) {
        for (grouping, counts) in &mut self.counts {
            for (key, count) in grouping.shares(change, names) {
                *counts.entry(key).or_default() += count;
            }
        }
    }

    /// The records of one row.
    pub fn records(&self, grouping: Grouping, key: &str) -> u64 {
        let row = self
            .counts
            .get(&grouping)
            .and_then(|rows| rows.get(&Some(key.into())));
        row.map_or(0, |count| count.records)
    }

    /// The first rows of a grouping that was asked for.
    pub fn top_rows(&self, grouping: Grouping, limit: usize) -> Vec<StatsRow> {
        let mut ranked = Vec::from_iter(self.counts.get(&grouping).into_iter().flatten());
        if limit < ranked.len() {
            ranked.select_nth_unstable_by_key(limit, |(key, it)| grouping.order(key, it.records));
            ranked.truncate(limit);
        }
        ranked.sort_unstable_by_key(|(key, count)| grouping.order(key, count.records));
        let row = |(key, count): (&RowKey, &Count)| StatsRow {
            key: key.clone(),
            records: count.records,
            added: count.added,
            removed: count.removed,
        };
        ranked.into_iter().map(row).collect()
    }
}

/// `None` if an engine's sums cannot give one of the groupings.
fn request_for(groupings: &[Grouping]) -> Option<TotalsRequest> {
    let mut request = TotalsRequest::default();
    for grouping in groupings {
        match grouping {
            Grouping::Author => request.by_author = true,
            Grouping::Month | Grouping::Year => request.by_day = true,
            Grouping::Path => request.by_path = true,
            Grouping::List => request.by_list = true,
            _ => return None,
        }
    }
    Some(request)
}
