//! Running plans. `view` keeps one state of the index, `filter` translates a condition, and
//! `engine` offers both to the rest of hunkmail.

mod buckets;
mod candidates;
pub mod engine;
mod filter;
pub mod metadata;
pub mod pages;
pub mod point;
mod relation_cache;
mod totals;
pub mod view;
