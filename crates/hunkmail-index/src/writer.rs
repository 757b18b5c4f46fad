//! The commands that write: `index`, a delivery, `reindex` and `forget`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::derivation::Derivation;
use crate::disk::files;
use crate::disk::generation::{self, FORMAT, Generation};
use crate::embedded::EmbeddedIndex;
use crate::error::{Error, Result};
use crate::folder::delivery::{self, PendingNotes};
use crate::folder::layout::ArchiveFolder;
use crate::folder::privacy;
use crate::folder::repositories::RepositorySettings;
use crate::folder::settings::SourceList;
use crate::ingest::run::SourceReader;
use crate::live;
use crate::lock::WriteLock;
use crate::migration::migrate_locked;
use crate::old::OldGeneration;
use crate::previous::{self, Previous, Verification};
use crate::rebuild::carry::{Carried, carry_all, carry_over};
use crate::rebuild::successors::alias_waiting_ids;
use crate::report::{IndexEvent, IndexSummary, Reporter};
use crate::snapshot::IndexSnapshot;
use crate::sources::list as source_list;
use crate::sources::survey::{ObstacleKind, Survey};
use crate::stored::ledger::SourceFile;
use crate::write::dedup::Deduplicator;
use crate::write::generation::{GenerationWriter, Visibility};

/// Less unused content than this is not worth a new generation.
const COMPACT_FROM_BYTES: u64 = 1 << 20;

/// The right to write to an archive's own index.
pub struct IndexWriter {
    archive: ArchiveFolder,
    derivation: Derivation,
    lock: WriteLock,
}

/// Sources whose records are dropped, and that are still on the source list.
#[must_use]
pub struct Forgotten {
    /// What the dropping did.
    pub summary: IndexSummary,
    remaining: SourceList,
}

/// What a write is to read.
struct Job<'a, 'r> {
    list: &'a SourceList,
    /// The stored paths that the user gave.
    named: &'a [PathBuf],
    reporter: &'a mut Reporter<'r>,
}

struct Rebuilt {
    /// The named files that are not mail.
    not_mail: HashSet<PathBuf>,
    /// The records that the old index had too.
    kept: u64,
}

impl IndexWriter {
    /// Takes the write lock. If another writer has it, `should_wait` is told who, and decides.
    pub fn lock(
        archive: &ArchiveFolder,
        derivation: Derivation,
        should_wait: impl FnOnce(&str) -> bool,
    ) -> Result<IndexWriter> {
        archive.create()?;
        let lock = WriteLock::take(&archive.index_folder(), should_wait)?;
        files::remove_abandoned(&archive.data());
        delivery::remove_abandoned(archive);
        Ok(IndexWriter {
            archive: archive.clone(),
            derivation,
            lock,
        })
    }

    /// Sets which commits the next [`IndexWriter::index`] reads of the repositories among the paths.
    pub fn choose_commits(&self, paths: &[PathBuf], chosen: &RepositorySettings) -> Result<()> {
        source_list::choose_commits(&self.archive, paths, chosen)
    }

    /// Adds the paths as sources, and indexes what has changed in all sources.
    pub fn index(
        &self,
        paths: &[PathBuf],
        listener: &mut dyn FnMut(IndexEvent),
    ) -> Result<IndexSummary> {
        let mut reporter = Reporter::new(listener);
        let mut list = SourceList::load(&self.archive.data())?;
        let old = self.previous(Verification::IfDue);
        // `reindex` may need a source listed again before it can mend the index.
        let lost = match &old {
            Ok(old) => unlisted(old, &list),
            Err(_) if paths.is_empty() => Vec::new(),
            Err(_) => unlisted(&Previous::salvage(&self.archive)?, &list),
        };
        let already_listed = list.paths.len();
        let named = source_list::add(&self.archive, &mut list, &lost, paths, &mut reporter);
        if list.paths.len() > already_listed {
            list.save(&self.archive.data())?;
        }
        let old = old?;
        source_list::refuse_unlisted(&self.archive, unlisted(&old, &list))?;

        let job = Job {
            list: &list,
            named: &named,
            reporter: &mut reporter,
        };
        let not_mail = self.lock.tidily(|| self.update(old, job))?;
        // A file that was named by mistake should not stay a source.
        let mut newly_listed = list.paths[already_listed..].iter();
        if newly_listed.any(|path| not_mail.contains(path)) {
            let mut list = SourceList::load(&self.archive.data())?;
            list.paths.retain(|path| !not_mail.contains(path));
            list.save(&self.archive.data())?;
        }
        self.conclude(reporter)
    }

