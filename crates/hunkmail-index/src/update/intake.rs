//! Takes parsed batches in order: stores their records, notes in the ledger how each unit ended,
//! and saves the progress now and then.

use std::collections::HashSet;
use std::path::PathBuf;

use hunkmail_facts::understanding;
use hunkmail_parse::Id;
use hunkmail_sources::{Error as SourceError, Layout};

use super::attachments::Linked;
use super::copies::{Copies, Novelty, Reading};
use super::pipeline::{Batch, Beginning, Ending, Parsed, Step};
use super::report::Reporter;
use crate::aliases::Alias;
use crate::embedded::SourceFile;
use crate::error::Result;
use crate::problem::Problem;
use crate::stored::entry::MailDigest;
use crate::stored::ledger::{Resume, Stamp, UnitState};

pub struct Intake<'a, 'r> {
    pub copies: &'a mut Copies,
    pub reporter: &'a mut Reporter<'r>,
    /// Files that the user named, for which not being mail is an error.
    pub named: HashSet<PathBuf>,
    /// Those of them that are not mail.
    pub not_mail: HashSet<PathBuf>,
    /// The ledger as it was before the run, in the order of its paths.
    pub known: &'a [SourceFile],
    /// A file was renamed or removed between the survey and its reading.
    pub has_lost_a_file: bool,
    current: Option<Current>,
    checkpoint_bytes: u64,
    unsaved_bytes: u64,
}

/// The unit whose mails are being stored.
struct Current {
    unit: Beginning,
    /// At the last mail.
    resume: Option<Resume>,
    failures: Vec<String>,
}

