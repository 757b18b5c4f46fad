//! A record made ready for writing: its pack entry and its tantivy document.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hunkmail_parse::Record;
use hunkmail_query::Measure;
use tantivy::TantivyDocument;
use tantivy::schema::Document;

use crate::disk::{pack, schema};
use crate::error::Result;
use crate::grams::RecordGrams;
use crate::terms;

/// All the costly work of adding a record, so that any thread can do it.
pub struct Prepared {
    pub record: Record,
    pub entry: Vec<u8>,
    pub document: TantivyDocument,
    pub grams: RecordGrams,
    pub document_bytes: usize,
}

impl Prepared {
    pub fn new(mut record: Record) -> Result<Prepared> {
        let texts = [
            (schema::KEYS, terms::keys(&record)),
            (
                schema::TITLE_WORDS,
                terms::prose_words(&[record.title.as_deref().unwrap_or_default()]),
            ),
            (
                schema::MESSAGE_WORDS,
                terms::prose_words(&[&record.message, &record.notes]),
            ),
            (schema::CODE_WORDS, terms::code_words(&record)),
        ];
        let document_bytes = texts.iter().map(|(_, text)| text.len()).sum::<usize>() + 128;
        let mut document = TantivyDocument::with_capacity(document_bytes);
        texts
            .iter()
            .for_each(|(field, text)| document.add_text(*field, text));
        let numbers = Measure::ALL
            .iter()
            .map(|measure| measure.of(&record))
            .chain([terms::order_key(&record)]);
        for (column, number) in numbers.enumerate() {
            number
                .into_iter()
                .for_each(|number| document.add_i64(schema::column_field(column), number));
        }
        let grams = RecordGrams::of(&record);
        Ok(Prepared {
            entry: pack::encode(&mut record)?,
            record,
            document,
            document_bytes: document_bytes + grams.bytes(),
            grams,
        })
    }
}

/// A document that counts towards the bytes in tantivy's queue until it has been indexed.
/// The queue itself holds 10,000 documents of any size.
pub struct Queued {
    document: TantivyDocument,
    pub grams: RecordGrams,
    bytes: usize,
    queued_bytes: Arc<AtomicUsize>,
}

impl Queued {
    pub fn new(
        document: TantivyDocument,
        grams: RecordGrams,
        bytes: usize,
        queued_bytes: &Arc<AtomicUsize>,
    ) -> Queued {
        queued_bytes.fetch_add(bytes, Ordering::Relaxed);
        Queued {
            document,
            grams,
            bytes,
            queued_bytes: queued_bytes.clone(),
        }
    }
}

impl Drop for Queued {
    fn drop(&mut self) {
        self.queued_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Document for Queued {
    type Value<'a> = <TantivyDocument as Document>::Value<'a>;
    type FieldsValuesIter<'a> = <TantivyDocument as Document>::FieldsValuesIter<'a>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        self.document.iter_fields_and_values()
    }
}
