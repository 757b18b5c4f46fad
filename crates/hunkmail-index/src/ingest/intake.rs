//! Takes parsed batches in order: stores their records, notes in the ledger how each input ended,
//! and saves the progress now and then.

use std::collections::HashSet;
use std::path::PathBuf;

use hunkmail_engine::Alias;
use hunkmail_facts::notice_state;
use hunkmail_parse::{Id, Warning};
use hunkmail_sources::{Error as SourceError, Layout};

use super::pipeline::{Batch, InputEnd, InputStart, Parsed, ReadStep};
use crate::error::Result;
use crate::report::Reporter;
use crate::sources::attachments::Linked;
use crate::sources::problem::InputProblem;
use crate::stored::entry::MailDigest;
use crate::stored::ledger::{FileStamp, LedgerEntry, Resume, SourceFile};
use crate::write::dedup::{CopyReading, Deduplicator, Novelty};

pub struct Intake<'a, 'r> {
    pub dedup: &'a mut Deduplicator,
    pub reporter: &'a mut Reporter<'r>,
    /// Files that the user named, for which not being mail is an error.
    pub named: HashSet<PathBuf>,
    /// Those of them that are not mail.
    pub not_mail: HashSet<PathBuf>,
    /// The ledger as it was before the run, in the order of its paths.
    pub known: &'a [SourceFile],
    /// A file was renamed or removed between the survey and its reading.
    pub has_lost_a_file: bool,
    current: Option<OpenInput>,
    checkpoint_bytes: u64,
    unsaved_bytes: u64,
}

/// The input whose mails are being stored.
struct OpenInput {
    input: InputStart,
    /// At the last mail.
    resume: Option<Resume>,
    failures: Vec<String>,
}

impl<'a, 'r> Intake<'a, 'r> {
    pub fn new(
        dedup: &'a mut Deduplicator,
        reporter: &'a mut Reporter<'r>,
        checkpoint_bytes: u64,
    ) -> Self {
        Intake {
            dedup,
            reporter,
            named: HashSet::new(),
            not_mail: HashSet::new(),
            known: &[],
            has_lost_a_file: false,
            current: None,
            checkpoint_bytes,
            unsaved_bytes: 0,
        }
    }

