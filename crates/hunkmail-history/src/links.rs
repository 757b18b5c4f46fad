//! How a record relates to others: fixes, reverts, copies and versions, in both directions.

use hunkmail_index::{Detail, Index, Relation, change_keys, repository, title_key};
use hunkmail_parse::{Kind, Person, Record};
use hunkmail_query::{Key, Term, facts};

use crate::{Result, sent_at};

/// What the linked record is to this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Relationship {
    Fixes,
    FixedBy,
    Reverts,
    RevertedBy,
    EarlierVersion,
    LaterVersion,
    SameChange,
}

impl Relationship {
    /// The name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Relationship::Fixes => "fixes",
            Relationship::FixedBy => "fixed-by",
            Relationship::Reverts => "reverts",
            Relationship::RevertedBy => "reverted-by",
            Relationship::EarlierVersion => "earlier-version",
            Relationship::LaterVersion => "later-version",
            Relationship::SameChange => "same-change",
        }
    }

    /// The name for people.
    pub fn label(self) -> String {
        self.name()[..1].to_uppercase() + &self.name()[1..].replace('-', " ")
    }
}

/// A related record.
pub struct Link {
    /// What it is to the record that was asked about.
    pub relationship: Relationship,
    /// At least its head.
    pub record: Record,
}

/// The record's links, by relationship and then by date.
pub fn links(index: &Index, record: &Record) -> Result<Vec<Link>> {
    let mut links = Vec::new();
    let mut add = |relationship, others: Vec<Record>| {
        links.extend(
            others
                .into_iter()
                .filter(|other| other.id != record.id)
                .map(|record| Link {
                    relationship,
                    record,
                }),
        )
    };
    for (key, forward, backward) in [
        (Key::Fixes, Relationship::Fixes, Relationship::FixedBy),
        (
            Key::Reverts,
            Relationship::Reverts,
            Relationship::RevertedBy,
        ),
    ] {
        add(
            forward,
            with_revision(index, record, Key::Revision, facts::values(record, key))?,
        );
        add(
            backward,
            with_revision(index, record, key, facts::values(record, Key::Revision))?,
        );
    }
    add(Relationship::SameChange, copies(index, record)?);
    for other in namesakes(index, record)? {
        let rank = |record: &Record| {
            (
                record.series.map_or(1, |series| series.version),
                sent_at(record),
                record.id,
            )
        };
        match (record.kind == Kind::Commit, other.kind == Kind::Commit) {
            (false, false) if rank(&other) < rank(record) => {
                add(Relationship::EarlierVersion, vec![other])
            }
            (false, false) => add(Relationship::LaterVersion, vec![other]),
            (true, true) => {}
            _ => add(Relationship::SameChange, vec![other]),
        }
    }
    links.sort_by_key(|link| (link.relationship, sent_at(&link.record), link.record.id));
    links.dedup_by_key(|link| (link.relationship, link.record.id));
    // A version whose diff did not change is still best described as a version.
    let is_version = |link: &&Link| {
        matches!(
            link.relationship,
            Relationship::EarlierVersion | Relationship::LaterVersion
        )
    };
    let versions: Vec<_> = links
        .iter()
        .filter(is_version)
        .map(|link| link.record.id)
        .collect();
    links.retain(|link| {
        link.relationship != Relationship::SameChange || !versions.contains(&link.record.id)
    });
    Ok(links)
}

/// The records that have one of the revisions under the key. A Subversion number stays in its repository.
fn with_revision(
    index: &Index,
    record: &Record,
    key: Key,
    revisions: Vec<String>,
) -> Result<Vec<Record>> {
    let mut found = Vec::new();
    for revision in revisions {
        let is_number = revision.starts_with('r');
        let others = index.find(Term::Key(key, revision), Detail::Head)?;
        found.extend(
            others
                .into_iter()
                .filter(|other| !is_number || repository(other) == repository(record)),
        );
    }
    Ok(found)
}

/// Other announcements, equal diffs, and backports in either direction.
fn copies(index: &Index, record: &Record) -> Result<Vec<Record>> {
    let mut found = with_revision(
        index,
        record,
        Key::Revision,
        facts::original_revisions(record),
    )?;
    for key in change_keys(record) {
        found.extend(index.related(Relation::Change(key), Detail::Head)?);
    }
    for patch_id in facts::values(record, Key::PatchId)
        .into_iter()
        .filter(|_| record.kind != Kind::Mail)
    {
        let equal = index.find(Term::Key(Key::PatchId, patch_id), Detail::Head)?;
        found.extend(equal.into_iter().filter(|other| other.kind != Kind::Mail));
    }
    for hash in facts::values(record, Key::Revision)
        .iter()
        .filter(|revision| !revision.starts_with('r'))
    {
        let names_it = |other: &Record| {
            facts::original_revisions(other)
                .iter()
                .any(|named| facts::same_hash(named, hash))
        };
        found.extend(
            index
                .related(Relation::CopyOf(hash), Detail::Whole)?
                .into_iter()
                .filter(names_it),
        );
    }
    Ok(found)
}

/// Records with the same title and author that touch a common file, or are both cover letters.
pub(crate) fn namesakes(index: &Index, record: &Record) -> Result<Vec<Record>> {
    let Some(key) = title_key(record) else {
        return Ok(Vec::new());
    };
    let mut found = index.related(Relation::Title(key), Detail::Head)?;
    let shares_file = |other: &Record| {
        let is_same = |a: &str, b: &str| {
            std::path::Path::new(a).ends_with(b) || std::path::Path::new(b).ends_with(a)
        };
        (record.files.is_empty() && other.files.is_empty())
            || record.files.iter().any(|own| {
                other
                    .files
                    .iter()
                    .any(|file| is_same(&own.path, &file.path))
            })
    };
    found.retain(|other| {
        other.id != record.id && is_same_person(&record.author, &other.author) && shares_file(other)
    });
    Ok(found)
}

pub(crate) fn is_same_person(a: &Person, b: &Person) -> bool {
    [
        (&a.email, &b.email),
        (&a.name, &b.name),
        (&a.login, &b.login),
    ]
    .into_iter()
    .any(|(a, b)| {
        a.as_ref()
            .zip(b.as_ref())
            .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    })
}
