//! The pack while it is written. Its blocks are compressed on all cores, and appended in order.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use hunkmail_engine::Detail;
use hunkmail_engine::stored::content::StoredContent;
use hunkmail_parse::Record;

use crate::disk::blobs::BlobFile;
use crate::disk::table::{TableWriter, Tables};
use crate::error::{Error, Result, damaged};
use crate::stored::pack::{PACK_FILE, PackAddress, PackBlock, PackReader};
use crate::stored::tables::BLOCK_OFFSETS;

/// Showing a hit unpacks its whole block. Twice this size would save only 6% of the space.
const BLOCK_BYTES: usize = 40 << 10;
/// A block waits its turn behind the mail that is being parsed, so this is about as much.
const BYTES_UNDER_WAY: usize = 4 << 20;

/// Appends contents, and reads back those that it wrote or found.
pub struct PackWriter {
    reader: PackReader,
    /// Of the blocks in the file.
    offsets: TableWriter<u64>,
    /// The blocks that follow those.
    under_way: VecDeque<ClosedBlock>,
    bytes_under_way: usize,
    /// The last block, which is being filled.
    open: PackBlock,
    open_count: u32,
}

struct ClosedBlock {
    plain: Arc<PackBlock>,
    compressed: Receiver<Result<[Vec<u8>; 2]>>,
}

impl PackWriter {
    pub fn open(generation: &Path, length: u64, tables: &Tables) -> Result<PackWriter> {
        let file = BlobFile::open_to_append(&generation.join(PACK_FILE), length)?;
        Ok(PackWriter {
            reader: PackReader::new(Arc::new(file)),
            offsets: TableWriter::new(tables, BLOCK_OFFSETS),
            under_way: VecDeque::new(),
            bytes_under_way: 0,
            open: PackBlock::default(),
            open_count: 0,
        })
    }

    pub fn file(&self) -> &Arc<BlobFile> {
        self.reader.file()
    }

    pub fn append(&mut self, content: StoredContent) -> Result<PackAddress> {
        if self.open.bytes() + content.bytes() > BLOCK_BYTES {
            self.close_block();
            self.write_blocks_down_to(BYTES_UNDER_WAY)?;
        }
        let address = PackAddress {
            block: u64::from(self.offsets.len()) + self.under_way.len() as u64,
            position: self.open_count,
            bytes: u32::try_from(content.bytes()).map_err(|_| Error::Full)?,
        };
        self.open.push(&content);
        self.open_count += 1;
        Ok(address)
    }

    /// Writes all blocks to the file, and their offsets to the tables.
    pub fn flush(&mut self, tables: &mut Tables) -> Result<()> {
        self.close_block();
        self.write_blocks_down_to(0)?;
        self.offsets.save(tables)
    }

    fn close_block(&mut self) {
        if std::mem::take(&mut self.open_count) == 0 {
            return;
        }
        let next = PackBlock::with_capacity(BLOCK_BYTES);
        let plain = Arc::new(std::mem::replace(&mut self.open, next));
        let (sender, compressed) = mpsc::sync_channel(1);
        let block = plain.clone();
        // Nobody listens any more after a failed write.
        rayon::spawn(move || _ = sender.send(block.compress()));
        self.bytes_under_way += plain.bytes();
        self.under_way.push_back(ClosedBlock { plain, compressed });
    }

    fn write_blocks_down_to(&mut self, bytes_left: usize) -> Result<()> {
        while self.bytes_under_way > bytes_left
            && let Some(block) = self.under_way.pop_front()
        {
            self.bytes_under_way -= block.plain.bytes();
            let [heads, bodies] = block.compressed.recv().map_err(damaged)??;
            let offset = self.file().append(&heads)?;
            self.file().append(&bodies)?;
            self.offsets.push(offset)?;
        }
        Ok(())
    }

    /// The whole record, without its list and sources.
    pub fn record(&mut self, address: PackAddress) -> Result<Record> {
        let block = self.block(address, Detail::Whole)?;
        block.record(address.position, Detail::Whole)
    }

    /// Only its head.
    pub fn head(&mut self, address: PackAddress) -> Result<Record> {
        let block = self.block(address, Detail::Head)?;
        block.record(address.position, Detail::Head)
    }

    /// Whether exactly this content lies at the address.
    pub fn holds(&mut self, address: PackAddress, content: &StoredContent) -> Result<bool> {
        if address.bytes as usize != content.bytes() {
            return Ok(false);
        }
        let block = self.block(address, Detail::Whole)?;
        block.holds(address.position, content)
    }

    fn block(&mut self, address: PackAddress, detail: Detail) -> Result<&PackBlock> {
        let Some(unwritten) = address.block.checked_sub(self.offsets.len().into()) else {
            let offset = *self.offsets.get(address.block as u32)?;
            return self.reader.block(offset, detail);
        };
        match self.under_way.get(unwritten as usize) {
            Some(block) => Ok(&block.plain),
            None => Ok(&self.open),
        }
    }
}
