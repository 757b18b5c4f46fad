//! A snapshot of the index, for reading.

use std::path::{Path, PathBuf};

use hunkmail_parse::Record;
use tantivy::SegmentReader;

use crate::disk::checked::{CheckedFile, CheckedFolder};
use crate::disk::pack::{Detail, Pack};
use crate::disk::{self, State, ledger, schema};
use crate::error::{Error, Result, damaged};
use crate::search::Segment;
use crate::{Archive, Relation};

/// The index as it was at one commit. It holds all its files open, so no writer can disturb it.
pub struct Index {
    pub(crate) archive: Archive,
    pub(crate) generation: PathBuf,
    pub(crate) state: State,
    pub(crate) segments: Vec<Segment>,
    /// The names of the files in the generation that this commit uses.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) pack: Pack,
    pub(crate) ledger: CheckedFile,
    version: Version,
}

/// The generation and the bytes of its commit.
type Version = Option<(PathBuf, Option<Vec<u8>>)>;

/// A file or repository that has been read.
pub struct SourceFile {
    /// Relative to the archive, if it is inside it.
    pub path: PathBuf,
    /// Why some or all of it gave no records.
    pub problem: Option<String>,
}

const COMMIT_FILE: &str = "meta.json";

fn version(archive: &Archive) -> Result<Version> {
    let generation = disk::current_generation(&archive.index_folder())?;
    Ok(generation.map(|generation| {
        (
            generation.clone(),
            std::fs::read(generation.join(COMMIT_FILE)).ok(),
        )
    }))
}

impl Index {
    pub(crate) fn open(archive: &Archive) -> Result<Index> {
        loop {
            let seen = version(archive)?;
            let (generation, _) = seen
                .clone()
                .ok_or_else(|| Error::NoIndex(archive.root().into()))?;
            match Index::open_generation(archive, &generation) {
                // A writer committed meanwhile and removed what the older commit used.
                Err(_) if version(archive)? != seen => {}
                opened => {
                    return opened.map(|index| Index {
                        version: seen,
                        ..index
                    });
                }
            }
        }
    }

    pub(crate) fn open_generation(archive: &Archive, generation: &Path) -> Result<Index> {
        let index = tantivy::Index::open(CheckedFolder::new(generation)).map_err(damaged)?;
        let commit = index.load_metas().map_err(damaged)?;
        let state: State =
            toml::from_str(commit.payload.as_deref().unwrap_or_default()).map_err(damaged)?;
        let open = |meta: &tantivy::index::SegmentMeta| {
            SegmentReader::open(&index.segment(meta.clone()))
                .map_err(damaged)
                .and_then(Segment::new)
        };
        let ledger = ledger::path(generation, state.ledger_number);
        let mut files: Vec<_> = commit.list_segment_files().into_iter().collect();
        files.extend([
            COMMIT_FILE.into(),
            ledger.file_name().unwrap_or_default().into(),
        ]);
        Ok(Index {
            archive: archive.clone(),
            generation: generation.into(),
            segments: commit.segments.iter().map(open).collect::<Result<_>>()?,
            files,
            pack: Pack::open(generation, state.pack_bytes)?,
            ledger: CheckedFile::open(&ledger)
                .map_err(|error| damaged(format!("{}: {error}", ledger.display())))?,
            state,
            version: None,
        })
    }

    /// The archive that this is the index of.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// Whether nothing has been written since the snapshot was taken.
    pub fn is_current(&self) -> bool {
        version(&self.archive).is_ok_and(|now| now == self.version)
    }

    /// Whether the last `index` is still running or was interrupted, so that some mail is missing.
    pub fn is_unfinished(&self) -> bool {
        self.state.is_unfinished
    }

    /// The number of records.
    pub fn record_count(&self) -> u64 {
        self.segments
            .iter()
            .map(|segment| u64::from(segment.reader.num_docs()))
            .sum()
    }

    /// The size of the index's files.
    pub fn bytes_on_disk(&self) -> u64 {
        let sizes = self
            .files
            .iter()
            .filter_map(|name| self.generation.join(name).metadata().ok());
        self.state.pack_bytes + sizes.map(|metadata| metadata.len()).sum::<u64>()
    }

    /// The files and repositories that have been read, by name.
    pub fn source_files(&self) -> Result<Vec<SourceFile>> {
        let entries = ledger::load(&self.ledger)?.into_iter();
        let mut files: Vec<_> = entries
            .map(|(path, entry)| SourceFile {
                path: path.into(),
                problem: entry.problem,
            })
            .collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// The records that stand in the relation, in the order of their ids.
    pub fn related(&self, relation: Relation, detail: Detail) -> Result<Vec<Record>> {
        let load = |offset| self.pack.read(offset, detail).map(|(record, _)| record);
        let mut records = self
            .offsets(relation)?
            .into_iter()
            .map(load)
            .collect::<Result<Vec<_>>>()?;
        records.sort_by_key(|record| record.id);
        Ok(records)
    }

    /// How many records stand in the relation, without loading any.
    pub fn count_related(&self, relation: Relation) -> Result<usize> {
        let term = relation.term();
        self.segments
            .iter()
            .map(|segment| Ok(segment.live_with_key(&term)?.len()))
            .sum()
    }

    pub(crate) fn offsets(&self, relation: Relation) -> Result<Vec<u64>> {
        let term = relation.term();
        let mut offsets = Vec::new();
        for segment in &self.segments {
            for doc in segment.live_with_key(&term)? {
                offsets.extend(
                    segment
                        .column(schema::OFFSET)?
                        .first(doc)
                        .map(|offset| offset as u64),
                );
            }
        }
        Ok(offsets)
    }
}
