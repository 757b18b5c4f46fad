//! A record's exact values for each key: its revisions, blob ids, kind and traits.
//!
//! The index stores these values and the matcher compares with them, so the two cannot disagree.

use hunkmail_facts::{MIN_HASH_DIGITS, TRAITS, fixed_revisions, reverted_revisions, same_hash};
use hunkmail_parse::{Record, Revision};

/// A property with short, exact values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of the same name")]
pub enum Key {
    Revision,
    Fixes,
    Reverts,
    Blob,
    OldBlob,
    NewBlob,
    PatchId,
    Kind,
    Is,
    Dialect,
}

/// The record's values for a key, in lower case. A Subversion number is written `r123`.
pub fn values(record: &Record, key: Key) -> Vec<String> {
    let old_blobs = record.files.iter().map(|file| &file.old_blob);
    let new_blobs = record.files.iter().map(|file| &file.new_blob);
    match key {
        Key::Revision => own_revisions(record),
        Key::Fixes => fixed_revisions(record),
        Key::Reverts => reverted_revisions(record),
        Key::Blob => real_blobs(old_blobs.chain(new_blobs)),
        Key::OldBlob => real_blobs(old_blobs),
        Key::NewBlob => real_blobs(new_blobs),
        Key::PatchId => record.patch_id().into_iter().collect(),
        Key::Kind => vec![record.kind.name().into()],
        Key::Is => TRAITS
            .iter()
            .filter(|known| (known.holds)(record))
            .map(|known| known.name.into())
            .collect(),
        Key::Dialect => vec![record.dialect.clone()],
    }
}

/// Whether the key's values are hashes, of which either side may give only the start.
pub fn is_abbreviated(key: Key, value: &str) -> bool {
    let is_subversion_number = value.starts_with('r');
    !matches!(key, Key::Kind | Key::Is | Key::Dialect) && !is_subversion_number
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

pub(crate) fn has_value(record: &Record, key: Key, wanted: &str) -> bool {
    // Some traits read the whole diff, so only the wanted one is worked out.
    if key == Key::Is {
        return TRAITS
            .iter()
            .any(|known| known.name == wanted && (known.holds)(record));
    }
    values(record, key)
        .iter()
        .any(|stored| agrees(key, wanted, stored))
}

fn agrees(key: Key, wanted: &str, stored: &str) -> bool {
    if !is_abbreviated(key, wanted) {
        return stored == wanted;
    }
    // Seven digits may as well be a Subversion number.
    same_hash(wanted, stored) || stored.strip_prefix('r') == Some(wanted)
}

/// A commit in a git mirror of Subversion has both a hash and a number.
fn own_revisions(record: &Record) -> Vec<String> {
    let mut revisions = Vec::new();
    match &record.revision {
        Some(Revision::Number(number)) => revisions.push(format!("r{number}")),
        Some(hash) => revisions.push(hash.to_string()),
        None => {}
    }
    if let Some(number) = record.svn_revision {
        revisions.push(format!("r{number}"));
    }
    revisions.dedup();
    revisions
}

/// git writes zeros for the side on which a file does not exist: `index 0000000..5d6e7f8`.
fn real_blobs<'a>(blobs: impl Iterator<Item = &'a Option<String>>) -> Vec<String> {
    blobs
        .flatten()
        .filter(|id| id.bytes().any(|digit| digit != b'0'))
        .cloned()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{commit, file};

    #[test]
    fn a_subversion_number_is_given_once() {
        let mut record = commit("", Vec::new());
        record.svn_revision = Some(42);
        assert_eq!(values(&record, Key::Revision), ["r42"]);
        record.revision = Some(Revision::Number(42));
        assert_eq!(values(&record, Key::Revision), ["r42"]);
        record.revision = Some(Revision::Hash("0123abc".into()));
        assert_eq!(values(&record, Key::Revision), ["0123abc", "r42"]);
    }

    #[test]
    fn hashes_agree_by_their_start_and_other_values_whole() {
        let mut lamp = file("lamp.c", &[]);
        lamp.old_blob = Some("0000000".into());
        lamp.new_blob = Some("5d6e7f8".into());
        let mut record = commit("Revert it", vec![lamp]);
        record.revision = Some(Revision::Hash("0123abcd".into()));
        record.svn_revision = Some(1234567);
        record.dialect = "subversion".into();
        for (key, wanted, want) in [
            (Key::Revision, "0123", true),
            (Key::Revision, "0123abcdef", true),
            (Key::Revision, "0123abce", false),
            (Key::Revision, "r1234567", true),
            (Key::Revision, "1234567", true),
            (Key::Revision, "r123", false),
            (Key::Blob, "5d6e7f8aa", true),
            (Key::NewBlob, "5d6e7f8", true),
            (Key::OldBlob, "5d6e7f8", false),
            (Key::Blob, "0000000", false),
            (Key::Dialect, "subversion", true),
            (Key::Dialect, "sub", false),
            (Key::Is, "revert", true),
            (Key::Is, "fix", false),
        ] {
            assert_eq!(has_value(&record, key, wanted), want, "{key:?} {wanted}");
        }
    }
}
