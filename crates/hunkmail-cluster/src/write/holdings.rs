//! What a writer's own archive holds. It has read the sources, and merged their copies.

use hunkmail_parse::Id;

use crate::error::Result;
use crate::stored::notes::Alias;
use crate::stored::share::Offer;

/// An archive at one moment. Its own failures are [`Error::Local`](crate::Error::Local).
pub trait Holdings: Sync {
    /// A hash that changes with each write to it.
    fn commit(&self) -> u64;

    /// Calls `each` for every record, in the order in which they are cheapest to load.
    fn for_each_stamp(&self, each: &mut dyn FnMut(Stamp)) -> Result<()>;

    /// The records, in the order of `stamps`.
    fn offers(&self, stamps: &[Stamp]) -> Result<Vec<Offer>>;

    /// All ids that its records once had.
    fn aliases(&self) -> Result<Vec<Alias>>;
}

/// What tells whether the cluster has a record as the archive has it.
#[derive(Clone, Copy)]
pub struct Stamp {
    /// The record's id.
    pub id: Id,
    /// A hash that changes with its content and its sources.
    pub fingerprint: u64,
    /// The archive's own name for it.
    pub place: u32,
    /// The size of its content.
    pub bytes: u32,
}

/// How a writer's share of the cluster differs from its archive.
#[derive(Debug)]
pub struct Discrepancy {
    /// Records that the cluster lacks, or has in another state.
    pub missing: usize,
    /// Records that only the cluster still has.
    pub stale: usize,
}
