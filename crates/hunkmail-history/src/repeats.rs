//! One commit that was announced several times, as after a rebase.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use hunkmail_parse::{Id, Record};
use hunkmail_query::engine::{Detail, Records, RelationKey};

use crate::error::Result;
use crate::keys::change_keys;
use crate::times::sent_at;

/// The earliest announcement of this commit, if this is a later one.
pub fn first_announcement(archive: &Records, record: &Record) -> Result<Option<Id>> {
    let mut others = Vec::new();
    for key in change_keys(record) {
        if archive.count_related(key)? > 1 {
            others.extend(archive.related(key, Detail::Head)?);
        }
    }
    let mut first = record;
    for other in &others {
        let is_earlier = (sent_at(other), other.id) < (sent_at(first), first.id);
        if is_earlier && !are_parts(record, other) {
            first = other;
        }
    }
    if first.id == record.id {
        return Ok(None);
    }
    Ok(Some(first.id))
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

/// For each record, the position of the first record that announces the same commit.
pub(crate) fn groups<'a>(records: impl Iterator<Item = &'a Record>) -> Vec<usize> {
    let mut groups = Groups::default();
    for record in records {
        groups.add(&change_keys(record));
    }
    groups.leaders()
}

/// Joins positions that share a key, directly or through others.
#[derive(Default)]
pub(crate) struct Groups {
    first_with_key: HashMap<RelationKey, usize>,
    /// Each position points to an earlier one of its group, or to itself.
    parents: Vec<usize>,
}

impl Groups {
    pub fn add(&mut self, keys: &[RelationKey]) {
        let position = self.parents.len();
        self.parents.push(position);
        for key in keys {
            let first = *self.first_with_key.entry(*key).or_insert(position);
            let (own, other) = (self.leader(position), self.leader(first));
            self.parents[own.max(other)] = own.min(other);
        }
    }

    /// For each position, the first of its group.
    pub fn leaders(&self) -> Vec<usize> {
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
pub fn without_repeats(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by_cached_key(|record| {
        let lacks_diff = shown_paths(record).is_empty();
        (lacks_diff, Reverse(sent_at(record)), record.id)
    });
    let leaders = groups(records.iter());
    let mut kept: HashMap<usize, Vec<Record>> = HashMap::new();
    for (record, leader) in records.into_iter().zip(leaders) {
        let parts = kept.entry(leader).or_default();
        if parts.iter().all(|part| are_parts(part, &record)) {
            parts.push(record);
        }
    }
    let mut records: Vec<_> = kept.into_values().flatten().collect();
    records.sort_by_key(|record| record.id);
    records
}
