//! A generation while it is written: rows come and go, and a commit makes that visible.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hunkmail_engine::stored::content::StoredContent;
use hunkmail_engine::{Alias, Changes, Records};
use hunkmail_parse::{Id, Record};

use super::columns::Columns;
use super::ledger::Ledger;
use super::pack::PackWriter;
use super::prepared::NewRow;
use super::segments::OpenSegments;
use super::standings::Standings;
use crate::derivation::Derivation;
use crate::disk::blobs::BlobFile;
use crate::disk::files;
use crate::disk::generation::{self, FORMAT};
use crate::disk::table::{TableWriter, Tables};
use crate::embedded::EmbeddedIndex;
use crate::error::Result;
use crate::folder::id_log::{IdLog, IdNote};
use crate::folder::layout::ArchiveFolder;
use crate::segment::links::LinkKey;
use crate::segment::merge::Stage;
use crate::segment::reader::Segment;
use crate::snapshot::IndexSnapshot;
use crate::stored::entry::{MailCopy, RowEntry};
use crate::stored::manifest::{IndexManifest, MANIFEST_FILE};
use crate::stored::pack::{PACK_FILE, PackAddress};
use crate::stored::rows::RowNumber;
use crate::stored::tables::ENTRIES;

/// Replaced chunks may take this much, or else a quarter of the tables, before those are copied.
const TOLERATED_TABLE_BYTES: u64 = 256 << 10;

/// An entry in memory takes about 300 bytes.
const MAX_CHANGED_ENTRIES: usize = 16 << 10;

/// When readers get to see the generation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Live,
    /// It is the archive's first, and half an index is better than none.
    AtFirstCommit,
    /// It replaces one that serves until then.
    WhenFinished,
}

pub struct GenerationWriter {
    pub derivation: Derivation,
    pub manifest: IndexManifest,
    pub pack: PackWriter,
    pub entries: TableWriter<RowEntry>,
    pub columns: Columns,
    pub standings: Standings,
    pub ledger: Ledger,
    /// The ids that were replaced since the last commit.
    pub new_aliases: Vec<Alias>,
    pub id_log: IdLog,
    /// How many of the log's notes of this derivation version no waiting id can lead to.
    pub settled_notes: u64,
    /// A release without an id log may have given out ids that no index tells any more.
    pub has_unknown_ids: bool,
    /// Every record keeps its id, so nothing is written under `data/`.
    pub is_migration: bool,
    pub generation: PathBuf,
    visibility: Visibility,
    archive: ArchiveFolder,
    tables: Tables,
    segments: OpenSegments,
    changes: Changes,
    /// The manifest on disk is out of date, even if no table is.
    must_commit: bool,
}

impl GenerationWriter {
    /// Goes on from the live generation.
    pub fn resume(
        archive: &ArchiveFolder,
        snapshot: &IndexSnapshot,
        derivation: Derivation,
    ) -> Result<GenerationWriter> {
        let (generation, manifest) = (snapshot.generation.clone(), snapshot.manifest.clone());
        let segments = snapshot.segments.clone();
        GenerationWriter::new(archive, generation, manifest, segments, derivation)
    }

    /// Begins an empty generation.
    pub fn create(
        archive: &ArchiveFolder,
        derivation: Derivation,
        when: Visibility,
    ) -> Result<GenerationWriter> {
        GenerationWriter::create_in(&archive.index_folder(), archive, derivation, when)
    }

    /// `index` need not be the archive's own folder.
    pub fn for_migration(
        archive: &ArchiveFolder,
        index: &Path,
        derivation: Derivation,
    ) -> Result<GenerationWriter> {
        let mut store =
            GenerationWriter::create_in(index, archive, derivation, Visibility::WhenFinished)?;
        store.is_migration = true;
        Ok(store)
    }

    fn create_in(
        index: &Path,
        archive: &ArchiveFolder,
        derivation: Derivation,
        when: Visibility,
    ) -> Result<GenerationWriter> {
        let generation = generation::create(index)?;
        let manifest = IndexManifest {
            format: FORMAT,
            derivation: derivation.version,
            ..IndexManifest::default()
        };
        Ok(GenerationWriter {
            visibility: when,
            must_commit: true,
            ..GenerationWriter::new(archive, generation, manifest, Vec::new(), derivation)?
        })
    }

