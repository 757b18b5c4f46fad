//! Gathers the trigrams of a new segment, which lies within one band, and writes their lists.

use std::io;
use std::ops::Range;
use std::path::Path;

use hunkmail_engine::stored::grams::{GramField, RecordGrams, SLOTS_A_FIELD};

use super::bands::{band_of, rows_a_group};
use super::file::{GramWriter, SLOTS_A_BLOCK, SlotBlock};
use super::piece::ListShape;
use crate::stored::rows::RowNumber;

pub struct GramCollector {
    rows: Range<RowNumber>,
    fields: Vec<FieldCollector>,
}

/// The hashes of one field, each once in its group, group after group.
struct FieldCollector {
    field: GramField,
    /// For each group, its hashes.
    groups: Vec<Box<[u16]>>,
    /// The hashes of the group that is being filled, and which those are.
    open: Vec<u16>,
    is_open: Box<[bool; SLOTS_A_FIELD]>,
    hash_count: usize,
}

impl GramCollector {
    pub fn new(first_row: RowNumber) -> GramCollector {
        let collector = |field| FieldCollector {
            field,
            groups: Vec::new(),
            open: Vec::new(),
            is_open: Box::new([false; _]),
            hash_count: 0,
        };
        GramCollector {
            rows: first_row..first_row,
            fields: GramField::ALL.map(collector).into(),
        }
    }

    pub fn add(&mut self, grams: &RecordGrams) {
        self.rows.end += 1;
        for collector in &mut self.fields {
            let hashes = grams.hashes(collector.field);
            let rows_a_group = rows_a_group(collector.field);
            if rows_a_group == 1 {
                collector.push_group(hashes.into());
                continue;
            }
            collector.add_to_open_group(hashes);
            if self.rows.end.is_multiple_of(rows_a_group) {
                collector.close_group();
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let hashes: usize = self.fields.iter().map(|field| field.hash_count).sum();
        hashes * size_of::<u16>()
    }

    pub fn write(self, path: &Path) -> io::Result<()> {
        let mut writer = GramWriter::create(path)?;
        for mut collector in self.fields {
            if !collector.open.is_empty() {
                collector.close_group();
            }
            let shape = ListShape {
                field: collector.field,
                rows: self.rows.clone(),
            };
            collector.invert().write(&shape, &mut writer)?;
        }
        writer.finish()
    }
}

impl FieldCollector {
    /// Whether a hash is new is a coin toss to the processor, so this does not branch on it.
    fn add_to_open_group(&mut self, hashes: &[u16]) {
        let mut count = self.open.len();
        self.open.resize(count + hashes.len(), 0);
        for hash in hashes {
            self.open[count] = *hash;
            let was_open = std::mem::replace(&mut self.is_open[usize::from(*hash)], true);
            count += usize::from(!was_open);
        }
        self.open.truncate(count);
    }

    fn close_group(&mut self) {
        for hash in &self.open {
            self.is_open[usize::from(*hash)] = false;
        }
        self.push_group(self.open.as_slice().into());
        self.open.clear();
    }

    fn push_group(&mut self, hashes: Box<[u16]>) {
        self.hash_count += hashes.len();
        self.groups.push(hashes);
    }

    /// A counting sort of the groups by slot.
    fn invert(self) -> Inverted {
        let mut cursors = Box::new([0u32; SLOTS_A_FIELD]);
        for hashes in &self.groups {
            for hash in hashes {
                cursors[usize::from(*hash)] += 1;
            }
        }
        let mut start = 0;
        for cursor in cursors.iter_mut() {
            let count = std::mem::replace(cursor, start);
            start += count;
        }
        let mut groups = vec![0; self.hash_count];
        for (group, hashes) in self.groups.iter().enumerate() {
            for hash in hashes {
                let cursor = &mut cursors[usize::from(*hash)];
                groups[*cursor as usize] = group as u16;
                *cursor += 1;
            }
        }
        Inverted {
            groups,
            ends: cursors,
        }
    }
}

struct Inverted {
    /// Counted from the segment's first group, slot after slot.
    groups: Vec<u16>,
    ends: Box<[u32; SLOTS_A_FIELD]>,
}

impl Inverted {
    fn write(&self, shape: &ListShape, writer: &mut GramWriter) -> io::Result<()> {
        let band = band_of(shape.rows.start);
        let first_group = shape.groups_in(band).start;
        let (mut groups, mut code) = (Vec::new(), Vec::new());
        let mut start = 0;
        for ends in self.ends.chunks(SLOTS_A_BLOCK) {
            let mut block = SlotBlock::default();
            for (position, end) in ends.iter().enumerate() {
                let own = &self.groups[start..*end as usize];
                if own.is_empty() {
                    continue;
                }
                start += own.len();
                groups.clear();
                groups.extend(own.iter().map(|group| first_group + u32::from(*group)));
                shape.encode(band, &groups, &mut code, &mut block.lists);
                block.finish_slot(position);
            }
            writer.push(&block)?;
        }
        Ok(())
    }
}
