//! A segment's gram file: the lists of documents in slot order, then a header for each block of
//! slots, then the offset of each header and the end of the last.

use std::io::{self, Write};
use std::ops::Range;

use tantivy::directory::{FileSlice, TerminatingWrite, WritePtr};
use tantivy::index::SegmentComponent;
use tantivy::{DocId, HasLen, SegmentReader};

use super::{Gram, SLOTS_PER_TAG, TAGS, rice};

pub(super) const EXTENSION: &str = "grams";
pub(super) const SLOTS_PER_BLOCK: usize = 256;
pub(super) const BLOCKS: usize = TAGS.len() * SLOTS_PER_TAG / SLOTS_PER_BLOCK;
const OFFSET_BYTES: usize = size_of::<u64>();

/// A gram that a sixth of the records have narrows too little to be worth its list. In a small
/// segment that share says nothing yet.
fn is_too_common(count: usize, max_doc: DocId) -> bool {
    max_doc >= 4096 && count > max_doc as usize / 6
}

/// For each slot in use: its place in the block, its documents and their bytes. No bytes stand for all documents.
type Entries = Vec<(u8, u32, u32)>;

/// The lists of one block, encoded.
#[derive(Default)]
pub(super) struct Block {
    entries: Entries,
    lists: Vec<u8>,
}

impl Block {
    /// Slots must come in order.
    pub fn push(&mut self, slot: usize, docs: &[DocId], max_doc: DocId) {
        let start = self.lists.len();
        if !docs.is_empty() {
            if !is_too_common(docs.len(), max_doc) {
                rice::encode(docs, max_doc, &mut self.lists);
            }
            self.entries.push((
                (slot % SLOTS_PER_BLOCK) as u8,
                docs.len() as u32,
                (self.lists.len() - start) as u32,
            ));
        }
    }
}

pub(super) fn write(
    mut out: WritePtr,
    blocks: impl Iterator<Item = io::Result<Block>>,
) -> io::Result<()> {
    let (mut headers, mut header_ends, mut written) = (Vec::new(), vec![0], 0u64);
    for block in blocks {
        let Block { entries, lists } = block?;
        out.write_all(&lists)?;
        headers = postcard::to_extend(&(written, entries), headers).map_err(io::Error::other)?;
        header_ends.push(headers.len() as u64);
        written += lists.len() as u64;
    }
    out.write_all(&headers)?;
    header_ends
        .iter()
        .try_for_each(|end| out.write_all(&(written + end).to_le_bytes()))?;
    out.terminate()
}

/// Where one slot's documents are.
pub struct List {
    pub count: usize,
    bytes: Range<usize>,
}

pub struct GramFile {
    file: FileSlice,
    max_doc: DocId,
}

impl GramFile {
    pub fn open(segment: &SegmentReader) -> io::Result<GramFile> {
        let file = segment
            .open_read(SegmentComponent::Custom(EXTENSION.into()))
            .map_err(io::Error::other)?;
        Ok(GramFile {
            file,
            max_doc: segment.max_doc(),
        })
    }

    pub fn list(&self, gram: Gram) -> io::Result<Option<List>> {
        let slot = gram.slot();
        Ok(self
            .lists(slot / SLOTS_PER_BLOCK)?
            .find(|(own, _)| *own == slot % SLOTS_PER_BLOCK)
            .map(|(_, list)| list))
    }

    /// The list's documents, out of `among` or else all.
    pub fn docs(&self, list: &List, among: Option<&[DocId]>) -> io::Result<Vec<DocId>> {
        if list.bytes.is_empty() {
            return Ok(among.map_or_else(|| (0..self.max_doc).collect(), Vec::from));
        }
        let bytes = self.file.read_bytes_slice(list.bytes.clone())?;
        let docs = rice::decode(&bytes, list.count, self.max_doc);
        let Some(among) = among else {
            return Ok(docs.collect());
        };
        let mut among = among.iter().peekable();
        let is_among = |doc: &DocId| {
            while among.next_if(|other| *other < doc).is_some() {}
            among.peek() == Some(&doc)
        };
        Ok(docs.filter(is_among).collect())
    }

    /// Calls `each` with the place in the block and the documents of each slot that is in use.
    pub(super) fn read_block(
        &self,
        block: usize,
        mut each: impl FnMut(usize, &mut dyn Iterator<Item = DocId>),
    ) -> io::Result<()> {
        let lists: Vec<_> = self.lists(block)?.collect();
        let (Some((_, first)), Some((_, last))) = (lists.first(), lists.last()) else {
            return Ok(());
        };
        let bytes = self
            .file
            .read_bytes_slice(first.bytes.start..last.bytes.end)?;
        for (place, list) in &lists {
            match list.bytes.is_empty() {
                true => each(*place, &mut (0..self.max_doc)),
                false => each(
                    *place,
                    &mut rice::decode(
                        &bytes[list.bytes.start - first.bytes.start..],
                        list.count,
                        self.max_doc,
                    ),
                ),
            }
        }
        Ok(())
    }

    fn lists(&self, block: usize) -> io::Result<impl Iterator<Item = (usize, List)> + use<>> {
        let entry = self
            .file
            .len()
            .checked_sub((BLOCKS + 1 - block) * OFFSET_BYTES)
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        let offsets = self
            .file
            .read_bytes_slice(entry..entry + 2 * OFFSET_BYTES)?;
        let [start, end] =
            std::array::from_fn(|at| u64::from_le_bytes(offsets.as_chunks().0[at]) as usize);
        let (mut offset, entries): (usize, Entries) =
            postcard::from_bytes(&self.file.read_bytes_slice(start..end)?)
                .map_err(io::Error::other)?;
        Ok(entries.into_iter().map(move |(place, count, bytes)| {
            offset += bytes as usize;
            (
                place.into(),
                List {
                    count: count as usize,
                    bytes: offset - bytes as usize..offset,
                },
            )
        }))
    }
}
