//! A file that is only ever appended to, in pieces that each have a checksum.
//!
//! A blob is its length, its checksum and its bytes, and is named by its offset. The manifest says
//! how much of the file counts, so a reader never sees what an unfinished write added.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use hunkmail_platform::FileExt;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::{AtPath, Error, Result, damaged};

const HEADER_BYTES: usize = 8;
/// Most blobs are this small, and so take one system call together with their header.
const FIRST_READ_BYTES: usize = 4096;

pub struct BlobFile {
    file: File,
    path: PathBuf,
    length: AtomicU64,
}

/// The offset is part of it, so that a wrong pointer to a sound blob cannot pass.
fn checksum(bytes: &[u8], offset: u64) -> u32 {
    xxh3_64_with_seed(bytes, offset) as u32
}

impl BlobFile {
    pub fn open(path: &Path, length: u64) -> Result<BlobFile> {
        let file = BlobFile::open_up_to(path, length)?;
        if file.length() < length {
            return Err(damaged(format!("{} is cut short", path.display())));
        }
        Ok(file)
    }

    /// For a file that may have been cut short.
    pub fn open_up_to(path: &Path, length: u64) -> Result<BlobFile> {
        let file = File::open(path).in_index(path)?;
        let length = length.min(file.metadata().at(path)?.len());
        Ok(BlobFile::new(file, path, length))
    }

    /// Drops what an interrupted write left past `length`.
    pub fn open_to_append(path: &Path, length: u64) -> Result<BlobFile> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let file = options.open(path).at(path)?;
        if file.metadata().at(path)?.len() > length {
            file.set_len(length).at(path)?;
        }
        Ok(BlobFile::new(file, path, length))
    }

    fn new(file: File, path: &Path, length: u64) -> BlobFile {
        BlobFile {
            file,
            path: path.into(),
            length: length.into(),
        }
    }

    /// Also the offset that the next blob gets.
    pub fn length(&self) -> u64 {
        self.length.load(Ordering::Relaxed)
    }

    /// Returns the blob's offset. Only one thread may append.
    pub fn append(&self, bytes: &[u8]) -> Result<u64> {
        let offset = self.length();
        let length = u32::try_from(bytes.len()).map_err(|_| Error::Full)?;
        let header = [length, checksum(bytes, offset)].map(u32::to_le_bytes);
        let blob = [header.as_flattened(), bytes].concat();
        self.file.write_all_at(&blob, offset).at(&self.path)?;
        self.length.fetch_add(blob.len() as u64, Ordering::Relaxed);
        Ok(offset)
    }

    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().at(&self.path)
    }

    /// Puts the blob into `bytes`, and returns the offset of the next one.
    pub fn read(&self, offset: u64, bytes: &mut Vec<u8>) -> Result<u64> {
        let mut first = [0; FIRST_READ_BYTES];
        let left = self.length().saturating_sub(offset);
        let first = &mut first[..left.min(FIRST_READ_BYTES as u64) as usize];
        self.read_at(offset, first)?;
        let ([length, expected, ..], _) = first.as_chunks() else {
            return Err(self.mismatch());
        };
        let [length, expected] = [*length, *expected].map(u32::from_le_bytes);
        let end = offset + HEADER_BYTES as u64 + u64::from(length);
        if end > self.length() {
            return Err(self.mismatch());
        }
        bytes.resize(length as usize, 0);
        let (start, rest) = bytes.split_at_mut((length as usize).min(first.len() - HEADER_BYTES));
        start.copy_from_slice(&first[HEADER_BYTES..][..start.len()]);
        self.read_at(end - rest.len() as u64, rest)?;
        if checksum(bytes, offset) != expected {
            return Err(self.mismatch());
        }
        Ok(end)
    }

    /// Reads every blob.
    pub fn verify(&self) -> Result<()> {
        let mut bytes = Vec::new();
        let mut offset = 0;
        while offset < self.length() {
            offset = self.read(offset, &mut bytes)?;
        }
        Ok(())
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.file.read_exact_at(bytes, offset).in_index(&self.path)
    }

    fn mismatch(&self) -> Error {
        damaged(format!(
            "{}: a checksum does not match",
            self.path.display()
        ))
    }
}
