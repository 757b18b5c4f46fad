//! A new segment, in memory until it is full. A thread of its own takes in the documents, so that
//! the writer only numbers the rows.

use std::ops::Range;
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use rustc_hash::FxHashMap;

use super::document::RowDocument;
use super::inversion::{Inverter, MAX_DOCS};
use super::links::{self, HashLink, LinkKey};
use super::reader::Segment;
use super::schema;
use crate::disk::folder::CheckedFolder;
use crate::error::{AtPath, Result};
use crate::stored::manifest::SegmentInfo;
use crate::stored::rows::RowNumber;

/// The largest part of what `index` needs.
const MEMORY_BYTES: usize = 64 << 20;
/// The documents go to the thread in batches of this size, of which so many may wait.
const BATCH_BYTES: usize = 1 << 20;
const WAITING_BATCHES: usize = 2;

pub struct SegmentBuilder {
    generation: PathBuf,
    rows: Range<RowNumber>,
    batch: Vec<RowDocument>,
    batch_bytes: usize,
    batches: SyncSender<Vec<RowDocument>>,
    inverter: JoinHandle<Inverter>,
    /// How much memory the inverter took after its last batch.
    inverter_bytes: Arc<AtomicUsize>,
    links: Vec<HashLink>,
    /// Those of the links that are looked up before the segment is written.
    findable: FxHashMap<LinkKey, Vec<u32>>,
}

impl SegmentBuilder {
    pub fn new(generation: &Path, first_row: RowNumber) -> Result<SegmentBuilder> {
        let (batches, receiver) = mpsc::sync_channel(WAITING_BATCHES);
        let inverter_bytes = Arc::new(AtomicUsize::new(0));
        let bytes = inverter_bytes.clone();
        let inverter =
            thread::Builder::new().spawn(move || take_batches(first_row, receiver, &bytes));
        Ok(SegmentBuilder {
            generation: generation.into(),
            rows: first_row..first_row,
            batch: Vec::new(),
            batch_bytes: 0,
            batches,
            inverter: inverter.at(generation)?,
            inverter_bytes,
            links: Vec::new(),
            findable: FxHashMap::default(),
        })
    }

    /// Takes the next row.
    pub fn add(&mut self, document: RowDocument) {
        self.rows.end += 1;
        self.batch_bytes += document.bytes();
        self.batch.push(document);
        if self.batch_bytes >= BATCH_BYTES {
            self.send_batch();
        }
    }

    fn send_batch(&mut self) {
        self.batch_bytes = 0;
        // Only a panic ends the thread early, and `write` passes that on.
        let _ = self.batches.send(std::mem::take(&mut self.batch));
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
        let bytes = self.inverter_bytes.load(Ordering::Relaxed) + size_of_val(&*self.links);
        self.rows.len() == MAX_DOCS || bytes > MEMORY_BYTES
    }

    pub fn write(mut self) -> Result<Segment> {
        self.send_batch();
        drop(self.batches);
        let inverter = self
            .inverter
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause));
        let generation = &self.generation;
        let index = schema::index_in(CheckedFolder::new(generation)).at(generation)?;
        let segment = index.new_segment();
        let info = SegmentInfo {
            name: segment.id().uuid_string(),
            rows: self.rows,
        };
        let links_path = generation.join(&info.name).with_extension(links::EXTENSION);
        let (fields, links) = rayon::join(
            || inverter.write(&segment),
            || links::write(&links_path, self.links),
        );
        fields.at(generation)?;
        links.at(generation)?;
        Segment::open(generation, &info)
    }
}

fn take_batches(
    first_row: RowNumber,
    batches: Receiver<Vec<RowDocument>>,
    bytes: &AtomicUsize,
) -> Inverter {
    let mut inverter = Inverter::new(first_row);
    for batch in batches {
        inverter.add(&batch);
        bytes.store(inverter.bytes(), Ordering::Relaxed);
    }
    inverter
}
