//! The one reader of format 1. Nothing here may follow a change of the current format.
//!
//! Its pack has each record with its sources. tantivy's commit is its manifest, and the documents
//! that are not deleted there say which records are live. Where those are lost, the pack is read by
//! itself.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hunkmail_engine::Detail;
use hunkmail_parse::Record;
use hunkmail_platform::StoredPath;
use serde::Deserialize;
use tantivy::{Directory, IndexMeta, SegmentReader};

use super::format1_pack::Format1Pack;
use super::record::{InPack, OldCopy, OldRecord, Soundness, VisitOldRecord};
use crate::disk::checked::CheckedFile;
use crate::disk::files;
use crate::disk::folder::CheckedFolder;
use crate::error::{AtPath, Result, damaged};
use crate::stored::entry::MailCopy;
use crate::stored::ledger::{FileStamp, LedgerEntry, Resume, SourceFile};

const COMMIT_FILE: &str = "meta.json";
const LEDGER_PREFIX: &str = "ledger-";
/// The derivation version of all its records.
const DERIVATION: u32 = 1;

/// Whether the generation in the folder has this format, by the files that no other has.
pub fn is_in(generation: &Path) -> bool {
    generation.join(COMMIT_FILE).exists() || !files::entries(generation, LEDGER_PREFIX).is_empty()
}

pub struct Format1Reader {
    pub is_unfinished: bool,
    soundness: Soundness,
    ledger: Option<PathBuf>,
    pack: Option<Format1Pack>,
    records: PackListing,
}

/// Where the records lie in the pack.
#[derive(Default)]
struct PackListing {
    offsets: Vec<u64>,
    are_live: bool,
    are_all: bool,
}

impl Format1Reader {
    pub(super) fn open(folder: &Path, soundness: Soundness) -> Result<Format1Reader> {
        let commit = soundness.spare(TantivyCommit::open(folder))?;
        let pack = soundness.spare(Format1Pack::open(folder))?;
        let live = match &commit {
            Some(commit) => soundness.spare(commit.live_offsets(folder))?,
            None => None,
        };
        let records = match (live, &pack) {
            (Some(offsets), _) => PackListing {
                offsets,
                are_live: true,
                are_all: true,
            },
            (None, Some(pack)) => scan(pack, commit.as_ref(), soundness)?,
            (None, None) => PackListing::default(),
        };
        let ledger = match &commit {
            Some(commit) => {
                Some(folder.join(format!("{LEDGER_PREFIX}{}", commit.state.ledger_number)))
            }
            None => files::entries(folder, LEDGER_PREFIX).pop(),
        };
        Ok(Format1Reader {
            is_unfinished: commit.is_some_and(|commit| commit.state.is_unfinished),
            soundness,
            ledger,
            pack,
            records,
        })
    }

    pub fn files(&self) -> Result<Vec<SourceFile>> {
        let Some(path) = &self.ledger else {
            return Ok(Vec::new());
        };
        Ok(self.soundness.spare(read_ledger(path))?.unwrap_or_default())
    }

    pub fn for_each(&self, visit: &mut VisitOldRecord) -> Result<bool> {
        let mut are_all = self.records.are_all;
        for offset in &self.records.offsets {
            let Some(head) = self.load(*offset, Detail::Head)? else {
                are_all = false;
                continue;
            };
            let mut copies = Vec::new();
            for source in &head.sources {
                copies.push(OldCopy {
                    source: source.clone(),
                    digest: None,
                    derivation: DERIVATION,
                    pass: MailCopy::UNCONFIRMED,
                    content: InPack::Format1(*offset),
                });
            }
            visit(OldRecord {
                id: head.id,
                head: Some(head),
                copies,
                is_live: self.records.are_live,
            })?;
        }
        Ok(are_all)
    }

    pub fn content(&self, copy: &OldCopy) -> Result<Option<Record>> {
        match copy.content {
            InPack::Format1(offset) => self.load(offset, Detail::Whole),
            InPack::Blocks(_) => Ok(None),
        }
    }

    fn load(&self, offset: u64, detail: Detail) -> Result<Option<Record>> {
        match &self.pack {
            Some(pack) => self.soundness.spare(pack.read(offset, detail)),
            None => Ok(None),
        }
    }
}

