//! Segments: for a range of rows, which of them have each word, key, trigram and link.
//!
//! A segment is written once. Its words and keys are a tantivy segment, and its trigrams and links
//! are two files of the same name. A removed row stays in it until the next generation.

pub mod builder;
pub mod document;
pub mod grams;
pub mod links;
pub mod merge;
pub mod reader;
pub mod schema;
pub mod words;
