//! A slot's list: one piece for each band of the segment in which some row fills the slot.
//!
//! A piece is a header and its groups in Rice code. A trigram that is too common in the band gets
//! only a header, and stands for every group.

use std::io;
use std::ops::Range;

use hunkmail_engine::stored::grams::GramField;

use super::bands::{band_of, groups_of, too_common_from, within_band};
use super::rice;
use crate::stored::rows::RowNumber;

/// In fewer rows than this, a share says nothing yet about how common a trigram is.
const MIN_ROWS_TO_JUDGE: usize = 4096;
/// The count that stands for every group.
const ALL: u32 = 0;

/// The lists of one field in one segment.
#[derive(Clone)]
pub struct ListShape {
    pub field: GramField,
    pub rows: Range<RowNumber>,
}

pub struct BandPostings<'a> {
    pub band: u32,
    count: u32,
    code: &'a [u8],
    /// The groups of the segment in this band.
    pub range: Range<u32>,
}

impl ListShape {
    pub fn groups_in(&self, band: u32) -> Range<u32> {
        groups_of(self.field, &within_band(&self.rows, band))
    }

    /// Appends the piece for these groups, which must ascend and not be empty.
    pub fn encode(&self, band: u32, groups: &[u32], code: &mut Vec<u8>, list: &mut Vec<u8>) {
        let range = self.groups_in(band);
        let is_too_common = within_band(&self.rows, band).len() >= MIN_ROWS_TO_JUDGE
            && groups.len() > range.len() / too_common_from(self.field);
        code.clear();
        let mut count = ALL;
        if !is_too_common {
            rice::encode(groups, &range, code);
            count = groups.len() as u32;
        }
        let piece = BandPostings {
            band,
            count,
            code,
            range,
        };
        self.append(&piece, list);
    }

    /// The header is three numbers: the band from the segment's first, the count and the length.
    pub fn append(&self, piece: &BandPostings, list: &mut Vec<u8>) {
        let band = piece.band - band_of(self.rows.start);
        for number in [band, piece.count, piece.code.len() as u32] {
            push_number(list, number);
        }
        list.extend_from_slice(piece.code);
    }

    /// Appends the list's pieces, in the order of their bands.
    pub fn split<'a>(
        &self,
        mut list: &'a [u8],
        pieces: &mut Vec<BandPostings<'a>>,
    ) -> io::Result<()> {
        while !list.is_empty() {
            let ([band, count, length], rest): ([u32; 3], _) =
                postcard::take_from_bytes(list).map_err(io::Error::other)?;
            let band = band + band_of(self.rows.start);
            let (code, rest) = rest
                .split_at_checked(length as usize)
                .ok_or(io::ErrorKind::UnexpectedEof)?;
            pieces.push(BandPostings {
                band,
                count,
                code,
                range: self.groups_in(band),
            });
            list = rest;
        }
        Ok(())
    }
}

/// As postcard writes a number: seven bits a byte, the lowest first.
#[inline]
pub fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

impl BandPostings<'_> {
    pub fn count(&self) -> usize {
        match self.count {
            ALL => self.range.len(),
            count => count as usize,
        }
    }

    pub fn is_all(&self) -> bool {
        self.count == ALL
    }

    #[inline]
    pub fn for_each_group(&self, mut each: impl FnMut(u32)) {
        if self.is_all() {
            for group in self.range.clone() {
                each(group);
            }
        } else {
            rice::decode(self.code, self.count(), &self.range, each);
        }
    }
}
