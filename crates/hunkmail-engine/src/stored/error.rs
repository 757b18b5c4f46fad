//! The one way in which encoding and decoding fail.

/// The bytes are not what was stored.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Damaged(pub String);

pub(crate) type Result<T> = std::result::Result<T, Damaged>;

pub(crate) fn damaged(cause: impl ToString) -> Damaged {
    Damaged(cause.to_string())
}
