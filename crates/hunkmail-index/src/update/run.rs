//! One pass over the sources: reads what changed, in batches that are parsed on all cores.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_parse::{Id, Source};
use hunkmail_sources::{Inbox, Layout, RawMail, Sink, Unit, read_file};
use rayon::prelude::*;

use super::document::Prepared;
use super::merge::{Merger, Outcome};
use super::store::Store;
use super::survey::Survey;
use super::{Event, Summary};
use crate::disk::ledger::{Entry, MAIL_START_BYTES, Resume, Stamp};
use crate::error::{Error, Result};
use crate::problem::{Problem, records_of};
use crate::{Detail, Relation};

const BATCH_BYTES: u64 = 4 << 20;

pub struct Finished {
    pub summary: Summary,
    /// Named files that are not mail.
    pub not_mail: HashSet<PathBuf>,
}

/// The steps of a batch, in reading order.
enum Step<Mail> {
    /// A unit begins: its stored path, its real path, and its entry until it ends.
    Begin(PathBuf, PathBuf, Entry),
    Mail(Mail),
    End(Result<Entry, Problem>, Option<Layout>),
}

struct Parsed {
    offset: u64,
    start: Vec<u8>,
    records: Result<Vec<Result<Prepared>>, Problem>,
}

/// The unit whose mails are being stored.
#[derive(Default)]
struct Current {
    stored: PathBuf,
    path: PathBuf,
    entry: Entry,
    /// The offset, first bytes and records of its latest mail.
    last_mail: Option<(u64, Vec<u8>, Vec<Id>)>,
}

pub struct Run<'a> {
    merger: Merger,
    /// Files that the user named, for which not being mail is an error.
    named: HashSet<&'a Path>,
    report: &'a mut dyn FnMut(Event),
    finished: Finished,
    batch: Vec<Step<(PathBuf, Result<RawMail, Problem>)>>,
    batch_bytes: u64,
    current: Option<Current>,
    checkpoint_bytes: u64,
    unsaved_bytes: u64,
}

impl<'a> Run<'a> {
    pub fn new(store: Store, named: &'a [PathBuf], report: &'a mut dyn FnMut(Event)) -> Self {
        Run {
            merger: Merger::new(store),
            named: named.iter().map(PathBuf::as_path).collect(),
            report,
            finished: Finished {
                summary: Summary::default(),
                not_mail: HashSet::new(),
            },
            batch: Vec::new(),
            batch_bytes: 0,
            current: None,
            checkpoint_bytes: u64::MAX,
            unsaved_bytes: 0,
        }
    }

    pub fn complete(mut self, survey: &Survey) -> Result<Finished> {
        self.checkpoint_bytes = survey.checkpoint_bytes;
        survey
            .problems
            .iter()
            .for_each(|problem| self.fail(problem));
        // Files that are gone come first, so that no checkpoint shows a moved mail twice or not at all.
        let present: HashSet<_> = survey
            .units
            .iter()
            .map(|(stored, _)| stored.as_os_str())
            .collect();
        let gone: Vec<_> = self
            .merger
            .store
            .ledger
            .extract_if(|path, _| {
                !present.contains(path.as_os_str()) && !survey.is_out_of_reach(path.as_ref())
            })
            .collect();
        for (path, _) in gone {
            self.merger.store.has_changes = true;
            self.doubt_all(path.as_ref(), None)?;
        }
        for (stored, unit) in &survey.units {
            let known = self.merger.store.ledger.get(stored.as_os_str()).cloned();
            match unit {
                Unit::File(path) => self.read_file(stored, path, known)?,
                Unit::Inbox(inbox) => self.read_inbox(stored, unit.path(), inbox, known)?,
            }
        }
        self.store_batch()?;
        self.finished.summary.removed = self.merger.sweep()?;
        self.merger.store.finish()?;
        Ok(self.finished)
    }

