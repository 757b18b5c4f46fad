//! Segments: for a range of rows, which of them have each word, key, trigram and link, and their
//! dates, sizes and people.
//!
//! A segment is written once. It is a tantivy segment, whose documents are its rows, and a file of
//! links with the same name. A removed row stays in it until the next generation.
//!
//! `schema` lists the fields. `builder` takes new rows, `inversion` turns their terms into posting
//! lists, and `lookup` reads those.

pub mod builder;
pub mod document;
mod inversion;
pub mod links;
pub mod lookup;
pub mod merge;
pub mod reader;
pub mod schema;
#[cfg(test)]
mod tests;
mod trigram_terms;
mod wide;
