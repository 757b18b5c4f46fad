//! The index while it is being written: records by id, with what is not yet committed included.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hunkmail_parse::{Id, Record};
use rustc_hash::FxHashMap;
use tantivy::IndexWriter;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};

use super::document::{Prepared, Queued};
use crate::disk::checked::CheckedFolder;
use crate::disk::ledger::{self, Ledger};
use crate::disk::pack::{PACK_FILE, Pack};
use crate::disk::{self, State, schema};
use crate::error::{Result, damaged};
use crate::grams::GramPlugin;
use crate::twin::page_twin_key;
use crate::{Archive, Detail, Index, Relation};

const WRITER_MEMORY_BYTES: usize = 192 << 20;
const MAX_QUEUED_BYTES: usize = 16 << 20;
/// Past this many records, a run looks its own records up on disk and not in memory.
const MAX_REMEMBERED: usize = 2_000_000;

pub struct Store {
    archive: Archive,
    generation: PathBuf,
    folder: CheckedFolder,
    /// A replacement goes live only when it is finished.
    pub is_replacement: bool,
    is_live: bool,
    /// The last commit that was read back.
    pub committed: Option<Index>,
    /// The offsets of the records written since then; `None` for one that was removed.
    written: FxHashMap<Id, Option<u64>>,
    twins: FxHashMap<u64, Vec<Id>>,
    pub ledger: Ledger,
    pub has_changes: bool,
    state: State,
    pack: Pack,
    /// Started at the first change, so that a run with nothing to do costs nothing.
    writer: Option<IndexWriter<Queued>>,
    queued_bytes: Arc<AtomicUsize>,
}

impl Store {
    pub fn open(archive: &Archive, committed: Option<Index>) -> Result<Store> {
        let (generation, state, ledger) = match &committed {
            Some(index) => (
                index.generation.clone(),
                index.state.clone(),
                ledger::load(&index.ledger)?,
            ),
            None => (
                disk::create_generation(&archive.index_folder())?,
                State::default(),
                Ledger::new(),
            ),
        };
        Ok(Store {
            archive: archive.clone(),
            folder: CheckedFolder::new(&generation),
            is_replacement: false,
            is_live: committed.is_some(),
            has_changes: committed.is_none() || state.is_unfinished,
            committed,
            written: FxHashMap::default(),
            twins: FxHashMap::default(),
            ledger,
            pack: Pack::open_to_append(&generation, state.pack_bytes)?,
            generation,
            state,
            writer: None,
            queued_bytes: Arc::default(),
        })
    }

    pub fn replacement(archive: &Archive) -> Result<Store> {
        Ok(Store {
            is_replacement: true,
            ..Store::open(archive, None)?
        })
    }

    /// The record, and the bytes that it takes in the pack.
    pub fn get(&self, id: Id) -> Result<Option<(Record, u64)>> {
        let offset = match (self.written.get(&id), &self.committed) {
            (Some(offset), _) => *offset,
            (None, Some(index)) => index.offsets(Relation::Id(id))?.pop(),
            (None, None) => None,
        };
        offset
            .map(|offset| self.pack.read(offset, Detail::Whole))
            .transpose()
    }

