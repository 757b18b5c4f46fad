//! Keeps each row's standing up to date: notes what a write touches, and lets the relations work
//! out again what lies around it.

use hunkmail_engine::{Conclusion, Handle, Records, Relations};
use hunkmail_parse::Id;

use super::columns::Columns;
use crate::disk::table::{TableWriter, Tables};
use crate::error::Result;
use crate::stored::rows::{RowNumber, RowSet};
use crate::stored::tables::{SKETCHES, STANDINGS, SketchCell, StandingCell};

/// The relations hold the sketches of so many rows and of their relatives in memory.
const ROWS_AT_ONCE: usize = 32 << 10;

pub struct Standings {
    sketches: TableWriter<SketchCell>,
    standings: TableWriter<StandingCell>,
    /// The rows that came, moved or went since the last commit.
    touched: Vec<RowNumber>,
}

impl Standings {
    pub fn new(saved: &Tables) -> Standings {
        Standings {
            sketches: TableWriter::new(saved, SKETCHES),
            standings: TableWriter::new(saved, STANDINGS),
            touched: Vec::new(),
        }
    }

    /// Takes the next row.
    pub fn push(&mut self, id: Id, sketch: Vec<u8>) -> Result<()> {
        let row = self.sketches.push(SketchCell {
            id: id.0,
            bytes: sketch,
        })?;
        self.standings.push(StandingCell::default())?;
        self.touch(row);
        Ok(())
    }

    pub fn touch(&mut self, row: RowNumber) {
        self.touched.push(row);
    }

    pub fn save(&mut self, saved: &mut Tables) -> Result<()> {
        self.sketches.save(saved)?;
        self.standings.save(saved)
    }

    /// `records` must have all that is written.
    pub fn update(
        &mut self,
        relations: &dyn Relations,
        records: &Records,
        columns: &mut Columns,
    ) -> Result<()> {
        let mut touched = std::mem::take(&mut self.touched);
        touched.sort_unstable();
        touched.dedup();
        let mut done = RowSet::within(&(0..self.standings.len()));
        for rows in touched.chunks(ROWS_AT_ONCE) {
            let mut came = Vec::new();
            let mut concluded = Vec::new();
            let mut went = Vec::new();
            for &row in rows {
                if !columns.is_live(row)? {
                    went.push(self.sketches.get(row)?.restore());
                } else if done.contains(row) {
                    concluded.push(Handle(row.into()));
                } else {
                    came.push(Handle(row.into()));
                }
            }
            let mut conclusions = relations.standings(records, &came, &concluded, &went)?;
            conclusions.sort_unstable_by_key(|conclusion| conclusion.handle);
            columns.set_reviewers(&conclusions)?;
            for Conclusion {
                handle, standing, ..
            } in conclusions
            {
                let row = handle.0 as RowNumber;
                done.insert(row);
                self.standings.set(row, StandingCell::of(standing))?;
            }
        }
        Ok(())
    }
}