    /// Drops the records that only these sources had. [`IndexWriter::unlist`] must follow.
    pub fn forget(
        &self,
        paths: &[PathBuf],
        listener: &mut dyn FnMut(IndexEvent),
    ) -> Result<Forgotten> {
        let mut reporter = Reporter::new(listener);
        let old = match self.previous(Verification::Always) {
            Err(Error::Damaged(_)) => Previous::salvage(&self.archive)?,
            old => old?,
        };
        let mut list = SourceList::load(&self.archive.data())?;
        let mut unlisted = unlisted(&old, &list);
        source_list::remove(&self.archive, &mut list, &mut unlisted, paths)?;
        source_list::refuse_unlisted(&self.archive, unlisted)?;
        let job = Job {
            list: &list,
            named: &[],
            reporter: &mut reporter,
        };
        self.lock.tidily(|| self.update(old, job))?;
        Ok(Forgotten {
            summary: self.conclude(reporter)?,
            remaining: list,
        })
    }

    /// Takes the sources off the list. It comes last, so that `forget` can be run again after any
    /// failure, and no records are left whose source is not listed.
    pub fn unlist(&self, forgotten: Forgotten) -> Result<()> {
        forgotten.remaining.save(&self.archive.data())
    }

    /// Builds a fresh index beside the live one, then switches to it. A damaged one gives what it
    /// still has of the sources that are out of reach.
    pub fn reindex(&self, listener: &mut dyn FnMut(IndexEvent)) -> Result<IndexSummary> {
        let mut reporter = Reporter::new(listener);
        let old = match self.previous(Verification::Always) {
            Err(Error::Damaged(_) | Error::Newer(_)) => Previous::salvage(&self.archive)?,
            old => old?,
        };
        let list = SourceList::load(&self.archive.data())?;
        source_list::refuse_unlisted(&self.archive, unlisted(&old, &list))?;
        let survey = self.survey(&list, files_of(&old))?;
        let is_sound = old.as_ref().is_some_and(|old| !old.generation.is_damaged());
        for obstacle in &survey.obstacles {
            if is_sound && obstacle.kind == ObstacleKind::Root {
                return Err(Error::SourceUnavailable(obstacle.error.to_string()));
            }
        }
        let mut job = Job {
            list: &list,
            named: &[],
            reporter: &mut reporter,
        };
        let old = old.as_ref().map(|old| &old.generation);
        self.lock.tidily(|| self.rebuild(old, survey, &mut job))?;
        self.conclude(reporter)
    }

    fn survey(&self, list: &SourceList, known: &[SourceFile]) -> Result<Survey> {
        // Searches refuse these if they are damaged, and the write would only fail at its end.
        self.archive.aliases().all()?;
        let survey = Survey::take(&self.archive, &self.archive.roots(list), known)?;
        source_list::note_repositories(&self.archive, &survey)?;
        Ok(survey)
    }

    fn previous(&self, verification: Verification) -> Result<Option<Previous>> {
        Previous::open(&self.archive, self.derivation.version, verification)
    }

    /// Indexes a mail that was stored under this lock, and those that earlier deliveries had to leave.
    pub fn index_delivery(
        &self,
        mail: &Path,
        listener: &mut dyn FnMut(IndexEvent),
    ) -> Result<IndexSummary> {
        migrate_locked(&self.lock, &self.archive, self.derivation, listener)?;
        let snapshot = match EmbeddedIndex::open(&self.archive, self.derivation.version) {
            Err(Error::NoIndex(_)) => return self.index(&[mail.into()], listener),
            index => index?.snapshot,
        };
        // A delivery must be quick. But after its commit, nothing would show the touch any more.
        if live::is_touched(&snapshot.generation) {
            previous::verify(&snapshot)?;
        }
        let mut reporter = Reporter::new(listener);
        self.lock
            .tidily(|| self.add_delivered(&snapshot, mail, &mut reporter))?;
        self.conclude(reporter)
    }

