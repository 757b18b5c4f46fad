//! A field of trigrams, while its segment is built.

use std::io;
use std::ops::Range;

use hunkmail_engine::stored::grams::{GramField, RecordGrams, SLOTS_A_FIELD};
use tantivy::postings::{FieldSerializer, InvertedIndexSerializer};

use super::lists::{DocLists, TermLists};
use crate::segment::schema::trigram_field;
use crate::segment::trigram_terms::{GROUPED_SLOTS, ROWS_A_GROUP, Slot, is_grouped, place_of};
use crate::stored::rows::RowNumber;

/// In fewer rows than this, a share says nothing yet about how common a trigram is.
const MIN_ROWS_TO_JUDGE: usize = 1024;

/// A slot's own list has the slot's number, and the shared lists follow those.
fn shared_list(slot: Slot) -> u16 {
    GROUPED_SLOTS + slot.0 / ROWS_A_GROUP
}

pub struct TrigramCollector {
    field: GramField,
    rows: Range<RowNumber>,
    /// The lists that each row is in.
    by_row: TermLists<u16>,
    /// The slots of the group that is being filled, and which those are.
    open: Vec<u16>,
    is_open: Box<[bool; GROUPED_SLOTS as usize]>,
}

impl TrigramCollector {
    pub fn new(field: GramField, first_row: RowNumber) -> TrigramCollector {
        TrigramCollector {
            field,
            rows: first_row..first_row,
            by_row: TermLists::default(),
            open: Vec::new(),
            is_open: Box::new([false; _]),
        }
    }

    /// Takes the next row.
    pub fn add(&mut self, grams: &RecordGrams) {
        self.rows.end += 1;
        let hashes = grams.hashes(self.field);
        if !is_grouped(self.field) {
            return self.by_row.push(hashes);
        }
        self.add_to_open_group(hashes);
        if place_of(self.rows.end) == 0 {
            self.close_group();
        }
    }

    /// Whether a slot is new is a coin toss to the processor, so this does not branch on it.
    fn add_to_open_group(&mut self, hashes: &[u16]) {
        let mut count = self.open.len();
        self.open.resize(count + hashes.len(), 0);
        let (open, is_open) = (self.open.as_mut_slice(), &mut *self.is_open);
        for hash in hashes {
            let Slot(slot) = Slot::of(self.field, *hash);
            open[count] = slot;
            let was_open = std::mem::replace(&mut is_open[usize::from(slot)], true);
            count += usize::from(!was_open);
        }
        self.open.truncate(count);
    }

    fn close_group(&mut self) {
        let rows = self.rows.len() - self.by_row.lengths().len();
        if rows == usize::from(ROWS_A_GROUP) {
            let mut by_place = [(); ROWS_A_GROUP as usize].map(|()| Vec::with_capacity(1024));
            for &slot in &self.open {
                by_place[Slot(slot).place()].push(shared_list(Slot(slot)));
            }
            for lists in &by_place {
                self.by_row.push(lists);
            }
        } else {
            for _ in 0..rows {
                self.by_row.push(&self.open);
            }
        }
        for slot in self.open.drain(..) {
            self.is_open[usize::from(slot)] = false;
        }
    }

    pub fn bytes(&self) -> usize {
        self.by_row.bytes()
    }

    pub fn invert(mut self) -> InvertedTrigrams {
        self.close_group();
        InvertedTrigrams {
            field: self.field,
            rows: self.rows,
            lists: self.by_row.invert(SLOTS_A_FIELD),
        }
    }
}

pub struct InvertedTrigrams {
    field: GramField,
    rows: Range<RowNumber>,
    lists: DocLists,
}

impl InvertedTrigrams {
    pub fn write(self, serializer: &mut InvertedIndexSerializer) -> io::Result<()> {
        let mut out = serializer.new_field(trigram_field(self.field), 0, None)?;
        if is_grouped(self.field) {
            for first in (0..GROUPED_SLOTS).step_by(ROWS_A_GROUP.into()) {
                self.write_sharing_slots(Slot(first), &mut out)?;
            }
        } else {
            for slot in 0..=u16::MAX {
                let is_common = self.is_common(self.lists.of(slot).len());
                self.write_slot(Slot(slot), is_common, &mut out)?;
            }
        }
        out.close()
    }

    /// The terms of the slots that share a list, and then that list.
    fn write_sharing_slots(&self, first: Slot, out: &mut FieldSerializer) -> io::Result<()> {
        let place = |doc: u16| place_of(self.rows.start + u32::from(doc));
        let mut shared = self.lists.of(shared_list(first)).to_vec();
        let mut groups = [0; ROWS_A_GROUP as usize];
        for &doc in &shared {
            groups[place(doc)] += 1;
        }
        let is_common = groups.map(|count| self.is_common(count));
        for slot in (first.0..first.0 + ROWS_A_GROUP).map(Slot) {
            self.write_slot(slot, is_common[slot.place()], out)?;
        }
        shared.retain(|doc| !is_common[place(*doc)]);
        write_list(&first.groups_term(), &shared, out)
    }

    fn write_slot(&self, slot: Slot, is_common: bool, out: &mut FieldSerializer) -> io::Result<()> {
        if is_common {
            write_list(&slot.common_term(), &[0, (self.rows.len() - 1) as u16], out)
        } else {
            write_list(&slot.rows_term(), self.lists.of(slot.0), out)
        }
    }

    /// Whether a trigram that so many rows or groups have rules out too few.
    fn is_common(&self, count: usize) -> bool {
        let rows = self.rows.len();
        let most = if is_grouped(self.field) {
            rows / usize::from(ROWS_A_GROUP) / 4
        } else {
            rows / 8
        };
        rows >= MIN_ROWS_TO_JUDGE && count > most
    }
}

fn write_list(term: &[u8], docs: &[u16], out: &mut FieldSerializer) -> io::Result<()> {
    if docs.is_empty() {
        return Ok(());
    }
    out.new_term_without_freq(term)?;
    for &doc in docs {
        out.write_doc(doc.into(), 0, &[]);
    }
    out.close_term()
}
