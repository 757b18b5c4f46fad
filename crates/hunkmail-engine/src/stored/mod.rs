//! What every engine keeps of a record: its content, its terms and trigrams, and its place in the
//! order of results. The engines share these, so that they cannot give different answers.

pub mod content;
pub mod grams;
pub mod order;
pub mod packing;
pub mod primary;
pub mod relevance;
pub mod reviewers;
pub mod states;
pub mod terms;
#[allow(missing_docs, reason = "each mirrors the public type of its name")]
pub mod values;

/// The bytes are not what was stored.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Damaged(pub String);

type Result<T> = std::result::Result<T, Damaged>;

fn damaged(cause: impl ToString) -> Damaged {
    Damaged(cause.to_string())
}
