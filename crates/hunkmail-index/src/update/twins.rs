//! Finds the rows that hold a new copy's mail under another id, and tells which copy is the truest.
//!
//! A copy joins one row that is truer than itself, and gathers all that are less true. Two mails
//! as they were delivered are never twins, however alike they are.

use hunkmail_engine::stored::content::{restore_body, restore_head};
use hunkmail_engine::stored::lead::{Fidelity, Precedence};
use hunkmail_parse::{Record, Source};

use super::prepared::Prepared;
use super::store::Store;
use crate::error::Result;
use crate::stored::entry::{Entry, Sighting};
use crate::stored::rows::Row;

/// Each candidate is read and compared, so countless mails with one key would take quadratic time.
const MOST_CANDIDATES: usize = 200;

/// The rows that are to be one record.
pub struct Twins {
    /// The row that the copy belongs to. `None` if it needs a new one.
    pub truest: Option<Row>,
    pub others: Vec<Row>,
}

/// What one copy says.
struct Text {
    record: Record,
    fidelity: Fidelity,
}

impl Text {
    fn is_made_from(&self, other: &Text) -> bool {
        match (self.fidelity, other.fidelity) {
            (Fidelity::Mailed, _) | (_, Fidelity::Page) => false,
            (Fidelity::Page, _) => self.record.is_page_of(&other.record),
            // One archive's own copies of a mail have one id.
            (Fidelity::Masked, _) => {
                self.record.mask() != other.record.mask()
                    && self.record.is_archived_copy_of(&other.record)
            }
        }
    }
}

/// `own` is the row that has the copy's id.
pub fn find(store: &mut Store, new: &Prepared, source: &Source, own: Option<Row>) -> Result<Twins> {
    let mut twins = Twins {
        truest: own,
        others: Vec::new(),
    };
    let mut candidates = match new.row.twin {
        Some(key) if source.web_page || store.manifest.has_archived_copies => {
            store.linked_rows(key)?
        }
        _ => Vec::new(),
    };
    candidates.retain(|row| Some(*row) != own);
    if candidates.is_empty() || candidates.len() > MOST_CANDIDATES {
        return Ok(twins);
    }

    let mut record = restore_head(&new.content.head)?;
    restore_body(&new.content.body, &mut record)?;
    let mut text = Text {
        fidelity: Fidelity::of(&record, source.web_page),
        record,
    };
    if let Some(row) = own
        && let Some(stored) = best_text(store, row)?
        && stored.fidelity < text.fidelity
    {
        text = stored;
    }

    let mut truer = Vec::new();
    for row in candidates {
        let Some(other) = best_text(store, row)? else {
            continue;
        };
        if text.is_made_from(&other) {
            truer.push((other.fidelity, other.record.id, row));
        } else if other.is_made_from(&text) {
            twins.others.push(row);
        }
    }
    if let Some((_, _, row)) = truer.into_iter().min() {
        twins.others.extend(own);
        twins.truest = Some(row);
    }
    Ok(twins)
}

fn best_text(store: &mut Store, row: Row) -> Result<Option<Text>> {
    let entry = store.entries.get(row)?.clone();
    let Some(best) = best_sighting(store, &entry)? else {
        return Ok(None);
    };
    let record = store.pack.record(best.content)?;
    let fidelity = Fidelity::of(&record, best.is_web_page);
    Ok(Some(Text { record, fidelity }))
}

/// The sighting that is to lead. `None` if the row has lost them all.
pub fn best_sighting<'e>(store: &mut Store, entry: &'e Entry) -> Result<Option<&'e Sighting>> {
    let mut contents = entry.sightings.iter().map(|seen| seen.content);
    // Copies that say the same are as true as each other, so most rows need no reading.
    let may_differ = store.manifest.has_archived_copies
        && contents
            .next()
            .is_some_and(|first| contents.any(|other| other != first));
    let mut head = Record::default();
    let mut best = None;
    for sighting in &entry.sightings {
        if may_differ {
            head = store.pack.head(sighting.content)?;
        }
        let source = sighting.source(&store.units.path(sighting.unit)?);
        let rank = Precedence::new(sighting.derivation, &head, source);
        if best.as_ref().is_none_or(|(best, _)| rank < *best) {
            best = Some((rank, sighting));
        }
    }
    Ok(best.map(|(_, sighting)| sighting))
}
