//! Counts of changes and their lines, by one key or by two.

pub(crate) mod change;
pub(crate) mod pairs;
pub(crate) mod tally;
