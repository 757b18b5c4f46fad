//! An old generation of format 1. Its pack has each record with its sources, and its segments say
//! which are live. Where those are lost, the pack is read by itself.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hunkmail_engine::Detail;
use hunkmail_parse::Record;

use super::record::{InPack, OldCopy, OldRecord, Soundness, Visit};
use crate::disk::files;
use crate::embedded::SourceFile;
use crate::error::Result;
use crate::format1::engine::live_handles;
use crate::format1::pack::Pack;
use crate::format1::snapshot::{Commit, DERIVATION, LEDGER_PREFIX, units_in};
use crate::stored::entry::Sighting;

pub struct Reader {
    soundness: Soundness,
    ledger: Option<PathBuf>,
    pack: Option<Pack>,
    records: Listing,
}

/// Where the records lie in the pack.
#[derive(Default)]
struct Listing {
    offsets: Vec<u64>,
    are_live: bool,
    are_all: bool,
}

impl Reader {
    pub fn open(folder: &Path, soundness: Soundness) -> Result<Reader> {
        let commit = soundness.spare(Commit::open(folder))?;
        let pack = soundness.spare(Pack::open(folder))?;
        let segments = match &commit {
            Some(commit) => soundness.spare(commit.segments(folder))?,
            None => None,
        };
        let records = match (segments, &pack) {
            (Some(segments), _) => Listing {
                offsets: live_handles(&segments).iter().map(|it| it.0).collect(),
                are_live: true,
                are_all: true,
            },
            (None, Some(pack)) => scan(pack, commit.as_ref(), soundness)?,
            (None, None) => Listing::default(),
        };
        let ledger = match &commit {
            Some(commit) => Some(folder.join(commit.state.ledger_file())),
            None => files::entries(folder, LEDGER_PREFIX).pop(),
        };
        Ok(Reader {
            soundness,
            ledger,
            pack,
            records,
        })
    }

    pub fn files(&self) -> Result<Vec<SourceFile>> {
        let mut files = Vec::new();
        if let Some(ledger) = &self.ledger {
            for (path, state) in self.soundness.spare(units_in(ledger))?.unwrap_or_default() {
                files.push(SourceFile { path, state });
            }
        }
        Ok(files)
    }

    pub fn for_each(&self, visit: &mut Visit) -> Result<bool> {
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
                    pass: Sighting::DOUBTED,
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
            InPack::Format2(_) => Ok(None),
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
fn scan(pack: &Pack, commit: Option<&Commit>, soundness: Soundness) -> Result<Listing> {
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
    let documents = commit.map(Commit::record_count);
    Ok(Listing {
        are_live: are_all && documents == Some(offsets.len() as u64),
        offsets,
        are_all,
    })
}
