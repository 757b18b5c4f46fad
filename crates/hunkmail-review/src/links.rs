//! How a record relates to others: fixes, reverts, copies and versions, in both directions.

use std::collections::HashSet;

use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Id, Kind, Record};
use hunkmail_query::{Key, Term};

use crate::findings::Findings;
use crate::landing::lookup::Landings;
use crate::related::neighbourhood::fetch_members;
use crate::related::sketch::{COVER_LETTER, Sketch};
use hunkmail_commits::error::Result;
use hunkmail_commits::keys::{copy_of_key, repository, title_key};
use hunkmail_commits::repeats::{other_announcements, without_repeats};
use hunkmail_facts::Role;
use hunkmail_facts::times::sent_at;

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

    /// The name for people: `Fixed by`.
    pub fn label(self) -> String {
        let (initial, rest) = self.name().split_at(1);
        initial.to_uppercase() + &rest.replace('-', " ")
    }

    fn is_version(self) -> bool {
        matches!(
            self,
            Relationship::EarlierVersion | Relationship::LaterVersion
        )
    }
}

/// A related record.
pub struct Link {
    /// What it is to the record that was asked about.
    pub relationship: Relationship,
    /// At least its head.
    pub record: Record,
}

/// Something that a message says about another revision.
struct Claim {
    key: Key,
    /// How the record that makes the claim links to the one that it names.
    made: Relationship,
    /// The same link, seen from its other end.
    received: Relationship,
}

const CLAIMS: [Claim; 2] = [
    Claim {
        key: Key::Fixes,
        made: Relationship::Fixes,
        received: Relationship::FixedBy,
    },
    Claim {
        key: Key::Reverts,
        made: Relationship::Reverts,
        received: Relationship::RevertedBy,
    },
];

/// The record must be whole. A patch or cover letter needs the findings around it, for its versions.
pub(crate) fn links(
    archive: &Records,
    record: &Record,
    findings: Option<&Findings>,
) -> Result<Vec<Link>> {
    let mut links = claims(archive, record)?;
    for other in copies(archive, record)? {
        links.push(link(Relationship::SameChange, other));
    }
    if let Some(findings) = findings {
        links.extend(versions(archive, record, findings)?);
    }

    links.retain(|link| link.record.id != record.id);
    links.sort_by_key(|link| (link.relationship, sent_at(&link.record), link.record.id));
    links.dedup_by_key(|link| (link.relationship, link.record.id));
    prefer_versions(&mut links);
    Ok(links)
}

/// What it fixes or reverts, and what fixes or reverts it, in no order.
pub(crate) fn claims(archive: &Records, record: &Record) -> Result<Vec<Link>> {
    let own_revisions = hunkmail_query::keys::values(record, Key::Revision);
    let mut links = Vec::new();
    for claim in CLAIMS {
        let named = hunkmail_query::keys::values(record, claim.key);
        let named = with_revision(archive, record, Key::Revision, &named)?;
        for other in each_commit_once(archive, named)? {
            links.push(link(claim.made, other));
        }
        let naming = with_revision(archive, record, claim.key, &own_revisions)?;
        for other in each_commit_once(archive, naming)? {
            links.push(link(claim.received, other));
        }
    }
    Ok(links)
}

/// A commit that was rebased is announced again, under another hash.
fn each_commit_once(archive: &Records, records: Vec<Record>) -> Result<Vec<Record>> {
    let (commits, mut kept): (Vec<_>, Vec<_>) =
        records.into_iter().partition(|it| it.kind == Kind::Commit);
    kept.extend(without_repeats(archive, commits)?);
    Ok(kept)
}

fn link(relationship: Relationship, record: Record) -> Link {
    Link {
        relationship,
        record,
    }
}

/// A patch's versions are its lineage, and a cover letter's are the others of its series.
fn versions(archive: &Records, record: &Record, findings: &Findings) -> Result<Vec<Link>> {
    let Some(own) = findings.position_of(record.id) else {
        return Ok(Vec::new());
    };
    let mut positions = findings.lineage.all(own);
    if let Some(seat) = findings.postings.seats[own]
        && seat.number == COVER_LETTER
    {
        let postings = findings.series_of(seat.posting).iter();
        let covers = postings.filter_map(|index| findings.postings.list[*index].cover_letter());
        positions = covers.collect();
    }
    let handles = Vec::from_iter(positions.iter().map(|at| findings.members[*at].handle));
    let mut relationship = Relationship::EarlierVersion;
    let mut links = Vec::new();
    for version in archive.load(&handles, Detail::Head)? {
        if version.id == record.id {
            relationship = Relationship::LaterVersion;
        }
        links.push(link(relationship, version));
    }
    Ok(links)
}

