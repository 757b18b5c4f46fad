//! What every engine keeps of a record: its content, its terms and trigrams, and its place in the
//! order of results. The engines share these, so that they cannot give different answers.

pub mod census;
pub mod content;
mod error;
pub mod grams;
pub mod lead;
pub mod order;
pub mod packing;
pub mod reviewers;
pub mod states;
pub mod terms;
#[allow(missing_docs, reason = "each mirrors the public type of its name")]
pub mod values;
pub mod wanted;

pub use error::Damaged;
