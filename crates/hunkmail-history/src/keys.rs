//! What makes two records related: the keys that they share.
//!
//! An archive stores these keys, so a change here needs a new derivation version.

use hunkmail_parse::{Kind, Record, Revision, project_of_list};
use hunkmail_query::engine::RelationKey;
use hunkmail_query::{Key, facts, words};
use xxhash_rust::xxh3::xxh3_64;

/// The values are the letters that archives hold.
#[derive(Clone, Copy)]
enum Relation {
    MessageId = b'M' as isize,
    RefersTo = b'R' as isize,
    Change = b'C' as isize,
    Title = b'T' as isize,
    CopyOf = b'U' as isize,
}

impl Relation {
    fn key(self, shared: &str) -> RelationKey {
        RelationKey {
            kind: self as u8,
            hash: xxh3_64(shared.as_bytes()),
        }
    }
}

/// Every key under which the record is found.
pub(crate) fn all_keys(record: &Record) -> Vec<RelationKey> {
    let mut keys = change_keys(record);
    keys.extend(title_key(record));
    if let Some(id) = &record.message_id {
        keys.push(message_id_key(id));
    }
    for id in record.references.iter().chain(&record.in_reply_to) {
        keys.push(refers_to_key(id));
    }
    for hash in facts::original_revisions(record) {
        keys.push(copy_of_key(&hash));
    }
    keys
}

/// The key of the mails that have this Message-ID.
pub(crate) fn message_id_key(id: &str) -> RelationKey {
    Relation::MessageId.key(id)
}

/// The key of the mails that name this Message-ID in `In-Reply-To` or `References`.
pub(crate) fn refers_to_key(id: &str) -> RelationKey {
    Relation::RefersTo.key(id)
}

/// The key of the records that may be backports of the commit with this hash.
pub(crate) fn copy_of_key(hash: &str) -> RelationKey {
    Relation::CopyOf.key(facts::indexed_value(Key::Revision, hash))
}

/// Announcements of one commit share at least one of these keys, even across a rebase.
pub(crate) fn change_keys(record: &Record) -> Vec<RelationKey> {
    let mut keys = Vec::new();
    if record.kind != Kind::Commit || record.revision.is_none() {
        return keys;
    }
    if let Some(Revision::Hash(hash)) = &record.revision {
        keys.push(Relation::Change.key(hash));
        if let Some(lasting) = what_a_rebase_keeps(record) {
            keys.push(Relation::Change.key(&lasting));
        }
    }
    if let Some(number) = record.svn_revision {
        keys.push(subversion_key(&repository(record), number));
    }
    keys
}

/// The key of the announcements of one Subversion revision.
pub(crate) fn subversion_key(repository: &str, number: u64) -> RelationKey {
    Relation::Change.key(&format!("{repository}\n{number}"))
}

pub(crate) fn is_change_key(key: RelationKey) -> bool {
    key.kind == Relation::Change as u8
}

/// The author, the author's date, the title and the files.
fn what_a_rebase_keeps(record: &Record) -> Option<String> {
    let date = record.date?;
    if !date.has_time() {
        return None;
    }
    let title = record.title.as_ref()?;
    let paths: Vec<_> = record.files.iter().map(|file| &*file.path).collect();
    let (author, seconds) = (&record.author, date.timestamp());
    Some(format!(
        "{author}\n{seconds}\n{title}\n{}",
        paths.join("\n")
    ))
}

/// The key that the versions of a patch, and the commit that it became, share. It is made from the
/// title's letters and digits, so that changes of case and punctuation do not matter.
pub(crate) fn title_key(record: &Record) -> Option<RelationKey> {
    if record.kind == Kind::Mail && record.series.is_none() {
        return None;
    }
    let letters = record.title.as_ref()?.chars();
    let title: String = letters
        .filter(|letter| letter.is_alphanumeric())
        .map(words::fold)
        .collect();
    if title.is_empty() {
        return None;
    }
    Some(Relation::Title.key(&title))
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
