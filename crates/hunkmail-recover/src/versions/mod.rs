//! Which version of a file stands at which path, and which one each change starts from.
//!
//! Every change of one path makes a version. The records' heads are enough to work this out, so a
//! replay can then load only the hunks that it needs.

pub mod hidden_copies;
pub mod history;
pub mod tree;
pub mod trees;
