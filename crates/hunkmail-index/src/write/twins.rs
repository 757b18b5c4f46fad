//! Finds the rows that hold a new copy's mail under another id, and tells which copy is the truest.
//!
//! A copy joins one row that is truer than itself, and gathers all that are less true. Two mails
//! as they were delivered are never twins, however alike they are.

use hunkmail_engine::stored::primary::{CopyPrecedence, Fidelity};
use hunkmail_parse::{Record, Source};

use super::generation::GenerationWriter;
use super::prepared::Prepared;
use crate::error::Result;
use crate::stored::entry::{MailCopy, RowEntry};
use crate::stored::rows::RowNumber;

/// Each candidate is read and compared, so countless mails with one key would take quadratic time.
const MOST_CANDIDATES: usize = 200;

/// The rows that are to be one record.
pub struct Twins {
    /// The row that the copy belongs to. `None` if it needs a new one.
    pub truest: Option<RowNumber>,
    pub others: Vec<RowNumber>,
}

/// What one copy says.
struct CopyText {
    record: Record,
    fidelity: Fidelity,
}

impl CopyText {
    fn is_made_from(&self, other: &CopyText) -> bool {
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
pub fn find(
    store: &mut GenerationWriter,
    new: &Prepared,
    source: &Source,
    own: Option<RowNumber>,
) -> Result<Twins> {
    let mut twins = Twins {
        truest: own,
        others: Vec::new(),
    };
    let mut candidates = match new.twin {
        // Joining two records would cost one its id.
        _ if store.is_migration => Vec::new(),
        Some(key) if source.web_page || store.manifest.has_archived_copies => {
            store.linked_rows(key)?
        }
        _ => Vec::new(),
    };
    candidates.retain(|row| Some(*row) != own);
    if candidates.is_empty() || candidates.len() > MOST_CANDIDATES {
        return Ok(twins);
    }

    let record = new.record()?;
    let mut text = CopyText {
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

fn best_text(store: &mut GenerationWriter, row: RowNumber) -> Result<Option<CopyText>> {
    let entry = store.entries.get(row)?.clone();
    let Some(best) = best_copy(store, &entry)? else {
        return Ok(None);
    };
    let record = store.pack.record(best.content)?;
    let fidelity = Fidelity::of(&record, best.is_web_page);
    Ok(Some(CopyText { record, fidelity }))
}

/// The copy that is to be the primary one. `None` if the row has lost them all.
pub fn best_copy<'e>(
    store: &mut GenerationWriter,
    entry: &'e RowEntry,
) -> Result<Option<&'e MailCopy>> {
    let mut contents = entry.copies.iter().map(|copy| copy.content);
    // Copies that say the same are as true as each other, so most rows need no reading.
    let may_differ = store.manifest.has_archived_copies
        && contents
            .next()
            .is_some_and(|first| contents.any(|other| other != first));
    let mut head = Record::default();
    let mut best = None;
    for copy in &entry.copies {
        if may_differ {
            head = store.pack.head(copy.content)?;
        }
        let source = copy.source(&store.ledger.path(copy.input)?);
        let rank = CopyPrecedence::new(copy.derivation, &head, source);
        if best.as_ref().is_none_or(|(best, _)| rank < *best) {
            best = Some((rank, copy));
        }
    }
    Ok(best.map(|(_, copy)| copy))
}
