//! The columns while they are written.

use hunkmail_engine::Derived;
use hunkmail_engine::stored::order::OrderKey;
use hunkmail_facts::trailers::Verdicts;
use hunkmail_parse::{Person, Record};
use hunkmail_query::Measure;

use super::names::Names;
use super::reviewers::Reviewers;
use super::segments::Segments;
use crate::disk::table::{Draft, Tables};
use crate::error::Result;
use crate::stored::entry::Sighting;
use crate::stored::rows::{Mask, Row, chunk_of, position_of};
use crate::stored::tables::{self, FileCell, FileRange, Lines, NameNumber, Spans, VerdictCell};

pub struct Columns {
    pub reviewers: Reviewers,
    names: Names,
    order: Draft<OrderKey>,
    date: Draft<Option<i64>>,
    sent: Draft<Option<i64>>,
    committed: Draft<Option<i64>>,
    lines: Draft<Lines>,
    file_range: Draft<FileRange>,
    files: Draft<FileCell>,
    author: Draft<NameNumber>,
    committer: Draft<NameNumber>,
    sender: Draft<NameNumber>,
    lists: Draft<NameNumber>,
    project: Draft<NameNumber>,
    branch: Draft<NameNumber>,
    live: Draft<Mask>,
    spans: Draft<Spans>,
    repeated: Draft<Mask>,
}

impl Columns {
    pub fn new(saved: &Tables) -> Columns {
        Columns {
            reviewers: Reviewers::new(saved),
            names: Names::new(saved),
            order: Draft::new(saved, tables::ORDER),
            date: Draft::new(saved, tables::DATE),
            sent: Draft::new(saved, tables::SENT),
            committed: Draft::new(saved, tables::COMMITTED),
            lines: Draft::new(saved, tables::LINES),
            file_range: Draft::new(saved, tables::FILE_RANGE),
            files: Draft::new(saved, tables::FILES),
            author: Draft::new(saved, tables::AUTHOR),
            committer: Draft::new(saved, tables::COMMITTER),
            sender: Draft::new(saved, tables::SENDER),
            lists: Draft::new(saved, tables::LISTS),
            project: Draft::new(saved, tables::PROJECT),
            branch: Draft::new(saved, tables::BRANCH),
            live: Draft::new(saved, tables::LIVE),
            spans: Draft::new(saved, tables::SPANS),
            repeated: Draft::new(saved, tables::REPEATED),
        }
    }

    pub fn save(&mut self, saved: &mut Tables) -> Result<()> {
        self.reviewers.save(saved)?;
        self.names.save(saved)?;
        self.order.save(saved)?;
        self.date.save(saved)?;
        self.sent.save(saved)?;
        self.committed.save(saved)?;
        self.lines.save(saved)?;
        self.file_range.save(saved)?;
        self.files.save(saved)?;
        self.author.save(saved)?;
        self.committer.save(saved)?;
        self.sender.save(saved)?;
        self.lists.save(saved)?;
        self.project.save(saved)?;
        self.branch.save(saved)?;
        self.live.save(saved)?;
        self.spans.save(saved)?;
        self.repeated.save(saved)
    }

    /// `row` must be the next one.
    pub fn push(
        &mut self,
        row: Row,
        record: &Record,
        sightings: &[Sighting],
        segments: &mut Segments,
    ) -> Result<()> {
        if position_of(row) == 0 {
            self.live.push(Mask::NONE)?;
            self.spans.push(Spans::default())?;
            self.repeated.push(Mask::NONE)?;
        }
        self.live.get_mut(chunk(row))?.insert(position_of(row));
        self.push_times(row, record)?;
        self.push_files(record, segments)?;
        let names = &mut self.names;
        self.author.push(names.person(&record.author, segments)?)?;
        self.committer
            .push(names.person(&record.committer, segments)?)?;
        self.sender.push(names.person(&record.sender, segments)?)?;
        self.lists.push(names.label(lists_of(sightings))?)?;
        self.project
            .push(names.label(Vec::from_iter(record.project.clone()))?)?;
        self.branch
            .push(names.label(Vec::from_iter(record.branch.clone()))?)?;
        Ok(())
    }

    /// For the row that was pushed last.
    pub fn push_verdicts(&mut self, verdicts: &Verdicts, segments: &mut Segments) -> Result<()> {
        let mut numbers = |people: &[Person]| -> Result<Vec<NameNumber>> {
            people
                .iter()
                .map(|person| self.names.person(person, segments))
                .collect()
        };
        let cell = VerdictCell {
            received: numbers(&verdicts.received)?,
            given: numbers(&verdicts.given)?,
        };
        self.reviewers.push(cell)
    }

    fn push_times(&mut self, row: Row, record: &Record) -> Result<()> {
        let order = OrderKey::of(record);
        let date = Measure::Date.of(record);
        let sent = Measure::Sent.of(record);
        self.order.push(order)?;
        self.date.push(date)?;
        self.sent.push(sent)?;
        self.committed.push(Measure::Committed.of(record))?;
        let spans = self.spans.get_mut(chunk(row))?;
        spans.order.include(order.if_dated());
        spans.date.include(date);
        spans.sent.include(sent);
        Ok(())
    }

    fn push_files(&mut self, record: &Record, segments: &mut Segments) -> Result<()> {
        let first = self.files.len();
        for file in &record.files {
            let old_path = match &file.old_path {
                Some(path) => Some(self.names.path(path, segments)?),
                None => None,
            };
            self.files.push(FileCell {
                path: self.names.path(&file.path, segments)?,
                old_path,
                lines: Lines {
                    added: file.added,
                    removed: file.removed,
                },
            })?;
        }
        let count = self.files.len() - first;
        self.file_range.push(FileRange { first, count })?;
        let (added, removed) = record.line_counts();
        self.lines.push(Lines { added, removed })?;
        Ok(())
    }

    pub fn is_live(&mut self, row: Row) -> Result<bool> {
        Ok(self.live.get(chunk(row))?.contains(position_of(row)))
    }

    pub fn remove(&mut self, row: Row) -> Result<()> {
        self.live.get_mut(chunk(row))?.remove(position_of(row));
        Ok(())
    }

    pub fn set_lists(&mut self, row: Row, sightings: &[Sighting]) -> Result<()> {
        let number = self.names.label(lists_of(sightings))?;
        if *self.lists.get(row)? != number {
            *self.lists.get_mut(row)? = number;
        }
        Ok(())
    }

    pub fn set_derived(&mut self, row: Row, derived: Derived) -> Result<()> {
        let repeated = self.repeated.get_mut(chunk(row))?;
        if derived.is_repeated {
            repeated.insert(position_of(row));
        } else {
            repeated.remove(position_of(row));
        }
        Ok(())
    }
}

fn chunk(row: Row) -> u32 {
    chunk_of(row) as u32
}

/// As [`Record::lists`] gives them.
fn lists_of(sightings: &[Sighting]) -> Vec<String> {
    let mut lists: Vec<_> = sightings.iter().flat_map(|seen| &seen.list).collect();
    lists.sort_unstable();
    lists.dedup();
    lists.into_iter().cloned().collect()
}
