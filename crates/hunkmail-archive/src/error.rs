//! Why an archive could not be opened or written.

/// A failure that stops a command.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The archive's folder or its own index failed.
    #[error(transparent)]
    Index(#[from] hunkmail_index::Error),
    /// The cluster failed.
    #[error(transparent)]
    Cluster(#[from] hunkmail_cluster::Error),
    /// Whichever engine holds the records failed.
    #[error(transparent)]
    Engine(#[from] hunkmail_engine::Error),
    /// The cluster knows the archive's records under a name that the archive no longer has.
    #[error("this archive wrote to the cluster as {then:?}, and would now write as {now:?}")]
    Renamed {
        /// Its name at its last write.
        then: String,
        /// That of its host and folder.
        now: String,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