    pub fn take(&mut self, batch: Batch<Parsed>) -> Result<()> {
        for step in batch.steps {
            match (step, self.current.take()) {
                (ReadStep::Begin(input), _) => {
                    self.current = Some(OpenInput {
                        input,
                        resume: None,
                        failures: Vec::new(),
                    });
                }
                (ReadStep::Mail(parsed), Some(mut current)) => {
                    self.store_mail(parsed, &mut current)?;
                    self.current = Some(current);
                }
                (ReadStep::End(InputEnd::File { stamp, read }), Some(current)) => {
                    self.end_file(current, stamp, read)?;
                }
                (ReadStep::End(InputEnd::Git { state, read }), Some(current)) => {
                    self.end_git(current, state, read)?;
                }
                (_, None) => {}
            }
        }
        self.reporter.summary.bytes_read += batch.bytes;
        self.reporter.progress();
        self.unsaved_bytes += batch.bytes;
        if self.unsaved_bytes >= self.checkpoint_bytes {
            self.unsaved_bytes = 0;
            self.checkpoint()?;
        }
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<()> {
        if let Some(current) = &self.current
            && current.resume.is_some()
        {
            let states = &mut self.dedup.store.ledger.states;
            states.get_mut(current.input.input)?.resume = current.resume.clone();
        }
        self.dedup.checkpoint()
    }

    fn store_mail(&mut self, parsed: Parsed, current: &mut OpenInput) -> Result<()> {
        current.resume = parsed.fingerprint.map(|fingerprint| Resume {
            offset: parsed.offset,
            ids: Vec::new(),
            fingerprint,
        });
        let Linked { states, former_ids } = parsed.linked;
        if !states.is_empty() {
            self.state(&current.input)?.attachments.extend(states);
        }
        let records = match parsed.records {
            Ok(records) => records,
            Err(problem) => return self.note_problem(&problem, parsed.digest, current),
        };
        let input = &current.input;
        let mut ids = Vec::new();
        for prepared in records {
            let mut prepared = prepared?;
            let reading = CopyReading {
                input: input.input,
                digest: parsed.digest,
                derivation: self.dedup.store.derivation.version,
                pass: input.pass,
                understanding: notice_state(&prepared.head),
            };
            let source = prepared.head.sources.pop().unwrap_or_default();
            let warnings = &prepared.head.warnings;
            let lacks_diff = warnings.contains(&Warning::MissingObjects);
            let is_repaired = !warnings.is_empty() && !lacks_diff;
            let (row, novelty) = self.dedup.absorb(prepared, &source, reading)?;
            ids.push(self.dedup.store.id_of(row)?);
            let summary = &mut self.reporter.summary;
            match novelty {
                Novelty::New => {
                    summary.added += 1;
                    summary.repaired += u64::from(is_repaired);
                    summary.without_diff += u64::from(lacks_diff);
                }
                Novelty::Known => summary.known += 1,
                Novelty::Confirmed => {}
            }
        }
        self.keep_former_ids(&former_ids, &ids)?;
        if let Some(resume) = &mut current.resume {
            resume.ids = ids;
        }
        Ok(())
    }

    /// A mail that was indexed before its attachment came has become a patch, with another id.
    fn keep_former_ids(&mut self, former_ids: &[Id], ids: &[Id]) -> Result<()> {
        let store = &mut self.dedup.store;
        for &old in former_ids {
            if let Some(&new) = ids.first()
                && !ids.contains(&old)
                && store.row_of(old)?.is_some()
            {
                store.new_aliases.push(Alias { old, new });
            }
        }
        Ok(())
    }

    fn end_file(
        &mut self,
        mut current: OpenInput,
        stamp: FileStamp,
        read: Result<Layout, InputProblem>,
    ) -> Result<()> {
        let mut resume = None;
        let mut is_cut_short = false;
        let had_mail = self
            .state_before(&current.input)
            .is_some_and(|state| !state.rows.is_empty());
        match read {
            Ok(Layout::Mbox) => resume = current.resume.take(),
            Ok(Layout::Other) => {}
            Err(problem) if problem.is_not_found() => {
                self.has_lost_a_file = true;
                return Ok(());
            }
            // What could not be read may still be there, so the next run tries again.
            Err(problem) if problem.is_system_failure() => {
                return self.fail(&problem, &current.input);
            }
            // Mail does not turn into binary data, except by damage.
            Err(problem) if problem.is_not_mail() && had_mail => {
                self.note_failure(&problem, None, &mut current)?;
                is_cut_short = true;
            }
            Err(problem) => {
                self.note_problem(&problem, None, &mut current)?;
                is_cut_short = problem.io_error().is_some();
            }
        }
        let state = self.state(&current.input)?;
        state.is_read = true;
        state.is_cut_short = is_cut_short;
        state.stamp = Some(stamp);
        state.resume = resume;
        // The last mail of an mbox is read again whenever that grows.
        state.attachments.sort_unstable();
        state.attachments.dedup();
        state.failures.extend(current.failures);
        state.failures.sort_unstable();
        state.failures.dedup();
        Ok(())
    }

    fn end_git(
        &mut self,
        OpenInput { input, .. }: OpenInput,
        tips: Vec<String>,
        read: Result<Vec<String>, InputProblem>,
    ) -> Result<()> {
        let mut missing = match read {
            Ok(missing) => missing,
            Err(problem) => return self.fail(&problem, &input),
        };
        missing.sort_unstable();
        missing.dedup();
        if let Some(error) = SourceError::missing_blobs(&input.path, &missing) {
            let mut new = missing.clone();
            if let Some(before) = self.state_before(&input) {
                new.retain(|blob| before.missing_blobs.binary_search(blob).is_err());
            }
            match SourceError::missing_blobs(&input.path, &new) {
                Some(new) => self.reporter.fail(&new),
                None => self.reporter.remind(&error),
            }
            self.state(&input)?.problem = Some(error.cause.to_string());
        }
        let state = self.state(&input)?;
        state.is_read = true;
        state.tips = tips;
        state.missing_blobs = missing;
        Ok(())
    }

    fn state(&mut self, input: &InputStart) -> Result<&mut LedgerEntry> {
        self.dedup.store.ledger.states.get_mut(input.input)
    }

    fn state_before(&self, input: &InputStart) -> Option<&LedgerEntry> {
        let path = input.stored_path.as_os_str();
        let position = self
            .known
            .binary_search_by_key(&path, |file| file.path.as_os_str());
        Some(&self.known[position.ok()?].state)
    }

    /// A failure fails only one run, so that the exit status tells of new ones.
    fn is_reported(&self, input: &InputStart, failure: &String) -> bool {
        let state = self.state_before(input);
        state.is_some_and(|state| state.failures.binary_search(failure).is_ok())
    }

    /// For an input that may hold new mail, and so fails every run until it can be read.
    fn fail(&mut self, problem: &InputProblem, input: &InputStart) -> Result<()> {
        self.state(input)?.problem = Some(problem.reason());
        self.reporter.fail(problem);
        Ok(())
    }

    /// For content that is bad. `digest` is that of the mail, if it came out of its container.
    fn note_problem(
        &mut self,
        problem: &InputProblem,
        digest: Option<MailDigest>,
        current: &mut OpenInput,
    ) -> Result<()> {
        if let InputProblem::Deleted = problem {
            self.reporter.summary.deleted += 1;
            return Ok(());
        }
        if problem.is_index_page() {
            self.reporter.summary.index_pages += 1;
            return Ok(());
        }
        if !problem.is_not_mail() {
            return self.note_failure(problem, digest, current);
        }
        let input = &current.input;
        self.state(input)?.problem = Some(problem.reason());
        if problem.is_whole_file() && self.named.contains(&input.stored_path) {
            self.not_mail.insert(input.stored_path.clone());
            self.reporter.fail(problem);
        } else {
            self.reporter.skip(problem);
        }
        Ok(())
    }

    fn note_failure(
        &mut self,
        problem: &InputProblem,
        digest: Option<MailDigest>,
        current: &mut OpenInput,
    ) -> Result<()> {
        self.state(&current.input)?.problem = Some(problem.reason());
        // A digest stays the same when the mail moves in its file.
        let failure = match digest {
            Some(MailDigest(bytes)) => format!("mail {:x}", u64::from_le_bytes(bytes)),
            None => problem.within_file(),
        };
        if self.is_reported(&current.input, &failure) {
            self.reporter.remind(problem);
        } else {
            self.reporter.fail(problem);
        }
        current.failures.push(failure);
        Ok(())
    }
}
