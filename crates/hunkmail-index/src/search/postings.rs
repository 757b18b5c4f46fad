//! The conditions that segments answer. Each reads a segment only when a search gets to its rows.

use hunkmail_engine::stored::grams::GramField;
use hunkmail_query::TextField;
use rustc_hash::FxHashMap;

use crate::error::{AtPath, Result};
use crate::segment::document::TermQuery;
use crate::segment::grams::bands::{band_of, within_band};
use crate::segment::grams::lookup::GramLists;
use crate::segment::reader::Segment;
use crate::segment::words;
use crate::snapshot::IndexSnapshot;
use crate::stored::rows::{RowBits, RowSet, rows_of};

/// The segments that have rows of the chunk, with their positions.
fn segments_of(snapshot: &IndexSnapshot, chunk: usize) -> impl Iterator<Item = (usize, &Segment)> {
    let rows = rows_of(chunk);
    let segments = &snapshot.segments;
    let first = segments.partition_point(|segment| segment.rows().end <= rows.start);
    let end = segments.partition_point(|segment| segment.rows().start < rows.end);
    (first..end).map(|position| (position, &*segments[position]))
}

/// The rows that have a word or a key.
pub struct TermRows<'a> {
    snapshot: &'a IndexSnapshot,
    query: TermQuery,
    by_segment: FxHashMap<usize, RowSet>,
}

impl<'a> TermRows<'a> {
    pub fn new(snapshot: &'a IndexSnapshot, query: TermQuery) -> TermRows<'a> {
        TermRows {
            snapshot,
            query,
            by_segment: FxHashMap::default(),
        }
    }

    pub fn in_chunk(&mut self, chunk: usize) -> Result<RowBits> {
        let mut bits = RowBits::NONE;
        for (position, segment) in segments_of(self.snapshot, chunk) {
            if !self.by_segment.contains_key(&position) {
                self.by_segment.insert(position, self.read(segment)?);
            }
            bits = bits.or(self.by_segment[&position].in_chunk(chunk));
        }
        Ok(bits)
    }

    fn read(&self, segment: &Segment) -> Result<RowSet> {
        let mut rows = RowSet::within(segment.rows());
        let first = segment.rows().start;
        words::for_each_doc(segment.words()?, &self.query, |doc| {
            rows.insert(first + doc)
        })
        .in_index(&segment.path)?;
        Ok(rows)
    }
}

/// The rows that have all the trigrams of a string, in one of the fields that cover a text.
pub struct GramRows<'a> {
    snapshot: &'a IndexSnapshot,
    fields: &'static [GramField],
    string: &'a str,
    /// For each field.
    lists_by_segment: FxHashMap<usize, Vec<GramLists>>,
    by_band: FxHashMap<u32, RowSet>,
}

impl<'a> GramRows<'a> {
    /// `None` if the text has no trigrams.
    pub fn new(
        snapshot: &'a IndexSnapshot,
        text: TextField,
        string: &'a str,
    ) -> Option<GramRows<'a>> {
        let fields = GramField::covering(text);
        if fields.is_empty() {
            return None;
        }
        Some(GramRows {
            snapshot,
            fields,
            string,
            lists_by_segment: FxHashMap::default(),
            by_band: FxHashMap::default(),
        })
    }

    pub fn in_chunk(&mut self, chunk: usize) -> Result<RowBits> {
        let band = band_of(rows_of(chunk).start);
        if !self.by_band.contains_key(&band) {
            let rows = self.read_band(band)?;
            self.by_band.insert(band, rows);
        }
        Ok(self.by_band[&band].in_chunk(chunk))
    }

    fn read_band(&mut self, band: u32) -> Result<RowSet> {
        let mut rows = RowSet::within(&within_band(&(0..self.snapshot.manifest.rows()), band));
        for (position, segment) in self.snapshot.segments.iter().enumerate() {
            if within_band(segment.rows(), band).is_empty() {
                continue;
            }
            if !self.lists_by_segment.contains_key(&position) {
                let lists = self.read_lists(segment)?;
                self.lists_by_segment.insert(position, lists);
            }
            for lists in &self.lists_by_segment[&position] {
                lists.add_rows(band, &mut rows).in_index(&segment.path)?;
            }
        }
        Ok(rows)
    }

    fn read_lists(&self, segment: &Segment) -> Result<Vec<GramLists>> {
        let mut lists = Vec::new();
        for field in self.fields {
            let read = GramLists::read(&segment.grams, segment.rows(), *field, self.string);
            lists.push(read.in_index(&segment.path)?);
        }
        Ok(lists)
    }
}
