//! Runs a plan on the embedded index.
//!
//! `filter` says which rows of a chunk meet the plan, `order` picks the chunks to look at first,
//! and `engine` offers both to the rest of hunkmail.

mod columns;
mod engine;
mod fast_fields;
mod filter;
mod names;
mod order;
mod postings;
mod relevance;
mod totals;
