//! The conditions that one column answers: a range of dates or sizes, a thread, or a state.

use std::ops::RangeInclusive;

use hunkmail_query::{Measure, StandingTest};

use crate::disk::table::{TableCursor, Tables};
use crate::error::Result;
use crate::stored::rows::{RowBits, row_at};
use crate::stored::tables::{
    COMMITTED, DATE, FILE_RANGE, FileRange, LINES, LineCounts, SENT, SPANS, STANDINGS,
    StandingCell, TimeSpans,
};

pub struct RangeRows {
    measure: Measure,
    range: RangeInclusive<i64>,
    spans: TableCursor<TimeSpans>,
    column: RangeColumn,
}

enum RangeColumn {
    Times(TableCursor<Option<i64>>),
    Lines(TableCursor<LineCounts>),
    Files(TableCursor<FileRange>),
}

impl RangeRows {
    pub fn new(tables: &Tables, measure: Measure, range: RangeInclusive<i64>) -> RangeRows {
        RangeRows {
            measure,
            range,
            spans: tables.lookup(SPANS),
            column: match measure {
                Measure::Date => RangeColumn::Times(tables.cursor(DATE)),
                Measure::Sent => RangeColumn::Times(tables.cursor(SENT)),
                Measure::Committed => RangeColumn::Times(tables.cursor(COMMITTED)),
                Measure::Lines => RangeColumn::Lines(tables.cursor(LINES)),
                Measure::Files => RangeColumn::Files(tables.cursor(FILE_RANGE)),
            },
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
            let row = row_at(chunk, position);
            let value = match &mut self.column {
                RangeColumn::Times(times) => *times.get(row)?,
                RangeColumn::Lines(lines) => {
                    let lines = lines.get(row)?;
                    Some((lines.added + lines.removed) as i64)
                }
                RangeColumn::Files(files) => Some(files.get(row)?.count.into()),
            };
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
