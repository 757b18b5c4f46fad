//! The terms under which a record is found. The planner asks for terms made by the same functions.

use std::fmt::Write;
use std::path::Path;

use hunkmail_parse::{Id, Kind, Record, Revision};
use hunkmail_query::{Key, Text, facts, words};
use rustc_hash::{FxBuildHasher, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

fn push_forms(out: &mut String, token: &str) {
    words::for_each_form(token, |form| {
        words::push_folded(out, form);
        out.push('\n');
    });
}

/// One word a line, as often as it occurs.
pub fn prose_words(texts: &[&str]) -> String {
    let mut out = String::with_capacity(texts.iter().map(|text| text.len()).sum());
    texts
        .iter()
        .flat_map(|text| words::tokens(text))
        .for_each(|token| push_forms(&mut out, token));
    out
}

/// The words of the author, the paths and the changed lines, each token once.
pub fn code_words(record: &Record) -> String {
    let mut out = String::with_capacity(2048);
    Text::Author.any_line(record, &mut |name| {
        out.push_str(&prose_words(&[name]));
        false
    });
    let mut seen = FxHashSet::with_capacity_and_hasher(400, FxBuildHasher);
    for file in &record.files {
        let changed = file
            .hunks
            .iter()
            .flat_map(|hunk| hunk.lines())
            .filter(|line| matches!(line.marker, '+' | '-'))
            .map(|line| line.text);
        let tokens = changed
            .chain([file.path.as_str()])
            .chain(file.old_path.as_deref())
            .flat_map(words::tokens);
        tokens
            .filter(|token| seen.insert(*token))
            .for_each(|token| push_forms(&mut out, token));
    }
    out
}

/// The keys that are indexed, with their tags. `Key::Blob` is either of the two blob keys.
pub const KEY_TAGS: [(Key, char); 9] = [
    (Key::Revision, 'r'),
    (Key::Fixes, 'f'),
    (Key::Reverts, 'v'),
    (Key::OldBlob, 'o'),
    (Key::NewBlob, 'n'),
    (Key::PatchId, 'p'),
    (Key::Kind, 'k'),
    (Key::Is, 'i'),
    (Key::Dialect, 'd'),
];
pub const STATUS_TAG: char = 's';

/// The part of a hash that is indexed: short enough that any abbreviation begins with it.
pub fn key_value(key: Key, value: &str) -> &str {
    if facts::is_abbreviated(key, value) {
        value.get(..facts::MIN_HASH_DIGITS).unwrap_or(value)
    } else {
        value
    }
}

/// A way to look records up that is not part of the query language.
#[derive(Clone, Copy, Debug)]
pub enum Relation<'a> {
    /// Has this id.
    Id(Id),
    /// Has this Message-ID.
    MessageId(&'a str),
    /// Names this Message-ID in `In-Reply-To` or `References`.
    RefersTo(&'a str),
    /// Has this among its [`change_keys`].
    Change(u64),
    /// Has this [`title_key`].
    Title(u64),
    /// May be a backport of the commit with this hash.
    CopyOf(&'a str),
    /// May be the same mail, as text or as a web page.
    Twin(u64),
    /// Was found in this file, or in this member of it.
    Source(&'a Path, Option<&'a str>),
}

impl Relation<'_> {
    pub(crate) fn term(self) -> String {
        let (tag, value) = match self {
            Relation::Id(id) => ('#', id.0),
            Relation::MessageId(id) => ('M', xxh3_64(id.as_bytes())),
            Relation::RefersTo(id) => ('R', xxh3_64(id.as_bytes())),
            Relation::Change(key) => ('C', key),
            Relation::Title(key) => ('T', key),
            Relation::CopyOf(hash) => ('U', xxh3_64(key_value(Key::Revision, hash).as_bytes())),
            Relation::Twin(key) => ('W', key),
            Relation::Source(path, member) => (
                'S',
                xxh3_64(
                    &[
                        path.as_os_str().as_encoded_bytes(),
                        b"\0",
                        member.unwrap_or_default().as_bytes(),
                    ]
                    .concat(),
                ),
            ),
        };
        format!("{tag}{value:x}")
    }
}

/// One key a line.
pub fn keys(record: &Record) -> String {
    let mut out = String::with_capacity(512);
    for (key, tag) in KEY_TAGS {
        facts::values(record, key)
            .iter()
            .for_each(|value| _ = writeln!(out, "{tag}{}", key_value(key, value)));
    }
    record
        .files
        .iter()
        .for_each(|file| _ = writeln!(out, "{STATUS_TAG}{}", file.status.name()));
    let originals = facts::original_revisions(record);
    let members = record
        .sources
        .iter()
        .filter(|source| source.member.is_some());
    let relations = [Relation::Id(record.id)]
        .into_iter()
        .chain(record.message_id.as_deref().map(Relation::MessageId))
        .chain(
            record
                .references
                .iter()
                .chain(&record.in_reply_to)
                .map(|id| Relation::RefersTo(id)),
        )
        .chain(change_keys(record).into_iter().map(Relation::Change))
        .chain(title_key(record).map(Relation::Title))
        .chain(originals.iter().map(|hash| Relation::CopyOf(hash)))
        .chain(crate::twin::page_twin_key(record).map(Relation::Twin))
        .chain(
            record
                .sources
                .iter()
                .map(|source| Relation::Source(&source.path, None)),
        )
        .chain(members.map(|source| Relation::Source(&source.path, source.member.as_deref())));
    relations.for_each(|relation| _ = writeln!(out, "{}", relation.term()));
    out
}

/// The name within which a Subversion number is unique: the project, else the list, else the source's folder.
pub fn repository(record: &Record) -> String {
    let from_list = || {
        record
            .list
            .as_deref()
            .map(hunkmail_parse::project_of_list)
            .map(String::from)
    };
    let from_folder = || {
        Some(
            record
                .sources
                .first()?
                .path
                .parent()?
                .to_string_lossy()
                .into_owned(),
        )
    };
    record
        .project
        .as_ref()
        .map(|project| project.to_lowercase())
        .or_else(from_list)
        .or_else(from_folder)
        .unwrap_or_default()
}

/// Announcements of one commit share at least one of these keys, even across a rebase.
pub fn change_keys(record: &Record) -> Vec<u64> {
    let (Kind::Commit, Some(revision)) = (record.kind, &record.revision) else {
        return Vec::new();
    };
    let mut keys = Vec::new();
    if let Revision::Hash(hash) = revision {
        keys.push(hash.clone());
        // A rebase keeps the author, the author's date, the title and the files.
        if let (Some(date), Some(title)) =
            (record.date.filter(|date| date.has_time()), &record.title)
        {
            let paths: Vec<_> = record.files.iter().map(|file| file.path.as_str()).collect();
            keys.push(format!(
                "{}\n{}\n{title}\n{}",
                record.author,
                date.timestamp(),
                paths.join("\n")
            ));
        }
    }
    keys.extend(
        record
            .svn_revision
            .map(|number| format!("{}\n{number}", repository(record))),
    );
    keys.iter().map(|key| xxh3_64(key.as_bytes())).collect()
}

/// The key that the versions of a patch, and the commit that it became, share. It is made from the
/// title's letters and digits, so that changes of case and punctuation do not matter.
pub fn title_key(record: &Record) -> Option<u64> {
    let title: String = record
        .title
        .as_ref()?
        .chars()
        .filter(|c| c.is_alphanumeric())
        .map(words::fold)
        .collect();
    (!title.is_empty() && (record.kind != Kind::Mail || record.series.is_some()))
        .then(|| xxh3_64(title.as_bytes()))
}

/// Sorts by date, then by place in the series or push, then by id. An undated record gets none.
pub fn order_key(record: &Record) -> Option<i64> {
    let seconds = record
        .date
        .or(record.committed)
        .or(record.sent)?
        .timestamp()
        .clamp(-1 << 38, 1 << 38);
    let place = record
        .push_position
        .or(record.series.map(|series| series.number))
        .unwrap_or(0)
        .min(255);
    Some(seconds << 24 | i64::from(place) << 16 | (record.id.0 >> 48) as i64)
}
