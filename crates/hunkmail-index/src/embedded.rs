//! The index on the archive's own disk at one moment, in whichever format it has.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use hunkmail_engine::stored::census::Census;
use hunkmail_engine::{Detail, Engine, Records};
use hunkmail_parse::{Id, Record, Source};
use xxhash_rust::xxh3::xxh3_64;

use crate::archive::{Archive, MailmapTimes};
use crate::derivation::DERIVATION_VERSION;
use crate::disk::generation::{FORMAT, Generation};
use crate::error::{Error, Result, damaged};
use crate::format1::snapshot::{self as format1, Format1};
use crate::live;
use crate::search::engine::RowEngine;
use crate::snapshot::Snapshot;
use crate::stored::entry::MailDigest;
use crate::stored::ledger::UnitState;
use crate::stored::notices::Notices;
use crate::stored::pack::Address;
use crate::stored::tables::{UNIT_PATHS, UNIT_STATES};

/// The index as it was at one commit. It holds all its files open, so no writer can disturb it.
/// Searches go through the [`Records`] that it dereferences to.
pub struct Embedded {
    archive: Archive,
    version: Version,
    stored: Stored,
    records: Records,
}

enum Stored {
    Format1(Arc<Format1>),
    Current(Arc<RowEngine>),
}

/// What changes with every commit, and with every edit of a `.mailmap`.
#[derive(PartialEq, Eq)]
struct Version {
    generation: Generation,
    commit: Option<Vec<u8>>,
    mailmap_times: MailmapTimes,
}

impl Version {
    fn of(archive: &Archive) -> Result<Version> {
        let Some(generation) = live::find(&archive.index_folder())? else {
            return Err(Error::NoIndex(archive.root().into()));
        };
        Ok(Version {
            mailmap_times: archive.mailmap_times(),
            commit: fs::read(live::commit_file(&generation)).ok(),
            generation,
        })
    }

    fn commit_hash(&self) -> u64 {
        let name = self.generation.folder.file_name().unwrap_or_default();
        let commit = self.commit.as_deref().unwrap_or_default();
        xxh3_64(&[name.as_encoded_bytes(), commit].concat())
    }
}

/// A hash that changes with every commit; `None` without an index.
pub fn latest_commit(archive: &Archive) -> Result<Option<u64>> {
    match Version::of(archive) {
        Err(Error::NoIndex(_)) => Ok(None),
        version => Ok(Some(version?.commit_hash())),
    }
}

/// A file or repository that has been read.
pub struct SourceFile {
    /// Relative to the archive, if it is inside it.
    pub path: PathBuf,
    pub(crate) state: UnitState,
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
}

/// One copy of a record, in the terms of any format.
pub(crate) struct StoredCopy {
    pub source: Source,
    pub digest: Option<MailDigest>,
    pub derivation: u32,
    /// `None` where all copies share the record's content.
    content: Option<Address>,
}

impl Deref for Embedded {
    type Target = Records;

    fn deref(&self) -> &Records {
        &self.records
    }
}

impl Embedded {
    /// A snapshot of the archive's index, which later writes do not change.
    pub fn open(archive: &Archive) -> Result<Embedded> {
        loop {
            let version = Version::of(archive)?;
            let stored = match Stored::open(archive, &version.generation) {
                Ok(stored) => stored,
                // A writer committed meanwhile and removed what the older commit used.
                Err(_) if Version::of(archive)? != version => continue,
                Err(error) => return Err(error),
            };
            return Ok(Embedded {
                archive: archive.clone(),
                version,
                records: Records::with_mailmap(stored.engine(), &archive.mailmap_files()),
                stored,
            });
        }
    }

    /// The archive that this is the index of.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// Whether nothing has been written since the snapshot was taken.
    pub fn is_current(&self) -> bool {
        Version::of(&self.archive).is_ok_and(|now| now == self.version)
    }

    /// As [`latest_commit`] was when the snapshot was taken.
    pub fn commit(&self) -> u64 {
        self.version.commit_hash()
    }

    pub(crate) fn generation(&self) -> &Generation {
        &self.version.generation
    }

    /// The number of its format.
    pub fn format(&self) -> u32 {
        self.version.generation.format
    }

    /// `None` for an index of an earlier format.
    pub(crate) fn snapshot(&self) -> Option<&Snapshot> {
        match &self.stored {
            Stored::Format1(_) => None,
            Stored::Current(engine) => Some(&engine.snapshot),
        }
    }

