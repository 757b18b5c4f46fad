//! The order in which changes were committed or are meant to be applied.
//!
//! Dates give the rough order. Revision numbers, parents, series and pushes overrule them: each
//! says that one record precedes another, and a topological sort honours as much of that as it can.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use hunkmail_parse::{Date, Kind, Record, Revision};
use rustc_hash::FxHashMap;

use crate::by_hash::CommitsByHash;
use crate::keys::repository;
use hunkmail_facts::ancestor_ids;
use hunkmail_facts::times::landed_at;

/// A rebase or a push lands all its commits within this time.
const SAME_PUSH_SECONDS: u64 = 60;

/// One record must come before another. Both are positions among the records in order of date.
pub struct OrderConstraint {
    earlier: usize,
    later: usize,
}

/// The records, oldest first.
pub fn in_commit_order<R: Borrow<Record>>(records: Vec<R>) -> Vec<R> {
    in_order_with(records, |_| Vec::new())
}

/// The same with one more rule, which sees the records in order of date.
pub fn in_order_with<R: Borrow<Record>>(
    mut records: Vec<R>,
    by_further_rule: fn(&[R]) -> Vec<OrderConstraint>,
) -> Vec<R> {
    records.sort_by_cached_key(|record| {
        let record: &Record = record.borrow();
        let authored = record.date.map(Date::timestamp);
        (landed_at(record), authored, record.id)
    });

    let by_date: Vec<&Record> = records.iter().map(R::borrow).collect();
    let mut constraints = by_parents(&by_date);
    constraints.extend(by_blobs(&by_date));
    constraints.extend(by_subversion_numbers(&by_date));
    constraints.extend(by_cvs_revisions(&by_date));
    constraints.extend(by_pushes(&by_date));
    constraints.extend(by_patch_files(&by_date));
    constraints.extend(by_further_rule(&records));

    let order = sort(records.len(), &constraints);
    let mut unplaced: Vec<Option<R>> = records.into_iter().map(Some).collect();
    order
        .into_iter()
        .filter_map(|position| unplaced[position].take())
        .collect()
}

fn by_parents(records: &[&Record]) -> Vec<OrderConstraint> {
    let commits = CommitsByHash::new(records);
    let mut constraints = Vec::new();
    for (later, record) in records.iter().enumerate() {
        for parent in &record.parents {
            let earlier = commits.named(parent).max();
            constraints.extend(earlier.map(|earlier| OrderConstraint { earlier, later }));
        }
    }
    constraints
}

/// Within one push the dates tell nothing, but the blob ids show which commit built on which:
/// `index 1a2b3c4..5d6e7f8` precedes `index 5d6e7f8..9a0b1c2`.
fn by_blobs(records: &[&Record]) -> Vec<OrderConstraint> {
    #[derive(PartialEq, Eq, Hash)]
    struct BlobAtPath<'a> {
        path: &'a str,
        blob: &'a str,
    }

    // With a revert, two commits make the same blob, and it tells nothing.
    let mut sole_makers: FxHashMap<BlobAtPath, Option<usize>> = FxHashMap::default();
    for (position, record) in records.iter().enumerate() {
        for file in &record.files {
            if let Some(blob) = &file.new_blob {
                let content = BlobAtPath {
                    path: &file.path,
                    blob,
                };
                let maker = sole_makers.entry(content);
                maker
                    .and_modify(|maker| *maker = None)
                    .or_insert(Some(position));
            }
        }
    }

    let mut constraints = Vec::new();
    for (position, record) in records.iter().enumerate() {
        for file in &record.files {
            let Some(blob) = &file.old_blob else {
                continue;
            };
            let is_new_file = blob.bytes().all(|digit| digit == b'0');
            if is_new_file || file.old_blob == file.new_blob {
                continue;
            }
            let path = file.old_path.as_ref().unwrap_or(&file.path);
            if let Some(&Some(maker)) = sole_makers.get(&BlobAtPath { path, blob })
                && landed_at(records[maker]).abs_diff(landed_at(record)) < SAME_PUSH_SECONDS
                && records[maker].revision != record.revision
            {
                constraints.push(OrderConstraint {
                    earlier: maker,
                    later: position,
                });
            }
        }
    }
    constraints
}

fn by_subversion_numbers(records: &[&Record]) -> Vec<OrderConstraint> {
    let mut repositories = Sequences::new();
    for (position, record) in records.iter().enumerate() {
        let number = match record.revision {
            Some(Revision::Number(number)) => Some(number),
            _ => record.svn_revision,
        };
        if let Some(number) = number {
            repositories.add(repository(record), number, position);
        }
    }
    repositories.constraints()
}

