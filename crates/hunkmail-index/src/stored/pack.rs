//! The pack: the content of every record, in blocks that are compressed as a whole.
//!
//! Neighbouring mails share headers and quote each other, so a block is a third smaller than its
//! records would be alone. A block is two blobs, its heads and then its bodies. In each, every
//! part is preceded by its length.
//!
//! An address names a block by its number, and a table has each block's offset. So the writer can
//! give out addresses while other threads are still compressing the blocks before.

use std::sync::Arc;

use hunkmail_engine::Detail;
use hunkmail_engine::stored::content::{StoredContent, restore_body, restore_head};
use hunkmail_engine::stored::packing::{pack, unpack};
use hunkmail_parse::Record;
use serde::{Deserialize, Serialize};

use crate::disk::blobs::BlobFile;
use crate::error::{Result, damaged};

pub const PACK_FILE: &str = "records";
/// A reader unpacks all blocks up to this size into the same memory.
const KEPT_BYTES: usize = 512 << 10;

/// Where a content lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PackAddress {
    pub block: u64,
    pub position: u32,
    /// Before compression.
    pub bytes: u32,
}

/// Heads or bodies, each after its length.
#[derive(Default)]
struct BlockParts(Vec<u8>);

impl BlockParts {
    fn push(&mut self, part: &[u8]) {
        self.0.reserve(size_of::<u32>() + part.len());
        self.0.extend((part.len() as u32).to_le_bytes());
        self.0.extend_from_slice(part);
    }

    fn get(&self, position: u32) -> Result<&[u8]> {
        let mut rest = self.0.as_slice();
        let mut part = rest;
        for _ in 0..=position {
            (part, rest) = split_first_part(rest).ok_or_else(|| damaged("a block is too short"))?;
        }
        Ok(part)
    }
}

fn split_first_part(parts: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = parts.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}

#[derive(Default)]
pub struct PackBlock {
    heads: BlockParts,
    bodies: BlockParts,
}

impl PackBlock {
    /// With room for bodies of this size, which take far more than their heads.
    pub fn with_capacity(bytes: usize) -> PackBlock {
        PackBlock {
            heads: BlockParts(Vec::with_capacity(bytes / 4)),
            bodies: BlockParts(Vec::with_capacity(bytes)),
        }
    }

    pub fn push(&mut self, content: &StoredContent) {
        self.heads.push(&content.head);
        self.bodies.push(&content.body);
    }

    pub fn bytes(&self) -> usize {
        self.heads.0.len() + self.bodies.0.len()
    }

    /// Its two blobs.
    pub fn compress(&self) -> Result<[Vec<u8>; 2]> {
        Ok([pack(&self.heads.0)?, pack(&self.bodies.0)?])
    }

    /// The record, without its list and sources.
    pub fn record(&self, position: u32, detail: Detail) -> Result<Record> {
        let mut record = restore_head(self.heads.get(position)?)?;
        if detail == Detail::Whole {
            restore_body(self.bodies.get(position)?, &mut record)?;
        }
        Ok(record)
    }

    /// Whether exactly this content lies there.
    pub fn holds(&self, position: u32, content: &StoredContent) -> Result<bool> {
        Ok(self.heads.get(position)? == content.head && self.bodies.get(position)? == content.body)
    }

    /// The size of each of its contents.
    pub fn sizes(&self) -> Result<Vec<u32>> {
        let mut sizes = Vec::new();
        while let Ok(head) = self.heads.get(sizes.len() as u32) {
            sizes.push((head.len() + self.bodies.get(sizes.len() as u32)?.len()) as u32);
        }
        Ok(sizes)
    }
}

/// Reads contents. It keeps the last block, so neighbours are cheap.
pub struct PackReader {
    file: Arc<BlobFile>,
    block: PackBlock,
    /// The offset of the block whose heads are loaded.
    loaded: Option<u64>,
    /// The offset of its bodies, until they are loaded too.
    bodies_at: Option<u64>,
    packed: Vec<u8>,
}

impl PackReader {
    pub fn new(file: Arc<BlobFile>) -> PackReader {
        PackReader {
            file,
            block: PackBlock::default(),
            loaded: None,
            bodies_at: None,
            packed: Vec::new(),
        }
    }

    /// The record in the block at this offset, without its list and sources.
    pub fn record(&mut self, offset: u64, position: u32, detail: Detail) -> Result<Record> {
        let record = self.block(offset, detail)?.record(position, detail);
        if self.block.bytes() > KEPT_BYTES {
            // The block was a single large record, which should not stay in memory twice.
            (self.block, self.loaded, self.packed) = Default::default();
        }
        record
    }

    pub fn file(&self) -> &Arc<BlobFile> {
        &self.file
    }

    /// The offset of the block after this one.
    pub fn end_of(&mut self, offset: u64) -> Result<u64> {
        let bodies_at = self.file.read(offset, &mut self.packed)?;
        self.file.read(bodies_at, &mut self.packed)
    }

    pub fn block(&mut self, offset: u64, detail: Detail) -> Result<&PackBlock> {
        if self.loaded != Some(offset) {
            self.loaded = None;
            self.bodies_at = Some(self.file.read(offset, &mut self.packed)?);
            unpack(&self.packed, &mut self.block.heads.0)?;
            self.loaded = Some(offset);
        }
        if let (Detail::Whole, Some(offset)) = (detail, self.bodies_at) {
            self.file.read(offset, &mut self.packed)?;
            self.block.bodies.0.clear();
            self.block.bodies.0.reserve(KEPT_BYTES);
            unpack(&self.packed, &mut self.block.bodies.0)?;
            self.bodies_at = None;
        }
        Ok(&self.block)
    }
}
