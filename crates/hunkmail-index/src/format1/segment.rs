//! Runs a plan on one segment of format 1, with a flag for each document.

use hunkmail_query::Measure;
use hunkmail_query::plan::Condition;
use tantivy::columnar::Column;
use tantivy::index::SegmentComponent;
use tantivy::{DocId, SegmentReader};

use super::grams::{GramFile, fields_covering};
use crate::segment::document::TermQuery;
use crate::segment::words::for_each_doc;

pub struct Segment {
    pub reader: SegmentReader,
    grams: GramFile,
    /// Each record's place in the pack.
    pub offsets: Column<i64>,
}

impl Segment {
    pub fn new(reader: SegmentReader) -> tantivy::Result<Segment> {
        Ok(Segment {
            grams: GramFile {
                file: reader.open_read(SegmentComponent::Custom("grams".into()))?,
                max_doc: reader.max_doc(),
            },
            offsets: column(&reader, "offset")?,
            reader,
        })
    }

    pub fn column(&self, name: &str) -> tantivy::Result<Column<i64>> {
        column(&self.reader, name)
    }

    /// The documents that have the term and are not deleted.
    pub fn with_term(&self, query: &TermQuery) -> tantivy::Result<Vec<DocId>> {
        let mut docs = Vec::new();
        for_each_doc(&self.reader, query, |doc| docs.push(doc))?;
        docs.retain(|doc| !self.reader.is_deleted(*doc));
        Ok(docs)
    }

    /// The documents that meet the condition and are not deleted, in order.
    pub fn meeting(&self, condition: &Condition) -> tantivy::Result<Vec<DocId>> {
        let meets = self.flags(condition)?;
        let live = self.reader.doc_ids_alive();
        Ok(live.filter(|doc| meets[*doc as usize]).collect())
    }

    fn flags(&self, condition: &Condition) -> tantivy::Result<Vec<bool>> {
        let mut flags = vec![false; self.reader.max_doc() as usize];
        match condition {
            // The planner asks this engine for no names and no standings.
            Condition::All | Condition::Name(_) | Condition::Standing(_) => flags.fill(true),
            Condition::Contains(text, string) => match fields_covering(*text) {
                Some(fields) => {
                    for field in fields {
                        raise(&mut flags, self.grams.containing(*field, string)?);
                    }
                }
                None => flags.fill(true),
            },
            Condition::Word(word, extent) => {
                self.raise_term(&mut flags, TermQuery::word(word, *extent))?
            }
            Condition::Key(key, value, extent) => {
                self.raise_term(&mut flags, TermQuery::key(*key, value, *extent))?;
            }
            Condition::Status(status) => self.raise_term(&mut flags, TermQuery::status(*status))?,
            Condition::Range(measure, range) => {
                let values = self.column(column_name(*measure))?;
                for (doc, flag) in (0..).zip(&mut flags) {
                    *flag = values
                        .first(doc)
                        .is_some_and(|value| range.contains(&value));
                }
            }
            Condition::And(parts) => {
                flags.fill(true);
                for part in parts {
                    for (flag, in_part) in flags.iter_mut().zip(self.flags(part)?) {
                        *flag &= in_part;
                    }
                }
            }
            Condition::Or(parts) => {
                for part in parts {
                    raise(&mut flags, self.flags(part)?);
                }
            }
            Condition::Not(inner) => flags = self.flags(inner)?.iter().map(|flag| !flag).collect(),
        }
        Ok(flags)
    }

    fn raise_term(&self, flags: &mut [bool], query: TermQuery) -> tantivy::Result<()> {
        for_each_doc(&self.reader, &query, |doc| flags[doc as usize] = true)
    }
}

fn raise(flags: &mut [bool], others: Vec<bool>) {
    for (flag, other) in flags.iter_mut().zip(others) {
        *flag |= other;
    }
}

fn column(reader: &SegmentReader, name: &str) -> tantivy::Result<Column<i64>> {
    let column = reader.fast_fields().column_opt(name)?;
    Ok(column.unwrap_or_else(|| Column::build_empty_column(reader.max_doc())))
}

pub fn column_name(measure: Measure) -> &'static str {
    match measure {
        Measure::Date => "date",
        Measure::Sent => "sent",
        Measure::Committed => "committed",
        Measure::Lines => "lines",
        Measure::Files => "files",
    }
}
