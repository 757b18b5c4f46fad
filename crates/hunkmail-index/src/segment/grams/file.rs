//! A segment's gram file: each slot's list, found in three small reads.
//!
//! Slots are stored in blocks. A block is the lengths of its lists, then the lists. The file ends
//! with where the lengths and the lists of each block begin.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hunkmail_engine::stored::grams::{GramField, SLOTS_A_FIELD};
use tantivy::HasLen;
use tantivy::directory::OwnedBytes;

use super::piece::push_number;
use crate::disk::checked::{CheckedFile, CheckedWriter};

pub const EXTENSION: &str = "grams";
pub const SLOTS_A_BLOCK: usize = 256;
pub const BLOCKS_A_FIELD: usize = SLOTS_A_FIELD / SLOTS_A_BLOCK;
const BLOCKS: usize = GramField::ALL.len() * BLOCKS_A_FIELD;
const OFFSET_BYTES: usize = size_of::<u64>();

/// The lists of neighbouring slots, while they are written.
#[derive(Default)]
pub struct SlotBlock {
    /// For each slot in use, its position in the block and the length of its list.
    lengths: Vec<u8>,
    pub lists: Vec<u8>,
    /// The part of `lists` that belongs to finished slots.
    finished: usize,
}

impl SlotBlock {
    /// What was appended to `lists` since the last call is this slot's list.
    pub fn finish_slot(&mut self, position: usize) {
        if self.lists.len() > self.finished {
            self.lengths.push(position as u8);
            push_number(&mut self.lengths, (self.lists.len() - self.finished) as u32);
            self.finished = self.lists.len();
        }
    }
}

pub struct GramWriter {
    out: CheckedWriter,
    offsets: Vec<u64>,
    written: u64,
}

impl GramWriter {
    pub fn create(path: &Path) -> io::Result<GramWriter> {
        Ok(GramWriter {
            out: CheckedWriter::create(path)?,
            offsets: Vec::new(),
            written: 0,
        })
    }

    /// Every block must come, in order.
    pub fn push(&mut self, block: &SlotBlock) -> io::Result<()> {
        for part in [&block.lengths, &block.lists] {
            self.offsets.push(self.written);
            self.out.write_all(part)?;
            self.written += part.len() as u64;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.offsets.push(self.written);
        for offset in self.offsets {
            self.out.write_all(&offset.to_le_bytes())?;
        }
        self.out.finish()
    }
}

pub struct GramFile(pub Arc<CheckedFile>);

/// Where the lists of one block are.
pub struct BlockIndex {
    pub all_lists: Range<usize>,
    /// By position. An unused slot's is empty.
    pub lists: [Range<usize>; SLOTS_A_BLOCK],
}

impl GramFile {
    pub fn list(&self, slot: usize) -> io::Result<OwnedBytes> {
        let block = self.block(slot / SLOTS_A_BLOCK)?;
        self.read(block.lists[slot % SLOTS_A_BLOCK].clone())
    }

    pub fn read(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        if range.is_empty() {
            return Ok(OwnedBytes::empty());
        }
        self.0.read(range)
    }

    pub fn block(&self, number: usize) -> io::Result<BlockIndex> {
        let from_end = (2 * (BLOCKS - number) + 1) * OFFSET_BYTES;
        let at = self.0.len().saturating_sub(from_end);
        let mut offsets = self.0.read(at..at + 3 * OFFSET_BYTES)?;
        let [start, lists_start, end] = std::array::from_fn(|_| offsets.read_u64() as usize);
        let mut index = BlockIndex {
            all_lists: lists_start..end,
            lists: std::array::from_fn(|_| lists_start..lists_start),
        };
        let lengths = self.read(start..lists_start)?;
        let mut rest = lengths.as_slice();
        let mut offset = lists_start;
        while !rest.is_empty() {
            let ((position, length), after): ((u8, usize), _) =
                postcard::take_from_bytes(rest).map_err(io::Error::other)?;
            index.lists[usize::from(position)] = offset..offset + length;
            offset += length;
            rest = after;
        }
        Ok(index)
    }
}
