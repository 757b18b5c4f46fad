//! Turns the terms of each document into the documents of each term, and hands those to tantivy,
//! which encodes them and writes the segment.
//!
//! tantivy's own writer keeps a growing list behind each term, so every term of every document
//! misses the processor's cache twice, and all on one thread. Here a term is a number in its
//! document's list. When the segment is full, a counting sort inverts the lists of each field, on
//! all cores.

mod lists;
mod trigrams;
mod words;

use hunkmail_engine::stored::grams::GramField;
use rayon::prelude::*;
use tantivy::columnar::{ColumnType, ColumnarWriter};
use tantivy::directory::TerminatingWrite;
use tantivy::fieldnorm::{FieldNormsSerializer, FieldNormsWriter};
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::store::StoreWriter;
use tantivy::{DocId, TantivyDocument};

pub use self::lists::MAX_DOCS;
use self::trigrams::TrigramCollector;
use self::words::WordCollector;
use super::document::RowDocument;
use super::schema::{self, CODE_WORDS, FastField, KEYS, MESSAGE_WORDS, TITLE_WORDS};
use crate::stored::rows::RowNumber;

pub struct Inverter {
    docs: DocId,
    words: [WordCollector; 4],
    trigrams: [TrigramCollector; GramField::ALL.len()],
    columns: ColumnarWriter,
}

impl Inverter {
    pub fn new(first_row: RowNumber) -> Inverter {
        let mut columns = ColumnarWriter::default();
        for field in FastField::ALL {
            columns.record_column_type(field.name(), ColumnType::I64, false);
        }
        Inverter {
            docs: 0,
            words: [KEYS, TITLE_WORDS, MESSAGE_WORDS, CODE_WORDS].map(WordCollector::new),
            trigrams: GramField::ALL.map(|field| TrigramCollector::new(field, first_row)),
            columns,
        }
    }

    /// It goes field by field, so that each field's table stays in the cache.
    pub fn add(&mut self, documents: &[RowDocument]) {
        let [keys, title, message, code] = &mut self.words;
        for document in documents {
            keys.add(&document.terms.keys);
            title.add(&document.terms.title);
        }
        for document in documents {
            message.add(&document.terms.message);
        }
        for document in documents {
            code.add(&document.terms.code);
        }
        for collector in &mut self.trigrams {
            for document in documents {
                collector.add(&document.grams);
            }
        }
        for document in documents {
            for field in FastField::ALL {
                if let Some(value) = document.get(field) {
                    self.columns
                        .record_numerical(self.docs, field.name(), value);
                }
            }
            self.docs += 1;
        }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let words: usize = self.words.iter().map(WordCollector::bytes).sum();
        let trigrams: usize = self.trigrams.iter().map(TrigramCollector::bytes).sum();
        words + trigrams + self.columns.mem_usage()
    }

    pub fn write(mut self, segment: &tantivy::Segment) -> tantivy::Result<()> {
        self.write_columns(segment)?;
        self.write_lengths(segment)?;
        self.write_empty_store(segment)?;
        let mut serializer = InvertedIndexSerializer::open(segment)?;
        // One half after the other, so that the second is sorted into the memory of the first.
        let words = self.words.into_par_iter().map(WordCollector::invert);
        for field in words.collect::<Vec<_>>() {
            field.write(&mut serializer)?;
        }
        let trigrams = self.trigrams.into_par_iter().map(TrigramCollector::invert);
        for field in trigrams.collect::<Vec<_>>() {
            field.write(&mut serializer)?;
        }
        Ok(serializer.close()?)
    }

    fn write_columns(&mut self, segment: &tantivy::Segment) -> tantivy::Result<()> {
        let mut file = segment.open_write(SegmentComponent::FastFields)?;
        self.columns.serialize(self.docs, None, &mut file)?;
        Ok(file.terminate()?)
    }

    /// The number of words in each field of each document, for ranking.
    fn write_lengths(&self, segment: &tantivy::Segment) -> tantivy::Result<()> {
        let mut lengths = FieldNormsWriter::for_schema(&segment.schema());
        for collector in &self.words {
            collector.record_lengths(&mut lengths);
        }
        let file = segment.open_write(SegmentComponent::FieldNorms)?;
        Ok(lengths.serialize(FieldNormsSerializer::from_write(file)?, None)?)
    }

    /// The records are in the pack, but tantivy opens and merges no segment without a store.
    fn write_empty_store(&self, segment: &tantivy::Segment) -> tantivy::Result<()> {
        let settings = schema::settings();
        let mut store = StoreWriter::new(
            segment.open_write(SegmentComponent::Store)?,
            settings.docstore_compression,
            settings.docstore_blocksize,
            settings.docstore_compress_dedicated_thread,
        )?;
        let (nothing, schema) = (TantivyDocument::default(), segment.schema());
        for _ in 0..self.docs {
            store.store(&nothing, &schema)?;
        }
        Ok(store.close()?)
    }
}
