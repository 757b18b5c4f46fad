//! The commands that write: `index`, a delivery, `reindex` and `forget`.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use hunkmail_cluster::Extent;

use crate::archive::Archive;
use crate::cluster::outlet::Outlet;
use crate::delivery::{self, Incoming, PendingNotes};
use crate::derivation::Derivation;
use crate::disk::files;
use crate::disk::generation::{self, FORMAT};
use crate::embedded::{Embedded, SourceFile};
use crate::error::{Context, Error, Result};
use crate::settings::SourceList;
use crate::snapshot::Snapshot;
use crate::source_list;
use crate::update::copies::Copies;
use crate::update::rebuild::carry_over;
use crate::update::report::{Event, Reporter, Summary};
use crate::update::run::Run;
use crate::update::store::{Store, Visibility, undo_uncommitted};
use crate::update::survey::{ObstacleKind, Survey};

const LOCK_FILE: &str = "lock";
/// Less unused content than this is not worth a new generation.
const COMPACT_FROM_BYTES: u64 = 1 << 20;

/// The right to write to an archive. The system takes it back if the process dies.
pub struct Writer {
    archive: Archive,
    derivation: Derivation,
    /// Whether it waits for a cluster that is busy.
    pub is_patient: bool,
    _lock: File,
}

/// The index that a write begins with.
struct Old {
    index: Embedded,
    files: Vec<SourceFile>,
}

