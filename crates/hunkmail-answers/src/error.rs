//! The crate's one error type.

use hunkmail_archive::IndexError;
use hunkmail_commits::Error as HistoryError;
use hunkmail_engine::Error as EngineError;
use hunkmail_recover::Error as RecoveryError;

/// Why a question has no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A search failed, or a name or a path means no one thing.
    #[error(transparent)]
    Recovery(#[from] RecoveryError),
    /// The list of sources cannot be read.
    #[error(transparent)]
    Sources(#[from] IndexError),
    /// A tag or branch means different commits.
    #[error("{0} is in several repositories")]
    InSeveralRepositories(String),
    /// This commit belongs to no series.
    #[error("no patch in the archive leads to {0}")]
    NeverPosted(String),
    /// This mail belongs to no series.
    #[error("{0} is no patch and answers none")]
    NoPatch(String),
    /// The version, with the parts that it lacks.
    #[error("{0}")]
    IncompleteVersion(String),
    /// The mail does not prove the whole file.
    #[error("{path} is unknown at {commit}: {cause}")]
    UnknownFile {
        /// As the repository spells it.
        path: String,
        /// What `show` calls the commit.
        commit: String,
        /// What is missing or damaged.
        cause: String,
        /// Every line has a likeliest spelling.
        can_be_guessed: bool,
    },
    /// The file is shorter.
    #[error("{path} has no line {line}, but ends with line {last}")]
    #[allow(missing_docs, reason = "the message says it")]
    NoSuchLine { path: String, line: u64, last: u64 },
    /// No record is known to have written the line at this `PATH:LINE`.
    #[error("no commit in the archive is known to have written {0}")]
    UntracedLine(String),
    /// Statistics have one key or two.
    #[error("counts go by one key or two different ones, as in author,year")]
    StatsKeys,
    /// The index is damaged.
    #[error("the thread {0} has lost its first mail")]
    LostThread(hunkmail_parse::Id),
}

impl From<HistoryError> for Error {
    fn from(error: HistoryError) -> Error {
        Error::Recovery(error.into())
    }
}

impl From<EngineError> for Error {
    fn from(error: EngineError) -> Error {
        Error::Recovery(error.into())
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
