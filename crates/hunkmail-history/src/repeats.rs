//! One commit that was announced several times, as after a rebase.

use std::collections::{HashMap, HashSet};

use hunkmail_index::{Detail, Index, Relation, change_keys};
use hunkmail_parse::{Id, Record};

use crate::error::Result;
use crate::times::sent_at;

/// The earliest announcement of this commit, if this is a later one.
pub fn first_announcement(index: &Index, record: &Record) -> Result<Option<Id>> {
    let mut first = (sent_at(record), record.id);
    for key in change_keys(record) {
        if index.count_related(Relation::Change(key))? > 1 {
            let others = index.related(Relation::Change(key), Detail::Head)?;
            let repeated = others.iter().filter(|other| !are_parts(record, other));
            first = repeated
                .map(|other| (sent_at(other), other.id))
                .fold(first, Ord::min);
        }
    }
    Ok(Some(first.1).filter(|id| *id != record.id))
}

/// A mailer splits a large commit into mails that each show other files.
fn are_parts(a: &Record, b: &Record) -> bool {
    !shown_paths(a).is_empty()
        && !shown_paths(b).is_empty()
        && shown_paths(a).is_disjoint(&shown_paths(b))
}

fn shown_paths(record: &Record) -> HashSet<&str> {
    record
        .files
        .iter()
        .filter(|file| file.added + file.removed > 0)
        .map(|file| file.path.as_str())
        .collect()
}

/// For each record, the position of the first record that announces the same commit.
pub(crate) fn groups<'a>(records: impl Iterator<Item = &'a Record>) -> Vec<usize> {
    groups_by_keys(records.map(change_keys))
}

pub(crate) fn groups_by_keys(keys_of_each: impl Iterator<Item = impl AsRef<[u64]>>) -> Vec<usize> {
    let mut owners = HashMap::new();
    let mut parents = Vec::new();
    let root = |parents: &[usize], mut at: usize| {
        while parents[at] != at {
            at = parents[at];
        }
        at
    };
    for (at, keys) in keys_of_each.enumerate() {
        parents.push(at);
        for key in keys.as_ref() {
            let (a, b) = (
                root(&parents, at),
                root(&parents, *owners.entry(*key).or_insert(at)),
            );
            parents[a.max(b)] = a.min(b);
        }
    }
    (0..parents.len()).map(|at| root(&parents, at)).collect()
}

/// Keeps of each commit its last announcement that shows a diff, since a rebase outdates the earlier hashes.
pub fn without_repeats(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by_cached_key(|record| {
        (
            shown_paths(record).is_empty(),
            std::cmp::Reverse(sent_at(record)),
            record.id,
        )
    });
    let groups = groups(records.iter());
    let mut kept: HashMap<usize, Vec<Record>> = HashMap::new();
    for (record, group) in records.into_iter().zip(groups) {
        let parts = kept.entry(group).or_default();
        if parts.iter().all(|part| are_parts(part, &record)) {
            parts.push(record);
        }
    }
    let mut records: Vec<_> = kept.into_values().flatten().collect();
    records.sort_by_key(|record| record.id);
    records
}
