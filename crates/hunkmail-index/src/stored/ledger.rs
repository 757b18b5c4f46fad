//! The ledger: what each input looked like when it was read, so that only changes are read again.

use std::cmp::Ordering;
use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use hunkmail_parse::Id;
use hunkmail_platform::{self as platform, FileExt, Moment};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::notices::Notices;
use super::rows::RowNumber;
use crate::derivation::DERIVATION_VERSION;

/// Enough of a mail's start to see that one still begins there.
const MAIL_START_BYTES: usize = 32;
const HASHED_AT_ONCE: usize = 64 << 10;

/// The stored path of a copy whose place damage has taken.
pub const UNKNOWN_SOURCE: &str = "(unknown)";

/// A file or git folder that has been read.
pub struct SourceFile {
    /// Relative to the archive, if it is inside it.
    pub path: PathBuf,
    pub(crate) state: LedgerEntry,
}

impl SourceFile {
    /// Why some or all of it gave no records.
    pub fn problem(&self) -> Option<&str> {
        self.state.problem.as_deref()
    }

    /// `None` if an earlier release read it, since that did not tell what it failed to understand.
    pub fn notices(&self) -> Option<Notices> {
        if self.state.derivation < DERIVATION_VERSION {
            return None;
        }
        Some(self.state.notices)
    }

    /// By the bytes of their paths, which is faster than by their components.
    pub(crate) fn order(&self, other: &SourceFile) -> Ordering {
        self.path.as_os_str().cmp(other.path.as_os_str())
    }
}

/// What is known of one input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LedgerEntry {
    /// It is no longer a source. Its number stays taken.
    pub is_gone: bool,
    /// It has been read to its end, or as far as it can be read.
    pub is_read: bool,
    /// The derivation version that read it.
    pub derivation: u32,
    /// Why some or all of it gave no records.
    pub problem: Option<String>,
    /// The reading broke off there, as in a compressed file that is cut short.
    pub is_cut_short: bool,
    /// All its copies are in these rows.
    pub rows: Range<RowNumber>,
    pub notices: Notices,

    /// For a file: what it looked like before it was read.
    pub stamp: Option<FileStamp>,
    pub resume: Option<Resume>,
    /// Counts the readings from the top.
    pub pass: u32,
    /// From this row on, copies of earlier passes wait to be dropped.
    pub sweep_from: Option<RowNumber>,
    /// What each attachment that its mails link looked like.
    pub attachments: Vec<String>,
    /// A name for each mail or stretch that could not be read, in order, so that each is reported
    /// once.
    pub failures: Vec<String>,

    /// For a git folder: the commit that was read of each epoch of an inbox, or of each branch of a
    /// repository.
    pub tips: Vec<String>,
    /// The mails that an inbox names and lacks, in order. Each run tries them again.
    pub missing_blobs: Vec<String>,
}

impl LedgerEntry {
    pub fn unread(derivation: u32) -> LedgerEntry {
        LedgerEntry {
            derivation,
            ..LedgerEntry::default()
        }
    }

    /// Makes the next run that finds it read all of it.
    pub fn forget_reading(&mut self) {
        self.is_read = false;
        self.resume = None;
        self.attachments.clear();
        self.tips.clear();
    }

    /// Its mails are named by hashes of their content, so one name is always one mail.
    pub fn is_in_git(&self) -> bool {
        !self.tips.is_empty()
    }

    pub fn include(&mut self, row: RowNumber) {
        if self.rows.is_empty() {
            self.rows = row..row + 1;
        } else {
            self.rows = self.rows.start.min(row)..self.rows.end.max(row + 1);
        }
    }

    pub fn sweep_from_row(&mut self, row: RowNumber) {
        self.sweep_from = Some(self.sweep_from.unwrap_or(row).min(row));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    pub bytes: u64,
    modified: Moment,
    pub changed: Moment,
}

impl FileStamp {
    pub fn of(metadata: &Metadata) -> FileStamp {
        FileStamp {
            bytes: metadata.len(),
            modified: platform::modified(metadata),
            changed: platform::changed(metadata),
        }
    }
}

/// Where to go on in an mbox that has grown: at its last mail, which may have been half written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resume {
    pub offset: u64,
    /// The records of that mail.
    pub ids: Vec<Id>,
    /// Of all that is before that mail, and of its start.
    pub fingerprint: u64,
}

/// Hashes a file from its top, in step with its reading. So each byte is hashed once, and an edit
/// behind the reader does not pass for what was read.
pub struct Fingerprinter {
    path: PathBuf,
    /// Most files are one mail, and are never opened here.
    file: Option<File>,
    hasher: Xxh3,
    hashed: u64,
    buffer: Vec<u8>,
}

impl Fingerprinter {
    pub fn new(path: &Path) -> Fingerprinter {
        Fingerprinter {
            path: path.into(),
            file: None,
            hasher: Xxh3::new(),
            hashed: 0,
            buffer: Vec::new(),
        }
    }

    /// Whether the file is as it was, up to that mail.
    pub fn fits(&mut self, resume: &Resume) -> bool {
        let Ok(start) = self.start_at(resume.offset) else {
            return false;
        };
        self.up_to(resume.offset, &start).ok() == Some(resume.fingerprint)
    }

    /// `None` unless the file has this mail at the offset, which a compressed one has not.
    pub fn at_mail(&mut self, offset: u64, mail: &[u8]) -> Option<u64> {
        let start = mail.first_chunk()?;
        if offset == 0 || self.start_at(offset).ok()? != *start {
            return None;
        }
        let fingerprint = self.up_to(offset, start).ok()?;
        // That spares reading it again for the next mail.
        self.hasher.update(mail);
        self.hashed += mail.len() as u64;
        Some(fingerprint)
    }

    fn start_at(&mut self, offset: u64) -> io::Result<[u8; MAIL_START_BYTES]> {
        let file = match &mut self.file {
            Some(file) => file,
            closed => closed.insert(File::open(&self.path)?),
        };
        let mut start = [0; MAIL_START_BYTES];
        file.read_exact_at(&mut start, offset)?;
        Ok(start)
    }

    fn up_to(&mut self, offset: u64, start: &[u8; MAIL_START_BYTES]) -> io::Result<u64> {
        let (Some(file), true) = (&self.file, self.hashed <= offset) else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        self.buffer.resize(HASHED_AT_ONCE, 0);
        while self.hashed < offset {
            let length = (offset - self.hashed).min(HASHED_AT_ONCE as u64);
            let piece = &mut self.buffer[..length as usize];
            file.read_exact_at(piece, self.hashed)?;
            self.hasher.update(piece);
            self.hashed += length;
        }
        Ok(xxh3_64_with_seed(start, self.hasher.digest()))
    }
}
