//! What can go wrong with an archive as a whole. A bad mail is not one of these: it is
//! reported, and the work goes on.

use std::io;
use std::path::{Path, PathBuf};

/// A failure that stops a command.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// Nothing has been indexed yet.
    #[error("{} has no index yet", .0.display())]
    NoIndex(PathBuf),
    /// A checksum does not match, or a part of the index is gone.
    #[error("the index is damaged: {0}")]
    Damaged(String),
    /// A later release wrote the index.
    #[error("the index has format {0}, which is newer than this hunkmail reads")]
    NewerFormat(u32),
    /// tantivy could not write.
    #[error("cannot write the index in {}: {cause}", path.display())]
    Write {
        /// The index's folder.
        path: PathBuf,
        /// tantivy's reason.
        cause: String,
    },
    /// Another writer holds the lock; the text describes it.
    #[error("the archive is being written by {0}")]
    Locked(String),
    /// The settings or the source list cannot be understood.
    #[error("{}: {cause}", path.display())]
    Settings {
        /// The file.
        path: PathBuf,
        /// What is wrong in it.
        cause: String,
    },
    /// A source is out of reach.
    #[error("cannot read the source {0}")]
    SourceUnavailable(String),
    /// A source no longer holds a mail where the index saw it.
    #[error("{} has changed since it was indexed", .0.display())]
    SourceChanged(PathBuf),
    /// The path is not in the source list.
    #[error("{} is not a listed source", .0.display())]
    NotListed(PathBuf),
    /// The search passed its deadline.
    #[error("the search took too long")]
    TimedOut,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) trait Context<T> {
    /// Names the file that an operation failed on.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io {
            path: path.into(),
            cause,
        })
    }
}

/// Any failure to read the index's own files means that they are not what was written.
pub(crate) fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}
