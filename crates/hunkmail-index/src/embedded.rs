//! The index on the archive's own disk, at one commit. `search/` makes an engine of it.

use std::fs;

use hunkmail_parse::Id;
use xxhash_rust::xxh3::xxh3_64;

use crate::disk::generation::{FORMAT, Generation};
use crate::error::{Error, Result};
use crate::folder::layout::ArchiveFolder;
use crate::live;
use crate::snapshot::IndexSnapshot;
use crate::stored::ledger::SourceFile;
use crate::stored::manifest::MANIFEST_FILE;
use crate::stored::rows::RowNumber;
use crate::stored::tables::{INPUT_PATHS, INPUT_STATES};

/// It holds all its files open, so later writes do not change what it finds.
pub struct EmbeddedIndex {
    pub(crate) archive: ArchiveFolder,
    /// As [`latest_commit`] was when it was opened.
    pub(crate) commit: u64,
    pub(crate) snapshot: IndexSnapshot,
}

/// A hash that changes with every commit; `None` without an index.
pub fn latest_commit(archive: &ArchiveFolder) -> Result<Option<u64>> {
    Ok(live::find(&archive.index_folder())?.as_ref().map(commit_of))
}

pub(crate) fn commit_of(generation: &Generation) -> u64 {
    let name = generation.folder.file_name().unwrap_or_default();
    let manifest = fs::read(generation.folder.join(MANIFEST_FILE)).unwrap_or_default();
    xxh3_64(&[name.as_encoded_bytes(), &manifest].concat())
}

impl EmbeddedIndex {
    /// Fails unless this derivation version made the index: the keys, sketches and states of
    /// another would give wrong answers.
    pub fn open(archive: &ArchiveFolder, derivation: u32) -> Result<EmbeddedIndex> {
        loop {
            let Some(live) = live::find(&archive.index_folder())? else {
                return Err(Error::NoIndex(archive.root().into()));
            };
            if live.format != FORMAT {
                return Err(Error::Outdated);
            }
            let commit = commit_of(&live);
            let snapshot = match IndexSnapshot::open(&live.folder, derivation) {
                Ok(snapshot) if snapshot.manifest.derivation < derivation => {
                    return Err(Error::Outdated);
                }
                Ok(snapshot) => snapshot,
                // A writer committed meanwhile and removed what the older commit used.
                Err(_) if latest_commit(archive)? != Some(commit) => continue,
                Err(error) => return Err(error),
            };
            return Ok(EmbeddedIndex {
                archive: archive.clone(),
                commit,
                snapshot,
            });
        }
    }

    /// The files and git folders that have been read, in the order of their paths.
    pub fn source_files(&self) -> Result<Vec<SourceFile>> {
        let mut files = Vec::new();
        let mut paths = self.snapshot.tables.cursor(INPUT_PATHS);
        let mut states = self.snapshot.tables.cursor(INPUT_STATES);
        for number in 0..states.len() {
            let state = states.get(number)?.clone();
            if !state.is_gone {
                let path = paths.get(number)?.0.clone();
                files.push(SourceFile { path, state });
            }
        }
        files.sort_by(SourceFile::order);
        Ok(files)
    }

    /// The row of the record that has this id, or had it once.
    pub(crate) fn row_of(&self, id: Id) -> Result<Option<RowNumber>> {
        if let Some(row) = self.snapshot.row_of(id)? {
            return Ok(Some(row));
        }
        for successor in self.archive.aliases().successors(&[id])? {
            if let Some(row) = self.snapshot.row_of(successor)? {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }
}
