//! Reads a generation that is being replaced, whatever its format and however damaged it is.
//!
//! It reads only the records and where they were found. All else in a generation is derived from
//! those, so damage there costs nothing.

pub mod format1;
mod format1_pack;
mod format2;
mod packed;
mod record;
pub mod same_mail;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hunkmail_parse::Record;
use hunkmail_platform as platform;

pub use self::record::{OldCopy, OldRecord};
use self::record::{Soundness, VisitOldRecord};
use crate::disk::generation::Generation;
use crate::error::Result;
use crate::stored::ledger::{FileStamp, LedgerEntry, SourceFile, UNKNOWN_SOURCE};
use crate::stored::pack::PACK_FILE;

pub struct OldGeneration {
    pub folder: PathBuf,
    /// The files and inboxes that it has read, in the order of their paths.
    pub files: Vec<SourceFile>,
    /// The listed sources when it was written, if it tells.
    pub sources: Vec<PathBuf>,
    /// The write that made it had more mail to read.
    pub is_unfinished: bool,
    soundness: Soundness,
    reader: FormatReader,
}

enum FormatReader {
    Format1(format1::Format1Reader),
    /// Formats 2 and 3.
    Packed(Box<packed::PackedReader>),
}

impl OldGeneration {
    /// Damage that turns up in it is an error.
    pub fn open(generation: &Generation) -> Result<OldGeneration> {
        OldGeneration::new(generation, Soundness::Sound)
    }

    /// Damage only costs what it has hit. `root` is the archive's folder.
    pub fn salvage(generation: &Generation, root: &Path) -> Result<OldGeneration> {
        let mut old = OldGeneration::new(generation, Soundness::Damaged)?;
        old.complete_ledger(root)?;
        // Each may have lost records, so one that is out of reach must be read anew when it is back.
        for file in &mut old.files {
            file.state.forget_reading();
        }
        Ok(old)
    }

    fn new(generation: &Generation, soundness: Soundness) -> Result<OldGeneration> {
        let folder = generation.folder.clone();
        let mut sources = Vec::new();
        let mut is_unfinished = false;
        let (mut files, reader) = if generation.format > 1 {
            let reader = Box::new(packed::PackedReader::open(&folder, soundness)?);
            if let Some(manifest) = reader.manifest() {
                sources = manifest.sources.clone();
                is_unfinished = manifest.is_unfinished;
            }
            (reader.files()?, FormatReader::Packed(reader))
        } else {
            let reader = format1::Format1Reader::open(&folder, soundness)?;
            is_unfinished = reader.is_unfinished;
            (reader.files()?, FormatReader::Format1(reader))
        };
        files.sort_by(SourceFile::order);
        Ok(OldGeneration {
            folder,
            files,
            sources,
            is_unfinished,
            soundness,
            reader,
        })
    }

    /// Adds the files that its records name, and that damage has taken from the ledger.
    fn complete_ledger(&mut self, root: &Path) -> Result<()> {
        let mut known: HashSet<_> = self.files.iter().map(|file| file.path.clone()).collect();
        let mut lost = Vec::new();
        self.for_each(&mut |record| {
            for copy in record.copies {
                if record.is_live && known.insert(copy.source.path.clone()) {
                    let path = copy.source.path;
                    let mut state = state_of_lost(&path, copy.derivation);
                    state.stamp = self.stamp_if_unchanged(&root.join(&path));
                    lost.push(SourceFile { path, state });
                }
            }
            Ok(())
        })?;
        self.files.extend(lost);
        self.files.sort_by(SourceFile::order);
        Ok(())
    }

    /// A file that is older than the pack is as it was read, so places in it still count.
    fn stamp_if_unchanged(&self, path: &Path) -> Option<FileStamp> {
        let pack = self.folder.join(PACK_FILE).metadata().ok()?;
        let file = path.metadata().ok()?;
        let is_older = platform::modified(&file) <= platform::modified(&pack);
        (file.is_file() && is_older).then(|| FileStamp::of(&file))
    }

    /// Reads all that a rebuild could need of it.
    pub fn verify(&self) -> Result<()> {
        self.for_each(&mut |record| {
            for copy in &record.copies {
                self.content(copy)?;
            }
            Ok(())
        })?;
        Ok(())
    }

    pub fn is_damaged(&self) -> bool {
        self.soundness == Soundness::Damaged
    }

    /// Every record of which anything is left. Says whether those were all.
    pub fn for_each(&self, visit: &mut VisitOldRecord) -> Result<bool> {
        match &self.reader {
            FormatReader::Format1(reader) => reader.for_each(visit),
            FormatReader::Packed(reader) => reader.for_each(visit),
        }
    }

    /// The whole record as this copy gives it, unless damage has hit that.
    pub fn content(&self, copy: &OldCopy) -> Result<Option<Record>> {
        let content = match &self.reader {
            FormatReader::Format1(reader) => reader.content(copy)?,
            FormatReader::Packed(reader) => reader.content(copy)?,
        };
        let Some(mut record) = content else {
            return Ok(None);
        };
        record.list = copy.source.list.clone();
        record.sources = vec![copy.source.clone()];
        Ok(Some(record))
    }
}

fn state_of_lost(path: &Path, derivation: u32) -> LedgerEntry {
    let mut state = LedgerEntry::unread(derivation);
    if path == Path::new(UNKNOWN_SOURCE) {
        let problem = "stands for a source that is out of reach, since damage took its name";
        state.problem = Some(problem.into());
    }
    state
}
