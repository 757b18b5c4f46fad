//! What one record says, taken by itself: who is who, its trailers, the revisions that it names,
//! and the traits behind `is:`.
//!
//! Nothing here knows of queries or engines. This crate is internal to hunkmail, and its API may
//! change in any release.

mod accents;
mod comments;
mod hashes;
mod language;
mod mentions;
pub mod people;
mod roles;
#[cfg(any(test, feature = "samples"))]
#[allow(missing_docs, reason = "the names say it")]
pub mod samples;
mod sides;
pub mod trailers;
mod traits;
mod understanding;

pub use accents::without_accents;
pub use hashes::{MIN_HASH_DIGITS, same_hash};
pub use mentions::{fixed_revisions, original_revisions, reverted_revisions};
pub use roles::{is_backport, is_cover, release_in_tag};
pub use traits::{TRAITS, Trait};
pub use understanding::{Understanding, understanding};
