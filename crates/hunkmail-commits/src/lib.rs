//! What reviews and recovered files both build on: which record a name means, which announcements
//! are one commit, and in what order commits came.
//!
//! This crate is internal to hunkmail, and its API may change in any release.
#![allow(missing_docs)]

pub mod clues;
pub mod error;
pub mod fingerprint;
pub mod keys;
pub mod order;
pub mod overlap;
pub mod reference;
pub mod repeats;
pub mod review;
pub mod role;
pub mod sameness;
pub mod times;

pub use error::Error;
pub use keys::repository;
pub use reference::{resolve, resolve_in_thread, resolve_threads};
pub use repeats::{first_announcement, without_repeats};