    /// Whether the last `index` is still running or was interrupted, so that some mail is missing.
    pub fn is_unfinished(&self) -> bool {
        match &self.stored {
            Stored::Format1(old) => old.state.is_unfinished,
            Stored::Current(engine) => engine.snapshot.manifest.is_unfinished,
        }
    }

    /// The number of records.
    pub fn record_count(&self) -> u64 {
        match &self.stored {
            Stored::Format1(old) => old.record_count(),
            Stored::Current(engine) => engine.snapshot.manifest.census.records,
        }
    }

    /// The size of the index's files.
    pub fn bytes_on_disk(&self) -> u64 {
        match &self.stored {
            Stored::Format1(old) => old.state.pack_bytes + old.folder.stored_bytes(),
            Stored::Current(engine) => engine.snapshot.bytes_on_disk(),
        }
    }

    /// How many records there are of each sort. Only for format 1 must they be counted.
    pub fn census(&self) -> Result<Census> {
        if let Some(snapshot) = self.snapshot() {
            return Ok(snapshot.manifest.census.clone());
        }
        let mut census = Census::default();
        self.for_each_head(&mut |record| {
            census.add(&record, format1::DERIVATION);
            Ok(())
        })?;
        Ok(census)
    }

    /// The files and repositories that have been read, by name.
    pub fn source_files(&self) -> Result<Vec<SourceFile>> {
        let mut files = Vec::new();
        match &self.stored {
            Stored::Format1(old) => {
                for (path, state) in old.units()? {
                    files.push(SourceFile { path, state });
                }
            }
            Stored::Current(engine) => {
                let mut paths = engine.snapshot.tables.cursor(UNIT_PATHS);
                let mut states = engine.snapshot.tables.cursor(UNIT_STATES);
                for number in 0..states.len() {
                    let state = states.get(number)?.clone();
                    if !state.is_gone {
                        let path = paths.get(number)?.into();
                        files.push(SourceFile { path, state });
                    }
                }
            }
        }
        files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(files)
    }

    /// Verifies every checksum.
    pub(crate) fn verify(&self) -> Result<()> {
        match &self.stored {
            Stored::Format1(old) => {
                old.folder.verify()?;
                Ok(old.load(&old.handles(), Detail::Whole, &mut |_| Ok(()))?)
            }
            Stored::Current(engine) => engine.snapshot.verify(),
        }
    }

    /// Every record's head, in the order in which they are stored.
    pub(crate) fn for_each_head(&self, each: &mut dyn FnMut(Record) -> Result<()>) -> Result<()> {
        match &self.stored {
            Stored::Format1(old) => {
                old.load(&old.handles(), Detail::Head, &mut |record| {
                    Ok(each(record)?)
                })?;
            }
            Stored::Current(engine) => {
                let mut loader = engine.snapshot.loader();
                for row in 0..engine.snapshot.manifest.rows() {
                    if !loader.entry(row)?.sightings.is_empty() {
                        each(loader.record(row, Detail::Head)?)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The copies of one of this index's records, in the order of their sources.
    pub(crate) fn copies(&self, record: &Record) -> Result<Vec<StoredCopy>> {
        let mut copies = Vec::new();
        let Some(snapshot) = self.snapshot() else {
            for source in &record.sources {
                copies.push(StoredCopy {
                    source: source.clone(),
                    digest: None,
                    derivation: format1::DERIVATION,
                    content: None,
                });
            }
            return Ok(copies);
        };
        let row = snapshot.row_of(record.id)?.ok_or_else(|| lost(record.id))?;
        let mut loader = snapshot.loader();
        let entry = loader.entry(row)?.clone();
        for sighting in &entry.sightings {
            copies.push(StoredCopy {
                source: loader.source(sighting)?,
                digest: sighting.digest,
                derivation: sighting.derivation,
                content: Some(sighting.content),
            });
        }
        let lead = entry.leading_sighting().map(|seen| seen.content);
        copies.sort_by_cached_key(|copy| (copy.content != lead, copy.source.clone()));
        Ok(copies)
    }
}

fn lost(id: Id) -> Error {
    damaged(format!("the record {id} is not found by its id"))
}

impl Stored {
    fn open(archive: &Archive, generation: &Generation) -> Result<Stored> {
        if generation.format != FORMAT {
            return Ok(Stored::Format1(Format1::open(&generation.folder)?.into()));
        }
        Ok(Stored::Current(Arc::new(RowEngine {
            snapshot: Snapshot::open(&generation.folder)?,
            aliases: archive.aliases(),
        })))
    }

    fn engine(&self) -> Arc<dyn Engine> {
        match self {
            Stored::Format1(old) => old.clone(),
            Stored::Current(engine) => engine.clone(),
        }
    }
}
