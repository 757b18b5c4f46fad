//! One run over the sources: decides what of each input needs reading, and drops what is gone.
//!
//! A changed file is read in a new pass, and its earlier copies stay until the run ends. So a
//! run can be saved at any moment, and a mail that moved between files is never missing.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_sources::{Error as SourceError, GitInput, Input, Sink, read_file};
use rustc_hash::FxHashSet;

use super::intake::Intake;
use super::pipeline::{InputEnd, InputStart, Pipeline, ReadStep, Unparsed};
use super::sweep;
use crate::error::Result;
use crate::folder::layout::ArchiveFolder;
use crate::folder::privacy;
use crate::folder::settings::{Settings, Shared};
use crate::report::{IndexEvent, Reporter};
use crate::sources::attachments;
use crate::sources::problem::InputProblem;
use crate::sources::survey::{FoundInput, ObstacleKind, Survey};
use crate::stored::entry::InputNumber;
use crate::stored::ledger::{FileStamp, Fingerprinter, LedgerEntry, SourceFile};
use crate::write::dedup::Deduplicator;

/// A mail client renames a Maildir's files at any time. Whenever a file seems to be gone, the
/// folders are listed again, up to this many times in all.
const MAX_SURVEYS: usize = 5;

pub struct SourceReader<'a, 'r> {
    archive: &'a ArchiveFolder,
    shared: Shared,
    pipeline: Pipeline,
    intake: Intake<'a, 'r>,
    /// The inputs that this run has dealt with.
    visited: FxHashSet<InputNumber>,
}

impl<'a, 'r> SourceReader<'a, 'r> {
    /// `named` are the stored paths that the user gave.
    pub fn new(
        archive: &'a ArchiveFolder,
        dedup: &'a mut Deduplicator,
        reporter: &'a mut Reporter<'r>,
        named: &[PathBuf],
    ) -> Result<Self> {
        let settings = Settings::load(&archive.data())?;
        let checkpoint_bytes = settings.checkpoint_bytes;
        let pipeline = Pipeline::new(
            dedup.store.derivation,
            dedup.store.snapshot(),
            checkpoint_bytes,
        );
        let mut intake = Intake::new(dedup, reporter, checkpoint_bytes);
        intake.named.extend(named.iter().cloned());
        Ok(SourceReader {
            archive,
            shared: settings.shared,
            pipeline,
            intake,
            visited: FxHashSet::default(),
        })
    }

    /// The named files that turned out not to be mail.
    pub fn into_not_mail(self) -> HashSet<PathBuf> {
        self.intake.not_mail
    }

    /// Brings the store in line with the roots, beginning with a survey of them. `known` is
    /// the ledger as it was before the run. Returns the last survey.
    pub fn read_all(
        &mut self,
        roots: &[PathBuf],
        mut survey: Survey,
        known: &'a [SourceFile],
    ) -> Result<Survey> {
        self.intake.known = known;
        let mut absent_before = 0;
        for round in 1..=MAX_SURVEYS {
            self.read(&survey.inputs)?;
            let present: HashSet<_> = survey
                .inputs
                .iter()
                .map(|found| found.stored_path.as_os_str())
                .collect();
            let is_absent =
                |path: &Path| !present.contains(path.as_os_str()) && !survey.is_out_of_reach(path);
            let mut gone = Vec::new();
            for (path, number) in &self.intake.dedup.store.ledger.numbers {
                if is_absent(path.as_ref()) {
                    gone.push(*number);
                }
            }
            let absent = gone.len() + known.iter().filter(|file| is_absent(&file.path)).count();
            let has_lost_a_file = std::mem::take(&mut self.intake.has_lost_a_file);
            let is_calm = !has_lost_a_file && !survey.has_lost_a_file && absent == absent_before;
            if is_calm || round == MAX_SURVEYS {
                self.report_obstacles(&survey, known);
                sweep::sweep(self.intake.dedup, &gone)?;
                break;
            }
            absent_before = absent;
            survey = Survey::take(self.archive, roots, known)?;
        }
        Ok(survey)
    }

