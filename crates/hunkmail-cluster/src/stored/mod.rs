//! What an index in the cluster holds: a document for each record, and `meta` documents about the
//! index and its writers.
//!
//! OpenSearch gets finished terms, so that no analyzer of its own can disagree with the matcher.

pub mod claim;
pub mod document;
pub mod mapping;
pub mod meta;
pub mod names;
pub mod relations;
pub mod writer_copy;
