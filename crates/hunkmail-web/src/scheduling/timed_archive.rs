//! One request's use of the archive. Every query and look-up that goes through it ends in time.

use std::time::{Duration, Instant};

use hunkmail_commits::resolve_threads;
use hunkmail_engine::{Detail, Records, Search};
use hunkmail_parse::Record;
use hunkmail_query::Query;

use crate::failure::Failure;
use crate::scheduling::scheduler::{TimeClass, TimeSlot};

/// Compiling cannot be stopped, and may take seconds for a query past either of these.
const MAX_QUICK_QUERY_BYTES: usize = 1000;
const MAX_QUICK_REPEAT_COUNTS: usize = 8;

pub struct TimedArchive {
    pub records: Records,
    pub deadline: Instant,
    class: TimeClass,
}

impl TimedArchive {
    pub fn new(records: &Records, slot: TimeSlot) -> TimedArchive {
        TimedArchive {
            records: records.until(slot.deadline),
            deadline: slot.deadline,
            class: slot.class,
        }
    }

    /// For a part of the work that the rest can do without.
    pub fn sparing(&self, reserve: Duration) -> TimedArchive {
        let slot = TimeSlot {
            class: self.class,
            deadline: self.deadline - reserve,
        };
        TimedArchive::new(&self.records, slot)
    }

    /// Fails if the work ended late. A query then gives up, so its answer cannot be trusted.
    pub fn in_time<T>(&self, answer: Result<T, Failure>) -> Result<T, Failure> {
        self.records.check_deadline()?;
        answer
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
        query.give_up_at(self.deadline);
        Ok(query)
    }

    /// A query that only marks text, so that a bad one need not hide the page.
    pub fn marking_query(&self, text: &str) -> Result<Option<Query>, Failure> {
        match self.query(text) {
            Err(Failure::TimedOut) => Err(Failure::TimedOut),
            query => Ok(query.ok()),
        }
    }

    pub fn search<'a>(&self, query: &'a Query) -> Search<'a> {
        Search {
            deadline: Some(self.deadline),
            ..Search::all(query)
        }
    }

    /// What `search --count` prints.
    pub fn count(&self, text: &str) -> Result<u64, Failure> {
        let query = self.query(text)?;
        Ok(self.records.count(&self.search(&query))?.hits as u64)
    }

    pub fn newest(&self, text: &str, most: usize, detail: Detail) -> Result<Vec<Record>, Failure> {
        let query = self.query(text)?;
        Ok(self.records.collect(&Search {
            limit: Some(most),
            detail,
            ..self.search(&query)
        })?)
    }
}
