//! A generation of format 2 at one moment, and the loading of its records.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hunkmail_engine::Detail;
use hunkmail_parse::{Id, Record, Source};

use crate::disk::blobs::BlobFile;
use crate::disk::files;
use crate::disk::table::{Cursor, Tables};
use crate::error::{Context, Result};
use crate::segment::links::{Link, LinkKey};
use crate::segment::reader::Segment;
use crate::stored::entry::{Entry, Sighting};
use crate::stored::manifest::{MANIFEST_FILE, Manifest};
use crate::stored::pack::{PACK_FILE, PackReader};
use crate::stored::rows::{Row, chunk_of, position_of};
use crate::stored::tables::{ENTRIES, LIVE, STANDINGS, StandingCell, UNIT_PATHS};

/// It holds all its files open, so no writer can disturb it.
#[derive(Clone)]
pub struct Snapshot {
    pub generation: PathBuf,
    pub manifest: Manifest,
    pub pack: Arc<BlobFile>,
    pub tables: Tables,
    pub segments: Vec<Arc<Segment>>,
}

impl Snapshot {
    pub fn open(generation: &Path) -> Result<Snapshot> {
        let manifest = Manifest::load(generation)?;
        let mut segments = Vec::new();
        for info in &manifest.segments {
            segments.push(Arc::new(Segment::open(generation, info)?));
        }
        let tables_path = generation.join(manifest.tables_file());
        Ok(Snapshot {
            generation: generation.into(),
            pack: BlobFile::open(&generation.join(PACK_FILE), manifest.pack_bytes)?.into(),
            tables: Tables {
                file: BlobFile::open(&tables_path, manifest.tables_bytes)?.into(),
                roots: manifest.roots.clone(),
            },
            segments,
            manifest,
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
    pub fn linked_rows(&self, key: LinkKey) -> Result<Vec<Row>> {
        let mut linked = Vec::new();
        for segment in &self.segments {
            segment.linked(key, &mut linked)?;
        }
        if linked.is_empty() || !self.has_removed_rows() {
            return Ok(linked);
        }
        let mut live = self.tables.cursor(LIVE);
        let mut rows = Vec::new();
        for row in linked {
            if live.get(chunk_of(row) as u32)?.contains(position_of(row)) {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    /// The links under any of the keys, which must be in order, to rows that have not been removed.
    pub fn links_under(&self, keys: &[LinkKey]) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        for segment in &self.segments {
            let found = segment.links.links_under(keys, &mut links);
            found.in_index(&segment.path)?;
        }
        if !self.has_removed_rows() {
            return Ok(links);
        }
        let mut live = self.tables.lookup(LIVE);
        let mut kept = Vec::new();
        for link in links {
            let mask = live.get(chunk_of(link.target) as u32)?;
            if mask.contains(position_of(link.target)) {
                kept.push(link);
            }
        }
        Ok(kept)
    }

    fn has_removed_rows(&self) -> bool {
        self.manifest.census.records != u64::from(self.manifest.rows())
    }

    pub fn row_of(&self, id: Id) -> Result<Option<Row>> {
        let mut entries = self.tables.cursor(ENTRIES);
        for row in self.linked_rows(LinkKey::id(id))? {
            if entries.get(row)?.id == id {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    pub fn loader(&self) -> Loader {
        Loader {
            entries: self.tables.cursor(ENTRIES),
            standings: self.tables.cursor(STANDINGS),
            unit_paths: self.tables.cursor(UNIT_PATHS),
            pack: PackReader::new(self.pack.clone()),
        }
    }
}

/// Puts records together from their entries and contents. Rows in order are the cheapest.
pub struct Loader {
    entries: Cursor<Entry>,
    standings: Cursor<StandingCell>,
    unit_paths: Cursor<OsString>,
    pack: PackReader,
}

impl Loader {
    pub fn record(&mut self, row: Row, detail: Detail) -> Result<Record> {
        let entry = self.entries.get(row)?;
        let mut record = self.pack.record(entry.lead.content, detail)?;
        record.id = entry.id;
        record.list = entry.lead.list.clone();
        for sighting in &entry.sightings {
            let path = self.unit_paths.get(sighting.unit)?;
            record.sources.push(sighting.source(path.as_ref()));
        }
        record.sources.sort();
        if row < self.standings.len() {
            record.standing = Some(self.standings.get(row)?.restore());
        }
        Ok(record)
    }

    pub fn entry(&mut self, row: Row) -> Result<&Entry> {
        self.entries.get(row)
    }

    pub fn source(&mut self, sighting: &Sighting) -> Result<Source> {
        Ok(sighting.source(self.unit_paths.get(sighting.unit)?.as_ref()))
    }
}
