//! How records are pointed at and related without being loaded.

use hunkmail_parse::Id;

/// An engine's own name for a record, good for as long as the engine is open.
/// Records with close handles are cheap to load together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle(pub u64);

/// Something that related records share. An engine stores it without knowing what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RelationKey {
    /// A capital letter that keeps the relations apart.
    pub kind: u8,
    /// A hash of what is shared.
    pub hash: u64,
}

/// A record that was stored with a key.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    /// The key.
    pub key: RelationKey,
    /// The record.
    pub handle: Handle,
}

/// A record's sketch as an engine keeps it, without knowing what it says.
#[derive(Clone, Debug)]
pub struct StoredSketch {
    /// The record's id.
    pub id: Id,
    /// About 150 bytes for a typical mail.
    pub bytes: Vec<u8>,
}
