//! Opens a generation of format 1. tantivy's commit is its manifest.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use tantivy::{Directory, SegmentReader};

use super::pack::Pack;
use super::segment::Segment;
use crate::disk::checked::CheckedFile;
use crate::disk::folder::CheckedFolder;
use crate::error::{Context, Result, damaged};
use crate::stored::ledger::{Resume, Stamp, UnitState};

pub const COMMIT_FILE: &str = "meta.json";
/// The derivation version of all its records.
pub const DERIVATION: u32 = 1;

pub struct Format1 {
    pub(super) generation: PathBuf,
    pub(super) segments: Vec<Segment>,
    pub(super) pack: Pack,
    pub state: State,
    pub folder: CheckedFolder,
    ledger: Arc<CheckedFile>,
}

/// The commit's payload.
#[derive(Deserialize)]
pub struct State {
    pub pack_bytes: u64,
    pub is_unfinished: bool,
    ledger_number: u64,
}

#[derive(Deserialize)]
struct LedgerEntry {
    path: OsString,
    stamp: Option<Stamp>,
    _resume: Option<Resume>,
    _heads: Vec<String>,
    problem: Option<String>,
}

impl Format1 {
    pub fn open(generation: &Path) -> Result<Format1> {
        let folder = CheckedFolder::new(generation);
        let commit = folder.hold(COMMIT_FILE.as_ref())?.read_all();
        let commit = commit.in_index(&generation.join(COMMIT_FILE))?;
        let copied = folder.atomic_write(COMMIT_FILE.as_ref(), &commit);
        copied.at(generation)?;
        let index = tantivy::Index::open(folder.clone()).in_index(generation)?;
        let commit = index.load_metas().in_index(generation)?;
        let payload = commit.payload.as_deref().unwrap_or_default();
        let state: State = toml::from_str(payload).map_err(damaged)?;
        // The list has every file that a segment can have.
        for name in commit.list_segment_files() {
            if generation.join(&name).exists() {
                folder.hold(&name)?;
            }
        }
        let mut segments = Vec::new();
        for meta in commit.segments {
            let reader = SegmentReader::open(&index.segment(meta));
            segments.push(reader.and_then(Segment::new).in_index(generation)?);
        }
        Ok(Format1 {
            generation: generation.into(),
            segments,
            pack: Pack::open(generation)?,
            ledger: folder.hold(format!("ledger-{}", state.ledger_number).as_ref())?,
            folder,
            state,
        })
    }

    pub fn record_count(&self) -> u64 {
        let segments = self.segments.iter();
        segments.map(|part| u64::from(part.reader.num_docs())).sum()
    }

    /// Each file's or inbox's stored path, and what format 2 needs to know of it.
    pub fn units(&self) -> Result<Vec<(PathBuf, UnitState)>> {
        let bytes = self.ledger.read_all().in_index(&self.generation)?;
        let entries: Vec<LedgerEntry> = postcard::from_bytes(&bytes).map_err(damaged)?;
        let mut units = Vec::new();
        for entry in entries {
            let state = UnitState {
                stamp: entry.stamp,
                problem: entry.problem,
                ..UnitState::unread(DERIVATION)
            };
            units.push((entry.path.into(), state));
        }
        Ok(units)
    }
}
