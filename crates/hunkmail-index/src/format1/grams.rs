//! Format 1's gram file: the lists of documents in slot order, then a header for each block of
//! 256 slots, then the offset of each header and the end of the last.

use std::io;

use hunkmail_engine::stored::grams::for_each_hash;
use hunkmail_query::Text;
use tantivy::directory::FileSlice;
use tantivy::{DocId, HasLen};

use crate::segment::grams::rice;

const FIELDS: usize = 13;
const SLOTS_A_FIELD: usize = 1 << 16;
const SLOTS_A_BLOCK: usize = 256;
const BLOCKS: usize = FIELDS * SLOTS_A_FIELD / SLOTS_A_BLOCK;
const OFFSET_BYTES: usize = size_of::<u64>();

/// The numbers of the fields that cover a text. Only the texts that are costly to scan are here.
pub fn fields_covering(text: Text) -> Option<&'static [usize]> {
    const ADDED: usize = 0;
    const REMOVED: usize = 1;
    const CONTEXT: usize = 2;
    const FUNCTION: usize = 3;
    const PATH: usize = 4;
    const AUTHOR: usize = 5;
    const TITLE: usize = 7;
    const PROSE: usize = 8;
    match text {
        Text::Added => Some(&[ADDED]),
        Text::Removed => Some(&[REMOVED]),
        Text::Changed => Some(&[ADDED, REMOVED]),
        Text::Context => Some(&[CONTEXT]),
        Text::Path => Some(&[PATH]),
        Text::Author => Some(&[AUTHOR]),
        Text::Title | Text::Subject => Some(&[TITLE]),
        Text::Message | Text::Trailer | Text::Quoted => Some(&[PROSE]),
        Text::Body | Text::Unquoted => Some(&[PROSE, ADDED, REMOVED, CONTEXT, FUNCTION, PATH]),
        _ => None,
    }
}

#[derive(serde::Deserialize)]
struct BlockHeader {
    first_list: usize,
    slots: Vec<UsedSlot>,
}

#[derive(serde::Deserialize)]
struct UsedSlot {
    position: u8,
    docs: usize,
    /// A list without bytes stands for all documents.
    bytes: usize,
}

pub struct GramFile {
    pub file: FileSlice,
    pub max_doc: DocId,
}

impl GramFile {
    /// For each document, whether it has all the string's trigrams in the field.
    pub fn containing(&self, field: usize, string: &str) -> io::Result<Vec<bool>> {
        let mut slots = Vec::new();
        for_each_hash(string, |hash| {
            slots.push(field * SLOTS_A_FIELD + usize::from(hash))
        });
        let mut has_all = vec![true; self.max_doc as usize];
        for slot in slots {
            for (has_all, has) in has_all.iter_mut().zip(self.filling(slot)?) {
                *has_all &= has;
            }
        }
        Ok(has_all)
    }

    fn filling(&self, slot: usize) -> io::Result<Vec<bool>> {
        let mut fills = vec![false; self.max_doc as usize];
        let header = self.header(slot / SLOTS_A_BLOCK)?;
        let mut offset = header.first_list;
        for used in header.slots {
            if usize::from(used.position) != slot % SLOTS_A_BLOCK {
                offset += used.bytes;
            } else if used.bytes == 0 {
                fills.fill(true);
            } else {
                let code = self.file.read_bytes_slice(offset..offset + used.bytes)?;
                let all = 0..self.max_doc;
                rice::decode(&code, used.docs, &all, |doc| fills[doc as usize] = true);
            }
        }
        Ok(fills)
    }

    fn header(&self, block: usize) -> io::Result<BlockHeader> {
        let from_end = (BLOCKS + 1 - block) * OFFSET_BYTES;
        let at = self.file.len().checked_sub(from_end);
        let at = at.ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut offsets = self.file.read_bytes_slice(at..at + 2 * OFFSET_BYTES)?;
        let range = offsets.read_u64() as usize..offsets.read_u64() as usize;
        postcard::from_bytes(&self.file.read_bytes_slice(range)?).map_err(io::Error::other)
    }
}
