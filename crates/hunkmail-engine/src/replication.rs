//! How one engine's records get into another, without either knowing the other.
//!
//! The receiver asks for a fingerprint of every record, compares those with what it has, and then
//! asks only for the records that differ.

use hunkmail_parse::{Id, Record, Source};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::handle::Handle;

/// An engine that has read the sources and merged their copies, at one moment.
pub trait ReplicationSource: Sync {
    /// A hash that changes with each write to it.
    fn commit(&self) -> u64;

    /// Calls `each` for every record, in the order in which they are cheapest to load.
    fn for_each_fingerprint(&self, each: &mut dyn FnMut(RecordFingerprint)) -> Result<(), Error>;

    /// The records, in the order of `wanted`.
    fn records(&self, wanted: &[RecordFingerprint]) -> Result<Vec<ReplicatedRecord>, Error>;

    /// All ids that its records once had.
    fn aliases(&self) -> Result<Vec<Alias>, Error>;
}

/// What tells whether the receiver has a record as it is now.
#[derive(Clone, Copy)]
pub struct RecordFingerprint {
    /// The record's id.
    pub id: Id,
    /// A hash that changes with its content and its sources.
    pub fingerprint: u64,
    /// The sender's own name for it.
    pub handle: Handle,
    /// The size of its content.
    pub bytes: u32,
}

/// A record as the sender has it.
pub struct ReplicatedRecord {
    /// Whole, with its sources, standing and reviewers.
    pub record: Record,
    /// Another record there may announce the same commit.
    pub is_repeated: bool,
    /// The source of the copy that it shows.
    pub primary: Source,
    /// The derivation version that read that copy.
    pub derivation: u32,
}

/// An id that a record had before its mail was read differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Alias {
    /// The former id.
    pub old: Id,
    /// The one that took its place.
    pub new: Id,
}
