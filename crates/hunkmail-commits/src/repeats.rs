//! One commit that was announced several times, as after a rebase.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::HashSet;

use hunkmail_engine::{Detail, Records, RelationKey};
use hunkmail_parse::{File, Id, Record};
use rustc_hash::FxHashMap;

use crate::by_hash::CommitsByHash;
use crate::error::Result;
use crate::keys::{fingerprint_key, name_keys};
use crate::sameness::{Announcement, CommitComparer, MAX_ALIKE};
use hunkmail_facts::times::sent_at;

/// The announcement that stands for this commit, if that is another: the repository's own record, or
/// else the earliest.
pub fn first_announcement(archive: &Records, record: &Record) -> Result<Option<Id>> {
    let rank = |own: &Announcement| (!own.is_from_repository, own.sent_at, own.id);
    let (own, candidates) = with_candidates(archive, record)?;
    let mut comparer = CommitComparer::beside(archive, record);
    for other in candidates {
        let announcement = Announcement::of(&other);
        if rank(&announcement) > rank(&own) {
            break;
        }
        if !are_parts(record, &other) && comparer.is_same_commit(&own, &announcement)? {
            return Ok(Some(other.id));
        }
    }
    Ok(None)
}

/// The heads of the other announcements of this commit.
pub fn other_announcements(archive: &Records, record: &Record) -> Result<Vec<Record>> {
    let (own, candidates) = with_candidates(archive, record)?;
    let mut comparer = CommitComparer::beside(archive, record);
    let mut others = Vec::new();
    for other in candidates {
        if comparer.is_same_commit(&own, &Announcement::of(&other))? {
            others.push(other);
        }
    }
    Ok(others)
}

/// The record's announcement, and the heads of the others that may be of its commit. A repository's
/// come first, and then the earliest.
fn with_candidates(archive: &Records, record: &Record) -> Result<(Announcement, Vec<Record>)> {
    let mut own = Announcement::of(record);
    let names = own.full_names(archive)?;
    if names == own.names && record.standing.is_some_and(|it| it.is_announced_once) {
        return Ok((own, Vec::new()));
    }
    own.names = names;
    let mut keys = own.names.clone();
    keys.extend(own.fingerprint.hashes().map(fingerprint_key));
    let mut holders = archive.holders(&keys)?;
    holders.sort_unstable_by_key(|holder| holder.key);
    let mut handles = Vec::new();
    for sharing in holders.chunk_by(|a, b| a.key == b.key) {
        let is_worth_loading = match own.names.contains(&sharing[0].key) {
            true => own.names.len() > 1 || sharing.len() > 1,
            false => own.is_telling(sharing[0].key.hash, sharing.len()),
        };
        if is_worth_loading {
            handles.extend(sharing.iter().map(|holder| holder.handle));
        }
    }
    handles.sort_unstable();
    handles.dedup();
    let mut others = archive.load(&handles, Detail::Head)?;
    others.retain(|other| other.id != own.id);
    // A notice of a commit is none of that commit's pick to another branch.
    let has_name = |other: &Record| name_keys(other).iter().any(|key| own.names.contains(key));
    let is_in_repository = others
        .iter()
        .any(|other| other.is_from_repository() && has_name(other));
    others.retain(|other| !(is_in_repository && other.is_from_repository()) || has_name(other));
    others.sort_by_key(|other| (!other.is_from_repository(), sent_at(other), other.id));
    Ok((own, others))
}

/// A mailer splits a large commit into mails that each show other files.
fn are_parts(a: &Record, b: &Record) -> bool {
    let (in_a, in_b) = (shown_paths(a), shown_paths(b));
    !in_a.is_empty() && !in_b.is_empty() && in_a.is_disjoint(&in_b)
}

fn shows_lines(file: &File) -> bool {
    file.added + file.removed > 0
}

fn shown_paths(record: &Record) -> HashSet<&str> {
    let mut paths = HashSet::new();
    for file in &record.files {
        if shows_lines(file) {
            paths.insert(file.path.as_str());
        }
    }
    paths
}

/// For each record, the position of the first that has its hash or Subversion number.
pub(crate) fn groups(records: &[impl Borrow<Record>]) -> Vec<usize> {
    let by_hash = CommitsByHash::new(records);
    let mut groups = CommitGroups::default();
    for record in records {
        let record: &Record = record.borrow();
        let mut names = name_keys(record);
        let same = by_hash.same_as(record).map(|other| records[other].borrow());
        let in_repository: Vec<&Record> = same.filter(|own| own.is_from_repository()).collect();
        if let ([commit], false) = (&in_repository[..], names.is_empty()) {
            names.extend(name_keys(commit));
        }
        groups.add(&names, record.is_from_repository());
    }
    groups.leaders()
}

