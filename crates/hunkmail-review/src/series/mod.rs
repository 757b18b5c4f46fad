//! A series as a user asks for it: which version to take, and its patches with their reviews.
//!
//! `versions` has decided what belongs together. This works on the whole records of one thread.

pub(crate) mod base;
pub(crate) mod choice;
pub(crate) mod patches;
mod trailers;
