//! Which copies a run must find again, and the dropping of those that it does not.
//!
//! The ledger says which are still unconfirmed, so a run that is killed leaves them to the next.

use std::collections::HashSet;

use hunkmail_facts::NoticeState;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::stored::entry::{InputNumber, MailCopy};
use crate::stored::ledger::{LedgerEntry, Resume};
use crate::write::dedup::Deduplicator;
use crate::write::generation::GenerationWriter;

/// For a file that is read from the top.
pub fn begin_pass(store: &mut GenerationWriter, input: InputNumber) -> Result<()> {
    let state = store.ledger.states.get_mut(input)?;
    state.pass += 1;
    state.resume = None;
    state.problem = None;
    state.attachments.clear();
    state.failures.clear();
    if !state.rows.is_empty() {
        state.sweep_from_row(state.rows.start);
        store.ledger.to_sweep.push(input);
    }
    Ok(())
}

/// For an mbox that has grown. Its last mail may have been half written, and then its records go
/// when the rest arrives.
pub fn unconfirm_last_mail(
    store: &mut GenerationWriter,
    input: InputNumber,
    resume: &Resume,
) -> Result<()> {
    for id in &resume.ids {
        let Some(row) = store.row_of(*id)? else {
            continue;
        };
        for copy in &mut store.entries.get_mut(row)?.copies {
            if copy.input == input && copy.offset == resume.offset {
                copy.pass = MailCopy::UNCONFIRMED;
            }
        }
        store.ledger.states.get_mut(input)?.sweep_from_row(row);
        store.ledger.to_sweep.push(input);
    }
    Ok(())
}

/// The blobs of an inbox, or the commits of a repository, that the index has.
#[derive(Default)]
pub struct StoredMembers {
    pub all: HashSet<String>,
    /// Those that lack lines of their change.
    pub lossy: HashSet<String>,
}

pub fn stored_members(store: &mut GenerationWriter, input: InputNumber) -> Result<StoredMembers> {
    let mut members = StoredMembers::default();
    for row in store.ledger.states.get(input)?.rows.clone() {
        for copy in &store.entries.get(row)?.copies {
            if copy.input == input {
                members.all.extend(copy.member.clone());
                if copy.understanding == NoticeState::LostLines {
                    members.lossy.extend(copy.member.clone());
                }
            }
        }
    }
    Ok(members)
}

pub fn drop_members(
    dedup: &mut Deduplicator,
    input: InputNumber,
    members: &HashSet<String>,
) -> Result<()> {
    if members.is_empty() {
        return Ok(());
    }
    let rows = dedup.store.ledger.states.get(input)?.rows.clone();
    dedup.retain(rows, |copy| match &copy.member {
        Some(member) if copy.input == input => !members.contains(member),
        _ => true,
    })
}

/// Which copies of an input stay.
enum KeptCopies {
    OfPass(u32),
    None,
}

/// Drops the copies of the inputs that are gone, and those that a finished pass did not find.
pub fn sweep(dedup: &mut Deduplicator, gone: &[InputNumber]) -> Result<()> {
    let store = &mut dedup.store;
    let mut swept = FxHashMap::default();
    let mut ranges = Vec::new();
    for input in std::mem::take(&mut store.ledger.to_sweep) {
        let state = store.ledger.states.get(input)?;
        if let Some(first) = state.sweep_from
            && state.is_read
            && !state.is_cut_short
        {
            swept.insert(input, KeptCopies::OfPass(state.pass));
            ranges.push(first..state.rows.end);
            store.ledger.states.get_mut(input)?.sweep_from = None;
        }
    }
    for input in gone {
        swept.insert(*input, KeptCopies::None);
        ranges.push(store.ledger.remove(*input)?.rows);
        store.manifest.garbage_bytes += size_of::<LedgerEntry>() as u64;
    }
    let keep = |copy: &MailCopy| match swept.get(&copy.input) {
        Some(KeptCopies::OfPass(pass)) => copy.pass == *pass,
        Some(KeptCopies::None) => false,
        None => true,
    };
    ranges.sort_by_key(|rows| rows.start);
    let mut swept_to = 0;
    for rows in ranges {
        dedup.retain(rows.start.max(swept_to)..rows.end, keep)?;
        swept_to = swept_to.max(rows.end);
    }
    Ok(())
}
