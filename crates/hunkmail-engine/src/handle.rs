//! The two ways to point at records besides their ids.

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