    fn read_file(&mut self, stored: &Path, path: &Path, known: Option<Entry>) -> Result<()> {
        // Taken before reading, so that a write during the read is seen next time.
        let stamp = path.metadata().ok().as_ref().map(Stamp::of);
        let is_current = |known: &Entry| {
            stamp.is_some()
                && known.stamp == stamp
                && (known.problem.is_none() || !self.named.contains(stored))
        };
        if known.as_ref().is_some_and(is_current) {
            return Ok(());
        }
        let has_grown = |known: &&Entry| {
            known
                .stamp
                .zip(stamp)
                .is_none_or(|(then, now)| now.bytes > then.bytes)
        };
        let resume = known
            .as_ref()
            .filter(has_grown)
            .and_then(|known| known.resume.as_ref())
            .filter(|resume| resume.still_fits(path));
        match (resume, &known) {
            (Some(resume), _) => {
                for id in &resume.ids {
                    let record = self.merger.store.get(*id)?.map(|(record, _)| record);
                    record.into_iter().for_each(|record| {
                        self.merger.doubt(record, |source| {
                            source.path == stored && source.offset == resume.offset
                        })
                    });
                }
            }
            (None, Some(_)) => self.doubt_all(stored, None)?,
            (None, None) => {}
        }
        let start = resume.map_or(0, |resume| resume.offset);
        let problem = known
            .as_ref()
            .filter(|_| start > 0)
            .and_then(|known| known.problem.clone());
        self.batch.push(Step::Begin(
            stored.into(),
            path.into(),
            Entry {
                problem,
                ..Entry::default()
            },
        ));
        let read = self.read_mails(stored, |sink| read_file(path, start, sink))?;
        let layout = read.as_ref().ok().copied();
        self.batch.push(Step::End(
            read.map_err(Problem::from).map(|_| Entry {
                stamp,
                ..Entry::default()
            }),
            layout,
        ));
        Ok(())
    }

    fn read_inbox(
        &mut self,
        stored: &Path,
        path: &Path,
        inbox: &Inbox,
        known: Option<Entry>,
    ) -> Result<()> {
        let heads = known
            .as_ref()
            .map(|known| known.heads.clone())
            .unwrap_or_default();
        let changes = inbox.changes(&heads);
        if changes.as_ref().is_ok_and(|changes| changes.heads == heads) {
            return Ok(());
        }
        self.batch.push(Step::Begin(
            stored.into(),
            path.into(),
            Entry {
                heads,
                ..Entry::default()
            },
        ));
        let read = match changes {
            Ok(changes) => {
                if changes.from_scratch && known.is_some() {
                    self.doubt_all(stored, None)?;
                }
                changes
                    .removed
                    .iter()
                    .try_for_each(|blob| self.doubt_all(stored, Some(blob)))?;
                self.read_mails(stored, |sink| inbox.read(&changes.added, sink))?
                    .map(|()| Entry {
                        heads: changes.heads,
                        ..Entry::default()
                    })
            }
            Err(error) => Err(error),
        };
        self.batch
            .push(Step::End(read.map_err(Problem::from), None));
        Ok(())
    }

    /// Doubts every sighting in a file, or in one member of it.
    fn doubt_all(&mut self, stored: &Path, member: Option<&str>) -> Result<()> {
        let Some(index) = &self.merger.store.committed else {
            return Ok(());
        };
        let is_affected = |source: &Source| {
            source.path == stored && (member.is_none() || source.member.as_deref() == member)
        };
        index
            .related(Relation::Source(stored, member), Detail::Head)?
            .into_iter()
            .for_each(|record| self.merger.doubt(record, is_affected));
        Ok(())
    }