    fn new(
        archive: &ArchiveFolder,
        generation: PathBuf,
        manifest: IndexManifest,
        segments: Vec<Arc<Segment>>,
        derivation: Derivation,
    ) -> Result<GenerationWriter> {
        let tables_path = generation.join(manifest.tables_file());
        let tables = Tables {
            file: BlobFile::open_to_append(&tables_path, manifest.tables_bytes)?.into(),
            roots: manifest.roots.clone(),
        };
        let id_log = archive.id_log();
        let is_settled = manifest.rows() > 0 && !manifest.is_unfinished;
        Ok(GenerationWriter {
            derivation,
            settled_notes: if is_settled {
                id_log.count(derivation.version)
            } else {
                0
            },
            id_log,
            has_unknown_ids: false,
            pack: PackWriter::open(&generation, manifest.pack_bytes, &tables)?,
            entries: TableWriter::new(&tables, ENTRIES),
            columns: Columns::new(&tables),
            standings: Standings::new(&tables),
            ledger: Ledger::new(&tables),
            new_aliases: Vec::new(),
            visibility: Visibility::Live,
            is_migration: false,
            archive: archive.clone(),
            tables,
            segments: OpenSegments::new(&generation, segments),
            changes: Changes::default(),
            must_commit: false,
            generation,
            manifest,
        })
    }

    pub fn set_sources(&mut self, sources: &[PathBuf]) {
        self.must_commit |= self.manifest.sources != sources;
        self.manifest.sources = sources.into();
    }

    /// Whether readers are told that some mail is still to be read.
    pub fn set_unfinished(&mut self, is_unfinished: bool) {
        self.must_commit |= self.manifest.is_unfinished != is_unfinished;
        self.manifest.is_unfinished = is_unfinished;
    }

