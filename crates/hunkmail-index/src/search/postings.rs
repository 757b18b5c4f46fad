//! The conditions that posting lists answer: words, keys and substrings.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::segment::lookup::Lookup;
use crate::snapshot::IndexSnapshot;
use crate::stored::rows::{RowBits, RowSet, rows_of};

/// The rows that a look-up finds. It reads a segment only when a search gets to its rows.
pub struct PostingRows<'a> {
    snapshot: &'a IndexSnapshot,
    lookup: Lookup,
    by_segment: FxHashMap<usize, RowSet>,
}

impl<'a> PostingRows<'a> {
    pub fn new(snapshot: &'a IndexSnapshot, lookup: Lookup) -> PostingRows<'a> {
        PostingRows {
            snapshot,
            lookup,
            by_segment: FxHashMap::default(),
        }
    }

    pub fn in_chunk(&mut self, chunk: usize) -> Result<RowBits> {
        let rows = rows_of(chunk);
        let segments = &self.snapshot.segments;
        let first = segments.partition_point(|segment| segment.rows().end <= rows.start);
        let end = segments.partition_point(|segment| segment.rows().start < rows.end);
        let mut bits = RowBits::NONE;
        for (position, segment) in (first..).zip(&segments[first..end]) {
            if !self.by_segment.contains_key(&position) {
                let found = self.lookup.rows_in(segment)?;
                self.by_segment.insert(position, found);
            }
            bits = bits.or(self.by_segment[&position].in_chunk(chunk));
        }
        Ok(bits)
    }
}
