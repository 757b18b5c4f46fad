//! What changed between two versions of a series, in the manner of `git range-diff`.
//!
//! Each patch becomes a text without line numbers and blob ids, so no repository is needed. git
//! pairs patches by the size of their difference, and so misses one that was reworked. Here a patch
//! is paired with its later version, as `show` and `is:superseded` know it.

mod compare;
mod difference;
mod patch_text;

pub use compare::{Numbered, Pair, PairStatus, range_diff};
pub use difference::{DifferenceHunk, DifferenceLine};
