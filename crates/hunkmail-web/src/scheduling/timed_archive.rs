//! One request's use of the archive. Every query and look-up that goes through it ends in time.

use std::time::{Duration, Instant};

use hunkmail_archive::{Archive, Index};
use hunkmail_commits::resolve_threads;
use hunkmail_engine::{Detail, Records, Search};
use hunkmail_parse::Record;
use hunkmail_query::Query;

use crate::failure::Failure;
use crate::scheduling::scheduler::{TimeClass, TimeSlot};

/// Compiling cannot be stopped, and may take seconds for a query past either of these.
const MAX_QUICK_QUERY_BYTES: usize = 1000;
const MAX_QUICK_REPEAT_COUNTS: usize = 8;
/// Kept back from optional work, so that the page can still come without it.
const RESERVE: Duration = Duration::from_millis(300);

pub struct TimedArchive {
    pub records: Records,
    /// For its git repositories, whose answers must go through [`TimedArchive::in_time`].
    pub folder: Archive,
    pub end: Instant,
    class: TimeClass,
}

impl TimedArchive {
    pub fn new(index: &Index, slot: TimeSlot) -> TimedArchive {
        // Few requests are in the longest class, so a visitor who is alone gets the whole machine.
        match slot.class {
            TimeClass::Long => TimedArchive::until(index, index.archive(), slot),
            _ => TimedArchive::until(&index.on_one_core(), index.archive(), slot),
        }
    }

    fn until(records: &Records, folder: &Archive, slot: TimeSlot) -> TimedArchive {
        let deadline = slot.request.no_later_than(slot.end);
        let mut folder = folder.clone();
        folder.deadline = deadline.clone();
        TimedArchive {
            records: records.until(deadline),
            folder,
            end: slot.end,
            class: slot.class,
        }
    }

    /// For a part of the work that the page can do without. It ends soon enough for the rest.
    pub fn sparing(&self) -> TimedArchive {
        self.sparing_within(self.class.time())
    }

    /// The same for a part that is not worth more than this time.
    pub fn sparing_within(&self, most: Duration) -> TimedArchive {
        let slot = TimeSlot {
            class: self.class,
            end: (self.end - RESERVE).min(Instant::now() + most),
            request: self.records.deadline().clone(),
        };
        TimedArchive::until(&self.records, &self.folder, slot)
    }

    /// Fails if the work ended late. A query and git then give up, so no answer can be trusted.
    pub fn in_time<T>(&self, answer: Result<T, impl Into<Failure>>) -> Result<T, Failure> {
        self.records.check_deadline()?;
        answer.map_err(Into::into)
    }

    pub fn is_longest(&self) -> bool {
        self.class == TimeClass::Long
    }

    /// Work that cannot be stopped midway may hold up only the longest class of time.
    pub fn require_longest(&self) -> Result<(), Failure> {
        if !self.is_longest() {
            return Err(Failure::TimedOut);
        }
        Ok(())
    }

    pub fn query(&self, text: &str) -> Result<Query, Failure> {
        self.records.check_deadline()?;
        if text.len() > MAX_QUICK_QUERY_BYTES || text.matches('{').count() > MAX_QUICK_REPEAT_COUNTS
        {
            self.require_longest()?;
        }
        let query = Query::parse(text)?;
        resolve_threads(&self.records, &query)?;
        query.give_up_at(self.records.deadline());
        Ok(query)
    }

    /// A query that only marks text, so that a bad one need not hide the page.
    pub fn marking_query(&self, text: &str) -> Result<Option<Query>, Failure> {
        match self.query(text) {
            Err(Failure::TimedOut) => Err(Failure::TimedOut),
            query => Ok(query.ok()),
        }
    }

    /// What `search --count` prints.
    pub fn count(&self, text: &str) -> Result<u64, Failure> {
        let query = self.query(text)?;
        Ok(self.records.count(&Search::all(&query))?.hits as u64)
    }

    pub fn newest(&self, text: &str, most: usize, detail: Detail) -> Result<Vec<Record>, Failure> {
        let query = self.query(text)?;
        Ok(self.records.collect(&Search {
            limit: Some(most),
            detail,
            ..Search::all(&query)
        })?)
    }
}
