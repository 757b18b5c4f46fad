//! The conditions that one column answers: a range of dates or sizes, a thread, or a state.

use std::ops::RangeInclusive;

use hunkmail_query::{Measure, StandingTest};

use super::fast_fields::FastFieldCursor;
use crate::disk::table::{TableCursor, Tables};
use crate::error::Result;
use crate::segment::schema::FastField;
use crate::snapshot::IndexSnapshot;
use crate::stored::rows::{RowBits, row_at};
use crate::stored::tables::{SPANS, STANDINGS, StandingCell, TimeSpans};

pub struct RangeRows<'a> {
    measure: Measure,
    range: RangeInclusive<i64>,
    spans: TableCursor<TimeSpans>,
    values: FastFieldCursor<'a>,
}

impl<'a> RangeRows<'a> {
    pub fn new(snapshot: &'a IndexSnapshot, measure: Measure, range: RangeInclusive<i64>) -> Self {
        RangeRows {
            measure,
            range,
            spans: snapshot.tables.lookup(SPANS),
            values: FastFieldCursor::new(snapshot, FastField::of(measure)),
        }
    }

    /// False if the chunk's span rules out all its rows.
    pub fn may_have(&mut self, chunk: usize) -> Result<bool> {
        let span = self.spans.get(chunk as u32)?.of(self.measure);
        Ok(span.is_none_or(|span| span.meets(&self.range)))
    }

    pub fn select(&mut self, chunk: usize, among: RowBits) -> Result<RowBits> {
        let mut selected = RowBits::NONE;
        if !self.may_have(chunk)? {
            return Ok(selected);
        }
        for position in among.positions() {
            let value = self.values.get(row_at(chunk, position))?;
            if value.is_some_and(|value| self.range.contains(&value)) {
                selected.insert(position);
            }
        }
        Ok(selected)
    }
}

pub struct StandingRows<'a> {
    test: &'a StandingTest,
    cells: TableCursor<StandingCell>,
}

impl<'a> StandingRows<'a> {
    pub fn new(tables: &Tables, test: &'a StandingTest) -> StandingRows<'a> {
        StandingRows {
            test,
            cells: tables.cursor(STANDINGS),
        }
    }

    pub fn select(&mut self, chunk: usize, among: RowBits) -> Result<RowBits> {
        let mut selected = RowBits::NONE;
        for position in among.positions() {
            let cell = self.cells.get(row_at(chunk, position))?;
            if self.test.passes(cell.restore()) {
                selected.insert(position);
            }
        }
        Ok(selected)
    }
}
