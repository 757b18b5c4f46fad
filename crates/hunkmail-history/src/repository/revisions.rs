//! Which Subversion revisions have a mail. A file's history asks this of every number between its
//! changes, so they are looked up many at a time.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::choice::Finder;
use crate::error::Result;

const SMALLEST_BATCH: u64 = 64;
const LARGEST_BATCH: u64 = 1 << 16;
/// While the numbers follow closely, each batch is so many times the last.
const GROWTH: u64 = 16;

pub struct Revisions<'a> {
    finder: &'a Finder<'a>,
    repository: &'a str,
    /// No batch needs to go past it.
    highest: u64,
    batch: Option<Batch>,
}

struct Batch {
    numbers: RangeInclusive<u64>,
    mailed: HashSet<u64>,
}

impl<'a> Revisions<'a> {
    pub fn new(finder: &'a Finder<'a>, repository: &'a str, highest: u64) -> Revisions<'a> {
        Revisions {
            finder,
            repository,
            highest,
            batch: None,
        }
    }

    /// It is quickest if the numbers rise.
    pub fn is_mailed(&mut self, number: u64) -> Result<bool> {
        let mut size = SMALLEST_BATCH;
        if let Some(Batch { numbers, mailed }) = &self.batch {
            if numbers.contains(&number) {
                return Ok(mailed.contains(&number));
            }
            let last_size = numbers.end() - numbers.start() + 1;
            if number.abs_diff(*numbers.end()) <= last_size {
                size = LARGEST_BATCH.min(GROWTH * last_size);
            }
        }
        let last = number.saturating_add(size - 1).min(self.highest);
        let numbers = number..=last.max(number);
        let mailed = (self.finder).mailed_revisions(self.repository, numbers.clone())?;
        let is_mailed = mailed.contains(&number);
        self.batch = Some(Batch { numbers, mailed });
        Ok(is_mailed)
    }
}