impl<'a, 'r> Intake<'a, 'r> {
    pub fn new(
        copies: &'a mut Copies,
        reporter: &'a mut Reporter<'r>,
        checkpoint_bytes: u64,
    ) -> Self {
        Intake {
            copies,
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
                (Step::Begin(unit), _) => {
                    self.current = Some(Current {
                        unit,
                        resume: None,
                        failures: Vec::new(),
                    });
                }
                (Step::Mail(parsed), Some(mut current)) => {
                    self.store_mail(parsed, &mut current)?;
                    self.current = Some(current);
                }
                (Step::End(Ending::File { stamp, read }), Some(current)) => {
                    self.end_file(current, stamp, read)?;
                }
                (Step::End(Ending::Inbox { heads, read }), Some(current)) => {
                    self.end_inbox(current, heads, read)?;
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
            let states = &mut self.copies.store.units.states;
            states.get_mut(current.unit.unit)?.resume = current.resume.clone();
        }
        self.copies.checkpoint()
    }

    fn store_mail(&mut self, parsed: Parsed, current: &mut Current) -> Result<()> {
        current.resume = parsed.fingerprint.map(|fingerprint| Resume {
            offset: parsed.offset,
            ids: Vec::new(),
            fingerprint,
        });
        let Linked { states, former_ids } = parsed.linked;
        if !states.is_empty() {
            self.state(&current.unit)?.heads.extend(states);
        }
        let records = match parsed.records {
            Ok(records) => records,
            Err(problem) => return self.note_problem(&problem, parsed.digest, current),
        };
        let unit = &current.unit;
        let mut ids = Vec::new();
        for prepared in records {
            let mut prepared = prepared?;
            let reading = Reading {
                unit: unit.unit,
                digest: parsed.digest,
                derivation: self.copies.store.derivation.version,
                pass: unit.pass,
                understanding: understanding(&prepared.row.record),
            };
            let source = prepared.row.record.sources.pop().unwrap_or_default();
            let is_repaired = !prepared.row.record.warnings.is_empty();
            let (row, novelty) = self.copies.absorb(prepared, &source, reading)?;
            ids.push(self.copies.store.id_of(row)?);
            let summary = &mut self.reporter.summary;
            match novelty {
                Novelty::New => {
                    summary.added += 1;
                    summary.repaired += u64::from(is_repaired);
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
        let store = &mut self.copies.store;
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
        mut current: Current,
        stamp: Stamp,
        read: Result<Layout, Problem>,
    ) -> Result<()> {
        let mut resume = None;
        let mut is_cut_short = false;
        let had_mail = self
            .state_before(&current.unit)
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
                return self.fail(&problem, &current.unit);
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
        let state = self.state(&current.unit)?;
        state.is_read = true;
        state.is_cut_short = is_cut_short;
        state.stamp = Some(stamp);
        state.resume = resume;
        // The last mail of an mbox is read again whenever that grows.
        state.heads.sort_unstable();
        state.heads.dedup();
        state.missing.extend(current.failures);
        state.missing.sort_unstable();
        state.missing.dedup();
        Ok(())
    }

    fn end_inbox(
        &mut self,
        Current { unit, .. }: Current,
        heads: Vec<String>,
        read: Result<Vec<String>, Problem>,
    ) -> Result<()> {
        let mut missing = match read {
            Ok(missing) => missing,
            Err(problem) => return self.fail(&problem, &unit),
        };
        missing.sort_unstable();
        missing.dedup();
        if let Some(error) = SourceError::missing_blobs(&unit.path, &missing) {
            let mut new = missing.clone();
            new.retain(|blob| !self.is_reported(&unit, blob));
            match SourceError::missing_blobs(&unit.path, &new) {
                Some(new) => self.reporter.fail(&new),
                None => self.reporter.remind(&error),
            }
            self.state(&unit)?.problem = Some(error.cause.to_string());
        }
        let state = self.state(&unit)?;
        state.is_read = true;
        state.heads = heads;
        state.missing = missing;
        Ok(())
    }

    fn state(&mut self, unit: &Beginning) -> Result<&mut UnitState> {
        self.copies.store.units.states.get_mut(unit.unit)
    }

    fn state_before(&self, unit: &Beginning) -> Option<&UnitState> {
        let path = unit.stored_path.as_os_str();
        let position = self
            .known
            .binary_search_by_key(&path, |file| file.path.as_os_str());
        Some(&self.known[position.ok()?].state)
    }

    /// A failure fails only one run, so that the exit status tells of new ones.
    fn is_reported(&self, unit: &Beginning, failure: &String) -> bool {
        let state = self.state_before(unit);
        state.is_some_and(|state| state.missing.binary_search(failure).is_ok())
    }

    /// For a unit that may hold new mail, and so fails every run until it can be read.
    fn fail(&mut self, problem: &Problem, unit: &Beginning) -> Result<()> {
        self.state(unit)?.problem = Some(problem.reason());
        self.reporter.fail(problem);
        Ok(())
    }

    /// For content that is bad. `digest` is that of the mail, if it came out of its container.
    fn note_problem(
        &mut self,
        problem: &Problem,
        digest: Option<MailDigest>,
        current: &mut Current,
    ) -> Result<()> {
        if let Problem::Deleted = problem {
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
        let unit = &current.unit;
        self.state(unit)?.problem = Some(problem.reason());
        if problem.is_whole_file() && self.named.contains(&unit.stored_path) {
            self.not_mail.insert(unit.stored_path.clone());
            self.reporter.fail(problem);
        } else {
            self.reporter.skip(problem);
        }
        Ok(())
    }

    fn note_failure(
        &mut self,
        problem: &Problem,
        digest: Option<MailDigest>,
        current: &mut Current,
    ) -> Result<()> {
        self.state(&current.unit)?.problem = Some(problem.reason());
        // A digest stays the same when the mail moves in its file.
        let failure = match digest {
            Some(MailDigest(bytes)) => format!("mail {:x}", u64::from_le_bytes(bytes)),
            None => problem.within_file(),
        };
        if self.is_reported(&current.unit, &failure) {
            self.reporter.remind(problem);
        } else {
            self.reporter.fail(problem);
        }
        current.failures.push(failure);
        Ok(())
    }
}
