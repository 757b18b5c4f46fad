//! A tantivy directory in which every page has a checksum that is verified on each read.
//!
//! tantivy's own checksums cover whole files, which a search cannot afford to read. Without
//! these, a flipped bit in a posting list would be a wrong answer or a panic.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tantivy::HasLen;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, Directory, DirectoryLock, FileHandle, Lock, OwnedBytes, TerminatingWrite,
    WatchCallback, WatchHandle, WritePtr,
};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const PAGE: usize = 4096;
const SUM: usize = 8;
/// tantivy's list of its own files. The writer finds stale files from the commit instead.
const UNUSED_FILE: &str = ".managed.json";

/// The last page is the only one that is not full, so a file that was cut short never verifies.
fn checksum(page: &[u8], number: usize) -> [u8; SUM] {
    xxh3_64_with_seed(page, number as u64).to_le_bytes()
}

/// The bytes as a checked file holds them.
pub fn seal(bytes: &[u8]) -> Vec<u8> {
    let pages = (0..=bytes.len() / PAGE).map(|number| {
        (
            number,
            &bytes[number * PAGE..bytes.len().min((number + 1) * PAGE)],
        )
    });
    pages
        .flat_map(|(number, page)| [page.to_vec(), checksum(page, number).to_vec()])
        .flatten()
        .collect()
}

#[derive(Debug)]
pub struct CheckedFile {
    file: File,
    path: PathBuf,
    stored_bytes: usize,
}

impl CheckedFile {
    pub fn open(path: &Path) -> io::Result<CheckedFile> {
        let file = File::open(path)?;
        let checked = CheckedFile {
            stored_bytes: file.metadata()?.len() as usize,
            file,
            path: path.into(),
        };
        if checked.stored_bytes % (PAGE + SUM) < SUM {
            Err(checked.mismatch())
        } else {
            Ok(checked)
        }
    }

    pub fn read(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        if range.end > self.len() || range.start > range.end {
            return Err(self.mismatch());
        }
        let (first, last) = (
            range.start / PAGE,
            range.end.saturating_sub(1).max(range.start) / PAGE,
        );
        let start = first * (PAGE + SUM);
        let mut bytes = vec![0; self.stored_bytes.min((last + 1) * (PAGE + SUM)) - start];
        self.file.read_exact_at(&mut bytes, start as u64)?;
        for index in 0..=last - first {
            let stored = index * (PAGE + SUM)..bytes.len().min((index + 1) * (PAGE + SUM));
            let page = stored.start..stored.end - SUM;
            if checksum(&bytes[page.clone()], first + index) != bytes[page.end..stored.end] {
                return Err(self.mismatch());
            }
            bytes.copy_within(page, index * PAGE);
        }
        Ok(OwnedBytes::new(bytes).slice(range.start - first * PAGE..range.end - first * PAGE))
    }

    pub fn read_all(&self) -> io::Result<OwnedBytes> {
        self.read(0..self.len())
    }

    fn mismatch(&self) -> io::Error {
        io::Error::new(
            ErrorKind::InvalidData,
            format!("a checksum in {} does not match", self.path.display()),
        )
    }
}

impl HasLen for CheckedFile {
    fn len(&self) -> usize {
        self.stored_bytes - (self.stored_bytes / (PAGE + SUM) + 1) * SUM
    }
}

impl FileHandle for CheckedFile {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        self.read(range)
    }
}

struct CheckedWriter {
    file: BufWriter<File>,
    page: Vec<u8>,
    pages_written: usize,
    folder: CheckedFolder,
}

impl CheckedWriter {
    fn write_page(&mut self) -> io::Result<()> {
        self.page.extend(checksum(&self.page, self.pages_written));
        self.pages_written += 1;
        let written = self.file.write_all(&self.page);
        self.page.clear();
        self.folder.note(written)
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

    /// Nothing reads a file before it is terminated.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for CheckedWriter {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        self.write_page()?;
        self.folder.note(
            self.file
                .flush()
                .and_then(|()| self.file.get_ref().sync_data()),
        )
    }
}

#[derive(Clone, Debug)]
pub struct CheckedFolder {
    root: PathBuf,
    /// tantivy reports a failure in one of its threads without the cause, so it is kept here.
    first_failure: Arc<OnceLock<String>>,
}

impl CheckedFolder {
    pub fn new(root: &Path) -> CheckedFolder {
        CheckedFolder {
            root: root.into(),
            first_failure: Arc::default(),
        }
    }

    pub fn write_error(&self, fallback: impl ToString) -> crate::Error {
        crate::Error::Write {
            path: self.root.clone(),
            cause: self
                .first_failure
                .get()
                .cloned()
                .unwrap_or(fallback.to_string()),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.first_failure.get().is_some()
    }

    fn note<T>(&self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| _ = self.first_failure.set(error.to_string()))
    }

    fn open(&self, name: &Path) -> Result<CheckedFile, OpenReadError> {
        let path = self.root.join(name);
        CheckedFile::open(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => OpenReadError::FileDoesNotExist(path),
            _ => OpenReadError::wrap_io_error(error, path),
        })
    }
}

impl Directory for CheckedFolder {
    fn get_file_handle(&self, name: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.open(name)?))
    }

    fn delete(&self, name: &Path) -> Result<(), DeleteError> {
        fs::remove_file(self.root.join(name)).map_err(|error| DeleteError::IoError {
            io_error: Arc::new(error),
            filepath: name.into(),
        })
    }

    fn exists(&self, name: &Path) -> Result<bool, OpenReadError> {
        Ok(self.root.join(name).exists())
    }

    fn open_write(&self, name: &Path) -> Result<WritePtr, OpenWriteError> {
        let file = self
            .note(File::create_new(self.root.join(name)))
            .map_err(|error| OpenWriteError::wrap_io_error(error, name.into()))?;
        let file = BufWriter::with_capacity(64 << 10, file);
        Ok(BufWriter::new(Box::new(CheckedWriter {
            file,
            page: Vec::new(),
            pages_written: 0,
            folder: self.clone(),
        })))
    }

    fn atomic_read(&self, name: &Path) -> Result<Vec<u8>, OpenReadError> {
        Ok(self
            .open(name)?
            .read_all()
            .map_err(|error| OpenReadError::wrap_io_error(error, name.into()))?
            .to_vec())
    }

    fn atomic_write(&self, name: &Path, bytes: &[u8]) -> io::Result<()> {
        if name == Path::new(UNUSED_FILE) {
            Ok(())
        } else {
            self.note(super::replace(&self.root.join(name), &seal(bytes)))
        }
    }

    fn sync_directory(&self) -> io::Result<()> {
        super::sync_folder(&self.root)
    }

    /// The archive's own lock keeps writers apart, and readers need none.
    fn acquire_lock(&self, _: &Lock) -> Result<DirectoryLock, LockError> {
        Ok(Box::new(()).into())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
