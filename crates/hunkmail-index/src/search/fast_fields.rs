//! Reads one of tantivy's columns by row, across the segments.

use std::ops::Range;
use std::sync::Arc;

use tantivy::columnar::Column;

use crate::error::{Result, damaged};
use crate::segment::reader::Segment;
use crate::segment::schema::FastField;
use crate::snapshot::IndexSnapshot;
use crate::stored::rows::RowNumber;

/// It reads a segment's column only when one of its rows is asked for.
pub struct FastFieldCursor<'a> {
    segments: &'a [Arc<Segment>],
    field: FastField,
    /// The rows of the last segment that was read, and its column.
    current: Option<(Range<RowNumber>, &'a Column<i64>)>,
}

impl<'a> FastFieldCursor<'a> {
    pub fn new(snapshot: &'a IndexSnapshot, field: FastField) -> FastFieldCursor<'a> {
        FastFieldCursor {
            segments: &snapshot.segments,
            field,
            current: None,
        }
    }

    #[inline]
    pub fn get(&mut self, row: RowNumber) -> Result<Option<i64>> {
        match &self.current {
            Some((rows, column)) if rows.contains(&row) => Ok(column.first(row - rows.start)),
            _ => self.get_from_other_segment(row),
        }
    }

    /// For a count or a name's number, which every row has.
    #[inline]
    pub fn number<T: TryFrom<i64>>(&mut self, row: RowNumber) -> Result<T> {
        match self.get(row)?.map(T::try_from) {
            Some(Ok(number)) => Ok(number),
            _ => Err(damaged("a column lacks a row")),
        }
    }

    fn get_from_other_segment(&mut self, row: RowNumber) -> Result<Option<i64>> {
        let segments = self.segments;
        let position = segments.partition_point(|segment| segment.rows().end <= row);
        let Some(segment) = segments.get(position) else {
            return Err(damaged("a row is in no segment"));
        };
        let column = segment.column(self.field)?;
        self.current = Some((segment.rows().clone(), column));
        Ok(column.first(row - segment.rows().start))
    }
}
