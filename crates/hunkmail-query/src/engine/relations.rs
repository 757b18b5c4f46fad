//! What a store keeps on behalf of history, without knowing why.

use hunkmail_parse::{Id, Record};

use super::error::Error;
use super::handle::RelationKey;
use super::records::Records;

/// The facts about a record that depend on other records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Derived {
    /// Another record announces the same commit.
    pub is_repeated: bool,
}

/// The keys that affect others, of the records that a write added and removed.
#[derive(Debug, Default)]
pub struct Changes {
    /// The keys of the added records.
    pub came: Vec<RelationKey>,
    /// The keys of the removed records.
    pub went: Vec<RelationKey>,
}

/// Says what makes records related, and what follows from it.
pub trait Relations: Sync {
    /// The keys under which the record must be found.
    fn keys(&self, record: &Record) -> Vec<RelationKey>;

    /// Whether a record that comes or goes with this key can change another's derived facts.
    fn affects_others(&self, key: RelationKey) -> bool;

    /// The facts that may have changed. A new record that is not among them has the default facts.
    fn derive(&self, records: &Records, changes: &Changes) -> Result<Vec<(Id, Derived)>, Error>;
}
