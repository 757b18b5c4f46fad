//! A record made ready for writing. All the costly work is here, so that any thread can do it.

use hunkmail_engine::stored::content::StoredContent;
use hunkmail_engine::{Description, RelationKey, Relations};
use hunkmail_facts::trailers::Verdicts;
use hunkmail_parse::Record;

use crate::error::Result;
use crate::segment::document::RowDocument;
use crate::segment::links::LinkKey;

/// Not a capital, so it is none of the relations' own.
const TWIN_KIND: u8 = b'w';

pub struct Prepared {
    pub content: StoredContent,
    pub row: NewRow,
}

/// What a record adds to the columns and segments.
pub struct NewRow {
    /// Without message, notes, recipients and hunks, which only the content has from here on.
    pub record: Record,
    pub document: RowDocument,
    pub verdicts: Verdicts,
    pub description: Description,
    /// Shared by a mail and an archive's text or page of it.
    pub twin: Option<LinkKey>,
}

impl Prepared {
    pub fn new(record: Record, relations: &dyn Relations) -> Result<Prepared> {
        Ok(Prepared {
            content: StoredContent::of(&record)?,
            row: NewRow::new(record, relations),
        })
    }
}

impl NewRow {
    pub fn new(record: Record, relations: &dyn Relations) -> NewRow {
        let kind = TWIN_KIND;
        NewRow {
            document: RowDocument::of(&record),
            verdicts: Verdicts::of(&record),
            description: relations.describe(&record),
            twin: record
                .twin_key()
                .map(|hash| LinkKey::relation(RelationKey { kind, hash })),
            record: without_text(record),
        }
    }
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