/// A record was appended anew whenever its sources changed, so the last of each id counts. One that
/// was removed stays in the pack, which shows if that has more ids than the commit has documents.
fn scan(
    pack: &Format1Pack,
    commit: Option<&TantivyCommit>,
    soundness: Soundness,
) -> Result<PackListing> {
    let length = match commit {
        Some(commit) => commit.state.pack_bytes,
        None => pack.length()?,
    };
    let mut latest = HashMap::new();
    let mut are_all = true;
    let mut offset = 0;
    while offset < length {
        match soundness.spare(pack.read(offset, Detail::Head))? {
            Some(head) => _ = latest.insert(head.id, offset),
            None => are_all = false,
        }
        match soundness.spare(pack.end_of(offset))? {
            Some(end) => offset = end,
            None => break,
        }
    }
    let mut offsets = Vec::from_iter(latest.into_values());
    offsets.sort_unstable();
    let documents = commit.map(TantivyCommit::record_count);
    Ok(PackListing {
        are_live: are_all && documents == Some(offsets.len() as u64),
        offsets,
        are_all,
    })
}

/// What `meta.json` says.
struct TantivyCommit {
    state: CommitPayload,
    folder: CheckedFolder,
    index: tantivy::Index,
    meta: IndexMeta,
}

#[derive(Deserialize)]
struct CommitPayload {
    pack_bytes: u64,
    is_unfinished: bool,
    ledger_number: u64,
}

impl TantivyCommit {
    fn open(generation: &Path) -> Result<TantivyCommit> {
        let folder = CheckedFolder::new(generation);
        let bytes = folder.hold(COMMIT_FILE.as_ref())?.read_all();
        let bytes = bytes.in_index(&generation.join(COMMIT_FILE))?;
        let copied = folder.atomic_write(COMMIT_FILE.as_ref(), &bytes);
        copied.at(generation)?;
        let index = tantivy::Index::open(folder.clone()).in_index(generation)?;
        let meta = index.load_metas().in_index(generation)?;
        let payload = meta.payload.as_deref().unwrap_or_default();
        Ok(TantivyCommit {
            state: toml::from_str(payload).map_err(damaged)?,
            folder,
            index,
            meta,
        })
    }

    /// Where the records that are not deleted lie in the pack, in order.
    fn live_offsets(&self, generation: &Path) -> Result<Vec<u64>> {
        // The list has every file that a segment can have.
        for name in self.meta.list_segment_files() {
            if generation.join(&name).exists() {
                self.folder.hold(&name)?;
            }
        }
        let mut offsets = Vec::new();
        for meta in &self.meta.segments {
            let segment = self.index.segment(meta.clone());
            let reader = SegmentReader::open(&segment).in_index(generation)?;
            let column = reader.fast_fields().i64("offset").in_index(generation)?;
            for doc in reader.doc_ids_alive() {
                offsets.extend(column.first(doc).map(|offset| offset as u64));
            }
        }
        offsets.sort_unstable();
        Ok(offsets)
    }

    fn record_count(&self) -> u64 {
        let segments = self.meta.segments.iter();
        segments.map(|part| u64::from(part.num_docs())).sum()
    }
}

#[derive(Deserialize)]
struct Format1LedgerEntry {
    path: StoredPath,
    stamp: Option<FileStamp>,
    _resume: Option<Resume>,
    _heads: Vec<String>,
    problem: Option<String>,
}

fn read_ledger(path: &Path) -> Result<Vec<SourceFile>> {
    let file = CheckedFile::open(path).in_index(path)?;
    let bytes = file.read_all().in_index(path)?;
    let entries: Vec<Format1LedgerEntry> = postcard::from_bytes(&bytes).map_err(damaged)?;
    let mut files = Vec::new();
    for entry in entries {
        let state = LedgerEntry {
            stamp: entry.stamp,
            problem: entry.problem,
            ..LedgerEntry::unread(DERIVATION)
        };
        let StoredPath(path) = entry.path;
        files.push(SourceFile { path, state });
    }
    Ok(files)
}
