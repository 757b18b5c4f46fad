//! A record made ready for writing. All the costly work is here, so that any thread can do it.

use hunkmail_engine::stored::content::{StoredContent, restore_body};
use hunkmail_engine::{Description, RelationKey, Relations};
use hunkmail_facts::trailers::Verdicts;
use hunkmail_parse::{Record, Source};

use crate::error::Result;
use crate::segment::document::RowDocument;
use crate::segment::links::LinkKey;

/// Not a capital, so it is none of the relations' own.
const TWIN_KIND: u8 = b'w';

pub struct Prepared {
    pub content: StoredContent,
    /// Without message, notes, recipients and hunks, which only the content has from here on.
    pub head: Record,
    /// Shared by a mail and an archive's text or page of it.
    pub twin: Option<LinkKey>,
    /// `None` for what seemed to be another copy of a stored record, which needs no row.
    row: Option<NewRow>,
}

/// What a record adds to the tables and segments, besides what its head says.
pub struct NewRow {
    pub document: RowDocument,
    pub verdicts: Verdicts,
    pub description: Description,
    pub twin: Option<LinkKey>,
}

impl Prepared {
    pub fn new(record: Record, relations: &dyn Relations) -> Result<Prepared> {
        let row = NewRow::new(&record, relations);
        Ok(Prepared {
            content: StoredContent::of(&record)?,
            twin: row.twin,
            head: without_text(record),
            row: Some(row),
        })
    }

    pub fn likely_copy(record: Record) -> Result<Prepared> {
        Ok(Prepared {
            content: StoredContent::of(&record)?,
            twin: twin_key(&record),
            head: without_text(record),
            row: None,
        })
    }

    /// The whole record.
    pub fn record(&self) -> Result<Record> {
        let mut record = self.head.clone();
        restore_body(&self.content.body, &mut record)?;
        Ok(record)
    }

    /// For a record that has turned out to be new, and was found there.
    pub fn take_row(&mut self, source: &Source, relations: &dyn Relations) -> Result<NewRow> {
        if let Some(row) = self.row.take() {
            return Ok(row);
        }
        let mut record = self.record()?;
        record.sources = vec![source.clone()];
        Ok(NewRow::new(&record, relations))
    }
}

impl NewRow {
    pub fn new(record: &Record, relations: &dyn Relations) -> NewRow {
        let description = relations.describe(record);
        NewRow {
            document: RowDocument::of(record, description.patch_id.as_deref()),
            verdicts: Verdicts::of(record),
            description,
            twin: twin_key(record),
        }
    }
}

fn twin_key(record: &Record) -> Option<LinkKey> {
    let (kind, hash) = (TWIN_KIND, record.twin_key()?);
    Some(LinkKey::relation(RelationKey { kind, hash }))
}

fn without_text(mut record: Record) -> Record {
    (record.message, record.notes, record.to, record.cc) = Default::default();
    (record.references, record.attachments) = Default::default();
    for file in &mut record.files {
        file.hunks = Vec::new();
        file.binary_patch = None;
    }
    record
}
