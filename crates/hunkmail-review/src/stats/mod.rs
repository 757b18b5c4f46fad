//! Counts of changes and their lines, by one key or by two.
//!
//! `change.rs` reduces a hit to what is counted, and `grouping.rs` says which rows it adds to.
//! `hits.rs` walks the hits so that a commit counts once, and a reviewer once for a change.
//! `tally.rs` and `pairs.rs` make the rows.

mod change;
pub(crate) mod grouping;
pub(crate) mod hits;
pub(crate) mod pairs;
pub(crate) mod tally;
