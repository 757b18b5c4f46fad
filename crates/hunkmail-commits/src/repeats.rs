//! One commit that was announced several times, as after a rebase.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use hunkmail_engine::{Detail, Records, RelationKey};
use hunkmail_parse::{Id, Record};

use crate::error::Result;
use crate::keys::{fingerprint_key, name_keys};
use crate::sameness::{Announcement, CommitComparer, MAX_ALIKE};
use hunkmail_facts::times::sent_at;

/// The earliest announcement of this commit, if this is a later one.
pub fn first_announcement(archive: &Records, record: &Record) -> Result<Option<Id>> {
    let own = Announcement::of(record);
    let mut comparer = CommitComparer::new(archive);
    for other in suspects(archive, &own)? {
        if (sent_at(&other), other.id) > (own.sent_at, own.id) {
            break;
        }
        if !are_parts(record, &other) && comparer.is_same_commit(&own, &Announcement::of(&other))? {
            return Ok(Some(other.id));
        }
    }
    Ok(None)
}

/// The heads of the other announcements of this commit.
pub fn other_announcements(archive: &Records, record: &Record) -> Result<Vec<Record>> {
    let own = Announcement::of(record);
    let mut comparer = CommitComparer::new(archive);
    let mut others = Vec::new();
    for other in suspects(archive, &own)? {
        if comparer.is_same_commit(&own, &Announcement::of(&other))? {
            others.push(other);
        }
    }
    Ok(others)
}

/// The heads of the other records that may announce the commit, earliest first.
fn suspects(archive: &Records, own: &Announcement) -> Result<Vec<Record>> {
    let mut keys = Vec::new();
    for &name in &own.names {
        if archive.count_related(name)? > 1 {
            keys.push(name);
        }
    }
    for hash in own.fingerprint.hashes() {
        if own.is_telling(archive, hash)? {
            keys.push(fingerprint_key(hash));
        }
    }
    let mut suspects = archive.related_to_any(&keys, Detail::Head)?;
    suspects.retain(|other| other.id != own.id);
    suspects.sort_by_key(|other| (sent_at(other), other.id));
    Ok(suspects)
}

/// A mailer splits a large commit into mails that each show other files.
fn are_parts(a: &Record, b: &Record) -> bool {
    let (in_a, in_b) = (shown_paths(a), shown_paths(b));
    !in_a.is_empty() && !in_b.is_empty() && in_a.is_disjoint(&in_b)
}

fn shown_paths(record: &Record) -> HashSet<&str> {
    let mut paths = HashSet::new();
    for file in &record.files {
        if file.added + file.removed > 0 {
            paths.insert(file.path.as_str());
        }
    }
    paths
}

/// For each record, the position of the first that has its hash or Subversion number.
pub(crate) fn groups<'a>(records: impl Iterator<Item = &'a Record>) -> Vec<usize> {
    let mut groups = Groups::default();
    for record in records {
        groups.add(&name_keys(record));
    }
    groups.leaders()
}

/// For each announcement, the position of the first of its commit, across rebases.
pub fn leaders<'a>(
    archive: &Records,
    announcements: impl Iterator<Item = &'a Announcement>,
) -> Result<Vec<usize>> {
    let announcements: Vec<_> = announcements.collect();
    let mut groups = Groups::default();
    for announcement in &announcements {
        groups.add(&announcement.names);
    }
    let mut comparer = CommitComparer::new(archive);
    let mut with_hash: HashMap<u64, Vec<usize>> = HashMap::new();
    for (position, own) in announcements.iter().enumerate() {
        for hash in own.fingerprint.hashes() {
            let alike = with_hash.entry(hash).or_default();
            for &other in alike.iter().rev().take(MAX_ALIKE) {
                if groups.leader(position) == groups.leader(other) {
                    continue;
                }
                if !own.is_telling(archive, hash)? {
                    break;
                }
                if comparer.is_same_commit(own, announcements[other])? {
                    groups.join(position, other);
                }
            }
            alike.push(position);
        }
    }
    Ok(groups.leaders())
}

/// Joins positions that share a key, directly or through others.
#[derive(Default)]
struct Groups {
    first_with_key: HashMap<RelationKey, usize>,
    /// Each position points to an earlier one of its group, or to itself.
    parents: Vec<usize>,
}

impl Groups {
    fn add(&mut self, keys: &[RelationKey]) {
        let position = self.parents.len();
        self.parents.push(position);
        for key in keys {
            let first = *self.first_with_key.entry(*key).or_insert(position);
            self.join(position, first);
        }
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents[a.max(b)] = a.min(b);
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

/// Keeps of each commit its last announcement that shows a diff, since a rebase outdates the
/// earlier hashes.
pub fn without_repeats(archive: &Records, mut records: Vec<Record>) -> Result<Vec<Record>> {
    records.sort_by_cached_key(|record| {
        let lacks_diff = shown_paths(record).is_empty();
        (lacks_diff, Reverse(sent_at(record)), record.id)
    });
    let announcements: Vec<_> = records.iter().map(Announcement::of).collect();
    let leaders = leaders(archive, announcements.iter())?;
    Ok(first_of_each(records, leaders))
}

/// Keeps of each hash its first announcement that shows a diff.
pub fn without_resends<R: Borrow<Record>>(mut records: Vec<R>) -> Vec<R> {
    records.sort_by_cached_key(|record| {
        let record: &Record = record.borrow();
        (shown_paths(record).is_empty(), sent_at(record), record.id)
    });
    let leaders = groups(records.iter().map(R::borrow));
    first_of_each(records, leaders)
}

/// The first record of each leader, and its other parts.
fn first_of_each<R: Borrow<Record>>(records: Vec<R>, leaders: Vec<usize>) -> Vec<R> {
    let mut kept: HashMap<usize, Vec<R>> = HashMap::new();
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
