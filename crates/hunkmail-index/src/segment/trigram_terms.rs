//! The terms under which a field of trigrams lists its rows.
//!
//! Changed lines are what most searches ask for, so they are listed row by row. Neighbours share
//! much of the other texts, and a block of the pack. So there a list has groups of eight rows, which
//! are far smaller to store and little slower to verify.
//!
//! A list with only every eighth document would waste three bits for each. So eight slots share one
//! list, and each stands for a group by another of its rows: slot 19 in the rows 40 to 47 is row 43.
//! A group that lies partly in another segment lacks some of those, and is listed row by row.

use hunkmail_engine::stored::grams::GramField;

use crate::stored::rows::RowNumber;

/// A group begins at a multiple of this, counted from the archive's first row, so merges keep it.
pub const ROWS_A_GROUP: u16 = 8;
/// Where rows are in groups, a look-up is rough anyway, and a quarter of the slots makes the lists
/// a sixth smaller.
pub const GROUPED_SLOTS: u16 = 1 << 14;

pub fn is_grouped(field: GramField) -> bool {
    !matches!(field, GramField::Added | GramField::Removed)
}

/// Which of its group's rows this is.
#[inline]
pub fn place_of(row: RowNumber) -> usize {
    row as usize % usize::from(ROWS_A_GROUP)
}

/// The trigrams of a field that are listed as one. Sharing a slot only adds candidates.
#[derive(Clone, Copy)]
pub struct Slot(pub u16);

impl Slot {
    #[inline]
    pub fn of(field: GramField, hash: u16) -> Slot {
        if is_grouped(field) {
            Slot(hash / 4)
        } else {
            Slot(hash)
        }
    }

    /// Which of a group's rows stands for this slot.
    #[inline]
    pub fn place(self) -> usize {
        usize::from(self.0 % ROWS_A_GROUP)
    }

    /// Its list has single rows.
    pub fn rows_term(self) -> [u8; 2] {
        self.0.to_be_bytes()
    }

    /// Its list has the first and the last row of each stretch in which the slot is too common to be
    /// worth a list.
    pub fn common_term(self) -> [u8; 3] {
        let [high, low] = self.0.to_be_bytes();
        [high, low, b'*']
    }

    /// The term that it shares with seven others. It sorts after the other terms of all eight.
    pub fn groups_term(self) -> [u8; 3] {
        let [high, low] = (self.0 | (ROWS_A_GROUP - 1)).to_be_bytes();
        [high, low, b'g']
    }
}
