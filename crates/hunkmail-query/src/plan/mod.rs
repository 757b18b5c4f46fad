//! From a query to a plan: a condition that every hit meets, and that an index can look up.
//!
//! A plan names no engine. It speaks of words, keys, ranges, names and substrings, and each engine
//! decides how it stores those.

mod condition;
mod names;
mod planner;
mod substrings;

pub use condition::{Condition, Extent};
pub use names::{NameKind, NameTest};
pub use planner::Plan;
