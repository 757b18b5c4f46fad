//! Counts of records and changed lines.
//!
//! Where the engine can sum the hits from its columns, only repeated commits are loaded.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread;

use chrono::{Datelike, NaiveDate};
use hunkmail_engine::{Count, Detail, Records, Search, Totals, TotalsRequest};
use hunkmail_facts::people::{People, Spelling};
use hunkmail_parse::Person;
use hunkmail_query::Query;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::stats::change::{Change, merge_repeats};
use hunkmail_commits::error::Result;

/// Repeated commits are loaded this many at a time.
const LOADED_AT_ONCE: usize = 512;

/// What to count by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Grouping {
    Author,
    Reviewer,
    Month,
    Year,
    Path,
    List,
    Thread,
}

/// The totals of one person, period, path, list or thread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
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

/// The hits of a query, counted.
#[derive(Default)]
pub struct Tally {
    /// The hits, repeats included.
    pub hits: usize,
    request: TotalsRequest,
    /// No engine sums by thread.
    is_by_thread: bool,
    by_author: FxHashMap<Option<String>, Count>,
    by_reviewer: FxHashMap<Option<String>, Count>,
    by_day: FxHashMap<Option<i64>, Count>,
    by_path: FxHashMap<Option<String>, Count>,
    by_list: FxHashMap<Option<String>, Count>,
    by_thread: FxHashMap<Option<String>, Count>,
}

/// What counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// A commit, however often it was announced.
    Changes,
    /// A record, as `search --count` has it.
    Records,
}

impl Tally {
    /// Runs the search to its end. Lines count only in the files that its path terms pick.
    pub fn of(
        archive: &Records,
        search: &Search,
        groupings: &[Grouping],
        counting: Counting,
    ) -> Result<Tally> {
        let request = request_for(groupings);
        let is_by_thread = groupings.contains(&Grouping::Thread);
        let totals = thread::scope(|scope| {
            if is_by_thread {
                return Ok(None);
            }
            // Finding out who is who takes about as long as the sums.
            if request.by_author {
                scope.spawn(|| archive.people().is_ok());
            }
            archive.totals(search, request)
        })?;
        let people = RowNames::new(archive, groupings)?;
        let mut tally = Tally {
            request,
            is_by_thread,
            ..Tally::default()
        };
        let Some(totals) = totals else {
            let add = |change| tally.add_change(change, &people);
            tally.hits = for_each_change(archive, search, groupings, counting, add)?;
            return Ok(tally);
        };

        let mut announcements = Vec::new();
        for handles in totals.repeated.chunks(LOADED_AT_ONCE) {
            search.check_deadline()?;
            let mut reviewers = Vec::new().into_iter();
            if request.by_reviewers {
                reviewers = archive.reviewers(handles)?.into_iter();
            }
            for mut record in archive.load(handles, Detail::Head)? {
                record.reviewers = reviewers.next().unwrap_or_default();
                announcements.push(Change::of(record, search.query));
            }
        }
        tally.hits = totals.summed + announcements.len();
        tally.add_totals(totals, &people);
        if counting == Counting::Changes {
            announcements = merge_repeats(archive, announcements)?;
        }
        for change in announcements {
            tally.add_change(change, &people);
        }
        Ok(tally)
    }

    fn add_totals(&mut self, totals: Totals, people: &RowNames) {
        self.by_author.reserve(totals.by_author.len());
        for (author, count) in totals.by_author {
            self.add_author(&author, count, people);
        }
        for (reviewers, count) in totals.by_reviewers {
            self.add_reviewers(&reviewers, count, people);
        }
        for (day, count) in totals.by_day {
            *self.by_day.entry(day).or_default() += count;
        }
        self.by_path.reserve(totals.by_path.len());
        for (path, count) in totals.by_path {
            *self.by_path.entry(Some(path)).or_default() += count;
        }
        for (list, count) in totals.by_list {
            *self.by_list.entry(list).or_default() += count;
        }
    }

    fn add_author(&mut self, author: &Person, count: Count, people: &RowNames) {
        let name = people.name(author).map(String::from);
        *self.by_author.entry(name).or_default() += count;
    }

    fn add_reviewers(&mut self, reviewers: &[Person], count: Count, people: &RowNames) {
        for name in distinct_names(reviewers, people) {
            *self.by_reviewer.entry(name).or_default() += count;
        }
    }

    fn add_change(&mut self, change: Change, people: &RowNames) {
        let count = change.count();
        if self.request.by_author {
            self.add_author(&change.author, count, people);
        }
        if self.request.by_reviewers {
            self.add_reviewers(&change.reviewers, count, people);
        }
        if self.is_by_thread {
            *self.by_thread.entry(change.thread_key()).or_default() += count;
        }
        if self.request.by_day {
            *self.by_day.entry(change.day).or_default() += count;
        }
        if self.request.by_path {
            for file in change.files {
                *self.by_path.entry(Some(file.path)).or_default() += file.count;
            }
        }
        if self.request.by_list {
            if change.lists.is_empty() {
                *self.by_list.entry(None).or_default() += count;
            }
            for list in change.lists {
                *self.by_list.entry(Some(list)).or_default() += count;
            }
        }
    }

