//! What reviews and recovered files both need to know of an archive's commits.
//!
//! A user names a record in many ways (`reference`), one commit may be announced several times
//! (`repeats`), and dates do not give the order of commits (`order`). Each of these takes more than
//! one record to answer, and `keys` is how an archive finds the others. The crate is internal to
//! hunkmail, and its API may change in any release.

mod by_hash;
pub mod error;
#[allow(missing_docs, reason = "the names say it")]
pub mod keys;
pub mod order;
pub mod reference;
pub mod repeats;
pub mod sameness;

pub use by_hash::CommitsByHash;
pub use error::Error;
pub use keys::repository;
pub use reference::{resolve, resolve_in_thread, resolve_threads};
pub use repeats::{first_announcement, without_repeats};
