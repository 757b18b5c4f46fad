//! The ledger of format 2. Nothing here may follow a change of the current format.
//!
//! It had one list for a file's attachments and a git folder's tips, and one for a file's failures
//! and an inbox's missing blobs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::disk::table::TableId;
use crate::stored::ledger::{FileStamp, LedgerEntry, Resume};
use crate::stored::notices::Notices;
use crate::stored::rows::RowNumber;

pub const INPUT_STATES: TableId<Format2LedgerEntry> = TableId::packed(20, 32);

#[derive(Clone, Serialize, Deserialize)]
pub struct Format2LedgerEntry {
    is_gone: bool,
    is_read: bool,
    derivation: u32,
    problem: Option<String>,
    is_cut_short: bool,
    rows: Range<RowNumber>,
    notices: Notices,
    stamp: Option<FileStamp>,
    resume: Option<Resume>,
    pass: u32,
    sweep_from: Option<RowNumber>,
    part_versions: Vec<String>,
    failures: Vec<String>,
}

impl From<Format2LedgerEntry> for LedgerEntry {
    fn from(old: Format2LedgerEntry) -> LedgerEntry {
        let mut entry = LedgerEntry {
            is_gone: old.is_gone,
            is_read: old.is_read,
            derivation: old.derivation,
            problem: old.problem,
            is_cut_short: old.is_cut_short,
            rows: old.rows,
            notices: old.notices,
            stamp: old.stamp,
            resume: old.resume,
            pass: old.pass,
            sweep_from: old.sweep_from,
            ..LedgerEntry::default()
        };
        // Only a file is read in passes.
        if entry.stamp.is_some() || entry.pass > 0 {
            (entry.attachments, entry.failures) = (old.part_versions, old.failures);
        } else {
            (entry.tips, entry.missing_blobs) = (old.part_versions, old.failures);
        }
        entry
    }
}
