//! Facts that are worked out from a record: its keys, and the traits behind `is:`.

mod comments;
mod language;
mod mentions;

use hunkmail_parse::{File, Kind, Record, Revision, Warning};

use crate::Key;
pub use mentions::{fixed_revisions, original_revisions, reverted_revisions};

/// Shorter abbreviations of a hash are too likely to be something else.
pub const MIN_HASH_DIGITS: usize = 7;

type Trait = (&'static str, fn(&Record) -> bool);

pub(crate) const TRAITS: [Trait; 6] = [
    ("comment-only", |record| {
        every_file(record, comments::changes_only_comments)
    }),
    ("whitespace-only", |record| {
        every_file(record, |file| {
            !file.incomplete && changes_only_whitespace(file)
        })
    }),
    ("incomplete", |record| {
        record.files.iter().any(|file| file.incomplete)
            || record.warnings.contains(&Warning::Truncated)
    }),
    ("reconstructed", |record| {
        record.files.iter().any(|file| file.reconstructed)
    }),
    ("fix", mentions::is_fix),
    ("revert", mentions::is_revert),
];

/// The record's values for a key, in lower case. A Subversion number is written `r123`.
pub fn values(record: &Record, key: Key) -> Vec<String> {
    let blobs = |blob: fn(&File) -> &Option<String>| {
        record
            .files
            .iter()
            .filter_map(move |file| blob(file).clone())
            .filter(|id| id.bytes().any(|b| b != b'0'))
    };
    match key {
        Key::Revision => {
            let own = record.revision.as_ref().map(|revision| match revision {
                Revision::Number(number) => format!("r{number}"),
                hash => hash.to_string(),
            });
            let twin = record
                .svn_revision
                .map(|number| format!("r{number}"))
                .filter(|twin| Some(twin) != own.as_ref());
            own.into_iter().chain(twin).collect()
        }
        Key::Fixes => fixed_revisions(record),
        Key::Reverts => reverted_revisions(record),
        Key::Blob => blobs(|file| &file.old_blob)
            .chain(blobs(|file| &file.new_blob))
            .collect(),
        Key::OldBlob => blobs(|file| &file.old_blob).collect(),
        Key::NewBlob => blobs(|file| &file.new_blob).collect(),
        Key::PatchId => record.patch_id().into_iter().collect(),
        Key::Kind => vec![record.kind.name().into()],
        Key::Is => TRAITS
            .iter()
            .filter(|(_, holds)| holds(record))
            .map(|(name, _)| (*name).into())
            .collect(),
        Key::Dialect => vec![record.dialect.clone()],
    }
}

/// Whether the key's values are hashes, of which either side may give only the start.
pub fn is_abbreviated(key: Key, value: &str) -> bool {
    !matches!(key, Key::Kind | Key::Is | Key::Dialect) && !value.starts_with('r')
}

/// Whether two hashes, of any lengths, can be the same.
pub fn same_hash(wanted: &str, stored: &str) -> bool {
    stored.starts_with(wanted) || (stored.len() >= MIN_HASH_DIGITS && wanted.starts_with(stored))
}

pub(crate) fn has_value(record: &Record, key: Key, wanted: &str) -> bool {
    if key == Key::Is {
        return TRAITS
            .iter()
            .any(|(name, holds)| *name == wanted && holds(record));
    }
    values(record, key)
        .iter()
        .any(|stored| match is_abbreviated(key, wanted) {
            // Seven digits may as well be a Subversion number.
            true => same_hash(wanted, stored) || stored.strip_prefix('r') == Some(wanted),
            false => stored == wanted,
        })
}

/// Says no wherever the mail does not show enough to be sure.
fn every_file(record: &Record, test: fn(&File) -> bool) -> bool {
    let is_shown = |file: &File| {
        !file.hunks.is_empty() && !file.reconstructed && !file.combined && file.old_path.is_none()
    };
    let is_doubtful = record
        .warnings
        .iter()
        .any(|warning| matches!(warning, Warning::Truncated | Warning::StrayDiffLines));
    record.kind != Kind::Mail
        && !is_doubtful
        && !record.files.is_empty()
        && record.files.iter().all(|file| is_shown(file) && test(file))
}

/// Each hunk reads the same before and after, once white space is gone.
fn changes_only_whitespace(file: &File) -> bool {
    file.hunks.iter().all(|hunk| {
        let side = |other| {
            hunk.lines()
                .filter(move |line| line.marker != other && line.marker != '\\')
                .flat_map(|line| line.text.bytes())
                .filter(|b| !b.is_ascii_whitespace())
        };
        side('+').eq(side('-'))
    })
}