impl Old {
    fn open(archive: &Archive) -> Result<Option<Old>> {
        match Embedded::open(archive) {
            Ok(index) => Ok(Some(Old {
                files: index.source_files()?,
                index,
            })),
            Err(Error::NoIndex(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// What a write is to read.
struct Job<'a, 'r> {
    list: &'a SourceList,
    /// The stored paths that the user gave.
    named: &'a [PathBuf],
    reporter: &'a mut Reporter<'r>,
}

impl Writer {
    /// Takes the write lock. If another writer has it, `should_wait` is told who, and decides.
    pub fn lock(
        archive: &Archive,
        derivation: Derivation,
        should_wait: impl FnOnce(&str) -> bool,
    ) -> Result<Writer> {
        archive.create()?;
        let path = archive.index_folder().join(LOCK_FILE);
        let mut options = File::options();
        let opened = options.read(true).append(true).create(true).open(&path);
        let mut lock = opened.at(&path)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => return Err(Error::Io { path, cause }),
            Err(TryLockError::WouldBlock) => {
                let holder = match fs::read_to_string(&path) {
                    Ok(holder) if !holder.is_empty() => holder,
                    _ => "another process".into(),
                };
                if !should_wait(&holder) {
                    return Err(Error::Locked(holder));
                }
                lock.lock().at(&path)?;
            }
        }
        // Only a courtesy to the next writer, so a full disk need not stop anything here.
        if lock.set_len(0).is_ok() {
            let _ = write!(lock, "process {}", std::process::id());
        }
        files::remove_abandoned(&archive.data());
        files::remove_abandoned(&archive.index_folder());
        delivery::remove_abandoned(archive);
        Ok(Writer {
            archive: archive.clone(),
            derivation,
            is_patient: true,
            _lock: lock,
        })
    }

    /// Adds the paths as sources, and indexes what has changed in all sources.
    pub fn index(&self, paths: &[PathBuf], listener: &mut dyn FnMut(Event)) -> Result<Summary> {
        let outlet = self.outlet()?;
        let mut reporter = Reporter::new(listener);
        let old = Old::open(&self.archive)?;
        let mut list = SourceList::load(&self.archive.data())?;
        let already_listed = list.paths.len();
        let named = source_list::add(&self.archive, &mut list, paths, &mut reporter);
        if list.paths.len() > already_listed {
            list.save(&self.archive.data())?;
        }
        source_list::refuse_unlisted(&self.archive, unlisted(&old, &list))?;

        let job = Job {
            list: &list,
            named: &named,
            reporter: &mut reporter,
        };
        let not_mail = self.tidily(|| self.update(old, job))?;
        // A file that was named by mistake should not stay a source.
        let mut newly_listed = list.paths[already_listed..].iter();
        if newly_listed.any(|path| not_mail.contains(path)) {
            list.paths.retain(|path| !not_mail.contains(path));
            list.save(&self.archive.data())?;
        }
        self.conclude(reporter, outlet, Extent::Changes)
    }

    /// Takes paths off the source list, and drops the records that only they had.
    pub fn forget(&self, paths: &[PathBuf], listener: &mut dyn FnMut(Event)) -> Result<Summary> {
        let outlet = self.outlet()?;
        let mut reporter = Reporter::new(listener);
        let old = Old::open(&self.archive)?;
        let mut list = SourceList::load(&self.archive.data())?;
        let mut unlisted = unlisted(&old, &list);
        source_list::remove(&self.archive, &mut list, &mut unlisted, paths)?;
        source_list::refuse_unlisted(&self.archive, unlisted)?;
        let job = Job {
            list: &list,
            named: &[],
            reporter: &mut reporter,
        };
        self.tidily(|| self.update(old, job))?;
        // Last, so that a kill never leaves records whose source is not listed.
        list.save(&self.archive.data())?;
        self.conclude(reporter, outlet, Extent::Changes)
    }

    /// Builds a fresh index beside the live one, then switches to it.
    pub fn reindex(&self, listener: &mut dyn FnMut(Event)) -> Result<Summary> {
        let outlet = self.outlet()?;
        let mut reporter = Reporter::new(listener);
        let old = match self.open_if_sound() {
            Err(Error::Damaged(_) | Error::NewerFormat(_)) => None,
            old => old?,
        };
        let list = SourceList::load(&self.archive.data())?;
        source_list::refuse_unlisted(&self.archive, unlisted(&old, &list))?;
        let survey = Survey::take(&self.archive, &self.archive.roots(&list))?;
        for obstacle in &survey.obstacles {
            let would_lose_mail = old.is_none() && obstacle.kind == ObstacleKind::Other;
            if obstacle.kind == ObstacleKind::Root || would_lose_mail {
                return Err(Error::SourceUnavailable(obstacle.error.to_string()));
            }
        }
        let job = Job {
            list: &list,
            named: &[],
            reporter: &mut reporter,
        };
        self.tidily(|| self.rebuild(old.as_ref(), survey, job))?;
        self.conclude(reporter, outlet, Extent::Rebuild)
    }

    fn open_if_sound(&self) -> Result<Option<Old>> {
        let old = Old::open(&self.archive)?;
        if let Some(old) = &old {
            old.index.verify()?;
        }
        Ok(old)
    }

    /// Stores the mail, and returns what is needed to index it.
    pub fn accept(&self, incoming: Incoming) -> Result<Accepted> {
        Ok(Accepted(incoming.store()?))
    }

    /// Indexes a delivered mail, and those that earlier deliveries had to leave.
    pub fn index_delivery(
        &self,
        mail: &Accepted,
        listener: &mut dyn FnMut(Event),
    ) -> Result<Summary> {
        let Accepted(path) = mail;
        let index = match Embedded::open(&self.archive) {
            Err(Error::NoIndex(_)) => return self.index(std::slice::from_ref(path), listener),
            index => index?,
        };
        let Some(snapshot) = index.snapshot() else {
            return self.index(std::slice::from_ref(path), listener);
        };
        let mut reporter = Reporter::new(listener);
        self.tidily(|| self.add_delivered(snapshot, path, &mut reporter))?;
        self.conclude(reporter, self.outlet()?, Extent::Changes)
    }

    fn add_delivered(
        &self,
        snapshot: &Snapshot,
        mail: &Path,
        reporter: &mut Reporter,
    ) -> Result<()> {
        let pending = PendingNotes::list(&self.archive);
        let mut copies = Copies::new(Store::resume(&self.archive, snapshot, self.derivation)?);
        // The mail was stored under this lock, so the ledger cannot have it yet.
        let mut root = mail.to_path_buf();
        if !pending.are_only_for(mail) {
            copies.store.units.load()?;
            root = delivery::delivered_folder(&self.archive);
        }
        let mut found = Survey::take(&self.archive, &[root])?.units;
        found.retain(|unit| copies.store.units.number_of(&unit.stored_path).is_none());
        let named = [self.archive.stored_path(mail)];
        Run::new(&self.archive, &mut copies, reporter, &named)?.read(&found)?;
        copies.store.set_unfinished(snapshot.manifest.is_unfinished);
        copies.finish()?;
        pending.clear();
        Ok(())
    }

    /// Reads what changed, or everything if an earlier release read it. Returns the named files
    /// that are not mail.
    fn update(&self, old: Option<Old>, job: Job) -> Result<HashSet<PathBuf>> {
        let roots = self.archive.roots(job.list);
        let pending = PendingNotes::list(&self.archive);
        let survey = Survey::take(&self.archive, &roots)?;
        let store = match &old {
            None => Store::create(&self.archive, self.derivation, Visibility::AtFirstCommit)?,
            Some(old) => match old.index.snapshot() {
                Some(snapshot) if !self.has_stale_in_reach(snapshot, old, &survey) => {
                    Store::resume(&self.archive, snapshot, self.derivation)?
                }
                _ => return self.upgrade(old, survey, job),
            },
        };
        drop(old);
        let mut copies = Copies::new(store);
        copies.store.units.load()?;
        copies.store.set_sources(&job.list.paths);
        let mut run = Run::new(&self.archive, &mut copies, job.reporter, job.named)?;
        run.read_all(&roots, survey, &[])?;
        let not_mail = run.into_not_mail();
        copies.store.set_unfinished(false);
        job.reporter.summary.removed = copies.finish()?;
        pending.clear();
        Ok(not_mail)
    }

    fn has_stale_in_reach(&self, snapshot: &Snapshot, old: &Old, survey: &Survey) -> bool {
        let mut stale = HashSet::new();
        for file in &old.files {
            if file.state.derivation < self.derivation.version {
                stale.insert(&file.path);
            }
        }
        let mut found = survey.units.iter();
        snapshot.manifest.derivation < self.derivation.version
            || found.any(|found| stale.contains(&found.stored_path) && found.unit.probe().is_ok())
    }

    /// A rebuild whose figures count from the old index, as those of any `index` do.
    fn upgrade(&self, old: &Old, survey: Survey, job: Job) -> Result<HashSet<PathBuf>> {
        let Job {
            list,
            named,
            reporter,
        } = job;
        reporter.upgrading();
        let not_mail = self.rebuild(
            Some(old),
            survey,
            Job {
                list,
                named,
                reporter,
            },
        )?;
        let summary = &mut reporter.summary;
        let kept = old.index.record_count() - summary.removed;
        let added = Embedded::open(&self.archive)?
            .record_count()
            .saturating_sub(kept);
        summary.known += summary.added.saturating_sub(added);
        summary.added = added;
        Ok(not_mail)
    }

    fn rebuild(&self, old: Option<&Old>, survey: Survey, job: Job) -> Result<HashSet<PathBuf>> {
        let mut store = Store::create(&self.archive, self.derivation, Visibility::WhenFinished)?;
        store.set_sources(&job.list.paths);
        let mut copies = Copies::new(store);
        let old_files = old.map_or(&[][..], |old| &old.files);
        let expected: Vec<_> = old_files.iter().map(|file| file.path.as_path()).collect();
        let mut run = Run::new(&self.archive, &mut copies, job.reporter, job.named)?;
        let survey = run.read_all(&self.archive.roots(job.list), survey, &expected)?;
        let not_mail = run.into_not_mail();
        if let Some(old) = old {
            let carried = carry_over(&old.index, &old.files, Some(&survey), &mut copies)?;
            job.reporter.summary.removed = carried.removed;
            job.reporter.summary.renamed = carried.renamed;
        }
        copies.store.set_unfinished(false);
        copies.finish()?;
        Ok(not_mail)
    }

    /// The way to the cluster, if there is one. A cluster that is down fails the write early.
    fn outlet(&self) -> Result<Option<Outlet>> {
        Outlet::open(&self.archive, self.derivation, self.is_patient)
    }

    /// Compacts the index if that is due, sends it to the cluster, and completes the figures.
    fn conclude(
        &self,
        mut reporter: Reporter,
        outlet: Option<Outlet>,
        extent: Extent,
    ) -> Result<Summary> {
        let index = Embedded::open(&self.archive)?;
        if let Some(Snapshot { manifest, .. }) = index.snapshot() {
            let removed_rows = u64::from(manifest.rows()) - manifest.census.records;
            let is_wasteful = manifest.garbage_bytes > manifest.content_bytes / 2
                || removed_rows > manifest.census.records;
            if is_wasteful
                && manifest.content_bytes.max(manifest.garbage_bytes) > COMPACT_FROM_BYTES
            {
                self.tidily(|| self.compact(&index, &manifest.sources))?;
            }
        }
        reporter.summary.total = index.record_count();
        drop(index);
        if let Some(outlet) = outlet {
            outlet.publish(&Embedded::open(&self.archive)?, extent, &mut reporter)?;
        }
        Ok(reporter.summary)
    }

    /// Copies the live records into a new generation. It needs no source.
    fn compact(&self, index: &Embedded, sources: &[PathBuf]) -> Result<()> {
        let store = Store::create(&self.archive, self.derivation, Visibility::WhenFinished)?;
        let mut copies = Copies::new(store);
        carry_over(index, &index.source_files()?, None, &mut copies)?;
        copies.store.set_sources(sources);
        copies.store.set_unfinished(index.is_unfinished());
        copies.finish()?;
        Ok(())
    }

    /// Clears away what an interrupted write left, before the work and after it, however it ends.
    fn tidily<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.tidy();
        let result = work();
        self.tidy();
        result
    }

    fn tidy(&self) {
        let folder = self.archive.index_folder();
        generation::remove_others(&folder);
        if let Ok(Some(live)) = generation::current(&folder)
            && live.format == FORMAT
        {
            let _ = undo_uncommitted(&live.folder);
        }
    }
}

/// A mail that was stored while the writer held the lock.
pub struct Accepted(PathBuf);

impl Accepted {
    /// Where it is kept.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

fn unlisted(old: &Option<Old>, list: &SourceList) -> Vec<PathBuf> {
    match old {
        Some(old) => source_list::unlisted(&old.index, &old.files, list),
        None => Vec::new(),
    }
}
