//! The ledger: what each source file looked like when it was read, so that only changes are read again.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use hunkmail_parse::Id;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::checked::{CheckedFile, seal};
use crate::error::{Context, Result, damaged};

pub const LEDGER_PREFIX: &str = "ledger-";

/// By stored path.
pub type Ledger = HashMap<OsString, Entry>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entry {
    /// `None` until the file has been read to its end.
    pub stamp: Option<Stamp>,
    pub resume: Option<Resume>,
    /// For a public-inbox, the newest commit of each epoch.
    pub heads: Vec<String>,
    /// Why some or all of the file gave no records.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub bytes: u64,
    modified: (i64, i64),
    /// Unlike the modification time, no tool can set this back.
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        Stamp {
            bytes: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

/// Where to go on in an mbox that has grown: at its last mail, which may have been half written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resume {
    pub offset: u64,
    /// The records of that mail.
    pub ids: Vec<Id>,
    fingerprint: u64,
}

/// Enough of a mail's start to see that one still begins there.
pub const MAIL_START_BYTES: usize = 32;
const SAMPLES: u64 = 256;
const SAMPLE_BYTES: u64 = 16 << 10;

impl Resume {
    /// `None` unless the file has, at `offset`, the mail that begins with `mail_start`.
    pub fn new(path: &Path, offset: u64, mail_start: &[u8], ids: Vec<Id>) -> Option<Resume> {
        let mut found = [0; MAIL_START_BYTES];
        let file = File::open(path).ok()?;
        let fingerprint = fingerprint(&file, offset).ok()?;
        file.read_exact_at(&mut found, offset).ok()?;
        (found == mail_start).then_some(Resume {
            offset,
            ids,
            fingerprint,
        })
    }

    pub fn still_fits(&self, path: &Path) -> bool {
        File::open(path)
            .and_then(|file| fingerprint(&file, self.offset))
            .is_ok_and(|now| now == self.fingerprint)
    }
}

/// Hashes the file up to a mail's start: all of it up to 4 MiB, and even samples beyond that.
/// An edit that changes any length shifts the last sample.
fn fingerprint(file: &File, offset: u64) -> io::Result<u64> {
    let end = offset + MAIL_START_BYTES as u64;
    let mut hasher = Xxh3::new();
    let mut sample = vec![0; SAMPLE_BYTES.min(end) as usize];
    let last = end - sample.len() as u64;
    for start in (0..last)
        .step_by((end / SAMPLES).max(SAMPLE_BYTES) as usize)
        .chain([last])
    {
        file.read_exact_at(&mut sample, start)?;
        hasher.update(&sample);
    }
    Ok(hasher.digest())
}

pub fn path(generation: &Path, number: u64) -> PathBuf {
    generation.join(format!("{LEDGER_PREFIX}{number}"))
}

pub fn load(file: &CheckedFile) -> Result<Ledger> {
    postcard::from_bytes(&file.read_all().map_err(damaged)?).map_err(damaged)
}

pub fn save(ledger: &Ledger, path: &Path) -> Result<()> {
    super::replace(path, &seal(&postcard::to_stdvec(ledger).map_err(damaged)?)).at(path)
}
