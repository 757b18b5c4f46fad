//! What one record says, taken by itself: who is who, its trailers, the revisions that it names,
//! and the traits behind `is:`.
//!
//! Nothing here knows of queries or engines. This crate is internal to hunkmail, and its API may
//! change in any release.

mod accents;
mod comments;
pub mod fingerprint;
mod hashes;
mod language;
pub mod links;
mod mentions;
pub mod people;
pub mod review_tools;
mod roles;
#[cfg(any(test, feature = "samples"))]
#[allow(missing_docs, reason = "the names say it")]
pub mod samples;
mod sides;
pub mod times;
pub mod trailers;
mod traits;
mod understanding;

pub use accents::without_accents;
pub use hashes::{MIN_HASH_DIGITS, same_hash};
pub use mentions::{fixed_revisions, original_revisions, reverted_revisions};
pub use roles::{Role, ancestor_ids, has_parent, is_backport, is_cover, release_in_tag};
pub use traits::{TRAITS, Trait};
pub use understanding::{Understanding, understanding};
