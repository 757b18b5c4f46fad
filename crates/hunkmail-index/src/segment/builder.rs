//! A new segment, in memory until it is full.

use std::ops::Range;
use std::path::{Path, PathBuf};

use hunkmail_engine::stored::grams::RecordGrams;
use rustc_hash::FxHashMap;
use tantivy::TantivyDocument;
use tantivy::indexer::{AddOperation, SegmentWriter};

use super::grams::bands::ROWS_A_BAND;
use super::grams::collector::GramCollector;
use super::grams::file as grams;
use super::links::{self, HashLink, LinkKey};
use super::reader::Segment;
use super::schema;
use crate::disk::folder::CheckedFolder;
use crate::error::{AtPath, Result};
use crate::stored::manifest::SegmentInfo;
use crate::stored::rows::RowNumber;

/// The largest part of what `index` needs. A band of typical mail fits in it.
const MEMORY_BYTES: usize = 80 << 20;
/// From this, tantivy sizes its table of terms at the start. The table grows as needed.
const INITIAL_TANTIVY_BYTES: usize = 4 << 20;

pub struct SegmentBuilder {
    generation: PathBuf,
    name: String,
    rows: Range<RowNumber>,
    words: SegmentWriter,
    grams: GramCollector,
    links: Vec<HashLink>,
    /// Those of the links that are looked up before the segment is written.
    findable: FxHashMap<LinkKey, Vec<u32>>,
}

impl SegmentBuilder {
    pub fn new(generation: &Path, first_row: RowNumber) -> Result<SegmentBuilder> {
        let index = schema::index_in(CheckedFolder::new(generation)).at(generation)?;
        let segment = index.new_segment();
        Ok(SegmentBuilder {
            generation: generation.into(),
            name: segment.id().uuid_string(),
            rows: first_row..first_row,
            words: SegmentWriter::for_segment(INITIAL_TANTIVY_BYTES, segment).at(generation)?,
            grams: GramCollector::new(first_row),
            links: Vec::new(),
            findable: FxHashMap::default(),
        })
    }

    /// Takes the next row.
    pub fn add(&mut self, document: TantivyDocument, grams: &RecordGrams) -> Result<()> {
        let operation = AddOperation {
            opstamp: 0,
            document,
        };
        self.words.add_document(operation).at(&self.generation)?;
        self.grams.add(grams);
        self.rows.end += 1;
        Ok(())
    }

    pub fn link(&mut self, key: LinkKey, target: u32) {
        self.links.push(HashLink { key, target });
    }

    /// A link that [`SegmentBuilder::linked`] finds.
    pub fn link_findably(&mut self, key: LinkKey, target: u32) {
        self.link(key, target);
        self.findable.entry(key).or_default().push(target);
    }

    pub fn linked(&self, key: LinkKey) -> &[u32] {
        self.findable.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn is_full(&self) -> bool {
        let bytes = self.words.mem_usage() + self.grams.bytes() + size_of_val(&*self.links);
        self.rows.end.is_multiple_of(ROWS_A_BAND) || bytes > MEMORY_BYTES
    }

    pub fn write(self) -> Result<Segment> {
        let path = self.generation.join(&self.name);
        let (words, own) = rayon::join(
            || self.words.finalize(),
            || {
                self.grams.write(&path.with_extension(grams::EXTENSION))?;
                links::write(&path.with_extension(links::EXTENSION), self.links)
            },
        );
        words.at(&self.generation)?;
        own.at(&self.generation)?;
        let info = SegmentInfo {
            name: self.name,
            rows: self.rows,
        };
        Segment::open(&self.generation, &info)
    }
}