    /// The other records that may be this one's text, or its web page.
    pub fn possible_twins(&self, record: &Record) -> Result<Vec<Id>> {
        let may_have_twin =
            self.state.has_web_pages || record.sources.iter().any(|source| source.web_page);
        let Some(key) = may_have_twin.then(|| page_twin_key(record)).flatten() else {
            return Ok(Vec::new());
        };
        let mut ids = self.twins.get(&key).cloned().unwrap_or_default();
        if let Some(index) = &self.committed {
            ids.extend(
                index
                    .related(Relation::Twin(key), Detail::Head)?
                    .iter()
                    .map(|twin| twin.id),
            );
        }
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|id| *id != record.id);
        Ok(ids)
    }

    /// Adds a record whose id is not in use.
    pub fn add(&mut self, prepared: Prepared) -> Result<()> {
        let Prepared {
            record,
            entry,
            mut document,
            grams,
            document_bytes,
        } = prepared;
        let offset = self.pack.end();
        self.pack.append(&entry)?;
        self.written.insert(record.id, Some(offset));
        page_twin_key(&record)
            .into_iter()
            .for_each(|key| self.twins.entry(key).or_default().push(record.id));
        self.state.has_web_pages |= record.sources.iter().any(|source| source.web_page);
        document.add_i64(schema::column_field(schema::OFFSET), offset as i64);
        while self.queued_bytes.load(Ordering::Relaxed) > MAX_QUEUED_BYTES
            && !self.folder.has_failed()
        {
            std::thread::sleep(Duration::from_millis(2));
        }
        let queued = Queued::new(document, grams, document_bytes, &self.queued_bytes);
        let writer = self.writer()?;
        // Only joining the workers brings out why one of them stopped.
        let added = writer
            .add_document(queued)
            .map_err(|error| writer.prepare_commit().err().unwrap_or(error));
        added
            .map(drop)
            .map_err(|error| self.folder.write_error(error))
    }

    pub fn remove(&mut self, id: Id, entry_bytes: u64) -> Result<()> {
        self.written.insert(id, None);
        self.state.garbage_bytes += entry_bytes;
        self.writer()?.delete_term(tantivy::Term::from_field_text(
            schema::KEYS,
            &Relation::Id(id).term(),
        ));
        Ok(())
    }

    fn writer(&mut self) -> Result<&mut IndexWriter<Queued>> {
        self.has_changes = true;
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => self
                .start_writer()
                .map_err(|error| self.folder.write_error(error))?,
        };
        Ok(self.writer.insert(writer))
    }

    fn start_writer(&self) -> tantivy::Result<IndexWriter<Queued>> {
        let settings = tantivy::IndexSettings {
            docstore_compress_dedicated_thread: false,
            ..Default::default()
        };
        let builder = tantivy::Index::builder()
            .schema(schema::schema())
            .settings(settings)
            .tokenizers(schema::tokenizers())
            .register_plugin(Arc::new(GramPlugin));
        // Parsing is most of the work, and keeps the other cores busy.
        let threads =
            std::thread::available_parallelism().map_or(1, |cores| (cores.get() / 4).clamp(1, 2));
        let options = IndexWriterOptions::builder()
            .num_worker_threads(threads)
            .num_merge_threads(1)
            .memory_budget_per_thread(WRITER_MEMORY_BYTES / threads);
        let writer = builder
            .open_or_create(self.folder.clone())?
            .writer_with_options(options.build())?;
        // Each segment costs a search some time, so small ones are merged soon, but never into a large one.
        let mut policy = LogMergePolicy::default();
        policy.set_min_num_segments(4);
        policy.set_min_layer_size(100);
        policy.set_level_log_size(2.0);
        policy.set_del_docs_ratio_before_merge(0.3);
        writer.set_merge_policy(Box::new(policy));
        Ok(writer)
    }

    /// Saves the progress so far.
    pub fn checkpoint(&mut self) -> Result<()> {
        self.commit(true)?;
        if self.written.len() > MAX_REMEMBERED
            && let Ok(index) = Index::open_generation(&self.archive, &self.generation)
        {
            (self.committed, self.written, self.twins) =
                (Some(index), FxHashMap::default(), FxHashMap::default());
        }
        if self.is_replacement {
            Ok(())
        } else {
            self.go_live()
        }
    }

    pub fn finish(mut self) -> Result<()> {
        if self.has_changes {
            self.commit(false)?;
        }
        self.writer
            .take()
            .map(IndexWriter::wait_merging_threads)
            .transpose()
            .map_err(|error| self.folder.write_error(error))?;
        self.go_live()
    }

    /// The pack and the ledger reach the disk first, so the commit never points at what is not there.
    fn commit(&mut self, is_unfinished: bool) -> Result<()> {
        self.pack.sync()?;
        self.state = State {
            pack_bytes: self.pack.end(),
            ledger_number: self.state.ledger_number + 1,
            is_unfinished,
            ..self.state
        };
        ledger::save(
            &self.ledger,
            &ledger::path(&self.generation, self.state.ledger_number),
        )?;
        let payload = toml::to_string(&self.state).map_err(damaged)?;
        let committed = self.writer()?.prepare_commit().and_then(|mut commit| {
            commit.set_payload(&payload);
            commit.commit()
        });
        committed.map_err(|error| self.folder.write_error(error))?;
        let _ = fs::remove_file(ledger::path(&self.generation, self.state.ledger_number - 1));
        Ok(())
    }

    fn go_live(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_live, true) {
            disk::publish(&self.generation)
        } else {
            Ok(())
        }
    }
}

/// Removes from the generation whatever its last commit does not use. No writer may be running.
pub fn remove_unused_files(index: &Index) {
    let is_used = |path: &PathBuf| {
        path.ends_with(PACK_FILE) || index.files.iter().any(|name| path.ends_with(name))
    };
    for path in disk::entries(&index.generation, "").filter(|path| !is_used(path)) {
        let _ = fs::remove_file(path);
    }
    let _ = Pack::open_to_append(&index.generation, index.state.pack_bytes);
}
