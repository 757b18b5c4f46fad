//! What makes two records related: the keys that they share.
//!
//! An archive stores these keys, so a change here needs a new derivation version.

use hunkmail_engine::RelationKey;
use hunkmail_parse::{Kind, Record, Revision, project_of_list};
use hunkmail_query::{Key, words};
use xxhash_rust::xxh3::xxh3_64;

use hunkmail_facts::fingerprint::{ChangedLines, Fingerprint, has_hash};
use hunkmail_facts::review_tools::{Mention, Review, number_in_comment};

/// The values are the letters that archives hold.
#[derive(Clone, Copy)]
pub enum Relation {
    MessageId = b'M' as isize,
    /// The mail names this Message-ID in `In-Reply-To` or `References`, or as an earlier version.
    RefersTo = b'R' as isize,
    Change = b'C' as isize,
    ChangedLines = b'E' as isize,
    Title = b'T' as isize,
    /// A patch has this author, and changes this file most.
    AuthorAndFile = b'F' as isize,
    CopyOf = b'U' as isize,
    /// A patch has this trace, which its commit may keep.
    PatchTrace = b'P' as isize,
    /// A commit has this trace.
    CommitTrace = b'D' as isize,
    /// The `change-id` that b4 gives all versions of a series, or a name of a review.
    ChangeId = b'I' as isize,
    /// Parts that may have been sent together.
    Batch = b'B' as isize,
}

impl Relation {
    fn key(self, shared: &str) -> RelationKey {
        self.hashed(xxh3_64(shared.as_bytes()))
    }

    pub fn hashed(self, hash: u64) -> RelationKey {
        RelationKey {
            kind: self as u8,
            hash,
        }
    }

    pub fn has(self, key: RelationKey) -> bool {
        key.kind == self as u8
    }
}

/// The keys by which a commit's other announcements and copies find the record. Its sketch has the
/// other keys.
pub fn commit_keys(record: &Record) -> Vec<RelationKey> {
    let mut keys = change_keys(record);
    if has_hash(record) {
        keys.extend(ChangedLines::of(record).digest().map(changed_lines_key));
    }
    for hash in hunkmail_facts::original_revisions(record) {
        keys.push(copy_of_key(&hash));
    }
    keys
}

/// The keys by which `#123` or `D123` finds a review's mails, and the commits that name it.
pub fn review_keys(record: &Record) -> Vec<RelationKey> {
    let mentions = if record.kind == Kind::Commit {
        Mention::all_in(record)
    } else if let Some(review) = Review::of(record) {
        Mention::short_ones_for(&review, record)
    } else if let Some(number) = number_in_comment(record) {
        vec![Mention::Number(number.into())]
    } else {
        return Vec::new();
    };
    let references = mentions.iter().map(Mention::reference);
    references.map(review_reference_key).collect()
}

/// Reviews on different sites share it.
pub fn review_reference_key(reference: &str) -> RelationKey {
    Relation::ChangeId.key(&format!("reference {reference}"))
}

/// The key of the mails that have this Message-ID.
pub fn message_id_key(id: &str) -> RelationKey {
    Relation::MessageId.key(id)
}

/// The key of the records that may be backports of the commit with this hash.
pub fn copy_of_key(hash: &str) -> RelationKey {
    Relation::CopyOf.key(hunkmail_query::keys::indexed_value(Key::Revision, hash))
}

/// Announcements of one commit share at least one of these keys, even across a rebase. Different
/// commits may share one too.
pub fn change_keys(record: &Record) -> Vec<RelationKey> {
    let mut keys = name_keys(record);
    keys.extend(Fingerprint::of(record).hashes().map(fingerprint_key));
    keys
}

pub fn fingerprint_key(hash: u64) -> RelationKey {
    let kind = Relation::Change as u8;
    RelationKey { kind, hash }
}

/// The key of the commits whose [`ChangedLines`] have this digest.
pub fn changed_lines_key(hash: u64) -> RelationKey {
    let kind = Relation::ChangedLines as u8;
    RelationKey { kind, hash }
}

/// The keys of a commit's hash and Subversion number, which no other commit has.
pub fn name_keys(record: &Record) -> Vec<RelationKey> {
    let mut keys = Vec::new();
    if record.kind != Kind::Commit || record.revision.is_none() {
        return keys;
    }
    if let Some(Revision::Hash(hash)) = &record.revision {
        keys.push(Relation::Change.key(hash));
    }
    if let Some(number) = record.svn_revision {
        keys.push(subversion_key(&repository(record), number));
    }
    keys
}

/// The key of the announcements of one Subversion revision.
pub fn subversion_key(repository: &str, number: u64) -> RelationKey {
    Relation::Change.key(&format!("{repository}\n{number}"))
}

pub fn is_change_key(key: RelationKey) -> bool {
    key.kind == Relation::Change as u8
}

/// The key that the versions of a patch share.
pub fn title_key(record: &Record) -> Option<RelationKey> {
    if record.kind == Kind::Mail && record.series.is_none() {
        return None;
    }
    Some(Relation::Title.hashed(title_hash(record.bare_title()?)?))
}

/// A hash of the title's letters and digits, so that changes of case and punctuation do not matter.
pub fn title_hash(title: &str) -> Option<u64> {
    let letters = title.chars();
    let title: String = letters
        .filter(|letter| letter.is_alphanumeric())
        .map(words::fold)
        .collect();
    if title.is_empty() {
        return None;
    }
    Some(xxh3_64(title.as_bytes()))
}

/// The name within which a Subversion number is unique: the project, else the list, else the
/// source's folder.
pub fn repository(record: &Record) -> String {
    if let Some(project) = &record.project {
        return project.to_lowercase();
    }
    if let Some(list) = &record.list {
        return project_of_list(list).into();
    }
    if let Some(source) = record.sources.first()
        && let Some(folder) = source.path.parent()
    {
        return folder.to_string_lossy().into_owned();
    }
    String::new()
}