    /// Reads what is new or changed in the inputs.
    pub fn read(&mut self, inputs: &[FoundInput]) -> Result<()> {
        let paths = inputs.iter().map(|found| found.input.path());
        if let Some(private) = privacy::protect(self.archive, self.shared, paths)? {
            self.intake.reporter.tell(IndexEvent::Closed(private));
        }
        for found in inputs {
            let store = &mut self.intake.dedup.store;
            let version = store.derivation.version;
            let number = match store.ledger.number_of(&found.stored_path) {
                Some(number) => number,
                None => store
                    .ledger
                    .add(&found.stored_path, LedgerEntry::unread(version))?,
            };
            if !self.visited.insert(number) {
                continue;
            }
            let state = store.ledger.states.get(number)?.clone();
            if state.derivation < version {
                // Only a rebuild reads it again, since that keeps its old ids as aliases.
                if let Err(error) = found.input.probe() {
                    self.intake.reporter.fail(&error);
                }
                continue;
            }
            match &found.input {
                Input::File(_) => self.read_file(found, number, &state)?,
                Input::Git(git) => self.read_git(found, git, number, &state)?,
            }
        }
        self.pipeline.send();
        while let Some(batch) = self.pipeline.take()? {
            self.intake.take(batch)?;
        }
        Ok(())
    }

    fn read_file(
        &mut self,
        found: &FoundInput,
        number: InputNumber,
        known: &LedgerEntry,
    ) -> Result<()> {
        let path = found.input.path();
        // Taken before reading, so that a write during the read is seen next time.
        let stamp = match path.metadata() {
            Ok(metadata) if metadata.is_file() => FileStamp::of(&metadata),
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                self.intake
                    .reporter
                    .fail(&SourceError::in_file(path, cause));
                return Ok(());
            }
            _ => {
                self.intake.has_lost_a_file = true;
                self.visited.remove(&number);
                return Ok(());
            }
        };
        let has_failed = known.is_cut_short || !known.failures.is_empty();
        // A file that was skipped in its folder is an error once it is named.
        let was_skipped = known.problem.is_some() && !has_failed;
        let asks_again = was_skipped && self.intake.named.contains(&found.stored_path);
        let has_same_attachments = !attachments::have_changed(path, &known.attachments);
        if known.is_read && known.stamp == Some(stamp) && has_same_attachments && !asks_again {
            if has_failed {
                let cause = io::Error::other(known.problem.clone().unwrap_or_default());
                let failure = SourceError::in_file(path, cause);
                self.intake.reporter.remind(&failure);
            }
            return Ok(());
        }