    fn add_delivered(
        &self,
        snapshot: &IndexSnapshot,
        mail: &Path,
        reporter: &mut Reporter,
    ) -> Result<()> {
        let pending = PendingNotes::list(&self.archive);
        let mut dedup = Deduplicator::new(GenerationWriter::resume(
            &self.archive,
            snapshot,
            self.derivation,
        )?);
        // The mail was stored under this lock, so the ledger cannot have it yet.
        let mut root = mail.to_path_buf();
        if !pending.are_only_for(mail) {
            dedup.store.ledger.load()?;
            root = self.archive.delivered_folder();
        }
        let mut found = Survey::take(&self.archive, &[root], &[])?.inputs;
        found.retain(|input| dedup.store.ledger.number_of(&input.stored_path).is_none());
        let named = [self.archive.stored_path(mail)];
        SourceReader::new(&self.archive, &mut dedup, reporter, &named)?.read(&found)?;
        dedup.store.set_unfinished(snapshot.manifest.is_unfinished);
        finish(dedup, reporter)?;
        pending.clear();
        Ok(())
    }

    /// Reads what changed, or everything if the index is damaged or an earlier release read it.
    /// Returns the named files that are not mail.
    fn update(&self, old: Option<Previous>, mut job: Job) -> Result<HashSet<PathBuf>> {
        let pending = PendingNotes::list(&self.archive);
        let survey = self.survey(job.list, files_of(&old))?;
        let (store, known) = match old {
            None => {
                let store = self.create_from_sources(Visibility::AtFirstCommit, job.reporter)?;
                (store, Vec::new())
            }
            Some(old) => match self.resume(&old, &survey)? {
                Some(store) => (store, old.generation.files),
                None => return self.upgrade(&old.generation, survey, &mut job),
            },
        };
        let mut dedup = Deduplicator::new(store);
        dedup.store.ledger.load()?;
        dedup.store.set_sources(&job.list.paths);
        let mut run = SourceReader::new(&self.archive, &mut dedup, job.reporter, job.named)?;
        run.read_all(&self.archive.roots(job.list), survey, &known)?;
        let not_mail = run.into_not_mail();
        dedup.store.set_unfinished(false);
        job.reporter.summary.removed = finish(dedup, job.reporter)?;
        self.archive.id_log().mark_complete()?;
        pending.clear();
        Ok(not_mail)
    }

    /// A generation that follows no other.
    fn create_from_sources(
        &self,
        when: Visibility,
        reporter: &mut Reporter,
    ) -> Result<GenerationWriter> {
        let mut store = GenerationWriter::create(&self.archive, self.derivation, when)?;
        if !store.id_log.is_complete() {
            store.has_unknown_ids = true;
            reporter.tell(IndexEvent::IdsMayBeLost);
        }
        Ok(store)
    }

    /// `None` if it must be rebuilt.
    fn resume(&self, old: &Previous, survey: &Survey) -> Result<Option<GenerationWriter>> {
        let Some(snapshot) = &old.snapshot else {
            return Ok(None);
        };
        let version = self.derivation.version;
        // A migration leaves the ids of stale records out of the log, and only a rebuild adds them.
        let has_unlogged =
            snapshot.manifest.census.stale(version) > 0 && !self.archive.id_log().is_complete();
        if snapshot.manifest.derivation < version
            || has_unlogged
            || self.has_stale_in_reach(&old.generation.files, survey)
        {
            return Ok(None);
        }
        let mut store = GenerationWriter::resume(&self.archive, snapshot, self.derivation)?;
        if old.is_verified || !store.id_log.is_complete() {
            store.mend_id_log()?;
        }
        Ok(Some(store))
    }

    fn has_stale_in_reach(&self, files: &[SourceFile], survey: &Survey) -> bool {
        let mut stale = HashSet::new();
        for file in files {
            if file.state.derivation < self.derivation.version {
                stale.insert(&file.path);
            }
        }
        let mut found = survey.inputs.iter();
        found.any(|found| stale.contains(&found.stored_path) && found.input.probe().is_ok())
    }

    /// A rebuild whose figures count from the old index, as those of any `index` do.
    fn upgrade(
        &self,
        old: &OldGeneration,
        survey: Survey,
        job: &mut Job,
    ) -> Result<HashSet<PathBuf>> {
        if !old.is_damaged() {
            job.reporter.tell(IndexEvent::Upgrading);
        }
        let Rebuilt { not_mail, kept } = self.rebuild(Some(old), survey, job)?;
        let summary = &mut job.reporter.summary;
        let index = EmbeddedIndex::open(&self.archive, self.derivation.version)?;
        let added = index.snapshot.manifest.census.records.saturating_sub(kept);
        summary.known += summary.added.saturating_sub(added);
        summary.added = added;
        Ok(not_mail)
    }

