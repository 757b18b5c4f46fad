//! The rows whose date or size lies in a range.

use std::ops::RangeInclusive;

use hunkmail_query::Measure;

use crate::disk::table::{Cursor, Tables};
use crate::error::Result;
use crate::stored::rows::{Mask, row_at};
use crate::stored::tables::{
    COMMITTED, DATE, FILE_RANGE, FileRange, LINES, Lines, SENT, SPANS, Spans,
};

pub struct RangeRows {
    measure: Measure,
    range: RangeInclusive<i64>,
    spans: Cursor<Spans>,
    column: Column,
}

enum Column {
    Times(Cursor<Option<i64>>),
    Lines(Cursor<Lines>),
    Files(Cursor<FileRange>),
}

impl RangeRows {
    pub fn new(tables: &Tables, measure: Measure, range: RangeInclusive<i64>) -> RangeRows {
        RangeRows {
            measure,
            range,
            spans: tables.lookup(SPANS),
            column: match measure {
                Measure::Date => Column::Times(tables.cursor(DATE)),
                Measure::Sent => Column::Times(tables.cursor(SENT)),
                Measure::Committed => Column::Times(tables.cursor(COMMITTED)),
                Measure::Lines => Column::Lines(tables.cursor(LINES)),
                Measure::Files => Column::Files(tables.cursor(FILE_RANGE)),
            },
        }
    }

    /// False if the chunk's span rules out all its rows.
    pub fn may_have(&mut self, chunk: usize) -> Result<bool> {
        let span = self.spans.get(chunk as u32)?.of(self.measure);
        Ok(span.is_none_or(|span| span.meets(&self.range)))
    }

    pub fn select(&mut self, chunk: usize, among: Mask) -> Result<Mask> {
        let mut selected = Mask::NONE;
        if !self.may_have(chunk)? {
            return Ok(selected);
        }
        for position in among.positions() {
            let row = row_at(chunk, position);
            let value = match &mut self.column {
                Column::Times(times) => *times.get(row)?,
                Column::Lines(lines) => {
                    let lines = lines.get(row)?;
                    Some((lines.added + lines.removed) as i64)
                }
                Column::Files(files) => Some(files.get(row)?.count.into()),
            };
            if value.is_some_and(|value| self.range.contains(&value)) {
                selected.insert(position);
            }
        }
        Ok(selected)
    }
}
