//! Sums over the hits of a search, which an engine may have without loading a record.

use std::ops::AddAssign;

use hunkmail_parse::Person;

use crate::handle::Handle;

/// Records, and their changed lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    /// How many records.
    pub records: u64,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Count) {
        self.records += other.records;
        self.added += other.added;
        self.removed += other.removed;
    }
}

/// Which lists of [`Totals`] to fill.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "each names a field of Totals")]
pub struct TotalsRequest {
    pub by_author: bool,
    pub by_reviewers: bool,
    pub by_day: bool,
    pub by_path: bool,
    pub by_list: bool,
}

/// The hits, summed. Lines count only in the files that the query picks. A key may occur twice.
#[derive(Debug, Default)]
pub struct Totals {
    /// The number of hits that are in the sums.
    pub summed: usize,
    /// The hits that are not, because another record may announce the same commit.
    pub repeated: Vec<Handle>,
    /// For each spelling of an author.
    pub by_author: Vec<(Person, Count)>,
    /// For each set of reviewers but the empty one.
    pub by_reviewers: Vec<(Vec<Person>, Count)>,
    /// For each day since 1970 in UTC, by the author's date.
    pub by_day: Vec<(Option<i64>, Count)>,
    /// For each path.
    pub by_path: Vec<(String, Count)>,
    /// For each list. A record counts on all of its lists.
    pub by_list: Vec<(Option<String>, Count)>,
}
