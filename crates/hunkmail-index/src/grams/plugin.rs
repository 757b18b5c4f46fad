//! Hooks the gram file into tantivy's writing and merging of segments.

use std::any::Any;
use std::io;

use rayon::prelude::*;
use tantivy::index::SegmentComponent;
use tantivy::indexer::DocIdMapping;
use tantivy::schema::Schema;
use tantivy::schema::document::ErasedDocument;
use tantivy::{
    DocId, PluginMergeContext, PluginWriter, PluginWriterContext, Segment, SegmentPlugin,
};

use super::file::{self, BLOCKS, Block, EXTENSION, GramFile, SLOTS_PER_BLOCK};
use super::{RecordGrams, SLOTS_PER_TAG, TAGS};
use crate::update::Queued;

/// The index is not sorted, so tantivy keeps documents in the order in which they came, and a
/// merge only stacks its segments and closes the gaps of deleted documents.
pub struct GramPlugin;

impl SegmentPlugin for GramPlugin {
    fn extensions(&self) -> &[&str] {
        &[EXTENSION]
    }

    fn create_writer(&self, _: &PluginWriterContext) -> tantivy::Result<Box<dyn PluginWriter>> {
        Ok(Box::new(Collector::default()))
    }

    fn merge(&self, context: PluginMergeContext) -> tantivy::Result<()> {
        let mut next = 0..;
        let mut sources = Vec::new();
        for reader in context.readers {
            let new_numbers: Vec<_> = (0..reader.max_doc())
                .map(|doc| {
                    if reader.is_deleted(doc) {
                        None
                    } else {
                        next.next()
                    }
                })
                .collect();
            sources.push((GramFile::open(reader)?, new_numbers));
        }
        let mut lists = vec![Vec::new(); SLOTS_PER_BLOCK];
        let merge_block = |number| {
            for (file, new_numbers) in &sources {
                file.read_block(number, |place, docs| {
                    lists[place].extend(docs.filter_map(|doc| new_numbers[doc as usize]))
                })?;
            }
            let mut block = Block::default();
            lists
                .iter_mut()
                .enumerate()
                .for_each(|(place, docs)| block.push(place, &std::mem::take(docs), next.start));
            Ok(block)
        };
        Ok(file::write(
            context
                .target_segment
                .open_write(SegmentComponent::Custom(EXTENSION.into()))?,
            (0..BLOCKS).map(merge_block),
        )?)
    }
}

#[derive(Default)]
struct Collector {
    records: Vec<RecordGrams>,
    bytes: usize,
}

impl Collector {
    /// A counting sort of one tag's documents by slot.
    fn invert(&self, tag: usize) -> Vec<Block> {
        let mut cursors = vec![0u32; SLOTS_PER_TAG];
        self.records
            .iter()
            .flat_map(|record| record.under(tag))
            .for_each(|hash| cursors[usize::from(*hash)] += 1);
        let total = cursors
            .iter_mut()
            .fold(0, |start, cursor| start + std::mem::replace(cursor, start));
        let mut docs = vec![0; total as usize];
        for (doc, record) in (0..).zip(&self.records) {
            for hash in record.under(tag) {
                let cursor = &mut cursors[usize::from(*hash)];
                docs[*cursor as usize] = doc;
                *cursor += 1;
            }
        }
        let mut start = 0;
        let encode = |ends: &[u32]| {
            let mut block = Block::default();
            for (place, end) in ends.iter().map(|end| *end as usize).enumerate() {
                block.push(
                    place,
                    &docs[std::mem::replace(&mut start, end)..end],
                    self.records.len() as DocId,
                );
            }
            block
        };
        cursors.chunks(SLOTS_PER_BLOCK).map(encode).collect()
    }
}

impl PluginWriter for Collector {
    fn add_document(
        &mut self,
        _: DocId,
        document: &dyn ErasedDocument,
        _: &Schema,
    ) -> tantivy::Result<()> {
        let queued = document
            .as_any()
            .downcast_ref::<Queued>()
            .ok_or(io::Error::other("a document without grams"))?;
        self.bytes += queued.grams.bytes();
        self.records.push(queued.grams.clone());
        Ok(())
    }

    fn serialize(
        self: Box<Self>,
        segment: &Segment,
        _: Option<&DocIdMapping>,
    ) -> tantivy::Result<()> {
        let tags: Vec<_> = (0..TAGS.len())
            .into_par_iter()
            .with_max_len(1)
            .map(|tag| self.invert(tag))
            .collect();
        Ok(file::write(
            segment.open_write(SegmentComponent::Custom(EXTENSION.into()))?,
            tags.into_iter().flatten().map(Ok),
        )?)
    }

    fn mem_usage(&self) -> usize {
        self.bytes
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}
