//! Takes parsed batches in order: stores their records, notes in the ledger how each unit ended,
//! and saves the progress now and then.

use std::collections::HashSet;
use std::path::PathBuf;

use hunkmail_parse::Id;
use hunkmail_query::facts::understanding;
use hunkmail_sources::{Error as SourceError, Layout};

use super::copies::{Copies, Novelty, Reading};
use super::pipeline::{Batch, Beginning, Ending, Parsed, Step};
use super::report::Reporter;
use crate::error::Result;
use crate::problem::Problem;
use crate::stored::ledger::{Resume, Stamp, UnitState};

pub struct Intake<'a, 'r> {
    pub copies: &'a mut Copies,
    pub reporter: &'a mut Reporter<'r>,
    /// Files that the user named, for which not being mail is an error.
    pub named: HashSet<PathBuf>,
    /// Those of them that are not mail.
    pub not_mail: HashSet<PathBuf>,
    /// A file was renamed or removed between the survey and its reading.
    pub has_lost_a_file: bool,
    current: Option<Current>,
    checkpoint_bytes: u64,
    unsaved_bytes: u64,
}

/// The unit whose mails are being stored.
struct Current {
    unit: Beginning,
    last_mail: Option<LastMail>,
}

struct LastMail {
    offset: u64,
    start: Vec<u8>,
    ids: Vec<Id>,
}

impl Current {
    fn resume(&self) -> Option<Resume> {
        let last = self.last_mail.as_ref()?;
        if last.offset == 0 || last.start.is_empty() {
            return None;
        }
        Resume::new(&self.unit.path, last.offset, &last.start, last.ids.clone())
    }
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
                    let last_mail = None;
                    self.current = Some(Current { unit, last_mail });
                }
                (Step::Mail(parsed), Some(mut current)) => {
                    current.last_mail = Some(self.store_mail(parsed, &current.unit)?);
                    self.current = Some(current);
                }
                (Step::End(Ending::File { stamp, read }), Some(current)) => {
                    self.end_file(&current, stamp, read)?;
                }
                (Step::End(Ending::Inbox { heads, read }), Some(current)) => {
                    self.end_inbox(&current.unit, heads, read)?;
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
            && let Some(resume) = current.resume()
        {
            let states = &mut self.copies.store.units.states;
            states.get_mut(current.unit.unit)?.resume = Some(resume);
        }
        self.copies.checkpoint()
    }

    fn store_mail(&mut self, parsed: Parsed, unit: &Beginning) -> Result<LastMail> {
        let mut mail = LastMail {
            offset: parsed.offset,
            start: parsed.start,
            ids: Vec::new(),
        };
        let records = match parsed.records {
            Ok(records) => records,
            Err(problem) => {
                self.note_problem(&problem, unit)?;
                return Ok(mail);
            }
        };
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
            mail.ids.push(self.copies.store.id_of(row)?);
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
        Ok(mail)
    }

    fn end_file(
        &mut self,
        current: &Current,
        stamp: Stamp,
        read: Result<Layout, Problem>,
    ) -> Result<()> {
        let mut resume = None;
        let mut is_cut_short = false;
        match read {
            Ok(Layout::Mbox) => resume = current.resume(),
            Ok(Layout::Other) => {}
            Err(problem) if problem.is_not_found() => {
                self.has_lost_a_file = true;
                return Ok(());
            }
            // What could not be read may still be there, so the next run tries again.
            Err(problem) if problem.is_system_failure() => {
                return self.note_problem(&problem, &current.unit);
            }
            Err(problem) => {
                self.note_problem(&problem, &current.unit)?;
                is_cut_short = problem.io_error().is_some();
            }
        }
        let state = self.state(&current.unit)?;
        state.is_read = true;
        state.is_cut_short = is_cut_short;
        state.stamp = Some(stamp);
        state.resume = resume;
        Ok(())
    }

    fn end_inbox(
        &mut self,
        unit: &Beginning,
        heads: Vec<String>,
        read: Result<Vec<String>, Problem>,
    ) -> Result<()> {
        let mut missing = match read {
            Ok(missing) => missing,
            Err(problem) => return self.note_problem(&problem, unit),
        };
        missing.sort_unstable();
        missing.dedup();
        if let Some(error) = SourceError::missing_blobs(&unit.path, &missing) {
            self.note_problem(&error.into(), unit)?;
        }
        let state = self.state(unit)?;
        state.is_read = true;
        state.heads = heads;
        state.missing = missing;
        Ok(())
    }

    fn state(&mut self, unit: &Beginning) -> Result<&mut UnitState> {
        self.copies.store.units.states.get_mut(unit.unit)
    }

    fn note_problem(&mut self, problem: &Problem, unit: &Beginning) -> Result<()> {
        if let Problem::Deleted = problem {
            self.reporter.summary.deleted += 1;
            return Ok(());
        }
        if problem.is_index_page() {
            self.reporter.summary.index_pages += 1;
            return Ok(());
        }
        self.state(unit)?.problem = Some(problem.reason());
        if !problem.is_not_mail() {
            self.reporter.fail(problem);
        } else if problem.is_whole_file() && self.named.contains(&unit.stored_path) {
            self.not_mail.insert(unit.stored_path.clone());
            self.reporter.fail(problem);
        } else {
            self.reporter.skip(problem);
        }
        Ok(())
    }
}
