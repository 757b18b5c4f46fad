//! Why the cluster gave no answer. An answer is never partial.

/// A failure that stops a command.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The address or the credentials cannot be used.
    #[error("{0}")]
    Setting(String),
    /// No node answers.
    #[error("cannot reach the cluster {cluster}: {cause}")]
    Unreachable {
        /// Its address.
        cluster: String,
        /// What the nodes did.
        cause: String,
    },
    /// It wants other credentials.
    #[error("the cluster {cluster} does not accept these credentials: {cause}")]
    Denied {
        /// Its address.
        cluster: String,
        /// In its own words.
        cause: String,
    },
    /// The user lacks a permission, or an administrator has set a block.
    #[error("the cluster {cluster} forbids a request: {cause}")]
    Forbidden {
        /// Its address.
        cluster: String,
        /// In its own words.
        cause: String,
    },
    /// It, or a proxy in front of it, answered 413.
    #[error("the cluster {cluster} takes no request of {} KiB", .bytes.div_ceil(1024))]
    TooLarge {
        /// Its address.
        cluster: String,
        /// The size of the request's body.
        bytes: usize,
    },
    /// The writer's name stands for another archive's records.
    #[error("another archive writes to the cluster as {0:?}, so nothing was sent")]
    NameTaken(String),
    /// There is no writer of this name to retire.
    #[error("the cluster has no writer named {0:?}")]
    NoWriter(String),
    /// Nothing has been written under this name.
    #[error("the cluster has no archive at {0}")]
    Missing(String),
    /// The name is taken by something that hunkmail did not make.
    #[error("{0} is not an archive of hunkmail's")]
    Foreign(String),
    /// It is overloaded, or lacks a node or a shard. Trying again may help.
    #[error("the cluster {cluster} cannot answer in full: {cause}")]
    Unwell {
        /// Its address.
        cluster: String,
        /// In its own words.
        cause: String,
    },
    /// It will not do this.
    #[error("the cluster {cluster} refused a request: {cause}")]
    Refused {
        /// Its address.
        cluster: String,
        /// In its own words.
        cause: String,
    },
    /// The state that a reader began with is gone, and a writer has changed the records since.
    #[error("the records in the cluster changed while they were being read")]
    Changed,
    /// The index that a writer began with no longer takes writes.
    #[error("the index in the cluster was replaced while it was being written")]
    Replaced,
    /// Another writer is building the next index, and this one was told not to wait.
    #[error("another machine is rebuilding the index in the cluster")]
    Rebuilding,
    /// The index has another mapping, or another derivation version.
    #[error("another release of hunkmail made the index in the cluster: it has {0}")]
    OtherRelease(String),
    /// What it holds cannot be understood.
    #[error("the index in the cluster is damaged: {0}")]
    Damaged(String),
    /// The search passed its deadline.
    #[error("the search took too long")]
    TimedOut,
    /// The writer's own archive failed.
    #[error(transparent)]
    Local(Box<dyn std::error::Error + Send + Sync>),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}

impl From<hunkmail_engine::stored::Damaged> for Error {
    fn from(cause: hunkmail_engine::stored::Damaged) -> Error {
        damaged(cause)
    }
}

impl From<Error> for hunkmail_engine::Error {
    fn from(error: Error) -> hunkmail_engine::Error {
        match error {
            Error::TimedOut => hunkmail_engine::Error::TimedOut,
            other => hunkmail_engine::Error::Store(Box::new(other)),
        }
    }
}

impl From<hunkmail_engine::Error> for Error {
    fn from(error: hunkmail_engine::Error) -> Error {
        match error {
            hunkmail_engine::Error::TimedOut => Error::TimedOut,
            hunkmail_engine::Error::Store(cause) => match cause.downcast() {
                Ok(own) => *own,
                Err(other) => Error::Local(other),
            },
            other => damaged(other),
        }
    }
}