/// The author's patches with this title and one of these files that are no versions of it: a
/// backport, one for another release, or a review tool's summary of an upload.
fn with_same_title(archive: &Records, record: &Record) -> Result<Vec<Record>> {
    let is_change = |sketch: &Sketch| matches!(sketch.role, Role::Patch | Role::Repeat);
    let own = Sketch::of(record);
    let Some(key) = title_key(record).filter(|_| is_change(&own)) else {
        return Ok(Vec::new());
    };
    let holders = archive.holders(&[key])?;
    let handles = Vec::from_iter(holders.iter().map(|holder| holder.handle));
    let mut copies = Vec::new();
    for other in fetch_members(archive, &handles)? {
        let is_copy = [&own, &other.sketch]
            .iter()
            .any(|it| it.is_backport || it.role == Role::Repeat)
            || own.release != other.release;
        if is_copy
            && is_change(&other)
            && other.review() == own.review()
            && other.author.is(&own.author)
            && other.files.may_meet(own.files)
        {
            copies.push(other.handle);
        }
    }
    Ok(archive.load(&copies, Detail::Head)?)
}

/// A version whose diff did not change is still best described as a version.
fn prefer_versions(links: &mut Vec<Link>) {
    let versions: HashSet<Id> = links
        .iter()
        .filter(|link| link.relationship.is_version())
        .map(|link| link.record.id)
        .collect();
    links.retain(|link| {
        link.relationship != Relationship::SameChange || !versions.contains(&link.record.id)
    });
}

/// The records that have one of the revisions under the key. A Subversion number means something
/// only in the repository of `record`.
fn with_revision(
    archive: &Records,
    record: &Record,
    key: Key,
    revisions: &[String],
) -> Result<Vec<Record>> {
    let mut found = Vec::new();
    for revision in revisions {
        let mut others = archive.find(Term::Key(key, revision.clone()), Detail::Head)?;
        if is_subversion_number(revision) {
            let own_repository = repository(record);
            others.retain(|other| repository(other) == own_repository);
        }
        found.extend(others);
    }
    Ok(found)
}

fn is_subversion_number(revision: &str) -> bool {
    revision.starts_with('r')
}

/// Other notices of the commit, landings, equal diffs, and backports in either direction.
fn copies(archive: &Records, record: &Record) -> Result<Vec<Record>> {
    let originals = hunkmail_facts::original_revisions(record);
    let mut found = with_revision(archive, record, Key::Revision, &originals)?;
    found.extend(other_announcements(archive, record)?);
    found.extend(with_equal_diff(archive, record)?);
    found.extend(with_same_title(archive, record)?);
    found.extend(across_landings(archive, record)?);
    for revision in hunkmail_query::keys::values(record, Key::Revision) {
        if !is_subversion_number(&revision) {
            found.extend(backports(archive, &revision)?);
        }
    }
    Ok(found)
}

/// The patches that lead to a commit, or the commits that a patch leads to.
fn across_landings(archive: &Records, record: &Record) -> Result<Vec<Record>> {
    let own = archive.handle_of(record.id)?;
    let mut landings = Landings::new(archive);
    let mut others = Vec::new();
    if record.kind == Kind::Commit {
        for landing in landings.of_commits(own.as_slice())? {
            others.push(landing.patch);
        }
    } else {
        for landing in landings.of_patches(own.as_slice())?.values().flatten() {
            others.push(landing.commit);
        }
    }
    Ok(archive.load(&others, Detail::Head)?)
}

/// A diff in a plain mail is only under discussion, so it counts at neither end. Between a patch
/// and a commit, the landings decide.
fn with_equal_diff(archive: &Records, record: &Record) -> Result<Vec<Record>> {
    if record.kind == Kind::Mail {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    for patch_id in hunkmail_query::keys::values(record, Key::PatchId) {
        found.extend(archive.find(Term::Key(Key::PatchId, patch_id), Detail::Head)?);
    }
    found.retain(|other| other.kind == record.kind && other.id != record.id);
    Ok(found)
}

/// The index knows only the start of a hash, so each candidate's message is read again.
fn backports(archive: &Records, hash: &str) -> Result<Vec<Record>> {
    let mut found = archive.related(copy_of_key(hash), Detail::Whole)?;
    found.retain(|candidate| {
        let originals = hunkmail_facts::original_revisions(candidate);
        originals
            .iter()
            .any(|named| hunkmail_facts::same_hash(named, hash))
    });
    Ok(found)
}
