//! Finds what has become of a record whose id a later reading no longer gives.
//!
//! An alias to another mail's record would be a silent wrong answer, so the mail must be known to
//! be the same: by its digest, or by its Message-ID and date. The id log has both for every record.

use hunkmail_engine::Alias;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::folder::id_log::IdNote;
use crate::stored::rows::RowNumber;
use crate::write::generation::GenerationWriter;

/// The records that the program's own parser has read, by what identifies their mails.
pub struct Successors {
    /// In the order of their digests.
    notes: Vec<IdNote>,
    /// Positions in `notes`, in the order of their headers.
    by_headers: Vec<u32>,
    /// Later rows were carried over, and have their old ids.
    rows: RowNumber,
}

/// A record of the same mail.
pub struct SuccessorCandidate {
    pub row: RowNumber,
    pub note: IdNote,
}

impl Successors {
    /// Among the store's first so many rows.
    pub fn below(store: &mut GenerationWriter, rows: RowNumber) -> Result<Successors> {
        let all = Successors::after(store, 0)?;
        Ok(Successors { rows, ..all })
    }

    /// Among the records whose notes follow the log's first so many.
    fn after(store: &mut GenerationWriter, skipped_notes: u64) -> Result<Successors> {
        store.id_log.save()?;
        let mut notes = store.id_log.read(store.derivation.version, skipped_notes)?;
        notes.sort_unstable_by_key(|note| (note.digest, note.id));
        notes.dedup();
        let mut by_headers = Vec::from_iter(0..notes.len() as u32);
        by_headers.sort_unstable_by_key(|position| notes[*position as usize].headers);
        Ok(Successors {
            notes,
            by_headers,
            rows: store.entries.len(),
        })
    }

    /// The records of the very same bytes.
    pub fn with_digest(
        &self,
        store: &mut GenerationWriter,
        old: &IdNote,
    ) -> Result<Vec<SuccessorCandidate>> {
        let mut candidates = Vec::new();
        let first = self.notes.partition_point(|new| new.digest < old.digest);
        for new in &self.notes[first..] {
            if old.digest == 0 || new.digest != old.digest {
                break;
            }
            candidates.extend(self.candidate(store, new)?);
        }
        Ok(candidates)
    }

    /// For a mail that has also been edited, or came from another archive.
    pub fn with_headers(
        &self,
        store: &mut GenerationWriter,
        old: &IdNote,
    ) -> Result<Vec<SuccessorCandidate>> {
        let mut candidates = Vec::new();
        let note_at = |position: &u32| &self.notes[*position as usize];
        let positions = &self.by_headers;
        let first = positions.partition_point(|position| note_at(position).headers < old.headers);
        for new in positions[first..].iter().map(note_at) {
            if old.headers == 0 || new.headers != old.headers {
                break;
            }
            candidates.extend(self.candidate(store, new)?);
        }
        // A script may give all its mails one Message-ID, and send them within a second.
        if !are_of_one_mail(&candidates) {
            candidates.retain(|new| old.is_alike(&new.note));
        }
        Ok(candidates)
    }

    /// The log also has the notes of records that are gone.
    fn candidate(
        &self,
        store: &mut GenerationWriter,
        note: &IdNote,
    ) -> Result<Option<SuccessorCandidate>> {
        match store.row_of(note.id)? {
            Some(row) if row < self.rows => Ok(Some(SuccessorCandidate { row, note: *note })),
            _ => Ok(None),
        }
    }
}

/// Whether one raw mail gives all these records. Its further copies may have other digests.
fn are_of_one_mail(candidates: &[SuccessorCandidate]) -> bool {
    let mut rows = FxHashSet::default();
    let mut rows_by_digest: FxHashMap<u64, FxHashSet<RowNumber>> = FxHashMap::default();
    for SuccessorCandidate { row, note } in candidates {
        rows.insert(*row);
        rows_by_digest.entry(note.digest).or_default().insert(*row);
    }
    rows_by_digest.values().any(|own| own.len() == rows.len())
}

/// Of several that are as close, the first in its mail. Without the old record's head, it is only
/// certain for a mail with one record.
pub fn closest(old: &IdNote, mut candidates: Vec<SuccessorCandidate>) -> Option<RowNumber> {
    candidates.sort_by_key(|new| (std::cmp::Reverse(old.closeness(&new.note)), new.row));
    let row = candidates.first()?.row;
    let is_only = candidates.iter().all(|other| other.row == row);
    (is_only || old.knows_its_record()).then_some(row)
}

/// Gives an alias to each id of another derivation version whose mail this write has read. Returns
/// how many ids had none before.
pub fn alias_waiting_ids(store: &mut GenerationWriter) -> Result<u64> {
    store.id_log.save()?;
    let own_version = store.derivation.version;
    let mut versions = store.id_log.versions();
    versions.retain(|version| *version != own_version);
    if versions.is_empty() || store.id_log.count(own_version) == store.settled_notes {
        return Ok(0);
    }

    let successors = Successors::after(store, store.settled_notes)?;
    let mut settled: FxHashSet<_> = successors.notes.iter().map(|note| note.id).collect();
    settled.extend(store.new_aliases.iter().map(|alias| alias.old));
    let settled_before = settled.len();
    for version in versions {
        let mut waiting = Vec::new();
        for old in store.id_log.read(version, 0)? {
            if settled.contains(&old.id) {
                continue;
            }
            let mut candidates = successors.with_digest(store, &old)?;
            if candidates.is_empty() {
                candidates = successors.with_headers(store, &old)?;
            }
            match closest(&old, candidates) {
                // Otherwise it is a stale record, whose source is out of reach.
                Some(row) if store.row_of(old.id)?.is_none() => {
                    let (old, new) = (old.id, store.id_of(row)?);
                    store.new_aliases.push(Alias { old, new });
                    settled.insert(old);
                }
                _ => waiting.push(old),
            }
        }
        store.save_ids()?;
        store.id_log.replace(version, waiting)?;
    }
    Ok((settled.len() - settled_before) as u64)
}
