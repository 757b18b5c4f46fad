//! What one record says, taken by itself: who is who, its trailers, the revisions that it names,
//! and the traits behind `is:`.
//!
//! Nothing here knows of queries or engines. This crate is internal to hunkmail, and its API may
//! change in any release.

mod accents;
pub mod fingerprint;
pub mod links;
mod mentions;
pub mod people;
pub mod review_tools;
mod roles;
#[cfg(any(test, feature = "samples"))]
#[allow(missing_docs, reason = "the names say it")]
pub mod samples;
pub mod times;
pub mod trailers;
mod traits;

pub use accents::without_accents;
pub use mentions::{
    MIN_HASH_DIGITS, fixed_revisions, original_revisions, reverted_revisions, same_hash,
};
pub use roles::{Role, ancestor_ids, has_parent, is_backport, is_cover, release_in_tag};
pub use traits::{NoticeState, TRAITS, Trait, notice_state};