    fn rebuild(
        &self,
        old: Option<&OldGeneration>,
        survey: Survey,
        job: &mut Job,
    ) -> Result<Rebuilt> {
        let mut store = match old {
            Some(_) => {
                GenerationWriter::create(&self.archive, self.derivation, Visibility::WhenFinished)?
            }
            None => self.create_from_sources(Visibility::WhenFinished, job.reporter)?,
        };
        let predates_id_log = !store.id_log.is_complete();
        store.has_unknown_ids |= predates_id_log && old.is_some_and(OldGeneration::is_damaged);
        store.set_sources(&job.list.paths);
        let mut dedup = Deduplicator::new(store);
        let known = old.map_or(&[][..], |old| &old.files);
        let mut run = SourceReader::new(&self.archive, &mut dedup, job.reporter, job.named)?;
        let survey = run.read_all(&self.archive.roots(job.list), survey, known)?;
        let not_mail = run.into_not_mail();

        let mut carried = Carried::default();
        let mut set_aside = None;
        if let Some(old) = old {
            // A release without the id log did not look at permissions either.
            let mut files = old.files.iter();
            if predates_id_log
                && let Some(away) = files.find(|file| survey.is_out_of_reach(&file.path))
                && privacy::protect_unchecked(&self.archive)?
            {
                job.reporter.tell(IndexEvent::Closed(&away.path));
            }
            carried = carry_over(old, Some(&survey), &mut dedup, job.reporter)?;
            if old.is_damaged() && carried.has_left_records {
                set_aside = Some(generation::keep(&old.folder)?);
            }
        }
        if predates_id_log && carried.has_lost_ids {
            job.reporter.tell(IndexEvent::IdsMayBeLost);
        }
        if carried.removed_without_digest > 0 {
            job.reporter
                .tell(IndexEvent::IdsWithoutMail(carried.removed_without_digest));
        }
        job.reporter.summary.removed = carried.removed;
        job.reporter.summary.renamed = carried.renamed;
        dedup.store.set_unfinished(false);
        finish(dedup, job.reporter)?;
        if let Some(folder) = set_aside {
            job.reporter.tell(IndexEvent::SetAside(&folder));
        }
        self.archive.id_log().mark_complete()?;
        let kept = carried.kept;
        Ok(Rebuilt { not_mail, kept })
    }

    /// Compacts the index if that is due, and completes the figures.
    fn conclude(&self, mut reporter: Reporter) -> Result<IndexSummary> {
        let index = EmbeddedIndex::open(&self.archive, self.derivation.version)?;
        let manifest = &index.snapshot.manifest;
        let removed_rows = u64::from(manifest.rows()) - manifest.census.records;
        let is_wasteful = manifest.garbage_bytes > manifest.content_bytes / 2
            || removed_rows > manifest.census.records;
        if is_wasteful && manifest.content_bytes.max(manifest.garbage_bytes) > COMPACT_FROM_BYTES {
            self.lock
                .tidily(|| self.compact(&index.snapshot, &mut reporter))?;
        }
        reporter.summary.total = manifest.census.records;
        Ok(reporter.summary)
    }

    fn compact(&self, live: &IndexSnapshot, reporter: &mut Reporter) -> Result<()> {
        let old = OldGeneration::open(&Generation {
            format: FORMAT,
            folder: live.generation.clone(),
        })?;
        let store =
            GenerationWriter::create(&self.archive, self.derivation, Visibility::WhenFinished)?;
        carry_all(&old, store, reporter)
    }
}

/// Commits, with an alias for each waiting id whose mail has come. Returns how many records lost
/// their last copy.
fn finish(mut dedup: Deduplicator, reporter: &mut Reporter) -> Result<u64> {
    dedup.settle()?;
    reporter.summary.renamed += alias_waiting_ids(&mut dedup.store)?;
    dedup.finish()
}

fn unlisted(old: &Option<Previous>, list: &SourceList) -> Vec<PathBuf> {
    match old {
        Some(old) => source_list::unlisted(&old.generation, list),
        None => Vec::new(),
    }
}

fn files_of(old: &Option<Previous>) -> &[SourceFile] {
    match old {
        Some(old) => &old.generation.files,
        None => &[],
    }
}
