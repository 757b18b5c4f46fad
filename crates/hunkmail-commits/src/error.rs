//! The crate's one error type.

use hunkmail_parse::Record;

/// Why a search or a name gives no answer.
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
}

/// The result of a search or a look-up.
pub type Result<T, E = Error> = std::result::Result<T, E>;
