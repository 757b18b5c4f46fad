//! Finds an old record by its change, where that was all it had: an attachment of a pipermail
//! archive that was read alone, and is now read as part of its mail.

use hunkmail_parse::Record;
use xxhash_rust::xxh3::Xxh3;

use super::successors::SuccessorCandidate;
use crate::error::Result;
use crate::folder::id_log::IdNote;
use crate::stored::rows::RowNumber;
use crate::write::generation::GenerationWriter;

/// The records of the files that link attachments, in the order of their changes' hashes.
pub struct AttachedChanges(Vec<AttachedChange>);

struct AttachedChange {
    hash: u64,
    row: RowNumber,
    note: IdNote,
}

impl AttachedChanges {
    /// Among the store's first so many rows.
    pub fn of(store: &mut GenerationWriter, rows: RowNumber) -> Result<AttachedChanges> {
        let mut changes = Vec::new();
        for row in 0..rows {
            let entry = store.entries.get(row)?.clone();
            let mut links_attachments = false;
            for copy in &entry.copies {
                let input = store.ledger.states.get(copy.input)?;
                links_attachments |= !input.attachments.is_empty();
            }
            if !links_attachments {
                continue;
            }
            let record = store.pack.record(entry.primary.content)?;
            if let Some(hash) = hash_of_change(&record) {
                let note = IdNote::new(entry.id, None, Some(&record));
                changes.push(AttachedChange { hash, row, note });
            }
        }
        changes.sort_unstable_by_key(|change| change.hash);
        Ok(AttachedChanges(changes))
    }

    /// The records with the very same change as this whole record.
    pub fn like(&self, old: &Record) -> Vec<SuccessorCandidate> {
        let mut candidates = Vec::new();
        let Some(wanted) = hash_of_change(old) else {
            return candidates;
        };
        let first = self.0.partition_point(|change| change.hash < wanted);
        for &AttachedChange { hash, row, note } in &self.0[first..] {
            if hash != wanted {
                break;
            }
            candidates.push(SuccessorCandidate { row, note });
        }
        candidates
    }
}

fn hash_of_change(record: &Record) -> Option<u64> {
    let mut hasher = Xxh3::new();
    for file in &record.files {
        hasher.update(file.path.as_bytes());
        for hunk in &file.hunks {
            hasher.update(hunk.text.as_bytes());
        }
    }
    (!record.files.is_empty()).then(|| hasher.digest())
}
