//! The pack: every record, appended one after another and read by its offset.
//!
//! An entry is a header, the record's head as it is, and its body compressed. The head is all
//! that lists and statistics need, so they never decompress anything.

use std::cell::RefCell;
use std::fs::File;
use std::io::Write;
use std::mem::{swap, take};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use hunkmail_parse::{Hunk, Record};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Context, Result, damaged};

pub const PACK_FILE: &str = "records";
/// Lengths of head, stored body and unpacked body; checksums of head and body; checksum of these five.
const HEADER_BYTES: usize = 6 * 4;
const COMPRESSION_LEVEL: i32 = 1;
const KEPT_BUFFER_BYTES: usize = 256 << 10;
const WRITE_BUFFER_BYTES: usize = 1 << 20;

/// How much of a record to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Without message, notes, recipients, references and the files' content.
    Head,
    /// Everything.
    Whole,
}

#[derive(Default, Serialize, Deserialize)]
struct Body {
    message: String,
    notes: String,
    to: String,
    cc: String,
    references: Vec<String>,
    files: Vec<(Vec<Hunk>, Option<String>, Option<String>)>,
}

impl Body {
    /// Swaps these parts with the record's: it takes them out, or puts them back.
    fn exchange(&mut self, record: &mut Record) {
        swap(&mut self.message, &mut record.message);
        swap(&mut self.notes, &mut record.notes);
        swap(&mut self.to, &mut record.to);
        swap(&mut self.cc, &mut record.cc);
        swap(&mut self.references, &mut record.references);
        self.files.resize_with(record.files.len(), Default::default);
        for ((hunks, binary_patch, properties), file) in
            self.files.iter_mut().zip(&mut record.files)
        {
            swap(hunks, &mut file.hunks);
            swap(binary_patch, &mut file.binary_patch);
            swap(properties, &mut file.properties);
        }
    }
}

