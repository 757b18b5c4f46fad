//! A repository's commits in order, each once, with the places where some are missing.
//!
//! Mail arrives in any order, twice, in parts or not at all. `build` makes a [`commits::Timeline`] of
//! it, from the records' heads alone, and `follow` traces one path back through that.

mod build;
pub mod cause;
pub mod commits;
pub mod follow;
pub mod system;