        let store = &mut self.intake.dedup.store;
        let may_have_grown =
            !known.is_read || known.stamp.is_none_or(|old| stamp.bytes > old.bytes);
        let mut fingerprinter = Fingerprinter::new(path);
        let start = match &known.resume {
            Some(resume)
                if may_have_grown && has_same_attachments && fingerprinter.fits(resume) =>
            {
                sweep::unconfirm_last_mail(store, number, resume)?;
                resume.offset
            }
            _ => {
                sweep::begin_pass(store, number)?;
                fingerprinter = Fingerprinter::new(path);
                0
            }
        };
        self.begin(found, number)?;
        let read = self.read_mails(found, Some(fingerprinter), |sink| {
            read_file(path, start, sink)
        })?;
        let read = read.map_err(InputProblem::from);
        self.push(ReadStep::End(InputEnd::File { stamp, read }))
    }

    /// A blob or a commit never changes, so it needs no passes: each is there or is not.
    fn read_git(
        &mut self,
        found: &FoundInput,
        git: &GitInput,
        number: InputNumber,
        known: &LedgerEntry,
    ) -> Result<()> {
        // A run that was cut short has stored members that no state accounts for.
        let state = if known.is_read { &known.tips[..] } else { &[] };
        let changes = match git.changes(state) {
            Ok(changes) => changes,
            Err(error) => {
                self.begin(found, number)?;
                let (state, read) = (Vec::new(), Err(error.into()));
                return self.push(ReadStep::End(InputEnd::Git { state, read }));
            }
        };
        if known.is_read && changes.state == known.tips && known.missing_blobs.is_empty() {
            return Ok(());
        }

        let dedup = &mut *self.intake.dedup;
        let mut wanted = changes.added;
        let mut removed: HashSet<_> = changes.removed.into_iter().collect();
        if changes.from_scratch {
            let stored = sweep::stored_members(&mut dedup.store, number)?;
            // A clone may since have fetched what a commit's diff is made from.
            let retries_lossy = matches!(git, GitInput::Repository(_));
            removed = stored.all;
            wanted.retain(|member| {
                (retries_lossy && stored.lossy.contains(member)) || !removed.remove(member)
            });
        } else {
            let still_named = known
                .missing_blobs
                .iter()
                .filter(|blob| !removed.contains(*blob));
            wanted.extend(still_named.cloned());
        }
        sweep::drop_members(dedup, number, &removed)?;
        if changes.from_scratch || !known.missing_blobs.is_empty() {
            dedup.store.ledger.states.get_mut(number)?.problem = None;
        }
        self.begin(found, number)?;
        let read = self.read_mails(found, None, |sink| git.read(&wanted, sink))?;
        let (state, read) = (changes.state, read.map_err(InputProblem::from));
        self.push(ReadStep::End(InputEnd::Git { state, read }))
    }

    fn begin(&mut self, found: &FoundInput, input: InputNumber) -> Result<()> {
        let state = self.intake.dedup.store.ledger.states.get_mut(input)?;
        state.is_read = false;
        let beginning = InputStart {
            input,
            stored_path: found.stored_path.clone(),
            path: found.input.path().into(),
            pass: state.pass,
        };
        self.push(ReadStep::Begin(beginning))
    }

    /// Runs `read` with a sink that feeds the pipeline, and stops it if a write fails.
    fn read_mails<T>(
        &mut self,
        found: &FoundInput,
        mut fingerprinter: Option<Fingerprinter>,
        read: impl FnOnce(&mut Sink) -> T,
    ) -> Result<T> {
        let mut stored = Ok(());
        let outcome = read(&mut |mail| {
            let fingerprint = match (&mail, &mut fingerprinter) {
                (Ok(mail), Some(file)) if mail.place.member.is_none() => {
                    file.at_mail(mail.place.offset, &mail.bytes)
                }
                _ => None,
            };
            stored = self.push(ReadStep::Mail(Unparsed {
                fingerprint,
                mail: mail.map_err(InputProblem::from),
                stored_path: found.stored_path.clone(),
            }));
            match stored {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        });
        stored?;
        Ok(outcome)
    }

    fn push(&mut self, step: ReadStep<Unparsed>) -> Result<()> {
        self.pipeline.push(step);
        while self.pipeline.is_full()
            && let Some(batch) = self.pipeline.take()?
        {
            self.intake.take(batch)?;
        }
        Ok(())
    }

    /// A broken link is an error only if mail was once found behind it.
    fn report_obstacles(&mut self, survey: &Survey, known: &[SourceFile]) {
        for obstacle in &survey.obstacles {
            let own = self.intake.dedup.store.ledger.numbers.keys().map(Path::new);
            let mut known = own.chain(known.iter().map(|file| file.path.as_path()));
            if obstacle.kind == ObstacleKind::Link
                && !known.any(|path| path.starts_with(&obstacle.stored_path))
            {
                self.intake.reporter.skip(&obstacle.error);
            } else {
                self.intake.reporter.fail(&obstacle.error);
            }
        }
    }
}
