//! The order in which changes were committed or are meant to be applied.
//!
//! Dates give the rough order. Revision numbers, parents, series and pushes overrule them.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use hunkmail_index::repository;
use hunkmail_parse::{Kind, Record, Revision};
use hunkmail_query::facts::{MIN_HASH_DIGITS, same_hash};

use crate::series::{self, parent_id, postings};

/// The first position must come before the second.
type Edge = (usize, usize);

/// When the change landed, as far as anything tells.
pub(crate) fn landed_at(record: &Record) -> i64 {
    let mailed = record
        .sent
        .filter(|_| record.message_id.is_some() || record.kind == Kind::Commit);
    record
        .committed
        .or(mailed)
        .or(record.date)
        .map_or(i64::MAX, |date| date.timestamp())
}

/// The records, oldest first.
pub fn in_commit_order(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by_key(|record| {
        (
            landed_at(record),
            record.date.map(|date| date.timestamp()),
            record.id,
        )
    });
    let mut edges = parent_edges(&records);
    edges.extend(blob_edges(&records));
    edges.extend(chains(&records, |record| {
        let own = record.revision.as_ref().and_then(|revision| {
            if let Revision::Number(number) = revision {
                Some(*number)
            } else {
                None
            }
        });
        own.or(record.svn_revision)
            .map(|number| (repository(record), number))
    }));
    edges.extend(chains(&records, |record| {
        let position = record.push_position?;
        let mail = record
            .sources
            .first()
            .map(|source| format!("{}:{}", source.path.display(), source.offset));
        // The first mail of a push is the parent of the others, or else holds them all.
        Some((
            parent_id(record)
                .or(record.message_id.as_deref())
                .map(String::from)
                .or(mail),
            position,
        ))
    }));
    edges.extend(chains(&records, |record| {
        let is_unnumbered = series::place(record).is_none_or(|series| series.total == 1);
        let source = record.sources.first().filter(|_| {
            record.kind == Kind::Patch && record.message_id.is_none() && is_unnumbered
        })?;
        Some((
            series::folder(record),
            (&source.path, &source.member, source.offset),
        ))
    }));
    for posting in postings(&records) {
        edges.extend(
            posting
                .parts
                .values()
                .copied()
                .zip(posting.parts.values().copied().skip(1)),
        );
    }
    let order = sort(records.len(), &edges);
    let mut records: Vec<_> = records.into_iter().map(Some).collect();
    order
        .into_iter()
        .filter_map(|at| records[at].take())
        .collect()
}

/// Links the records of each group in the order of their ranks.
fn chains<'a, G: Eq + Hash, R: Ord>(
    records: &'a [Record],
    place: impl Fn(&'a Record) -> Option<(G, R)>,
) -> Vec<Edge> {
    let mut groups: HashMap<G, BTreeSet<(R, usize)>> = HashMap::new();
    for (at, (group, rank)) in records
        .iter()
        .enumerate()
        .filter_map(|(at, record)| Some((at, place(record)?)))
    {
        groups.entry(group).or_default().insert((rank, at));
    }
    groups
        .values()
        .flat_map(|chain| {
            chain
                .iter()
                .zip(chain.iter().skip(1))
                .map(|(a, b)| (a.1, b.1))
        })
        .collect()
}

fn parent_edges(records: &[Record]) -> Vec<Edge> {
    let hashes = records
        .iter()
        .enumerate()
        .filter_map(|(at, record)| match &record.revision {
            Some(Revision::Hash(hash)) => Some((hash.get(..MIN_HASH_DIGITS)?, (hash, at))),
            _ => None,
        });
    let hashes: HashMap<_, _> = hashes.collect();
    let position = |parent: &String| {
        hashes
            .get(parent.get(..MIN_HASH_DIGITS)?)
            .filter(|(hash, _)| same_hash(parent, hash))
    };
    let edges = records.iter().enumerate().flat_map(|(at, record)| {
        record
            .parents
            .iter()
            .filter_map(position)
            .map(move |(_, parent)| (*parent, at))
    });
    edges.collect()
}

/// A rebase or a push lands many commits within a minute; the blob ids show which built on which.
fn blob_edges(records: &[Record]) -> Vec<Edge> {
    let mut makers: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, record) in records.iter().enumerate() {
        record
            .files
            .iter()
            .filter_map(|file| Some((&file.path, file.new_blob.as_ref()?)))
            .for_each(|blob| makers.entry(blob).or_default().push(at));
    }
    let mut edges = Vec::new();
    for (at, record) in records.iter().enumerate() {
        for file in record
            .files
            .iter()
            .filter(|file| file.old_blob != file.new_blob)
        {
            let blob = file
                .old_blob
                .as_ref()
                .filter(|blob| blob.bytes().any(|digit| digit != b'0'));
            let found = blob
                .and_then(|blob| makers.get(&(file.old_path.as_ref().unwrap_or(&file.path), blob)));
            // With a revert, two commits make the same blob, and it tells nothing.
            if let Some(&[maker]) = found.map(Vec::as_slice)
                && landed_at(&records[maker]).abs_diff(landed_at(record)) < 60
                && records[maker].revision != record.revision
            {
                edges.push((maker, at));
            }
        }
    }
    edges
}

/// Takes the earliest position that waits for nothing, or in a cycle the earliest of all.
fn sort(count: usize, edges: &[Edge]) -> Vec<usize> {
    let mut followers = vec![Vec::new(); count];
    let mut waits = vec![0usize; count];
    for (before, after) in edges {
        followers[*before].push(*after);
        waits[*after] += 1;
    }
    let mut queue: BTreeSet<_> = (0..count).map(|at| (waits[at] > 0, at)).collect();
    let mut order = Vec::with_capacity(count);
    while let Some((_, at)) = queue.pop_first() {
        order.push(at);
        for follower in &followers[at] {
            waits[*follower] -= 1;
            if waits[*follower] == 0 && queue.remove(&(true, *follower)) {
                queue.insert((false, *follower));
            }
        }
    }
    order
}
