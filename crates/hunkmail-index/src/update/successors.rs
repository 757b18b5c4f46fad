//! Finds what has become of a record whose id a new generation lacks.
//!
//! An alias to another mail's record would be a silent wrong answer, so the mail must be known to
//! be the same: by its digest, by its place and its headers, or by its Message-ID and date.
//! What was only a piece of a mail is known by its place and its content.

use std::hash::{BuildHasher, Hash};

use hunkmail_parse::{Record, Source};
use xxhash_rust::xxh3::Xxh3Builder;

use super::store::Store;
use crate::error::Result;
use crate::likeness::{closeness, may_be_same_mail};
use crate::stored::entry::{MailDigest, Sighting, UnitNumber};
use crate::stored::rows::Row;

/// Where and how the old record was seen.
pub struct Trace<'a> {
    pub source: &'a Source,
    pub digest: Option<MailDigest>,
    /// The size that its file had then.
    pub file_bytes: Option<u64>,
    /// An earlier parser read it, which may be why the id is gone. Otherwise the mail itself has
    /// changed, unless its digest is still there.
    pub is_stale: bool,
}

/// The rows of a new generation, by what identifies their mails.
pub struct Successors {
    /// In order.
    clues: Vec<Clue>,
    has_message_ids: bool,
    /// In order, and listed at the first need.
    starts: Option<Vec<Start>>,
}

/// Where a mail begins in a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    file: u32,
    offset: u64,
    row: Row,
}

/// A hash of a place, a digest or a Message-ID. What it leads to is checked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Clue {
    hash: u32,
    row: Row,
}

fn hash(value: impl Hash) -> u32 {
    Xxh3Builder::new().hash_one(value) as u32
}

fn place_hash(unit: UnitNumber, member: &Option<String>, offset: u64) -> u32 {
    hash((unit, member, offset))
}

fn starts_of_mails(store: &mut Store) -> Result<Vec<Start>> {
    let mut starts = Vec::new();
    for row in 0..store.entries.len() {
        for sighting in &store.entries.get(row)?.sightings {
            starts.push(Start {
                file: hash((sighting.unit, &sighting.member)),
                offset: sighting.offset,
                row,
            });
        }
    }
    starts.sort_unstable();
    Ok(starts)
}

impl Successors {
    pub fn of(store: &mut Store) -> Result<Successors> {
        let mut clues = Vec::new();
        for row in 0..store.entries.len() {
            for sighting in &store.entries.get(row)?.sightings {
                let hash_of_place = place_hash(sighting.unit, &sighting.member, sighting.offset);
                for hash in [hash_of_place, hash(sighting.digest)] {
                    clues.push(Clue { hash, row });
                }
            }
        }
        clues.sort_unstable();
        Ok(Successors {
            clues,
            has_message_ids: false,
            starts: None,
        })
    }

    pub fn find(
        &mut self,
        store: &mut Store,
        old: &Record,
        traces: &[Trace],
    ) -> Result<Option<Row>> {
        let mut rows = Vec::new();
        for trace in traces {
            rows = match trace.digest {
                Some(_) => self.rows(store, hash(trace.digest), |seen| {
                    seen.digest == trace.digest
                })?,
                None => self.at_place(store, old, trace)?,
            };
            if !rows.is_empty() {
                break;
            }
        }
        if rows.is_empty() && traces.iter().any(|trace| trace.is_stale) {
            rows = self.with_message_id(store, old)?;
        }
        for trace in traces {
            if rows.is_empty() && trace.is_stale {
                rows = self.around_place(store, old, trace)?;
            }
        }
        let mut best = None;
        for row in rows {
            let closeness = closeness(old, &store.indexed_record(row)?);
            if best.is_none_or(|(best, _)| closeness > best) {
                best = Some((closeness, row));
            }
        }
        Ok(best.map(|(_, row)| row))
    }

    /// The rows behind a clue that have a sighting that passes the test.
    fn rows(
        &self,
        store: &mut Store,
        hash: u32,
        test: impl Fn(&Sighting) -> bool,
    ) -> Result<Vec<Row>> {
        let first = self.clues.partition_point(|clue| clue.hash < hash);
        let end = self.clues.partition_point(|clue| clue.hash <= hash);
        let mut rows = Vec::new();
        for clue in &self.clues[first..end] {
            let is_new = rows.last() != Some(&clue.row);
            if is_new && store.entries.get(clue.row)?.sightings.iter().any(&test) {
                rows.push(clue.row);
            }
        }
        Ok(rows)
    }

    /// For format 1, which kept no digests.
    fn at_place(&self, store: &mut Store, old: &Record, trace: &Trace) -> Result<Vec<Row>> {
        let Source {
            path,
            member,
            offset,
            ..
        } = trace.source;
        let Some(unit) = store.units.number_of(path) else {
            return Ok(Vec::new());
        };
        let state = store.units.states.get(unit)?;
        let is_blob = !state.heads.is_empty();
        let has_same_size = state.stamp.map(|stamp| stamp.bytes) == trace.file_bytes;
        let is_here =
            |seen: &Sighting| seen.unit == unit && seen.member == *member && seen.offset == *offset;
        let mut rows = Vec::new();
        for row in self.rows(store, place_hash(unit, member, *offset), is_here)? {
            if is_blob || may_be_same_mail(old, &store.indexed_record(row)?, has_same_size) {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    /// For a piece that an earlier reading cut off its mail, as at the `From ` line of an attached
    /// patch. The file must be unchanged.
    fn around_place(&mut self, store: &mut Store, old: &Record, trace: &Trace) -> Result<Vec<Row>> {
        let Source { path, offset, .. } = trace.source;
        let Some(unit) = store.units.number_of(path) else {
            return Ok(Vec::new());
        };
        let bytes = store.units.states.get(unit)?.stamp.map(|stamp| stamp.bytes);
        if old.message_id.is_some() || *offset == 0 || bytes != trace.file_bytes {
            return Ok(Vec::new());
        }
        let starts = match &mut self.starts {
            Some(starts) => starts,
            empty => empty.insert(starts_of_mails(store)?),
        };
        let file = hash((unit, &trace.source.member));
        let end = starts.partition_point(|start| (start.file, start.offset) < (file, *offset));
        let mut rows = Vec::new();
        for start in starts[..end].iter().rev() {
            if start.file != file || start.offset != starts[end - 1].offset {
                break;
            }
            if closeness(old, &store.indexed_record(start.row)?).shares_title_or_path() {
                rows.push(start.row);
            }
        }
        Ok(rows)
    }

    /// For a mail that has also moved or been edited. Different mails can share a Message-ID, so
    /// the date must agree too.
    fn with_message_id(&mut self, store: &mut Store, old: &Record) -> Result<Vec<Row>> {
        if old.message_id.is_none() {
            return Ok(Vec::new());
        }
        if !self.has_message_ids {
            for row in 0..store.entries.len() {
                let entry = store.entries.get(row)?;
                if entry.lead.derivation == store.derivation.version {
                    let hash = hash(store.pack.record(entry.lead.content)?.message_id);
                    self.clues.push(Clue { hash, row });
                }
            }
            self.clues.sort_unstable();
            self.has_message_ids = true;
        }
        let mut rows = Vec::new();
        for row in self.rows(store, hash(&old.message_id), |_| true)? {
            let new = store.indexed_record(row)?;
            if new.message_id == old.message_id && new.sent == old.sent {
                rows.push(row);
            }
        }
        Ok(rows)
    }
}