/// For each announcement, the position of the first of its commit, across rebases.
pub fn leaders<'a>(
    archive: &Records,
    announcements: impl Iterator<Item = &'a Announcement>,
) -> Result<Vec<usize>> {
    let announcements: Vec<_> = announcements.collect();
    let has_repository = announcements.iter().any(|own| own.is_from_repository);
    let mut groups = CommitGroups::default();
    for own in &announcements {
        match has_repository {
            true => groups.add(&own.full_names(archive)?, own.is_from_repository),
            false => groups.add(&own.names, false),
        }
    }
    let pairs = alike_pairs(archive, &announcements, &groups)?;
    let named = pairs.iter().map(|pair| pair.map(|at| announcements[at]));
    let mut comparer = CommitComparer::for_pairs(archive, named)?;
    for [own, other] in pairs {
        if groups.may_join(own, other)
            && comparer.is_same_commit(announcements[own], announcements[other])?
        {
            groups.join(own, other);
        }
    }
    Ok(groups.leaders())
}

/// The positions of each announcement and an earlier one of another group that is worth comparing.
fn alike_pairs(
    archive: &Records,
    announcements: &[&Announcement],
    groups: &CommitGroups,
) -> Result<Vec<[usize; 2]>> {
    let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
    if announcements.iter().any(|own| !own.is_from_repository) {
        for hash in announcements
            .iter()
            .flat_map(|own| own.fingerprint.hashes())
        {
            *counts.entry(hash).or_default() += 1;
        }
    }
    counts.retain(|_, count| *count > 1);
    let shared = Vec::from_iter(counts.into_keys().map(fingerprint_key));
    let mut holders: FxHashMap<u64, usize> = FxHashMap::default();
    for holder in archive.holders(&shared)? {
        *holders.entry(holder.key.hash).or_default() += 1;
    }

    let mut pairs = Vec::new();
    let mut with_hash: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (position, own) in announcements.iter().enumerate() {
        for hash in own.fingerprint.hashes() {
            let Some(&count) = holders.get(&hash) else {
                continue;
            };
            let alike = with_hash.entry(hash).or_default();
            if own.is_telling(hash, count) {
                for &other in alike.iter().rev().take(MAX_ALIKE) {
                    if groups.may_join(position, other) {
                        pairs.push([position, other]);
                    }
                }
            }
            alike.push(position);
        }
    }
    Ok(pairs)
}

/// Joins positions that share a key, directly or through others.
#[derive(Default)]
struct CommitGroups {
    first_with_key: FxHashMap<RelationKey, usize>,
    /// Each position points to an earlier one of its group, or to itself.
    parents: Vec<usize>,
    /// For the first of each group, whether one of the group is from a repository.
    is_in_repository: Vec<bool>,
}

impl CommitGroups {
    fn add(&mut self, keys: &[RelationKey], is_from_repository: bool) {
        let position = self.parents.len();
        self.parents.push(position);
        self.is_in_repository.push(is_from_repository);
        for key in keys {
            let first = *self.first_with_key.entry(*key).or_insert(position);
            self.join(position, first);
        }
    }

    /// Two commits of repositories stay two, even if a notice looks like both.
    fn may_join(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        a != b && !(self.is_in_repository[a] && self.is_in_repository[b])
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents[a.max(b)] = a.min(b);
        self.is_in_repository[a.min(b)] |= self.is_in_repository[a.max(b)];
    }

    /// For each position, the first of its group.
    fn leaders(&self) -> Vec<usize> {
        let positions = 0..self.parents.len();
        positions.map(|position| self.leader(position)).collect()
    }

    fn leader(&self, mut position: usize) -> usize {
        while self.parents[position] != position {
            position = self.parents[position];
        }
        position
    }
}

/// Keeps one record of each commit that shows a diff: the repository's, or else the last
/// announcement, since a rebase outdates the earlier hashes.
pub fn without_repeats(archive: &Records, mut records: Vec<Record>) -> Result<Vec<Record>> {
    records.sort_by_cached_key(|record| {
        let lacks_diff = !record.files.iter().any(shows_lines);
        let is_mailed = !record.is_from_repository();
        (lacks_diff, is_mailed, Reverse(sent_at(record)), record.id)
    });
    let announcements: Vec<_> = records.iter().map(Announcement::of).collect();
    let leaders = leaders(archive, announcements.iter())?;
    Ok(first_of_each(records, leaders))
}

/// Keeps of each hash its first announcement that shows a diff.
pub fn without_resends<R: Borrow<Record>>(mut records: Vec<R>) -> Vec<R> {
    records.sort_by_cached_key(|record| {
        let record: &Record = record.borrow();
        (
            !record.files.iter().any(shows_lines),
            sent_at(record),
            record.id,
        )
    });
    let leaders = groups(&records);
    first_of_each(records, leaders)
}

/// The first record of each leader, and its other parts.
fn first_of_each<R: Borrow<Record>>(records: Vec<R>, leaders: Vec<usize>) -> Vec<R> {
    let mut kept: FxHashMap<usize, Vec<R>> = FxHashMap::default();
    for (record, leader) in records.into_iter().zip(leaders) {
        let parts = kept.entry(leader).or_default();
        if parts
            .iter()
            .all(|part| are_parts(part.borrow(), record.borrow()))
        {
            parts.push(record);
        }
    }
    let mut records: Vec<R> = kept.into_values().flatten().collect();
    records.sort_by_cached_key(|record| record.borrow().id);
    records
}