thread_local! {
    static COMPRESSOR: RefCell<zstd::bulk::Compressor<'static>> = RefCell::new(zstd::bulk::Compressor::new(COMPRESSION_LEVEL).unwrap_or_default());
    /// With a buffer that is used again, since a search spends more on fresh pages than on unpacking.
    static DECOMPRESSOR: RefCell<(zstd::bulk::Decompressor<'static>, Vec<u8>)> = RefCell::default();
}

fn checksum(bytes: &[u8]) -> u32 {
    xxh3_64(bytes) as u32
}

/// The record's entry. The record is as it was afterwards.
pub fn encode(record: &mut Record) -> Result<Vec<u8>> {
    let mut body = Body::default();
    body.exchange(record);
    let parts =
        postcard::to_stdvec(record).and_then(|head| Ok((head, postcard::to_stdvec(&body)?)));
    body.exchange(record);
    let (head, plain) = parts.map_err(damaged)?;
    let packed = COMPRESSOR
        .with_borrow_mut(|compressor| compressor.compress(&plain))
        .map_err(damaged)?;
    let header = [
        head.len() as u32,
        packed.len() as u32,
        plain.len() as u32,
        checksum(&head),
        checksum(&packed),
    ]
    .map(u32::to_le_bytes)
    .concat();
    Ok([
        &header[..],
        &checksum(&header).to_le_bytes(),
        &head,
        &packed,
    ]
    .concat())
}

fn unpack(packed: &[u8], plain_bytes: usize) -> Result<Body> {
    DECOMPRESSOR.with_borrow_mut(|(decompressor, plain)| {
        plain.reserve(plain_bytes.max(KEPT_BUFFER_BYTES));
        let body = decompressor
            .decompress_to_buffer(packed, plain)
            .map_err(damaged)
            .and_then(|_| postcard::from_bytes(plain).map_err(damaged));
        plain.clear();
        plain.shrink_to(KEPT_BUFFER_BYTES);
        body
    })
}

pub struct Pack {
    file: File,
    path: PathBuf,
    /// The length on disk, and the entries that wait to be written after it.
    written: u64,
    pending: Vec<u8>,
}

impl Pack {
    pub fn open(generation: &Path, length: u64) -> Result<Pack> {
        let path = generation.join(PACK_FILE);
        let file =
            File::open(&path).map_err(|error| damaged(format!("{}: {error}", path.display())))?;
        if file.metadata().at(&path)?.len() < length {
            return Err(damaged(format!("{} is cut short", path.display())));
        }
        Ok(Pack {
            file,
            path,
            written: length,
            pending: Vec::new(),
        })
    }

    /// Opens the pack for appending, and drops what an interrupted write left past `length`.
    pub fn open_to_append(generation: &Path, length: u64) -> Result<Pack> {
        let path = generation.join(PACK_FILE);
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .at(&path)?;
        file.set_len(length).at(&path)?;
        Ok(Pack {
            file,
            path,
            written: length,
            pending: Vec::new(),
        })
    }

    pub fn end(&self) -> u64 {
        self.written + self.pending.len() as u64
    }

    pub fn append(&mut self, entry: &[u8]) -> Result<()> {
        self.pending.extend_from_slice(entry);
        if self.pending.len() > WRITE_BUFFER_BYTES {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<()> {
        let pending = take(&mut self.pending);
        self.written += pending.len() as u64;
        self.file.write_all(&pending).at(&self.path)
    }

    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        self.file.sync_data().at(&self.path)
    }

    /// The record at this offset, and the length of its entry.
    pub fn read(&self, offset: u64, detail: Detail) -> Result<(Record, u64)> {
        let mismatch = || {
            damaged(format!(
                "a checksum in {} does not match",
                self.path.display()
            ))
        };
        // One read of a typical size is cheaper than a read of the header and another of the rest.
        let mut entry = Vec::new();
        self.read_up_to(
            offset,
            if detail == Detail::Head { 1024 } else { 4096 },
            &mut entry,
        )?;
        let header = entry.first_chunk::<HEADER_BYTES>().ok_or_else(mismatch)?;
        let [
            head_bytes,
            packed_bytes,
            plain_bytes,
            head_sum,
            packed_sum,
            header_sum,
        ] = std::array::from_fn(|at| u32::from_le_bytes(header.as_chunks().0[at]));
        if checksum(&header[..HEADER_BYTES - 4]) != header_sum {
            return Err(mismatch());
        }
        let head = HEADER_BYTES..HEADER_BYTES + head_bytes as usize;
        let packed = head.end..head.end + packed_bytes as usize;
        self.read_up_to(
            offset,
            if detail == Detail::Head {
                head.end
            } else {
                packed.end
            },
            &mut entry,
        )?;
        let verified = |range, sum| {
            entry
                .get(range)
                .filter(|bytes: &&[u8]| checksum(bytes) == sum)
                .ok_or_else(mismatch)
        };
        let mut record = postcard::from_bytes(verified(head, head_sum)?).map_err(damaged)?;
        if detail == Detail::Whole {
            let packed = verified(packed.clone(), packed_sum)?;
            unpack(packed, plain_bytes as usize)?.exchange(&mut record);
        }
        Ok((record, packed.end as u64))
    }

    /// Extends `entry` to `length` bytes from `offset`, or as far as there are any.
    fn read_up_to(&self, offset: u64, length: usize, entry: &mut Vec<u8>) -> Result<()> {
        let have = entry.len();
        if let Some(start) = offset.checked_sub(self.written) {
            entry.extend(
                self.pending
                    .iter()
                    .skip(start as usize)
                    .take(length)
                    .skip(have),
            );
            return Ok(());
        }
        entry.resize(length.min((self.written - offset) as usize).max(have), 0);
        self.file
            .read_exact_at(&mut entry[have..], offset + have as u64)
            .at(&self.path)
    }
}
