//! Exact values in queries: revisions, hashes, and names from a short list.

use hunkmail_facts::MIN_HASH_DIGITS;
use hunkmail_parse::{Kind, Status, dialect_names};

use crate::field::traits_and_states;
use crate::terms::bad_value::BadValue;
use crate::terms::keys::Key;

/// `rev:` takes as short a hash as git does, if a letter shows that it is no Subversion number.
const MIN_OWN_HASH_DIGITS: usize = 4;

const KINDS: [Kind; 3] = [Kind::Commit, Kind::Patch, Kind::Mail];
const STATUSES: [Status; 5] = [
    Status::Added,
    Status::Modified,
    Status::Deleted,
    Status::Renamed,
    Status::Copied,
];

/// The value in the form that [`crate::terms::keys::values`] gives.
pub(super) fn value(key: Key, text: &str) -> Result<String, BadValue> {
    let value = text.to_lowercase();
    match key {
        Key::Kind => one_of(value, &KINDS.map(Kind::name)),
        Key::Is => one_of(value, &traits_and_states()),
        Key::Dialect => one_of(value, &dialect_names()),
        Key::Revision => revision(value, MIN_OWN_HASH_DIGITS),
        Key::Fixes | Key::Reverts => revision(value, MIN_HASH_DIGITS),
        Key::Blob | Key::OldBlob | Key::NewBlob | Key::PatchId => {
            if !is_hash(&value, MIN_HASH_DIGITS) {
                return Err(BadValue::new("give at least 7 hexadecimal digits"));
            }
            Ok(value)
        }
    }
}

pub(super) fn status(text: &str) -> Result<Status, BadValue> {
    let name = text.to_lowercase();
    match STATUSES.into_iter().find(|status| status.name() == name) {
        Some(status) => Ok(status),
        None => Err(not_among(&STATUSES.map(Status::name))),
    }
}

fn revision(value: String, min_hash_digits: usize) -> Result<String, BadValue> {
    // Seven digits or more stay as they are, and match as a hash or as a number.
    if is_hash(&value, MIN_HASH_DIGITS) {
        return Ok(value);
    }
    if let Ok(number) = value.strip_prefix('r').unwrap_or(&value).parse::<u64>() {
        return Ok(format!("r{number}"));
    }
    if is_hash(&value, min_hash_digits) {
        return Ok(value);
    }
    Err(BadValue::new(
        "not a revision; give at least 7 digits of a hash, or a Subversion number such as r303052",
    ))
}

fn is_hash(value: &str, min_digits: usize) -> bool {
    value.len() >= min_digits && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn one_of(value: String, names: &[&str]) -> Result<String, BadValue> {
    if !names.contains(&value.as_str()) {
        return Err(not_among(names));
    }
    Ok(value)
}

fn not_among(names: &[&str]) -> BadValue {
    BadValue::new(format!("the value must be one of: {}", names.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_take_the_stored_form_or_are_refused() {
        for (key, text, want) in [
            (Key::Revision, "R042", Some("r42")),
            (Key::Revision, "123456", Some("r123456")),
            (Key::Revision, "1234567", Some("1234567")),
            (Key::Revision, "12AB", Some("12ab")),
            (Key::Revision, "12a", None),
            (Key::Fixes, "12ab", None),
            (Key::Reverts, "12abcde", Some("12abcde")),
            (Key::Blob, "12abcde", Some("12abcde")),
            (Key::Blob, "123456", None),
            (Key::PatchId, "12abcdg", None),
            (Key::Kind, "Patch", Some("patch")),
            (Key::Kind, "cover", None),
            (Key::Is, "fix", Some("fix")),
            (Key::Is, "fixed", None),
        ] {
            assert_eq!(value(key, text).ok().as_deref(), want, "{key:?} {text}");
        }
    }
}
