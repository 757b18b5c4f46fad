//! Hashed trigrams, which narrow a search for any substring or regex. Two trigrams that share a
//! slot only add candidates.

mod fields;
mod record;

pub use fields::{GramField, SLOTS_A_FIELD, for_each_hash};
pub use record::RecordGrams;
