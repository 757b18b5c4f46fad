//! The ledger: what each file or inbox looked like when it was read, so that only changes are
//! read again.

use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use hunkmail_parse::Id;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::notices::Notices;
use super::rows::Row;

/// Enough of a mail's start to see that one still begins there.
pub const MAIL_START_BYTES: usize = 32;
const SAMPLES: u64 = 256;
const SAMPLE_BYTES: u64 = 16 << 10;

/// What is known of one file or inbox.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UnitState {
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
    /// All its sightings are in these rows.
    pub rows: Range<Row>,
    pub notices: Notices,

    /// For a file: what it looked like before it was read.
    pub stamp: Option<Stamp>,
    pub resume: Option<Resume>,
    /// Counts the readings from the top.
    pub pass: u32,
    /// From this row on, sightings of earlier passes wait to be dropped.
    pub doubted_from: Option<Row>,

    /// For an inbox: the newest commit of each epoch.
    pub heads: Vec<String>,
    /// The blobs that it names and does not have, in order. Only these are tried again.
    pub missing: Vec<String>,
}

impl UnitState {
    pub fn unread(derivation: u32) -> UnitState {
        UnitState {
            derivation,
            ..UnitState::default()
        }
    }

    pub fn include(&mut self, row: Row) {
        if self.rows.is_empty() {
            self.rows = row..row + 1;
        } else {
            self.rows = self.rows.start.min(row)..self.rows.end.max(row + 1);
        }
    }

    pub fn doubt_from(&mut self, row: Row) {
        self.doubted_from = Some(self.doubted_from.unwrap_or(row).min(row));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub bytes: u64,
    modified: Moment,
    /// Unlike the modification time, no tool can set this back.
    changed: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Moment {
    seconds: i64,
    nanoseconds: i64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        Stamp {
            bytes: metadata.len(),
            modified: Moment {
                seconds: metadata.mtime(),
                nanoseconds: metadata.mtime_nsec(),
            },
            changed: Moment {
                seconds: metadata.ctime(),
                nanoseconds: metadata.ctime_nsec(),
            },
        }
    }
}

/// Where to go on in an mbox that has grown: at its last mail, which may have been half written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resume {
    pub offset: u64,
    /// The records of that mail.
    pub ids: Vec<Id>,
    fingerprint: u64,
}

impl Resume {
    /// `None` unless the file has, at `offset`, the mail that begins with `mail_start`.
    pub fn new(path: &Path, offset: u64, mail_start: &[u8], ids: Vec<Id>) -> Option<Resume> {
        let file = File::open(path).ok()?;
        let fingerprint = fingerprint(&file, offset).ok()?;
        let mut found = [0; MAIL_START_BYTES];
        file.read_exact_at(&mut found, offset).ok()?;
        if found != mail_start {
            return None;
        }
        Some(Resume {
            offset,
            ids,
            fingerprint,
        })
    }

    pub fn still_fits(&self, path: &Path) -> bool {
        let Ok(file) = File::open(path) else {
            return false;
        };
        fingerprint(&file, self.offset).ok() == Some(self.fingerprint)
    }
}

/// Hashes the file up to a mail's start: all of it up to 4 MiB, and even samples beyond that.
/// An edit that changes any length shifts the last sample.
fn fingerprint(file: &File, offset: u64) -> io::Result<u64> {
    let end = offset + MAIL_START_BYTES as u64;
    let mut sample = vec![0; SAMPLE_BYTES.min(end) as usize];
    let last_start = end - sample.len() as u64;
    let step = SAMPLE_BYTES.max(end / SAMPLES) as usize;
    let mut hasher = Xxh3::new();
    for start in (0..last_start).step_by(step).chain([last_start]) {
        file.read_exact_at(&mut sample, start)?;
        hasher.update(&sample);
    }
    Ok(hasher.digest())
}