    /// Runs `read` with a sink that fills batches and stores the full ones.
    fn read_mails<T>(&mut self, stored: &Path, read: impl FnOnce(&mut Sink) -> T) -> Result<T> {
        let mut stored_well = Ok(());
        let outcome = read(&mut |mail| {
            self.batch_bytes += mail.as_ref().map_or(0, |mail| mail.bytes.len() as u64);
            self.batch
                .push(Step::Mail((stored.into(), mail.map_err(Problem::from))));
            if self.batch_bytes >= BATCH_BYTES.min(self.checkpoint_bytes) {
                stored_well = self.store_batch();
            }
            if stored_well.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        stored_well.map(|()| outcome)
    }

    fn store_batch(&mut self) -> Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        let steps: Vec<_> = std::mem::take(&mut self.batch)
            .into_par_iter()
            .map(|step| match step {
                Step::Begin(stored, path, entry) => Step::Begin(stored, path, entry),
                Step::Mail((stored, mail)) => Step::Mail(parse(&stored, mail)),
                Step::End(result, layout) => Step::End(result, layout),
            })
            .collect();
        for step in steps {
            match step {
                Step::Begin(stored, path, entry) => {
                    self.current = Some(Current {
                        stored,
                        path,
                        entry,
                        last_mail: None,
                    })
                }
                Step::Mail(parsed) => self.store_mail(parsed)?,
                Step::End(result, layout) => self.end_unit(result, layout)?,
            }
        }
        self.finished.summary.bytes_read += self.batch_bytes;
        self.unsaved_bytes += std::mem::take(&mut self.batch_bytes);
        (self.report)(Event::Progress(&self.finished.summary));
        // With sightings in doubt, a reader would see both the old and the new content of a file.
        if self.unsaved_bytes >= self.checkpoint_bytes && !self.merger.has_doubts() {
            self.unsaved_bytes = 0;
            if let Some(current) = &self.current {
                self.merger.store.ledger.insert(
                    current.stored.clone().into(),
                    Entry {
                        resume: current.resume(),
                        ..current.entry.clone()
                    },
                );
            }
            self.merger.store.checkpoint()?;
        }
        Ok(())
    }

    fn store_mail(&mut self, parsed: Parsed) -> Result<()> {
        let mut ids = Vec::new();
        for prepared in parsed.records.unwrap_or_else(|error| {
            self.note_problem(&error);
            Vec::new()
        }) {
            let prepared = prepared?;
            let is_repaired = !prepared.record.warnings.is_empty();
            let (id, outcome) = self.merger.absorb(prepared)?;
            let summary = &mut self.finished.summary;
            match outcome {
                Outcome::New => {
                    (summary.added, summary.repaired) =
                        (summary.added + 1, summary.repaired + u64::from(is_repaired))
                }
                Outcome::Known => summary.known += 1,
                Outcome::Confirmed => {}
            }
            ids.push(id);
        }
        self.current.iter_mut().for_each(|current| {
            current.last_mail = Some((parsed.offset, parsed.start.clone(), ids.clone()))
        });
        Ok(())
    }

    fn end_unit(&mut self, result: Result<Entry, Problem>, layout: Option<Layout>) -> Result<()> {
        if let Err(error) = &result {
            if self.merger.store.is_replacement && error.is_system_failure() {
                return Err(Error::SourceUnavailable(error.to_string()));
            }
            self.note_problem(error);
        }
        let Some(current) = self.current.take() else {
            return Ok(());
        };
        let resume = if layout == Some(Layout::Mbox) {
            current.resume()
        } else {
            None
        };
        let entry = match result {
            Ok(entry) => Entry {
                resume,
                problem: current.entry.problem,
                ..entry
            },
            // What could not be read may still be there: keep its records, and try again next time.
            Err(error) if error.io_error().is_some() => {
                self.merger.trust(|source| source.path == current.stored);
                current.entry
            }
            Err(_) => Entry {
                stamp: current.path.metadata().ok().as_ref().map(Stamp::of),
                ..current.entry
            },
        };
        self.merger
            .store
            .ledger
            .insert(current.stored.into(), entry);
        self.merger.store.has_changes = true;
        Ok(())
    }

    fn note_problem(&mut self, error: &Problem) {
        let Some(current) = &mut self.current else {
            return;
        };
        let is_whole_file = error.is_whole_file();
        let is_named = is_whole_file && self.named.contains(current.stored.as_path());
        if error.is_index_page() {
            self.finished.summary.index_pages += 1;
            return;
        }
        current.entry.problem = Some(error.reason());
        if !error.is_not_mail() {
            self.fail(error);
        } else if is_named {
            self.finished.not_mail.insert(current.stored.clone());
            self.fail(error);
        } else {
            self.finished.summary.skipped += 1;
            (self.report)(Event::Skipped(error));
        }
    }

    fn fail(&mut self, error: &Problem) {
        self.finished.summary.failed += 1;
        (self.report)(Event::Failed(error));
    }
}

impl Current {
    fn resume(&self) -> Option<Resume> {
        let (offset, start, ids) = self
            .last_mail
            .as_ref()
            .filter(|(offset, start, _)| *offset > 0 && !start.is_empty())?;
        Resume::new(&self.path, *offset, start, ids.clone())
    }
}

fn parse(stored: &Path, mail: Result<RawMail, Problem>) -> Parsed {
    let (offset, start) = match &mail {
        Ok(mail) if mail.place.member.is_none() => (
            mail.place.offset,
            mail.bytes.iter().copied().take(MAIL_START_BYTES).collect(),
        ),
        _ => (0, Vec::new()),
    };
    let prepare = |mut record: hunkmail_parse::Record| {
        record
            .sources
            .iter_mut()
            .for_each(|source| source.path = stored.into());
        Prepared::new(record)
    };
    Parsed {
        offset,
        start,
        records: mail
            .and_then(|mail| records_of(&mail))
            .map(|records| records.into_iter().map(prepare).collect()),
    }
}
