//! What can go wrong with an archive as a whole. A bad mail is not one of these: it is
//! reported, and the work goes on.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hunkmail_engine::stored::Damaged;
use hunkmail_facts::people::MailmapError;
use hunkmail_parse::Id;
use hunkmail_platform as platform;
use tantivy::TantivyError;
use tantivy::directory::error::{OpenReadError, OpenWriteError};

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
    /// An earlier release wrote the index, and it must be migrated before it answers.
    #[error("an earlier release wrote the index")]
    Outdated,
    /// A later release wrote the index; the text says what tells it.
    #[error("the index has {0}, which is newer than this hunkmail reads")]
    Newer(String),
    /// The index would hold more than its numbers can count.
    #[error(
        "the archive is past the limit of {} records, files or names",
        u32::MAX
    )]
    Full,
    /// Another writer holds the lock; the text describes it.
    #[error("the archive is being written by {0}")]
    Locked(String),
    /// A line in a list of ids cannot be understood.
    #[error("{}: line {number} is not {expected}", path.display())]
    BadLine {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        number: usize,
        /// What it should be.
        expected: &'static str,
    },
    /// There is an index, and nothing in the folder that it was made from.
    #[error("{} is missing or empty, so nothing was changed", .0.display())]
    NoData(PathBuf),
    /// The settings or the source list cannot be understood.
    #[error("{}: {cause}", path.display())]
    Settings {
        /// The file.
        path: PathBuf,
        /// What is wrong in it.
        cause: String,
    },
    /// The index has mail from paths that the source list no longer names.
    #[error("{} no longer lists {}, so nothing was changed", list.display(), some_of(paths))]
    Unlisted {
        /// The source list's file.
        list: PathBuf,
        /// The sources, or else their files.
        paths: Vec<PathBuf>,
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
    /// Commits were chosen, and there is nothing to choose them from.
    #[error("--branch and --since need a bare repository or a .git folder among the paths")]
    NoRepository,
    /// A repository cannot be read as it was asked for.
    #[error(transparent)]
    Repository(#[from] hunkmail_sources::Error),
    /// The search passed its deadline.
    #[error("the search took too long")]
    TimedOut,
    /// The record is from another archive's sources.
    #[error("the raw mail of {0} is only on the machine that indexed it")]
    Elsewhere(Id),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

fn some_of(paths: &[PathBuf]) -> String {
    const SHOWN: usize = 10;
    let shown = paths.iter().take(SHOWN);
    let names: Vec<_> = shown.map(|path| path.display().to_string()).collect();
    match paths.len().saturating_sub(SHOWN) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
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
            hunkmail_engine::Error::UnresolvedThread => damaged(error),
            hunkmail_engine::Error::Mailmap(MailmapError { path, cause }) => {
                Error::Io { path, cause }
            }
            hunkmail_engine::Error::Store(cause) => match cause.downcast() {
                Ok(own) => *own,
                Err(other) => damaged(other),
            },
        }
    }
}

impl From<Damaged> for Error {
    fn from(Damaged(cause): Damaged) -> Error {
        Error::Damaged(cause)
    }
}

pub(crate) fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}

/// Names the file that an operation failed on.
pub(crate) trait AtPath<T> {
    /// For any file: the system's reason stands as it is.
    fn at(self, path: &Path) -> Result<T>;

    /// For a part of the index. It is damaged if it is gone, makes no sense or is on a bad sector,
    /// but not if the system refuses to read it, as with "Too many open files".
    fn in_index(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io {
            path: path.into(),
            cause,
        })
    }

    fn in_index(self, path: &Path) -> Result<T> {
        match self {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                Err(damaged(format!("{} is missing", path.display())))
            }
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                Err(damaged(format!("{} is cut short", path.display())))
            }
            Err(cause) if cause.raw_os_error().is_none() || platform::is_bad_sector(&cause) => {
                Err(damaged(format!("{}: {cause}", path.display())))
            }
            other => other.at(path),
        }
    }
}

impl<T> AtPath<T> for tantivy::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(system_cause).at(path)
    }

    fn in_index(self, path: &Path) -> Result<T> {
        self.map_err(system_cause).in_index(path)
    }
}

/// The system's error inside tantivy's, if there is one. Its own messages have Rust's debug form.
fn system_cause(error: TantivyError) -> io::Error {
    match &error {
        TantivyError::IoError(io_error)
        | TantivyError::OpenReadError(OpenReadError::IoError { io_error, .. })
        | TantivyError::OpenWriteError(OpenWriteError::IoError { io_error, .. }) => {
            match io_error.raw_os_error() {
                Some(code) => io::Error::from_raw_os_error(code),
                None => io::Error::other(io_error.to_string()),
            }
        }
        TantivyError::OpenReadError(OpenReadError::FileDoesNotExist(path)) => {
            io::Error::other(format!("{} is missing", path.display()))
        }
        TantivyError::OpenReadError(_)
        | TantivyError::DataCorruption(_)
        | TantivyError::IncompatibleIndex(_) => io::Error::other("a segment cannot be understood"),
        _ => io::Error::other(error),
    }
}
