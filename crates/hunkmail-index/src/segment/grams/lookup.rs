//! The rows of one segment that may contain a string.

use std::io;
use std::ops::Range;

use hunkmail_engine::stored::grams::GramField;
use tantivy::directory::OwnedBytes;

use super::bands::{rows_a_group, slots_of, within_band};
use super::file::GramFile;
use super::piece::{BandPostings, ListShape};
use crate::stored::rows::{RowNumber, RowSet};

/// Once this many trigrams in a row have ruled out nothing, the commoner ones will not either.
const IDLE_GRAMS: usize = 4;

/// The lists of a string's trigrams in one field.
pub struct GramLists {
    shape: ListShape,
    lists: Vec<OwnedBytes>,
}

impl GramLists {
    pub fn read(
        file: &GramFile,
        rows: &Range<RowNumber>,
        field: GramField,
        string: &str,
    ) -> io::Result<GramLists> {
        let mut lists = Vec::new();
        for slot in slots_of(field, string) {
            lists.push(file.list(slot)?);
            if lists.last().is_some_and(OwnedBytes::is_empty) {
                break;
            }
        }
        let rows = rows.clone();
        Ok(GramLists {
            shape: ListShape { field, rows },
            lists,
        })
    }

    /// Adds the rows of this band that have all the trigrams.
    pub fn add_rows(&self, band: u32, found: &mut RowSet) -> io::Result<()> {
        let mut needed = Vec::new();
        let mut pieces = Vec::new();
        for list in &self.lists {
            pieces.clear();
            self.shape.split(list, &mut pieces)?;
            let Some(position) = pieces.iter().position(|piece| piece.band == band) else {
                return Ok(());
            };
            needed.push(pieces.swap_remove(position));
        }
        needed.retain(|piece| !piece.is_all());
        let groups = match intersect(needed) {
            Some(groups) => groups,
            None => self.shape.groups_in(band).collect(),
        };
        let rows = within_band(&self.shape.rows, band);
        let size = rows_a_group(self.shape.field);
        for group in groups {
            for row in rows.start.max(group * size)..rows.end.min((group + 1) * size) {
                found.insert(row);
            }
        }
        Ok(())
    }
}

/// Begins with the rarest, so that each later step has few groups to keep. `None` without pieces.
fn intersect(mut pieces: Vec<BandPostings>) -> Option<Vec<u32>> {
    pieces.sort_by_key(BandPostings::count);
    let (rarest, others) = pieces.split_first()?;
    let mut groups = Vec::with_capacity(rarest.count());
    rarest.for_each_group(|group| groups.push(group));
    let mut is_in_piece = Vec::new();
    let mut idle = 0;
    for piece in others {
        if groups.is_empty() || idle == IDLE_GRAMS {
            break;
        }
        let first = piece.range.start;
        is_in_piece.clear();
        is_in_piece.resize(piece.range.len(), false);
        piece.for_each_group(|group| is_in_piece[(group - first) as usize] = true);
        let before = groups.len();
        groups.retain(|group| is_in_piece[(group - first) as usize]);
        idle = if groups.len() == before { idle + 1 } else { 0 };
    }
    Some(groups)
}
