//! The pack: the content of every record, in blocks that are compressed as a whole.
//!
//! Neighbouring mails share headers and quote each other, so a block is a third smaller than its
//! records would be alone. A block is two blobs, its heads and then its bodies. In each, every
//! part is preceded by its length.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use hunkmail_engine::Detail;
use hunkmail_engine::stored::content::{StoredContent, restore_body, restore_head};
use hunkmail_engine::stored::packing::{pack, unpack};
use hunkmail_parse::Record;
use serde::{Deserialize, Serialize};

use crate::disk::blobs::BlobFile;
use crate::error::{Error, Result, damaged};

pub const PACK_FILE: &str = "records";
/// Showing a hit unpacks its whole block. Twice this size would save only 6% of the space.
const BLOCK_BYTES: usize = 40 << 10;
/// A reader unpacks all blocks up to this size into the same memory.
const KEPT_BYTES: usize = 512 << 10;

/// Where a content lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PackAddress {
    block: u64,
    position: u32,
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
struct PackBlock {
    heads: BlockParts,
    bodies: BlockParts,
}

impl PackBlock {
    fn bytes(&self) -> usize {
        self.heads.0.len() + self.bodies.0.len()
    }

    fn record(&self, position: u32, detail: Detail) -> Result<Record> {
        let mut record = restore_head(self.heads.get(position)?)?;
        if detail == Detail::Whole {
            restore_body(self.bodies.get(position)?, &mut record)?;
        }
        Ok(record)
    }
}

/// What a block holds.
pub struct BlockList {
    pub contents: Vec<PackAddress>,
    /// The offset of the next block.
    pub end: u64,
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

thread_local! {
    /// The last reader's buffers. A search spends more on fresh pages than on unpacking.
    static SPARE_BLOCK: Cell<PackBlock> = Cell::default();
}

impl PackReader {
    pub fn new(file: Arc<BlobFile>) -> PackReader {
        PackReader {
            file,
            block: SPARE_BLOCK.take(),
            loaded: None,
            bodies_at: None,
            packed: Vec::new(),
        }
    }

    /// The record, without its list and sources.
    pub fn record(&mut self, address: PackAddress, detail: Detail) -> Result<Record> {
        let record = self
            .block(address, detail)?
            .record(address.position, detail);
        if self.block.bytes() > KEPT_BYTES {
            // The block was a single large record, which should not stay in memory twice.
            (self.block, self.loaded, self.packed) = Default::default();
        }
        record
    }

    pub fn length(&self) -> u64 {
        self.file.length()
    }

    /// For a pack whose entries are lost.
    pub fn list_block(&mut self, offset: u64) -> Result<BlockList> {
        let bodies_at = self.file.read(offset, &mut self.packed)?;
        let end = self.file.read(bodies_at, &mut self.packed)?;
        let mut address = PackAddress {
            block: offset,
            position: 0,
            bytes: 0,
        };
        let block = self.block(address, Detail::Whole)?;
        let mut contents = Vec::new();
        while let Ok(head) = block.heads.get(address.position) {
            address.bytes = (head.len() + block.bodies.get(address.position)?.len()) as u32;
            contents.push(address);
            address.position += 1;
        }
        Ok(BlockList { contents, end })
    }

    fn block(&mut self, address: PackAddress, detail: Detail) -> Result<&PackBlock> {
        if self.loaded != Some(address.block) {
            self.loaded = None;
            self.bodies_at = Some(self.file.read(address.block, &mut self.packed)?);
            unpack(&self.packed, &mut self.block.heads.0)?;
            self.loaded = Some(address.block);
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

impl Drop for PackReader {
    fn drop(&mut self) {
        if self.block.bytes() <= KEPT_BYTES {
            SPARE_BLOCK.set(std::mem::take(&mut self.block));
        }
    }
}

/// Appends contents, and reads back those that it wrote or found.
pub struct PackWriter {
    reader: PackReader,
    open: PackBlock,
    open_count: u32,
}

impl PackWriter {
    pub fn open(generation: &Path, length: u64) -> Result<PackWriter> {
        let file = BlobFile::open_to_append(&generation.join(PACK_FILE), length)?;
        Ok(PackWriter {
            reader: PackReader::new(Arc::new(file)),
            open: PackBlock::default(),
            open_count: 0,
        })
    }

    pub fn file(&self) -> &Arc<BlobFile> {
        &self.reader.file
    }

    pub fn append(&mut self, content: StoredContent) -> Result<PackAddress> {
        if self.open.bytes() + content.bytes() > BLOCK_BYTES {
            self.close_block()?;
        }
        let address = PackAddress {
            block: self.file().length(),
            position: self.open_count,
            bytes: u32::try_from(content.bytes()).map_err(|_| Error::Full)?,
        };
        self.open.heads.push(&content.head);
        self.open.bodies.push(&content.body);
        self.open_count += 1;
        Ok(address)
    }

    /// Writes the block that is being filled.
    pub fn close_block(&mut self) -> Result<()> {
        if self.open_count > 0 {
            for parts in [&mut self.open.heads, &mut self.open.bodies] {
                self.reader.file.append(&pack(&parts.0)?)?;
                parts.0.clear();
                parts.0.shrink_to(2 * BLOCK_BYTES);
            }
            self.open_count = 0;
        }
        Ok(())
    }

    /// The whole record, without its list and sources.
    pub fn record(&mut self, address: PackAddress) -> Result<Record> {
        self.block(address)?.record(address.position, Detail::Whole)
    }

    /// Only its head.
    pub fn head(&mut self, address: PackAddress) -> Result<Record> {
        if address.block == self.file().length() {
            return self.open.record(address.position, Detail::Head);
        }
        self.reader.record(address, Detail::Head)
    }

    /// Whether exactly this content lies at the address.
    pub fn holds(&mut self, address: PackAddress, content: &StoredContent) -> Result<bool> {
        if address.bytes as usize != content.bytes() {
            return Ok(false);
        }
        let block = self.block(address)?;
        Ok(block.heads.get(address.position)? == content.head
            && block.bodies.get(address.position)? == content.body)
    }

    fn block(&mut self, address: PackAddress) -> Result<&PackBlock> {
        if address.block == self.file().length() {
            Ok(&self.open)
        } else {
            self.reader.block(address, Detail::Whole)
        }
    }
}
