//! A generation at one moment, and the loading of its records.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hunkmail_engine::{Cores, Detail};
use hunkmail_parse::{Id, Record, Source};
use hunkmail_platform::StoredPath;
use rayon::prelude::*;

use crate::disk::blobs::BlobFile;
use crate::disk::files;
use crate::disk::generation::FORMAT;
use crate::disk::table::{TableCursor, Tables};
use crate::error::{AtPath, Error, Result, damaged};
use crate::segment::links::{HashLink, LinkKey};
use crate::segment::reader::Segment;
use crate::stored::entry::{MailCopy, RowEntry};
use crate::stored::manifest::{IndexManifest, MANIFEST_FILE};
use crate::stored::pack::{PACK_FILE, PackReader};
use crate::stored::rows::{RowBits, RowNumber, chunk_of, position_of};
use crate::stored::tables::{
    BLOCK_OFFSETS, ENTRIES, INPUT_PATHS, LIVE, REPEATED, STANDINGS, StandingCell,
};

/// Fewer keys are not worth waking other threads for.
const MIN_KEYS_FOR_ALL_CORES: usize = 256;

/// It holds all its files open, so no writer can disturb it.
pub struct IndexSnapshot {
    pub generation: PathBuf,
    pub manifest: IndexManifest,
    pub pack: Arc<BlobFile>,
    pub tables: Tables,
    pub segments: Vec<Arc<Segment>>,
    /// Many loads are of one record. A new loader would read the tables' pages again for each, and
    /// spend more on fresh memory than on unpacking.
    pub idle_loaders: Mutex<Vec<Loader>>,
    /// Every search and look-up needs it.
    pub live: OnceLock<Vec<RowBits>>,
}

impl IndexSnapshot {
    /// Fails if a later derivation version than this one made it.
    pub fn open(generation: &Path, derivation: u32) -> Result<IndexSnapshot> {
        let manifest = IndexManifest::load(generation)?;
        if manifest.format != FORMAT {
            return Err(damaged("its manifest is of another format"));
        }
        if manifest.derivation > derivation {
            let version = manifest.derivation;
            return Err(Error::Newer(format!("derivation version {version}")));
        }
        let mut segments = Vec::new();
        for info in &manifest.segments {
            segments.push(Arc::new(Segment::open(generation, info)?));
        }
        let tables_path = generation.join(manifest.tables_file());
        Ok(IndexSnapshot {
            generation: generation.into(),
            pack: BlobFile::open(&generation.join(PACK_FILE), manifest.pack_bytes)?.into(),
            tables: Tables {
                file: BlobFile::open(&tables_path, manifest.tables_bytes)?.into(),
                roots: manifest.roots.clone(),
            },
            segments,
            manifest,
            idle_loaders: Mutex::default(),
            live: OnceLock::new(),
        })
    }

    pub fn bytes_on_disk(&self) -> u64 {
        let segments = self.segments.iter();
        let in_segments: u64 = segments.map(|segment| segment.folder.stored_bytes()).sum();
        let mut in_manifests = 0;
        for path in files::entries(&self.generation, MANIFEST_FILE) {
            in_manifests += path.metadata().map_or(0, |metadata| metadata.len());
        }
        in_manifests + self.pack.length() + self.tables.file.length() + in_segments
    }

    /// Verifies every checksum.
    pub fn verify(&self) -> Result<()> {
        for segment in &self.segments {
            segment.folder.verify()?;
        }
        self.pack.verify()?;
        self.tables.file.verify()
    }

    /// The rows that are stored under the key and have not been removed.
    pub fn linked_rows(&self, key: LinkKey) -> Result<Vec<RowNumber>> {
        let links = self.links_under(&[key], Cores::One)?;
        Ok(links.into_iter().map(|link| link.target).collect())
    }

    /// The links under any of the keys, which must be in order, to rows that have not been removed.
    pub fn links_under(&self, keys: &[LinkKey], cores: Cores) -> Result<Vec<HashLink>> {
        let in_segment = |segment: &Arc<Segment>| {
            let mut links = Vec::new();
            let found = segment.links.links_under(keys, &mut links);
            found.in_index(&segment.path).map(|()| links)
        };
        let by_segment: Result<Vec<_>> =
            if cores == Cores::All && keys.len() >= MIN_KEYS_FOR_ALL_CORES {
                self.segments.par_iter().map(in_segment).collect()
            } else {
                self.segments.iter().map(in_segment).collect()
            };
        let mut links = by_segment?.concat();
        if self.has_removed_rows() {
            let live = self.live_rows()?;
            links.retain(|link| live[chunk_of(link.target)].contains(position_of(link.target)));
        }
        Ok(links)
    }

    /// For each chunk, the rows that have not been removed.
    pub fn live_rows(&self) -> Result<&[RowBits]> {
        if let Some(live) = self.live.get() {
            return Ok(live);
        }
        let live = self.tables.cursor(LIVE).all()?;
        Ok(self.live.get_or_init(|| live))
    }

    fn has_removed_rows(&self) -> bool {
        self.manifest.census.records != u64::from(self.manifest.rows())
    }

    pub fn row_of(&self, id: Id) -> Result<Option<RowNumber>> {
        let mut entries = self.tables.cursor(ENTRIES);
        for row in self.linked_rows(LinkKey::id(id))? {
            if entries.get(row)?.id == id {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// Lends a loader that earlier work may have used.
    pub fn with_loader<T>(&self, work: impl FnOnce(&mut Loader) -> T) -> T {
        let idle = || {
            self.idle_loaders
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let used = idle().pop();
        let mut loader = used.unwrap_or_else(|| self.loader());
        let result = work(&mut loader);
        idle().push(loader);
        result
    }

    pub fn loader(&self) -> Loader {
        Loader {
            entries: self.tables.cursor(ENTRIES),
            standings: self.tables.cursor(STANDINGS),
            repeated: self.tables.cursor(REPEATED),
            input_paths: self.tables.cursor(INPUT_PATHS),
            block_offsets: self.tables.cursor(BLOCK_OFFSETS),
            pack: PackReader::new(self.pack.clone()),
        }
    }
}

/// Puts records together from their entries and contents. Rows in order are the cheapest.
pub struct Loader {
    entries: TableCursor<RowEntry>,
    standings: TableCursor<StandingCell>,
    repeated: TableCursor<RowBits>,
    input_paths: TableCursor<StoredPath>,
    block_offsets: TableCursor<u64>,
    pack: PackReader,
}

impl Loader {
    pub fn record(&mut self, row: RowNumber, detail: Detail) -> Result<Record> {
        let entry = self.entries.get(row)?;
        let content = entry.primary.content;
        let offset = *self.block_offsets.get(content.block as u32)?;
        let mut record = self.pack.record(offset, content.position, detail)?;
        record.id = entry.id;
        record.list = entry.primary.list.clone();
        record.sources.reserve_exact(entry.copies.len());
        for copy in &entry.copies {
            let StoredPath(path) = self.input_paths.get(copy.input)?;
            record.sources.push(copy.source(path));
        }
        record.sources.sort();
        if row < self.standings.len() {
            let mut standing = self.standings.get(row)?.restore();
            let repeated = self.repeated.get(chunk_of(row) as u32)?;
            standing.is_announced_once = !repeated.contains(position_of(row));
            record.standing = Some(standing);
        }
        Ok(record)
    }

    pub fn entry(&mut self, row: RowNumber) -> Result<&RowEntry> {
        self.entries.get(row)
    }

    pub fn source(&mut self, copy: &MailCopy) -> Result<Source> {
        Ok(copy.source(&self.input_paths.get(copy.input)?.0))
    }
}
