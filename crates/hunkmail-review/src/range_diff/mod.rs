//! What changed between two versions of a series, as `git range-diff` shows it.
//!
//! Each patch becomes a text without line numbers and blob ids. Patches are paired so that the
//! differences between those texts are least, so no repository is needed.

mod assignment;
mod compare;
mod difference;
mod pairing;
mod patch_text;

pub use compare::{Fate, Numbered, Pair, range_diff};
pub use difference::{DifferenceHunk, DifferenceLine};
