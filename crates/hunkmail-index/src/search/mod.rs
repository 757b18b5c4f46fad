//! Runs a plan on the embedded index.
//!
//! `filter` says which rows of a chunk meet the plan, `order` picks the chunks to look at first,
//! and `engine` offers both to the rest of hunkmail.

mod engine;
mod filter;
mod names;
mod order;
mod postings;
mod ranges;
mod ranked;
mod relevance;
mod standings;
mod totals;
