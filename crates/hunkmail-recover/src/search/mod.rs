//! Finds the records that a question is about.
//!
//! An archive may hold several repositories, with the same paths and the same revision numbers.
//! `commits` keeps them apart, and `path` finds the few commits that one path's history is made of.

pub mod commits;
pub mod path;
