//! The crate's one error type.

use hunkmail_parse::Record;

/// Why a question about history has no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The index could not be read.
    #[error(transparent)]
    Engine(#[from] hunkmail_engine::Error),
    /// A path or a filter makes no valid query.
    #[error(transparent)]
    Query(#[from] hunkmail_query::QueryError),
    /// No record has this id, revision or Message-ID.
    #[error("nothing in the archive is named {0}")]
    NotFound(String),
    /// Different changes go by this name.
    #[error("{0} names {count} different records", count = .1.len())]
    Ambiguous(String, Vec<Record>),
    /// Different files end in this path.
    #[error("{0} is the end of {count} different paths", count = .1.len())]
    AmbiguousPath(String, Vec<String>),
    /// The question needs one repository. These are their names, and their numbers of commits.
    #[error("{count} repositories could be meant", count = .0.len())]
    SeveralRepositories(Vec<(String, usize)>),
    /// The record with this name is a patch or a plain mail.
    #[error("{0} is no commit")]
    NoCommit(String),
    /// A commit has deleted or renamed what was at the path.
    #[error("there is no file {path}: {reason}")]
    NoFile {
        /// As it was asked for.
        path: String,
        /// What became of it.
        reason: String,
    },
    /// The mail says nothing of the path. The repository may have it all the same.
    #[error("no {commits} names the file {path}")]
    FileNotMailed {
        /// As it was asked for.
        path: String,
        /// Which commits were looked at.
        commits: String,
    },
    /// A file was asked for, and the path is a folder's.
    #[error("{0} is a folder")]
    Folder(String),
    /// The copies of folders in this commit make more paths than the limit.
    #[error("{0} makes more than {1} paths")]
    TooManyPaths(String, usize),
    /// An export could not be written.
    #[error(transparent)]
    Write(std::io::Error),
}

/// The result of a question about history.
pub type Result<T, E = Error> = std::result::Result<T, E>;
