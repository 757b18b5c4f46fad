//! Trigrams, which narrow a search for any substring or regex.
//!
//! A record has about 2,000 distinct trigrams. As tantivy terms they would cost half of all
//! indexing time in hash-table misses. Hashed into a fixed number of slots, they are inverted by
//! one counting sort. Two trigrams that share a slot only add candidates.

pub mod bands;
pub mod collector;
pub mod file;
pub mod lookup;
pub mod merge;
pub mod piece;
pub mod rice;
#[cfg(test)]
mod tests;
