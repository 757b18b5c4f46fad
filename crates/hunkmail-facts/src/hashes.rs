//! Abbreviated hashes. A query and a mail may each give only the start of one.

/// Shorter abbreviations of a hash are too likely to be something else.
pub const MIN_HASH_DIGITS: usize = 7;

/// Whether two hashes, of any lengths, can be the same.
pub fn same_hash(wanted: &str, stored: &str) -> bool {
    stored.starts_with(wanted) || (stored.len() >= MIN_HASH_DIGITS && wanted.starts_with(stored))
}
