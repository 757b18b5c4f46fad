//! A file in which every page has a checksum that is verified on each read.
//!
//! tantivy's own checksums cover whole files, which a search cannot afford to read. Without
//! these, a flipped bit in a posting list would be a wrong answer or a panic.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use hunkmail_platform::FileExt;
use tantivy::HasLen;
use tantivy::directory::{AntiCallToken, FileHandle, OwnedBytes, TerminatingWrite};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const PAGE: usize = 4096;
const SUM: usize = 8;
const STORED_PAGE: usize = PAGE + SUM;
/// tantivy reads a footer, and a merge reads posting lists, in many small steps.
const KEPT_PAGES: usize = 16;

/// The last page is the only one that is not full, so a file that was cut short never verifies.
fn checksum(page: &[u8], number: usize) -> [u8; SUM] {
    xxh3_64_with_seed(page, number as u64).to_le_bytes()
}

fn mismatch() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "a checksum does not match")
}

/// The bytes as a checked file holds them.
pub fn seal(bytes: &[u8]) -> Vec<u8> {
    let mut sealed = Vec::new();
    for number in 0..=bytes.len() / PAGE {
        let page = &bytes[number * PAGE..bytes.len().min((number + 1) * PAGE)];
        sealed.extend_from_slice(page);
        sealed.extend(checksum(page, number));
    }
    sealed
}

#[derive(Debug)]
pub struct CheckedFile {
    file: File,
    stored_bytes: usize,
    is_length_verified: AtomicBool,
    recent: Mutex<VecDeque<VerifiedPage>>,
}

#[derive(Debug)]
struct VerifiedPage {
    number: usize,
    bytes: OwnedBytes,
}

impl CheckedFile {
    pub fn open(path: &Path) -> io::Result<CheckedFile> {
        let file = File::open(path)?;
        let stored_bytes = file.metadata()?.len() as usize;
        if stored_bytes % STORED_PAGE < SUM {
            return Err(mismatch());
        }
        Ok(CheckedFile {
            file,
            stored_bytes,
            is_length_verified: AtomicBool::new(false),
            recent: Mutex::default(),
        })
    }

    pub fn stored_bytes(&self) -> u64 {
        self.stored_bytes as u64
    }

    pub fn read(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        if range.end > self.len() || range.start > range.end {
            return Err(mismatch());
        }
        // Only the last page shows that the file was cut short, and readers count from its end.
        if !self.is_length_verified.load(Ordering::Relaxed) {
            self.page(self.len() / PAGE)?;
            self.is_length_verified.store(true, Ordering::Relaxed);
        }
        let first = range.start / PAGE;
        let last = first.max(range.end.saturating_sub(1) / PAGE);
        let pages = if first == last {
            self.page(first)?
        } else {
            self.read_pages(first..last + 1)?
        };
        Ok(pages.slice(range.start - first * PAGE..range.end - first * PAGE))
    }

    pub fn read_all(&self) -> io::Result<OwnedBytes> {
        self.read(0..self.len())
    }

    /// Reads every page.
    pub fn verify(&self) -> io::Result<()> {
        const PAGES_AT_ONCE: usize = 256;
        let pages = self.stored_bytes.div_ceil(STORED_PAGE);
        for first in (0..pages).step_by(PAGES_AT_ONCE) {
            self.read_pages(first..pages.min(first + PAGES_AT_ONCE))?;
        }
        Ok(())
    }

    fn page(&self, number: usize) -> io::Result<OwnedBytes> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let position = recent.iter().position(|page| page.number == number);
        let bytes = match position.and_then(|position| recent.remove(position)) {
            Some(page) => page.bytes,
            None => self.read_pages(number..number + 1)?,
        };
        recent.truncate(KEPT_PAGES - 1);
        recent.push_front(VerifiedPage {
            number,
            bytes: bytes.clone(),
        });
        Ok(bytes)
    }

    /// The pages' content, moved together over their checksums.
    fn read_pages(&self, pages: Range<usize>) -> io::Result<OwnedBytes> {
        let start = pages.start * STORED_PAGE;
        let mut bytes = vec![0; self.stored_bytes.min(pages.end * STORED_PAGE) - start];
        self.file.read_exact_at(&mut bytes, start as u64)?;
        for (position, number) in pages.enumerate() {
            let end = bytes.len().min((position + 1) * STORED_PAGE);
            let content = position * STORED_PAGE..end - SUM;
            if checksum(&bytes[content.clone()], number) != bytes[content.end..end] {
                return Err(mismatch());
            }
            bytes.copy_within(content, position * PAGE);
        }
        Ok(OwnedBytes::new(bytes))
    }
}

impl HasLen for CheckedFile {
    fn len(&self) -> usize {
        self.stored_bytes - (self.stored_bytes / STORED_PAGE + 1) * SUM
    }
}

impl FileHandle for CheckedFile {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        self.read(range)
    }
}

pub struct CheckedWriter {
    file: BufWriter<File>,
    page: Vec<u8>,
    pages_written: usize,
}

impl CheckedWriter {
    pub fn create(path: &Path) -> io::Result<CheckedWriter> {
        Ok(CheckedWriter {
            file: BufWriter::with_capacity(64 << 10, File::create_new(path)?),
            page: Vec::new(),
            pages_written: 0,
        })
    }

    /// Writes the last page, and syncs the file.
    pub fn finish(&mut self) -> io::Result<()> {
        self.write_page()?;
        self.file.flush()?;
        self.file.get_ref().sync_data()
    }

    fn write_page(&mut self) -> io::Result<()> {
        self.file.write_all(&self.page)?;
        self.file
            .write_all(&checksum(&self.page, self.pages_written))?;
        self.pages_written += 1;
        self.page.clear();
        Ok(())
    }
}

impl Write for CheckedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(PAGE - self.page.len());
        self.page.extend_from_slice(&bytes[..count]);
        if self.page.len() == PAGE {
            self.write_page()?;
        }
        Ok(count)
    }

    /// Nothing reads a file before it is finished.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for CheckedWriter {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        self.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::{CheckedFile, PAGE, seal};

    #[test]
    fn no_part_of_a_file_that_is_cut_short_can_be_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let whole = seal(&[7; 2 * PAGE + 20]);
        let read_start = |length| {
            std::fs::write(&path, &whole[..length]).unwrap();
            CheckedFile::open(&path)?.read(0..1)
        };
        assert_eq!(*read_start(whole.len()).unwrap(), [7]);
        for length in (PAGE..PAGE + 40).chain(2 * PAGE..whole.len()) {
            assert!(read_start(length).is_err(), "{length}");
        }
    }
}
