//! What a store of records must do.

use hunkmail_deadline::Deadline;
use hunkmail_facts::people::Spelling;
use hunkmail_parse::{Id, Person, Record};
use hunkmail_query::plan::Condition;

use crate::counts::RecordCounts;
use crate::error::Error;
use crate::handle::{Handle, Holder, RelationKey, StoredSketch};
use crate::search::{Detail, Search};
use crate::totals::{Totals, TotalsRequest};

/// How much of the machine some work may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cores {
    /// The others are left to other requests.
    One,
    /// As many as help.
    All,
}

/// A store of records at one moment.
pub trait Engine: Send + Sync {
    /// Whether opening it again would give the same records.
    fn is_current(&self) -> bool;

    /// Whether a write is still running or was interrupted, so that some mail is missing.
    fn is_unfinished(&self) -> bool;

    /// How many records there are of each sort.
    fn record_counts(&self) -> Result<RecordCounts, Error>;

    /// The size of its files, without replicas.
    fn stored_bytes(&self) -> Result<u64, Error>;

    /// The ids that took the places of these, then those that took theirs, and so on.
    fn successors(&self, ids: &[Id]) -> Result<Vec<Id>, Error>;

    /// Whether testing all names costs more than letting the matcher look at a page of candidates.
    fn has_costly_names(&self) -> bool {
        false
    }

    /// Whether each call is a request to a server.
    fn is_remote(&self) -> bool {
        false
    }

    /// The records that meet the condition, in the search's order.
    fn candidates<'a>(
        &'a self,
        condition: &'a Condition<'a>,
        search: &Search<'a>,
        deadline: &'a Deadline,
    ) -> Result<Box<dyn CandidateStream + 'a>, Error>;

    /// How many records meet the condition.
    fn count(&self, condition: &Condition, deadline: &Deadline) -> Result<usize, Error>;

    /// Sums over the records that meet the condition; `None` if only the records would tell.
    fn totals(
        &self,
        condition: &Condition,
        search: &Search,
        request: TotalsRequest,
        deadline: &Deadline,
    ) -> Result<Option<Totals>, Error>;

    /// Every way in which an author is written, in any order. One may occur twice.
    fn authors(&self) -> Result<Vec<Spelling>, Error>;

    /// The record that has this id, or had it once.
    fn with_id(&self, id: Id) -> Result<Option<Handle>, Error>;

    /// The same for many ids at once, in their order.
    fn with_ids(&self, ids: &[Id]) -> Result<Vec<Option<Handle>>, Error> {
        ids.iter().map(|id| self.with_id(*id)).collect()
    }

    /// The records' ids, in the order of `handles`. An engine may know them without loading.
    fn ids(&self, handles: &[Handle]) -> Result<Vec<Id>, Error> {
        let mut ids = Vec::with_capacity(handles.len());
        self.load(handles, Detail::Head, &mut |record| {
            ids.push(record.id);
            Ok(())
        })?;
        Ok(ids)
    }

    /// The records that were stored with this key.
    fn with_key(&self, key: RelationKey) -> Result<Vec<Handle>, Error>;

    /// The same for many keys at once, in any order.
    fn with_keys(&self, keys: &[RelationKey], _cores: Cores) -> Result<Vec<Holder>, Error> {
        let mut holders = Vec::new();
        for &key in keys {
            for handle in self.with_key(key)? {
                holders.push(Holder { key, handle });
            }
        }
        Ok(holders)
    }

    /// The records' sketches, in the order of `handles`.
    fn sketches(&self, handles: &[Handle]) -> Result<Vec<StoredSketch>, Error>;

    /// The ids of the records' threads, in the order of `handles`.
    fn threads(&self, handles: &[Handle]) -> Result<Vec<Id>, Error>;

    /// The records' reviewers, in the order of `handles`. They are kept with the standings.
    fn reviewers(&self, handles: &[Handle]) -> Result<Vec<Vec<Person>>, Error>;

    /// Hands the records to `each`, in the order of `handles`.
    fn load(
        &self,
        handles: &[Handle],
        detail: Detail,
        each: &mut dyn FnMut(Record) -> Result<(), Error>,
    ) -> Result<(), Error>;
}

/// The candidates of one search, which an engine may find only as they are asked for.
pub trait CandidateStream {
    /// The next `count`, or as many as are left.
    fn take(&mut self, count: usize) -> Result<Vec<Handle>, Error>;
}
