//! Runs a plan on a snapshot of format 2.
//!
//! `filter` says which rows of a chunk meet the plan, `order` picks the chunks to look at first,
//! and `engine` offers both to the rest of hunkmail.

pub mod engine;
mod filter;
mod names;
pub mod order;
mod postings;
mod ranges;
pub mod ranked;
pub mod relevance;
mod standings;
mod totals;
