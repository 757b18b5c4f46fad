//! The manifest: which files make up a generation, and how much of each counts.
//!
//! Replacing it is the one atomic step of a write. Everything that it names is on disk by then.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use hunkmail_engine::RecordCounts;
use serde::{Deserialize, Serialize};

use super::rows::RowNumber;
use crate::disk::checked::{CheckedFile, seal};
use crate::disk::files;
use crate::disk::table::TableRoot;
use crate::error::{AtPath, Result, damaged};

pub const MANIFEST_FILE: &str = "manifest";
/// Without a manifest, nothing tells which records are live. So a rebuild falls back on this copy.
const SPARE_FILE: &str = "manifest.spare";

/// A manifest begins with this and its format, so that a generation can be read without `CURRENT`.
/// One of format 2 begins with its derivation version, a byte that is no letter.
const FORMAT_LABEL: &[u8] = b"format";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct IndexManifest {
    #[serde(skip)]
    pub format: u32,
    /// The derivation version that made the generation.
    pub derivation: u32,
    /// This is a checkpoint in a run that had more to read.
    pub is_unfinished: bool,
    /// Some copy is an archive's text or page, so new mail may have a twin.
    pub has_archived_copies: bool,
    /// The listed sources when it was written, to notice a source list that has lost some.
    pub sources: Vec<PathBuf>,
    pub census: RecordCounts,
    /// In the order of their rows, without gaps.
    pub segments: Vec<SegmentInfo>,

    /// The pack's length. Anything past it is from a write that never committed.
    pub pack_bytes: u64,
    /// Content that was put into the pack, and the part of it that nothing uses any more.
    pub content_bytes: u64,
    pub garbage_bytes: u64,

    /// The number in the name of the tables' file.
    pub tables_number: u64,
    pub tables_bytes: u64,
    /// The length of that file when it had no replaced chunks.
    pub tidy_tables_bytes: u64,
    pub roots: Vec<TableRoot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SegmentInfo {
    /// tantivy's name for it, with which the names of its files begin.
    pub name: String,
    pub rows: Range<RowNumber>,
}

impl IndexManifest {
    pub fn load(generation: &Path) -> Result<IndexManifest> {
        IndexManifest::read(&generation.join(MANIFEST_FILE))
    }

    pub fn load_spare(generation: &Path) -> Result<IndexManifest> {
        IndexManifest::read(&generation.join(SPARE_FILE))
    }

    fn read(path: &Path) -> Result<IndexManifest> {
        let file = CheckedFile::open(path).in_index(path)?;
        let bytes = file.read_all().in_index(path)?;
        let (format, fields) = match bytes.strip_prefix(FORMAT_LABEL) {
            Some(rest) => postcard::take_from_bytes(rest).map_err(damaged)?,
            None => (2, bytes.as_slice()),
        };
        let manifest = postcard::from_bytes(fields).map_err(damaged)?;
        Ok(IndexManifest { format, ..manifest })
    }

    pub fn save(&self, generation: &Path) -> Result<()> {
        let (path, spare) = (generation.join(MANIFEST_FILE), generation.join(SPARE_FILE));
        let plain = postcard::to_extend(&(self.format, self), FORMAT_LABEL.to_vec());
        let bytes = seal(&plain.map_err(damaged)?);
        // A spare of an earlier commit would bring back what this one removes.
        let _ = fs::remove_file(&spare);
        files::sync_folder(generation).at(generation)?;
        files::replace(&path, &bytes).at(&path)?;
        // The commit stands without it.
        let _ = fs::write(spare, bytes);
        Ok(())
    }

    pub fn tables_file(&self) -> String {
        format!("tables-{}", self.tables_number)
    }

    /// The number of rows, the removed ones too.
    pub fn rows(&self) -> RowNumber {
        self.segments.last().map_or(0, |segment| segment.rows.end)
    }
}