/// A CVS notice has only its mail's date, but each file's revisions count up on each branch.
fn by_cvs_revisions(records: &[&Record]) -> Vec<OrderConstraint> {
    let mut branches_of_files = Sequences::new();
    for (position, record) in records.iter().enumerate() {
        for file in &record.files {
            if let Some(revision) = &file.new_revision
                && let Some((branch, number)) = revision.rsplit_once('.')
                && let Ok(number) = number.parse::<u32>()
            {
                branches_of_files.add((repository(record), &file.path, branch), number, position);
            }
        }
    }
    branches_of_files.constraints()
}

fn by_pushes(records: &[&Record]) -> Vec<OrderConstraint> {
    let mut pushes = Sequences::new();
    for (position, record) in records.iter().enumerate() {
        if let Some(place_in_push) = record.push_position {
            pushes.add(first_mail_of_push(record), place_in_push, position);
        }
    }
    pushes.constraints()
}

/// The first mail of a push is the parent of the others, or else holds them all.
fn first_mail_of_push(record: &Record) -> Option<String> {
    if let Some(id) = ancestor_ids(record).pop().or(record.message_id.as_deref()) {
        return Some(id.into());
    }
    let source = record.sources.first()?;
    Some(format!("{}:{}", source.path.display(), source.offset))
}

/// `git format-patch --no-numbered` leaves the order only in its file names, `0001-….patch`, or
/// in the order of the mails in one file.
fn by_patch_files(records: &[&Record]) -> Vec<OrderConstraint> {
    let mut folders = Sequences::new();
    for (position, record) in records.iter().enumerate() {
        let is_unsent_patch = record.kind == Kind::Patch && record.message_id.is_none();
        let is_unnumbered = record.series.is_none_or(|series| series.total == 1);
        if is_unsent_patch
            && is_unnumbered
            && let Some(source) = record.sources.first()
        {
            let place = (&source.path, &source.member, source.offset);
            folders.add(source.path.parent(), place, position);
        }
    }
    folders.constraints()
}

/// Groups of records, each in the order of a rank that means nothing outside its group.
struct Sequences<Group, Rank> {
    /// Each member's rank and position.
    members: HashMap<Group, Vec<(Rank, usize)>>,
}

impl<Group: Eq + Hash, Rank: Ord> Sequences<Group, Rank> {
    fn new() -> Self {
        let members = HashMap::new();
        Sequences { members }
    }

    fn add(&mut self, group: Group, rank: Rank, position: usize) {
        let members = self.members.entry(group).or_default();
        members.push((rank, position));
    }

    fn constraints(self) -> Vec<OrderConstraint> {
        let mut constraints = Vec::new();
        for mut members in self.members.into_values() {
            members.sort();
            let positions = members.iter().map(|(_, position)| *position);
            constraints.extend(one_after_another(positions));
        }
        constraints
    }
}

/// Each position precedes the next.
pub fn one_after_another(positions: impl Iterator<Item = usize>) -> Vec<OrderConstraint> {
    let positions: Vec<usize> = positions.collect();
    positions
        .array_windows()
        .map(|&[earlier, later]| OrderConstraint { earlier, later })
        .collect()
}

/// Takes the earliest position that waits for nothing, or in a cycle the earliest of all.
fn sort(count: usize, constraints: &[OrderConstraint]) -> Vec<usize> {
    let mut followers = vec![Vec::new(); count];
    let mut awaited = vec![0_usize; count];
    for constraint in constraints {
        followers[constraint.earlier].push(constraint.later);
        awaited[constraint.later] += 1;
    }

    let (mut ready, mut waiting): (BTreeSet<usize>, BTreeSet<usize>) =
        (0..count).partition(|position| awaited[*position] == 0);
    let mut order = Vec::with_capacity(count);
    while let Some(position) = ready.pop_first().or_else(|| waiting.pop_first()) {
        order.push(position);
        for &follower in &followers[position] {
            awaited[follower] -= 1;
            if awaited[follower] == 0 && waiting.remove(&follower) {
                ready.insert(follower);
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(chain: &[usize]) -> Vec<usize> {
        sort(4, &one_after_another(chain.iter().copied()))
    }

    #[test]
    fn constraints_overrule_dates_and_a_cycle_loses_no_record() {
        assert_eq!(sorted(&[]), [0, 1, 2, 3]);
        assert_eq!(sorted(&[2, 0]), [1, 2, 0, 3]);
        assert_eq!(sorted(&[0, 2, 1, 0]), [3, 0, 2, 1]);
    }
}
