//! A field of trigrams, while its segment is built.

use std::io;

use hunkmail_engine::stored::grams::{GramField, RecordGrams, SLOTS_A_FIELD};
use tantivy::postings::InvertedIndexSerializer;

use super::lists::{DocLists, TermLists};
use crate::segment::schema::{COMMON, last_slot, rows_a_group, slot_of, trigram_field};

/// In fewer rows than this, a share says nothing yet about how common a trigram is.
const MIN_ROWS_TO_JUDGE: u32 = 1024;

pub struct TrigramCollector {
    field: GramField,
    rows: u32,
    /// The slots of each group of rows, each once.
    by_group: TermLists<u16>,
    /// The slots of the group that is being filled, and which those are.
    open: Vec<u16>,
    is_open: Box<[bool; SLOTS_A_FIELD]>,
}

impl TrigramCollector {
    pub fn new(field: GramField) -> TrigramCollector {
        TrigramCollector {
            field,
            rows: 0,
            by_group: TermLists::default(),
            open: Vec::new(),
            is_open: Box::new([false; _]),
        }
    }

    /// Takes the next row.
    pub fn add(&mut self, grams: &RecordGrams) {
        self.rows += 1;
        self.add_to_open_group(grams.hashes(self.field));
        if self.rows.is_multiple_of(rows_a_group(self.field)) {
            self.close_group();
        }
    }

    /// Whether a slot is new is a coin toss to the processor, so this does not branch on it.
    fn add_to_open_group(&mut self, hashes: &[u16]) {
        let mut count = self.open.len();
        self.open.resize(count + hashes.len(), 0);
        let (open, is_open) = (self.open.as_mut_slice(), &mut *self.is_open);
        for hash in hashes {
            let slot = slot_of(self.field, *hash);
            open[count] = slot;
            let was_open = std::mem::replace(&mut is_open[usize::from(slot)], true);
            count += usize::from(!was_open);
        }
        self.open.truncate(count);
    }

    fn close_group(&mut self) {
        for slot in &self.open {
            self.is_open[usize::from(*slot)] = false;
        }
        self.by_group.push(&self.open);
        self.open.clear();
    }

    pub fn bytes(&self) -> usize {
        self.by_group.bytes()
    }

    pub fn invert(mut self) -> InvertedTrigrams {
        if !self.open.is_empty() {
            self.close_group();
        }
        InvertedTrigrams {
            field: self.field,
            rows: self.rows,
            by_slot: self.by_group.invert(usize::from(last_slot(self.field)) + 1),
        }
    }
}

pub struct InvertedTrigrams {
    field: GramField,
    rows: u32,
    by_slot: DocLists,
}

impl InvertedTrigrams {
    pub fn write(self, serializer: &mut InvertedIndexSerializer) -> io::Result<()> {
        let mut out = serializer.new_field(trigram_field(self.field), 0, None)?;
        let size = rows_a_group(self.field);
        let most_groups = self.most_groups_worth_a_list();
        for slot in 0..=last_slot(self.field) {
            let groups = self.by_slot.of(slot);
            let [high, low] = slot.to_be_bytes();
            if groups.len() > most_groups {
                out.new_term_without_freq(&[high, low, COMMON])?;
                out.write_doc(0, 0, &[]);
                out.write_doc(self.rows - 1, 0, &[]);
            } else if !groups.is_empty() {
                out.new_term_without_freq(&[high, low])?;
                for &group in groups {
                    out.write_doc(u32::from(group) * size, 0, &[]);
                }
            }
            out.close_term()?;
        }
        out.close()
    }

    /// A trigram that more groups have rules out too few.
    fn most_groups_worth_a_list(&self) -> usize {
        match rows_a_group(self.field) {
            _ if self.rows < MIN_ROWS_TO_JUDGE => usize::MAX,
            1 => self.rows as usize / 8,
            size => (self.rows / size) as usize / 4,
        }
    }
}
