//! Rows, and sets of them. Searches look at rows one chunk at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A record's number in one generation.
pub type RowNumber = u32;

pub const ROWS_A_CHUNK: usize = 1024;
const WORD_BITS: usize = u64::BITS as usize;

pub fn chunk_of(row: RowNumber) -> usize {
    row as usize / ROWS_A_CHUNK
}

pub fn position_of(row: RowNumber) -> usize {
    row as usize % ROWS_A_CHUNK
}

pub fn row_at(chunk: usize, position: usize) -> RowNumber {
    (chunk * ROWS_A_CHUNK + position) as RowNumber
}

pub fn rows_of(chunk: usize) -> Range<RowNumber> {
    let first = row_at(chunk, 0);
    first..first.saturating_add(ROWS_A_CHUNK as RowNumber)
}

/// Some of a chunk's rows, by their positions in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowBits([u64; ROWS_A_CHUNK / WORD_BITS]);

impl RowBits {
    pub const NONE: RowBits = RowBits([0; _]);

    pub fn is_empty(&self) -> bool {
        *self == RowBits::NONE
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn contains(&self, position: usize) -> bool {
        self.0[position / WORD_BITS] & 1 << (position % WORD_BITS) != 0
    }

    #[inline]
    pub fn insert(&mut self, position: usize) {
        self.0[position / WORD_BITS] |= 1 << (position % WORD_BITS);
    }

    pub fn remove(&mut self, position: usize) {
        self.0[position / WORD_BITS] &= !(1 << (position % WORD_BITS));
    }

    pub fn and(self, other: RowBits) -> RowBits {
        RowBits(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }

    pub fn or(self, other: RowBits) -> RowBits {
        RowBits(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    pub fn without(self, other: RowBits) -> RowBits {
        RowBits(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    /// In ascending order.
    pub fn positions(self) -> Positions {
        Positions {
            rest: self,
            word: 0,
        }
    }
}

pub struct Positions {
    rest: RowBits,
    word: usize,
}

impl Iterator for Positions {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        loop {
            let bits = self.rest.0.get_mut(self.word)?;
            if *bits != 0 {
                let lowest = bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                return Some(self.word * WORD_BITS + lowest);
            }
            self.word += 1;
        }
    }
}

/// Some of the rows in a range. It takes no memory while it is empty.
pub struct RowSet {
    chunks: Range<usize>,
    bits: Vec<RowBits>,
}

impl RowSet {
    pub fn within(rows: &Range<RowNumber>) -> RowSet {
        RowSet {
            chunks: chunk_of(rows.start)..(rows.end as usize).div_ceil(ROWS_A_CHUNK),
            bits: Vec::new(),
        }
    }

    #[inline]
    pub fn insert(&mut self, row: RowNumber) {
        if let Some(bits) = self.chunk_to_change(row) {
            bits.insert(position_of(row));
        }
    }

    #[inline]
    pub fn insert_range(&mut self, rows: Range<RowNumber>) {
        let mut row = rows.start;
        while row < rows.end {
            let bit = row % u64::BITS;
            let count = (u64::BITS - bit).min(rows.end - row);
            if let Some(RowBits(words)) = self.chunk_to_change(row) {
                words[position_of(row) / WORD_BITS] |= u64::MAX >> (u64::BITS - count) << bit;
            }
            row += count;
        }
    }

    /// Both must be within the same range.
    pub fn add_all(&mut self, other: &RowSet) {
        self.bits
            .resize(self.bits.len().max(other.bits.len()), RowBits::NONE);
        for (own, other) in self.bits.iter_mut().zip(&other.bits) {
            *own = own.or(*other);
        }
    }

    /// Both must be within the same range.
    pub fn keep_only(&mut self, other: &RowSet) {
        self.bits.truncate(other.bits.len());
        for (own, other) in self.bits.iter_mut().zip(&other.bits) {
            *own = own.and(*other);
        }
    }

    pub fn count(&self) -> usize {
        self.bits.iter().map(RowBits::count).sum()
    }

    #[inline]
    fn chunk_to_change(&mut self, row: RowNumber) -> Option<&mut RowBits> {
        if self.bits.is_empty() {
            self.bits = vec![RowBits::NONE; self.chunks.len()];
        }
        let chunk = chunk_of(row).wrapping_sub(self.chunks.start);
        self.bits.get_mut(chunk)
    }

    pub fn contains(&self, row: RowNumber) -> bool {
        self.in_chunk(chunk_of(row)).contains(position_of(row))
    }

    pub fn in_chunk(&self, chunk: usize) -> RowBits {
        let bits = self.bits.get(chunk.wrapping_sub(self.chunks.start));
        bits.copied().unwrap_or(RowBits::NONE)
    }
}
