//! What a writer tells its caller as it goes.

use hunkmail_parse::Id;

/// Something that has happened.
pub enum ClusterEvent {
    /// Another writer is rebuilding the index, and this one waits for it.
    Waiting,
    /// So many more records were added, changed or dropped.
    Sent(u64),
    /// So many records are in the next index.
    Copied(u64),
    /// Threads and states are being compared with other writers' mail.
    Recomputing,
    /// All is written, and the cluster is about to merge its index.
    Compacting,
    /// The cluster will not take one record. The others go on.
    Refused(RefusedRecord),
}

/// A record that the cluster will not take.
#[derive(Debug, thiserror::Error)]
#[error("the cluster refused the record {id}: {cause}")]
pub struct RefusedRecord {
    pub(crate) id: Id,
    pub(crate) cause: String,
}