    /// The rows of a grouping that was asked for. Periods come in their own order; all else with
    /// the most records first.
    pub fn rows(&self, grouping: Grouping) -> Vec<Row> {
        self.top_rows(grouping, usize::MAX)
    }

    /// The first `limit` of [`Tally::rows`].
    pub fn top_rows(&self, grouping: Grouping, limit: usize) -> Vec<Row> {
        let counts = match grouping {
            Grouping::Author => &self.by_author,
            Grouping::Reviewer => &self.by_reviewer,
            Grouping::Path => &self.by_path,
            Grouping::List => &self.by_list,
            Grouping::Thread => &self.by_thread,
            Grouping::Month | Grouping::Year => return self.period_rows(grouping, limit),
        };
        let mut ranked: Vec<_> = counts
            .iter()
            .map(|(key, count)| (Reverse(count.records), key))
            .collect();
        if limit < ranked.len() {
            ranked.select_nth_unstable(limit);
            ranked.truncate(limit);
        }
        ranked.sort_unstable();
        let keys = ranked.into_iter().map(|(_, key)| key);
        keys.map(|key| row(key.clone(), counts[key])).collect()
    }

    fn period_rows(&self, grouping: Grouping, limit: usize) -> Vec<Row> {
        let mut periods: FxHashMap<Option<String>, Count> = FxHashMap::default();
        for (day, count) in &self.by_day {
            *periods.entry(period(*day, grouping)).or_default() += *count;
        }
        let mut rows = Vec::new();
        for (key, count) in periods {
            rows.push(row(key, count));
        }
        rows.sort_by_cached_key(|row| (row.key.is_none(), row.key.clone()));
        rows.truncate(limit);
        rows
    }
}

/// As much of who is who as the groupings need.
#[derive(Default)]
pub(crate) struct RowNames {
    authors: Arc<People>,
    other_reviewers: People,
}

impl RowNames {
    pub fn new(archive: &Records, groupings: &[Grouping]) -> Result<RowNames> {
        let mut names = RowNames::default();
        if groupings.contains(&Grouping::Author) || groupings.contains(&Grouping::Reviewer) {
            names.authors = archive.people()?.clone();
        }
        if groupings.contains(&Grouping::Reviewer) {
            names.other_reviewers = names.authors.others(all_reviewers(archive)?);
        }
        Ok(names)
    }

    pub fn name<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        let as_author = self.authors.known_name(person);
        as_author.or_else(|| self.other_reviewers.name(person))
    }
}

/// Some reviewers never wrote a mail of their own to the archive.
fn all_reviewers(archive: &Records) -> Result<Vec<Spelling>> {
    let everything = Query::parse("")?;
    let totals = archive.totals(
        &Search::all(&everything),
        request_for(&[Grouping::Reviewer]),
    )?;
    let mut spellings = Vec::new();
    for (reviewers, Count { records, .. }) in totals.unwrap_or_default().by_reviewers {
        spellings.extend(
            reviewers
                .into_iter()
                .map(|person| Spelling { person, records }),
        );
    }
    Ok(spellings)
}

/// One who both acked and tested a change, or did so from two addresses, counts once.
pub(crate) fn distinct_names(reviewers: &[Person], people: &RowNames) -> Vec<Option<String>> {
    let names = reviewers
        .iter()
        .map(|person| people.name(person).map(String::from));
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Loads the head of every hit, and returns their number.
pub(crate) fn for_each_change(
    archive: &Records,
    search: &Search,
    groupings: &[Grouping],
    counting: Counting,
    mut each: impl FnMut(Change),
) -> Result<usize> {
    let to_the_end = Search {
        limit: None,
        detail: Detail::Head,
        with_reviewers: groupings.contains(&Grouping::Reviewer),
        ..*search
    };
    let mut announcements = Vec::new();
    let reduce = |record| Change::of(record, search.query);
    let counts = archive.search(&to_the_end, reduce, |change| {
        if counting == Counting::Changes && change.may_be_repeated() {
            announcements.push(change);
        } else {
            each(change);
        }
        ControlFlow::Continue(())
    })?;
    for change in merge_repeats(archive, announcements)? {
        each(change);
    }
    Ok(counts.hits)
}

fn request_for(groupings: &[Grouping]) -> TotalsRequest {
    let mut request = TotalsRequest::default();
    for grouping in groupings {
        match grouping {
            Grouping::Author => request.by_author = true,
            Grouping::Month | Grouping::Year => request.by_day = true,
            Grouping::Reviewer => request.by_reviewers = true,
            Grouping::Path => request.by_path = true,
            Grouping::List => request.by_list = true,
            Grouping::Thread => {}
        }
    }
    request
}

fn row(key: Option<String>, count: Count) -> Row {
    Row {
        key,
        records: count.records,
        added: count.added,
        removed: count.removed,
    }
}

/// In UTC, as `date:` counts.
pub(crate) fn period(day: Option<i64>, grouping: Grouping) -> Option<String> {
    let date = NaiveDate::from_epoch_days(i32::try_from(day?).ok()?)?;
    if grouping == Grouping::Year {
        Some(format!("{:04}", date.year()))
    } else {
        Some(format!("{:04}-{:02}", date.year(), date.month()))
    }
}
