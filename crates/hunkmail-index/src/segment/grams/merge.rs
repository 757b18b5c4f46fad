//! Joins the gram files of neighbouring segments. Only a band that several of them share is
//! decoded; every other piece is copied.

use std::io;
use std::ops::Range;
use std::path::Path;

use hunkmail_engine::stored::grams::GramField;
use tantivy::directory::OwnedBytes;

use super::file::{BLOCKS_A_FIELD, BlockIndex, GramFile, GramWriter, SLOTS_A_BLOCK, SlotBlock};
use super::piece::{BandPostings, ListShape};
use crate::stored::rows::RowNumber;

pub struct SegmentGrams<'a> {
    pub file: &'a GramFile,
    pub rows: Range<RowNumber>,
}

/// One block of one part, in memory.
struct LoadedBlock {
    shape: ListShape,
    index: BlockIndex,
    lists: OwnedBytes,
}

impl LoadedBlock {
    fn read(part: &SegmentGrams, field: GramField, number: usize) -> io::Result<LoadedBlock> {
        let index = part.file.block(field as usize * BLOCKS_A_FIELD + number)?;
        Ok(LoadedBlock {
            shape: ListShape {
                field,
                rows: part.rows.clone(),
            },
            lists: part.file.read(index.all_lists.clone())?,
            index,
        })
    }

    fn list(&self, position: usize) -> &[u8] {
        let (list, first) = (&self.index.lists[position], self.index.all_lists.start);
        &self.lists[list.start - first..list.end - first]
    }
}

/// `rows` are those of all the parts together.
pub fn merge(path: &Path, parts: &[SegmentGrams], rows: &Range<RowNumber>) -> io::Result<()> {
    let mut writer = GramWriter::create(path)?;
    for field in GramField::ALL {
        let shape = ListShape {
            field,
            rows: rows.clone(),
        };
        for number in 0..BLOCKS_A_FIELD {
            let mut blocks = Vec::new();
            for part in parts {
                let block = LoadedBlock::read(part, field, number)?;
                if !block.lists.is_empty() {
                    blocks.push(block);
                }
            }
            writer.push(&merge_blocks(&blocks, &shape)?)?;
        }
    }
    writer.finish()
}

fn merge_blocks(blocks: &[LoadedBlock], shape: &ListShape) -> io::Result<SlotBlock> {
    let mut merged = SlotBlock::default();
    let mut pieces = Vec::new();
    let (mut groups, mut code) = (Vec::new(), Vec::new());
    for position in 0..SLOTS_A_BLOCK {
        pieces.clear();
        for block in blocks {
            block.shape.split(block.list(position), &mut pieces)?;
        }
        for in_band in pieces.chunk_by(|a, b| a.band == b.band) {
            let band = in_band[0].band;
            if in_band.len() == 1 && in_band[0].range == shape.groups_in(band) {
                shape.append(&in_band[0], &mut merged.lists);
            } else {
                join(in_band, &mut groups);
                shape.encode(band, &groups, &mut code, &mut merged.lists);
            }
        }
        merged.finish_slot(position);
    }
    Ok(merged)
}

fn join(pieces: &[BandPostings], groups: &mut Vec<u32>) {
    groups.clear();
    for piece in pieces {
        piece.for_each_group(|group| groups.push(group));
    }
    // Two segments may share the group at their border.
    groups.dedup();
}
