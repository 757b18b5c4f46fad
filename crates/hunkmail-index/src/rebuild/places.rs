//! Finds an old record's mail by its place, where the id log's rules cannot: format 1 kept no
//! digests, and what was wrongly cut off a mail had neither its digest nor its headers.

use std::hash::BuildHasher;

use hunkmail_parse::{Record, Source};
use xxhash_rust::xxh3::Xxh3Builder;

use super::successors::SuccessorCandidate;
use crate::error::Result;
use crate::folder::id_log::IdNote;
use crate::old::same_mail::{may_be_same_mail, shares_title_or_path};
use crate::stored::entry::InputNumber;
use crate::stored::rows::RowNumber;
use crate::write::generation::GenerationWriter;

/// Where each mail of a new generation begins, in order.
pub struct Places(Vec<Start>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    file: u64,
    offset: u64,
    row: RowNumber,
}

/// Where an old record was seen.
pub struct OldPlace<'a> {
    pub source: &'a Source,
    /// The size that its file had then.
    pub file_bytes: Option<u64>,
}

fn file_hash(input: InputNumber, member: &Option<String>) -> u64 {
    Xxh3Builder::new().hash_one((input, member))
}

fn candidate(row: RowNumber, record: &Record) -> SuccessorCandidate {
    let note = IdNote::new(record.id, None, Some(record));
    SuccessorCandidate { row, note }
}

impl Places {
    /// Of the store's first so many rows.
    pub fn of(store: &mut GenerationWriter, rows: RowNumber) -> Result<Places> {
        let mut starts = Vec::new();
        for row in 0..rows {
            for copy in &store.entries.get(row)?.copies {
                starts.push(Start {
                    file: file_hash(copy.input, &copy.member),
                    offset: copy.offset,
                    row,
                });
            }
        }
        starts.sort_unstable();
        Ok(Places(starts))
    }

    /// The records at the same place, if their headers say that it is the same mail.
    pub fn at(
        &self,
        store: &mut GenerationWriter,
        old: &Record,
        place: &OldPlace,
    ) -> Result<Vec<SuccessorCandidate>> {
        let mut candidates = Vec::new();
        let Some(input) = store.ledger.number_of(&place.source.path) else {
            return Ok(candidates);
        };
        let state = store.ledger.states.get(input)?;
        let is_blob = state.is_in_git();
        let has_same_size = state.stamp.map(|stamp| stamp.bytes) == place.file_bytes;
        let file = file_hash(input, &place.source.member);
        for start in self.starts_at(file, place.source.offset) {
            let new = store.indexed_record(start.row)?;
            if is_blob || may_be_same_mail(old, &new, has_same_size) {
                candidates.push(candidate(start.row, &new));
            }
        }
        Ok(candidates)
    }

    /// For a piece that an earlier reading cut off its mail, as at the `From ` line of an attached
    /// patch. The file must be unchanged.
    pub fn around(
        &self,
        store: &mut GenerationWriter,
        old: &Record,
        place: &OldPlace,
    ) -> Result<Vec<SuccessorCandidate>> {
        let mut candidates = Vec::new();
        let Some(input) = store.ledger.number_of(&place.source.path) else {
            return Ok(candidates);
        };
        let bytes = store
            .ledger
            .states
            .get(input)?
            .stamp
            .map(|stamp| stamp.bytes);
        if old.message_id.is_some() || bytes != place.file_bytes {
            return Ok(candidates);
        }
        let file = file_hash(input, &place.source.member);
        let Some(before) = self.0[..self.position(file, place.source.offset)].last() else {
            return Ok(candidates);
        };
        if before.file == file {
            for start in self.starts_at(file, before.offset) {
                let new = store.indexed_record(start.row)?;
                if shares_title_or_path(old, &new) {
                    candidates.push(candidate(start.row, &new));
                }
            }
        }
        Ok(candidates)
    }

    fn position(&self, file: u64, offset: u64) -> usize {
        let Places(starts) = self;
        starts.partition_point(|start| (start.file, start.offset) < (file, offset))
    }

    fn starts_at(&self, file: u64, offset: u64) -> &[Start] {
        &self.0[self.position(file, offset)..self.position(file, offset + 1)]
    }
}
