//! An old generation of format 2 or 3, whose packs and entries are alike. The entries say which
//! records are live and where they were found. Where they are lost, the pack is read by itself.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use hunkmail_engine::Detail;
use hunkmail_parse::{Id, Record, Source};
use hunkmail_platform::StoredPath;
use rustc_hash::FxHashSet;

use super::format2;
use super::record::{InPack, OldCopy, OldRecord, Soundness, VisitOldRecord};
use crate::disk::blobs::BlobFile;
use crate::disk::table::{TableCell, TableCursor, TableId, Tables};
use crate::error::{Result, damaged};
use crate::stored::entry::{MailCopy, RowEntry};
use crate::stored::ledger::{LedgerEntry, SourceFile, UNKNOWN_SOURCE};
use crate::stored::manifest::IndexManifest;
use crate::stored::pack::{PACK_FILE, PackAddress, PackReader};
use crate::stored::tables::{BLOCK_OFFSETS, ENTRIES, INPUT_PATHS, INPUT_STATES};

/// Each part is `None` if damage has taken all of it.
pub struct PackedReader {
    soundness: Soundness,
    manifest: Option<IndexManifest>,
    tables: Option<Tables>,
    pack: Option<RefCell<PackReader>>,
    /// The offset of each block, unless damage has taken it. It is read at the first need.
    block_offsets: OnceCell<Vec<Option<u64>>>,
}

/// What the entries that could be read have accounted for.
#[derive(Default)]
struct Accounted {
    ids: FxHashSet<Id>,
    contents: FxHashSet<PackAddress>,
}

impl PackedReader {
    pub fn open(folder: &Path, soundness: Soundness) -> Result<PackedReader> {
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
        Ok(PackedReader {
            soundness,
            manifest,
            tables,
            pack: pack.map(|file| PackReader::new(file.into()).into()),
            block_offsets: OnceCell::new(),
        })
    }

    pub fn manifest(&self) -> Option<&IndexManifest> {
        self.manifest.as_ref()
    }

    fn is_format2(&self) -> bool {
        self.manifest.as_ref().is_some_and(|it| it.format == 2)
    }

    pub fn files(&self) -> Result<Vec<SourceFile>> {
        if self.is_format2() {
            self.files_in(format2::INPUT_STATES)
        } else {
            self.files_in(INPUT_STATES)
        }
    }

    fn files_in<T: TableCell + Into<LedgerEntry>>(
        &self,
        ledger: TableId<T>,
    ) -> Result<Vec<SourceFile>> {
        let mut files = Vec::new();
        let Some(tables) = &self.tables else {
            return Ok(files);
        };
        let mut paths = tables.cursor(INPUT_PATHS);
        let mut states = tables.cursor(ledger);
        for number in 0..states.len() {
            let Some(state) = self.soundness.spare(states.get(number))? else {
                continue;
            };
            let state: LedgerEntry = state.clone().into();
            if !state.is_gone
                && let Some(StoredPath(path)) = self.soundness.spare(paths.get(number))?
            {
                let path = path.clone();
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

    fn record(&self, entry: &RowEntry, paths: &mut TableCursor<StoredPath>) -> Result<OldRecord> {
        let mut copies = Vec::new();
        for copy in &entry.copies {
            let path = self.soundness.spare(paths.get(copy.input))?;
            copies.push(OldCopy {
                source: copy.source(path.map_or(Path::new(UNKNOWN_SOURCE), |path| &path.0)),
                digest: copy.digest,
                derivation: copy.derivation,
                pass: match self.soundness {
                    Soundness::Sound => copy.pass,
                    Soundness::Damaged => MailCopy::UNCONFIRMED,
                },
                content: InPack::Blocks(copy.content),
            });
        }
        // The primary copy comes first, since the record has its id.
        let is_primary = |copy: &OldCopy| copy.content == InPack::Blocks(entry.primary.content);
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
        let length = pack.borrow().file().length();
        let (mut number, mut offset) = (0, 0);
        while offset < length {
            let Some((sizes, end)) = self.soundness.spare(list_block(pack, offset))? else {
                return Ok(false);
            };
            let block = if self.is_format2() { offset } else { number };
            (number, offset) = (number + 1, end);
            for (position, bytes) in (0..).zip(sizes) {
                let address = PackAddress {
                    block,
                    position,
                    bytes,
                };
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
            InPack::Blocks(address) => self.load(address, Detail::Whole),
            InPack::Format1(_) => Ok(None),
        }
    }

    fn load(&self, address: PackAddress, detail: Detail) -> Result<Option<Record>> {
        let (Some(pack), Some(offset)) = (&self.pack, self.offset_of(address)?) else {
            return self
                .soundness
                .spare(Err(damaged("a block of the pack is lost")));
        };
        let record = pack.borrow_mut().record(offset, address.position, detail);
        self.soundness.spare(record)
    }

    fn offset_of(&self, address: PackAddress) -> Result<Option<u64>> {
        // An address of format 2 has the block's offset in place of its number.
        if self.is_format2() {
            return Ok(Some(address.block));
        }
        let offsets = match self.block_offsets.get() {
            Some(offsets) => offsets,
            None => {
                let offsets = self.read_block_offsets()?;
                self.block_offsets.get_or_init(|| offsets)
            }
        };
        Ok(offsets.get(address.block as usize).copied().flatten())
    }

    /// Where the table is damaged, each block is found at the end of the one before.
    fn read_block_offsets(&self) -> Result<Vec<Option<u64>>> {
        let mut table = self.tables.as_ref().map(|it| it.cursor(BLOCK_OFFSETS));
        let mut offsets = Vec::new();
        while let Some(pack) = &self.pack {
            let number = offsets.len() as u32;
            let mut offset = match &mut table {
                Some(table) if number == table.len() => break,
                Some(table) => self.soundness.spare(table.get(number))?.copied(),
                None => None,
            };
            if offset.is_none() {
                offset = match offsets.last() {
                    Some(Some(before)) => {
                        self.soundness.spare(pack.borrow_mut().end_of(*before))?
                    }
                    Some(None) if table.is_none() => break,
                    Some(None) => None,
                    None => Some(0),
                };
            }
            offsets.push(offset);
        }
        Ok(offsets)
    }
}

/// The sizes of the contents in the block at this offset, and the offset of the next block.
fn list_block(pack: &RefCell<PackReader>, offset: u64) -> Result<(Vec<u32>, u64)> {
    let mut pack = pack.borrow_mut();
    Ok((
        pack.block(offset, Detail::Whole)?.sizes()?,
        pack.end_of(offset)?,
    ))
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
        content: InPack::Blocks(address),
    }
}
