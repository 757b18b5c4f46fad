//! The crate's one error type.

/// Why there is no such file, history or export.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A search failed, or a name means no one record.
    #[error(transparent)]
    Lookup(#[from] hunkmail_commits::Error),
    /// git could not read a repository that is there.
    #[error(transparent)]
    Repository(#[from] hunkmail_sources::Error),
    /// Different files end in this path.
    #[error("{0} is the end of {count} different paths", count = .1.len())]
    AmbiguousPath(String, Vec<String>),
    /// The question needs one repository. These are their names, and their numbers of commits.
    #[error("{count} repositories could be meant", count = .0.len())]
    SeveralRepositories(Vec<(String, usize)>),
    /// The record with this name is a patch or a plain mail.
    #[error("{0} is no commit")]
    NoCommit(String),
    /// The commit is known not to have the file.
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
    Write(#[from] std::io::Error),
}

impl From<hunkmail_engine::Error> for Error {
    fn from(error: hunkmail_engine::Error) -> Error {
        Error::Lookup(error.into())
    }
}

impl From<hunkmail_query::QueryError> for Error {
    fn from(error: hunkmail_query::QueryError) -> Error {
        Error::Lookup(error.into())
    }
}

pub type Result<T> = std::result::Result<T, Error>;
