//! How finely the trigrams of each field are kept, and where their lists are cut.

use std::ops::Range;

use hunkmail_engine::stored::grams::{GramField, SLOTS_A_FIELD, for_each_hash};

use crate::stored::rows::RowNumber;

/// A slot's list is cut into pieces at each multiple of this row, so that a search decodes only
/// the pieces that it gets to.
pub const ROWS_A_BAND: RowNumber = 16_384;
/// More trigrams of one string than this rule out hardly anything more.
const MAX_GRAMS: usize = 24;

/// How many neighbouring rows count as one in the field's lists.
///
/// Changed lines are what most searches ask for, so they are kept row by row. Neighbours share
/// much of the other texts, and a block of the pack, so a group of them is far smaller to
/// store and little slower to verify.
pub fn rows_a_group(field: GramField) -> RowNumber {
    match field {
        GramField::Added | GramField::Removed => 1,
        _ => 8,
    }
}

/// A trigram that more than one in this many groups have narrows too little to keep its list.
pub fn too_common_from(field: GramField) -> usize {
    if rows_a_group(field) == 1 { 8 } else { 4 }
}

/// The groups that the rows are in.
pub fn groups_of(field: GramField, rows: &Range<RowNumber>) -> Range<u32> {
    rows.start / rows_a_group(field)..rows.end.div_ceil(rows_a_group(field))
}

/// The slots that a line with this case-folded string must fill.
pub fn slots_of(field: GramField, string: &str) -> Vec<usize> {
    let mut slots = Vec::new();
    for_each_hash(string, |hash| {
        slots.push(field as usize * SLOTS_A_FIELD + usize::from(hash));
    });
    let step = slots.len().div_ceil(MAX_GRAMS).max(1);
    slots.into_iter().step_by(step).collect()
}

pub fn band_of(row: RowNumber) -> u32 {
    row / ROWS_A_BAND
}

/// Those of the rows that lie in the band.
pub fn within_band(rows: &Range<RowNumber>, band: u32) -> Range<RowNumber> {
    let start = band.saturating_mul(ROWS_A_BAND);
    rows.start.max(start)..rows.end.min(start.saturating_add(ROWS_A_BAND))
}