    /// The rows under an id's or a twin's key that have not been removed.
    pub fn linked_rows(&mut self, key: LinkKey) -> Result<Vec<RowNumber>> {
        let mut rows = Vec::new();
        for row in self.segments.linked(key)? {
            if self.columns.is_live(row)? {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    pub fn row_of(&mut self, id: Id) -> Result<Option<RowNumber>> {
        for row in self.linked_rows(LinkKey::id(id))? {
            if self.id_of(row)? == id {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    pub fn id_of(&mut self, row: RowNumber) -> Result<Id> {
        Ok(self.entries.get(row)?.id)
    }

    pub fn add_content(&mut self, content: StoredContent) -> Result<PackAddress> {
        self.manifest.content_bytes += content.bytes() as u64;
        self.pack.append(content)
    }

    /// The record as the row was indexed, with its primary copy's file as its only source.
    pub fn indexed_record(&mut self, row: RowNumber) -> Result<Record> {
        let entry = self.entries.get(row)?;
        let mut record = self.pack.record(entry.primary.content)?;
        record.id = entry.id;
        record.list = entry.primary.list.clone();
        record.sources = vec![Default::default()];
        record.sources[0].path = self.ledger.path(entry.primary.input)?;
        Ok(record)
    }

    /// Adds a row whose id is not in use.
    pub fn add(&mut self, head: &Record, mut new: NewRow, entry: RowEntry) -> Result<RowNumber> {
        let row = self.entries.len();
        self.manifest.census.add(head, entry.primary.derivation);
        self.columns
            .push(row, head, &entry.copies, &mut self.segments)?;
        self.columns
            .push_verdicts(&new.verdicts, &mut self.segments)?;
        self.columns
            .number_names(head, &mut new.document, &mut self.segments)?;
        for copy in &entry.copies {
            self.count_copy(row, copy)?;
            self.log_id(entry.id, copy, head);
        }
        self.segments.link_findably(LinkKey::id(entry.id), row)?;
        if let Some(twin) = new.twin {
            self.segments.link_findably(twin, row)?;
        }
        self.standings.push(entry.id, new.description.sketch)?;
        self.entries.push(entry)?;
        let builder = self.segments.builder()?;
        builder.add(new.document);
        for key in new.description.keys {
            builder.link(LinkKey::relation(key), row);
            if self.derivation.relations.affects_others(key) {
                self.changes.came.push(key);
            }
        }
        self.segments.finish_if_full()?;
        self.limit_drafts()?;
        Ok(row)
    }

    /// Writes the changed cells if there are many. Nothing sees them before the next commit.
    pub fn limit_drafts(&mut self) -> Result<()> {
        if self.entries.changed_cells() > MAX_CHANGED_ENTRIES {
            self.save_drafts()?;
        }
        Ok(())
    }

    fn save_drafts(&mut self) -> Result<()> {
        self.must_commit = true;
        self.entries.save(&mut self.tables)?;
        self.ledger.save(&mut self.tables)?;
        self.standings.save(&mut self.tables)?;
        self.columns.save(&mut self.tables)
    }

    /// Must be called before a row gains a copy.
    pub fn note_copy(&mut self, row: RowNumber, copy: &MailCopy) -> Result<()> {
        let entry = self.entries.get(row)?;
        let at_its_place = entry.position_of(copy).map(|place| &entry.copies[place]);
        if !at_its_place.is_ok_and(|old| old.digest == copy.digest) {
            let id = entry.id;
            let head = self.pack.head(copy.content)?;
            self.log_id(id, copy, &head);
            // A release may have kept this copy apart, under the id that it has by itself.
            if self.has_unknown_ids && head.id != id {
                let alias = Alias {
                    old: head.id,
                    new: id,
                };
                self.new_aliases.push(alias);
            }
        }
        self.count_copy(row, copy)
    }

    fn log_id(&mut self, id: Id, copy: &MailCopy, head: &Record) {
        if !self.is_migration {
            let note = IdNote::new(id, copy.digest, Some(head));
            self.id_log.add(copy.derivation, note);
        }
    }

    /// Notes every record's id again if the log has lost some, or a release without one wrote the
    /// generation.
    pub fn mend_id_log(&mut self) -> Result<()> {
        let version = self.derivation.version;
        let whole_notes = self.id_log.read(version, 0)?.len() as u64;
        let records = self.manifest.census.derivations.get(&version);
        if whole_notes == self.id_log.count(version) && whole_notes >= *records.unwrap_or(&0) {
            return Ok(());
        }
        for row in 0..self.entries.len() {
            let entry = self.entries.get(row)?.clone();
            for copy in &entry.copies {
                let head = self.pack.head(copy.content)?;
                self.log_id(entry.id, copy, &head);
            }
        }
        self.id_log.save()?;
        self.id_log.tidy(version)?;
        self.settled_notes = 0;
        Ok(())
    }

    /// Makes the notes of new ids durable, and the aliases of old ones.
    pub fn save_ids(&mut self) -> Result<()> {
        self.id_log.save()?;
        self.archive
            .aliases()
            .add(&std::mem::take(&mut self.new_aliases))
    }

    fn count_copy(&mut self, row: RowNumber, copy: &MailCopy) -> Result<()> {
        self.manifest.has_archived_copies |= copy.is_web_page;
        let state = self.ledger.states.get_mut(copy.input)?;
        state.include(row);
        state.notices.add(copy.understanding);
        Ok(())
    }

    /// Must be called with the copies that a row loses.
    pub fn note_loss(&mut self, copies: &[MailCopy]) -> Result<()> {
        for copy in copies {
            let state = self.ledger.states.get_mut(copy.input)?;
            state.notices.remove(copy.understanding);
        }
        Ok(())
    }

    /// Removes the row, and returns the copies that it still had.
    pub fn remove(&mut self, row: RowNumber) -> Result<Vec<MailCopy>> {
        let record = self.indexed_record(row)?;
        let relations = self.derivation.relations;
        for key in relations.describe(&record).keys {
            if relations.affects_others(key) {
                self.changes.went.push(key);
            }
        }
        self.columns.remove(row)?;
        self.standings.touch(row);
        let entry = self.entries.get_mut(row)?;
        self.manifest
            .census
            .remove(&record, entry.primary.derivation);
        let copies = std::mem::take(&mut entry.copies);
        self.note_loss(&copies)?;
        Ok(copies)
    }

    /// Saves the progress so far.
    pub fn checkpoint(&mut self) -> Result<()> {
        self.set_unfinished(true);
        self.write_everything()?;
        self.commit()?;
        if self.visibility == Visibility::AtFirstCommit {
            generation::publish(&self.generation)?;
            self.visibility = Visibility::Live;
        }
        self.segments.start_merge(Stage::Midway)
    }

    pub fn finish(mut self) -> Result<()> {
        if self.must_commit || self.entries.changed_cells() > 0 || self.ledger.is_changed() {
            self.segments.finish()?;
            self.segments.start_merge(Stage::End)?;
            self.write_everything()?;
            self.tidy_tables()?;
            self.commit()?;
        }
        if self.visibility != Visibility::Live {
            if !self.is_migration {
                // The log may have had all its records from the generation before.
                self.id_log.tidy(self.derivation.version)?;
            }
            generation::publish(&self.generation)?;
        }
        Ok(())
    }

    fn write_everything(&mut self) -> Result<()> {
        self.pack.flush(&mut self.tables)?;
        self.save_drafts()?;
        self.segments.finish()?;
        let segments = self.segments.finished.iter();
        self.manifest.segments = segments.map(|segment| segment.info.clone()).collect();
        self.derive_facts()
    }

    /// Right only while all is written: at the start, and at a commit.
    pub fn snapshot(&self) -> IndexSnapshot {
        IndexSnapshot {
            generation: self.generation.clone(),
            manifest: self.manifest.clone(),
            pack: self.pack.file().clone(),
            tables: self.tables.clone(),
            segments: self.segments.finished.clone(),
            idle_loaders: Default::default(),
            live: Default::default(),
        }
    }

    /// Lets the relations look at all that is written, and stores what they conclude.
    fn derive_facts(&mut self) -> Result<()> {
        let mut changes = std::mem::take(&mut self.changes);
        for keys in [&mut changes.came, &mut changes.went] {
            // In the order of the links, neighbouring look-ups read the same pages.
            keys.sort_unstable_by_key(|key| LinkKey::relation(*key));
            keys.dedup();
        }
        let records = Records::new(Arc::new(EmbeddedIndex {
            archive: self.archive.clone(),
            commit: 0,
            snapshot: self.snapshot(),
        }));
        let relations = self.derivation.relations;
        self.standings
            .update(relations, &records, &mut self.columns)?;
        self.standings.save(&mut self.tables)?;
        for (id, derived) in relations.derive(&records, &changes)? {
            if let Some(row) = self.row_of(id)? {
                self.columns.set_derived(row, derived)?;
            }
        }
        self.columns.save(&mut self.tables)
    }

    /// Moves the tables to a new file if replaced chunks have piled up. No draft works afterwards.
    fn tidy_tables(&mut self) -> Result<()> {
        let tidy_bytes = self.manifest.tidy_tables_bytes;
        if self.tables.file.length() > tidy_bytes + TOLERATED_TABLE_BYTES.max(tidy_bytes / 4) {
            self.manifest.tables_number += 1;
            let path = self.generation.join(self.manifest.tables_file());
            self.tables = self.tables.copy_to(BlobFile::open_to_append(&path, 0)?)?;
            self.manifest.tidy_tables_bytes = self.tables.file.length();
        }
        Ok(())
    }

    /// All else reaches the disk first, so the manifest never points at what is not there, and no
    /// id goes before its alias is safe.
    fn commit(&mut self) -> Result<()> {
        self.save_ids()?;
        self.pack.file().sync()?;
        self.tables.file.sync()?;
        self.manifest.pack_bytes = self.pack.file().length();
        self.manifest.tables_bytes = self.tables.file.length();
        self.manifest.roots = self.tables.roots.clone();
        self.manifest.save(&self.generation)?;
        remove_unused_files(&self.generation, &self.manifest);
        Ok(())
    }
}

/// Removes whatever the manifest does not name. A reader that has such a file open reads on.
fn remove_unused_files(generation: &Path, manifest: &IndexManifest) {
    let tables_file = manifest.tables_file();
    let mut used = vec![MANIFEST_FILE, PACK_FILE, &tables_file];
    used.extend(
        manifest
            .segments
            .iter()
            .map(|segment| segment.name.as_str()),
    );
    for path in files::entries(generation, "") {
        let stem = path.file_stem().unwrap_or_default();
        if !used.iter().any(|name| stem == *name) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Gives back the space that an interrupted write took. No writer may be running.
pub fn undo_uncommitted(generation: &Path) -> Result<()> {
    let manifest = IndexManifest::load(generation)?;
    remove_unused_files(generation, &manifest);
    BlobFile::open_to_append(&generation.join(PACK_FILE), manifest.pack_bytes)?;
    BlobFile::open_to_append(
        &generation.join(manifest.tables_file()),
        manifest.tables_bytes,
    )?;
    Ok(())
}
