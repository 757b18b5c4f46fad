//! The little that history needs of each record to relate it to others.

use hunkmail_parse::Id;

/// A record's sketch as an engine keeps it, without knowing what it says.
#[derive(Clone, Debug)]
pub struct StoredSketch {
    /// The record's id.
    pub id: Id,
    /// About 60 bytes for a typical mail.
    pub bytes: Vec<u8>,
}
