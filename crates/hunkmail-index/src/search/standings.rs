//! The rows of a thread, or in a state.

use hunkmail_query::StandingTest;

use crate::disk::table::{TableCursor, Tables};
use crate::error::Result;
use crate::stored::rows::{RowBits, row_at};
use crate::stored::tables::{STANDINGS, StandingCell};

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
