//! A series as a user asks for it: which version to take, and its patches with their reviews.

pub(crate) mod patches;
pub(crate) mod trailers;
