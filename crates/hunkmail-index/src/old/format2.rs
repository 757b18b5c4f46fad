//! An old generation of format 2. The entries say which records are live and where they were found.
//! Where they are lost, the pack is read by itself.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::Path;

use hunkmail_engine::Detail;
use hunkmail_parse::{Id, Record, Source};
use rustc_hash::FxHashSet;

use super::record::{InPack, OldCopy, OldRecord, Soundness, VisitOldRecord};
use crate::disk::blobs::BlobFile;
use crate::disk::table::{TableCursor, Tables};
use crate::error::Result;
use crate::stored::entry::{MailCopy, RowEntry};
use crate::stored::ledger::{SourceFile, UNKNOWN_SOURCE};
use crate::stored::manifest::IndexManifest;
use crate::stored::pack::{PACK_FILE, PackAddress, PackReader};
use crate::stored::tables::{ENTRIES, INPUT_PATHS, INPUT_STATES};

/// Each part is `None` if damage has taken all of it.
pub struct Format2Reader {
    soundness: Soundness,
    manifest: Option<IndexManifest>,
    tables: Option<Tables>,
    pack: Option<RefCell<PackReader>>,
}

/// What the entries that could be read have accounted for.
#[derive(Default)]
struct Accounted {
    ids: FxHashSet<Id>,
    contents: FxHashSet<PackAddress>,
}

impl Format2Reader {
    pub fn open(folder: &Path, soundness: Soundness) -> Result<Format2Reader> {
        let mut manifest = soundness.spare(IndexManifest::load(folder))?;
        if manifest.is_none() {
            manifest = soundness.spare(IndexManifest::load_spare(folder))?;
        }
        let mut tables = None;
        if let Some(manifest) = &manifest {
            let path = folder.join(manifest.tables_file());
            let file = BlobFile::open_up_to(&path, manifest.tables_bytes);
            tables = soundness.spare(file)?.map(|file| Tables {
                file: file.into(),
                roots: manifest.roots.clone(),
            });
        }
        let pack_bytes = manifest.as_ref().map_or(u64::MAX, |it| it.pack_bytes);
        let pack = soundness.spare(BlobFile::open_up_to(&folder.join(PACK_FILE), pack_bytes))?;
        Ok(Format2Reader {
            soundness,
            manifest,
            tables,
            pack: pack.map(|file| PackReader::new(file.into()).into()),
        })
    }

    pub fn manifest(&self) -> Option<&IndexManifest> {
        self.manifest.as_ref()
    }

    pub fn files(&self) -> Result<Vec<SourceFile>> {
        let mut files = Vec::new();
        let Some(tables) = &self.tables else {
            return Ok(files);
        };
        let mut paths = tables.cursor(INPUT_PATHS);
        let mut states = tables.cursor(INPUT_STATES);
        for number in 0..states.len() {
            if let Some(state) = self.soundness.spare(states.get(number))?
                && !state.is_gone
                && let Some(path) = self.soundness.spare(paths.get(number))?
            {
                let (path, state) = (path.into(), state.clone());
                files.push(SourceFile { path, state });
            }
        }
        Ok(files)
    }

    pub fn for_each(&self, visit: &mut VisitOldRecord) -> Result<bool> {
        let mut accounted = Accounted::default();
        let Some(tables) = &self.tables else {
            return self.for_each_in_pack(accounted, visit);
        };
        let mut entries = tables.cursor(ENTRIES);
        let mut paths = tables.cursor(INPUT_PATHS);
        let mut has_all_entries = true;
        for row in 0..entries.len() {
            let Some(entry) = self.soundness.spare(entries.get(row))? else {
                has_all_entries = false;
                continue;
            };
            if self.soundness == Soundness::Damaged {
                accounted.add(entry);
            }
            if !entry.copies.is_empty() {
                visit(self.record(entry, &mut paths)?)?;
            }
        }
        if has_all_entries {
            return Ok(true);
        }
        self.for_each_in_pack(accounted, visit)
    }

    fn record(&self, entry: &RowEntry, paths: &mut TableCursor<OsString>) -> Result<OldRecord> {
        let mut copies = Vec::new();
        for copy in &entry.copies {
            let path = self.soundness.spare(paths.get(copy.input))?;
            copies.push(OldCopy {
                source: copy.source(path.map_or(Path::new(UNKNOWN_SOURCE), Path::new)),
                digest: copy.digest,
                derivation: copy.derivation,
                pass: match self.soundness {
                    Soundness::Sound => copy.pass,
                    Soundness::Damaged => MailCopy::UNCONFIRMED,
                },
                content: InPack::Format2(copy.content),
            });
        }
        // The primary copy comes first, since the record has its id.
        let is_primary = |copy: &OldCopy| copy.content == InPack::Format2(entry.primary.content);
        copies.sort_by_key(|copy| !is_primary(copy));
        Ok(OldRecord {
            id: entry.id,
            head: self.load(entry.primary.content, Detail::Head)?,
            copies,
            is_live: true,
        })
    }

    /// The records in the pack that no entry speaks for.
    fn for_each_in_pack(
        &self,
        mut accounted: Accounted,
        visit: &mut VisitOldRecord,
    ) -> Result<bool> {
        let Some(pack) = &self.pack else {
            return Ok(false);
        };
        // The pack keeps what was removed, and only the entries tell which that is.
        let is_live = self
            .manifest
            .as_ref()
            .is_some_and(|it| it.garbage_bytes == 0);
        let derivation = self.manifest.as_ref().map_or(0, |it| it.derivation);
        let length = pack.borrow().length();
        let mut offset = 0;
        while offset < length {
            let block = pack.borrow_mut().list_block(offset);
            let Some(block) = self.soundness.spare(block)? else {
                return Ok(false);
            };
            offset = block.end;
            for address in block.contents {
                if !accounted.contents.contains(&address)
                    && let Some(head) = self.load(address, Detail::Head)?
                    && accounted.ids.insert(head.id)
                {
                    visit(OldRecord {
                        id: head.id,
                        head: Some(head),
                        copies: vec![copy_without_place(address, derivation)],
                        is_live,
                    })?;
                }
            }
        }
        Ok(self
            .manifest
            .as_ref()
            .is_none_or(|it| it.pack_bytes == length))
    }

    pub fn content(&self, copy: &OldCopy) -> Result<Option<Record>> {
        match copy.content {
            InPack::Format2(address) => self.load(address, Detail::Whole),
            InPack::Format1(_) => Ok(None),
        }
    }

    fn load(&self, address: PackAddress, detail: Detail) -> Result<Option<Record>> {
        let Some(pack) = &self.pack else {
            return Ok(None);
        };
        let record = pack.borrow_mut().record(address, detail);
        self.soundness.spare(record)
    }
}

impl Accounted {
    fn add(&mut self, entry: &RowEntry) {
        self.contents.insert(entry.primary.content);
        for copy in &entry.copies {
            self.contents.insert(copy.content);
            self.ids.insert(entry.id);
        }
    }
}

fn copy_without_place(address: PackAddress, derivation: u32) -> OldCopy {
    let mut source = Source::default();
    source.path = UNKNOWN_SOURCE.into();
    OldCopy {
        source,
        digest: None,
        derivation,
        pass: MailCopy::UNCONFIRMED,
        content: InPack::Format2(address),
    }
}
