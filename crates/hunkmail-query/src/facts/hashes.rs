//! Abbreviated hashes. A query and a mail may each give only the start of one.

use crate::node::Key;

/// Shorter abbreviations of a hash are too likely to be something else.
pub const MIN_HASH_DIGITS: usize = 7;

/// Whether the key's values are hashes, of which either side may give only the start.
pub fn is_abbreviated(key: Key, value: &str) -> bool {
    let is_subversion_number = value.starts_with('r');
    !matches!(key, Key::Kind | Key::Is | Key::Dialect) && !is_subversion_number
}

/// Whether two hashes, of any lengths, can be the same.
pub fn same_hash(wanted: &str, stored: &str) -> bool {
    stored.starts_with(wanted) || (stored.len() >= MIN_HASH_DIGITS && wanted.starts_with(stored))
}

/// The part of a value that an index keeps. Of a hash, that is so little that any abbreviation
/// begins with it.
pub fn indexed_value(key: Key, value: &str) -> &str {
    if is_abbreviated(key, value) {
        value.get(..MIN_HASH_DIGITS).unwrap_or(value)
    } else {
        value
    }
}
