//! The tables with a cell for each row, file or name, while they are written.

use hunkmail_engine::stored::order::OrderKey;
use hunkmail_engine::stored::reviewers::Replies;
use hunkmail_engine::{Conclusion, Derived};
use hunkmail_facts::trailers::Verdicts;
use hunkmail_parse::{Person, Record};
use hunkmail_query::Measure;

use super::names::NameTables;
use super::segments::OpenSegments;
use crate::disk::table::{TableWriter, Tables};
use crate::error::Result;
use crate::segment::document::RowDocument;
use crate::segment::schema::FastField;
use crate::stored::entry::MailCopy;
use crate::stored::rows::{RowBits, RowNumber, chunk_of, position_of};
use crate::stored::tables::{
    self, FileCell, FileRange, LineCounts, NameNumber, TimeSpans, VerdictCell,
};

pub struct Columns {
    names: NameTables,
    order: TableWriter<OrderKey>,
    file_range: TableWriter<FileRange>,
    files: TableWriter<FileCell>,
    lists: TableWriter<NameNumber>,
    verdicts: TableWriter<VerdictCell>,
    reviewers: TableWriter<Vec<NameNumber>>,
    live: TableWriter<RowBits>,
    spans: TableWriter<TimeSpans>,
    repeated: TableWriter<RowBits>,
}

impl Columns {
    pub fn new(saved: &Tables) -> Columns {
        Columns {
            names: NameTables::new(saved),
            order: TableWriter::new(saved, tables::ORDER),
            file_range: TableWriter::new(saved, tables::FILE_RANGE),
            files: TableWriter::new(saved, tables::FILES),
            lists: TableWriter::new(saved, tables::LISTS),
            verdicts: TableWriter::new(saved, tables::VERDICTS),
            reviewers: TableWriter::new(saved, tables::REVIEWERS),
            live: TableWriter::new(saved, tables::LIVE),
            spans: TableWriter::new(saved, tables::SPANS),
            repeated: TableWriter::new(saved, tables::REPEATED),
        }
    }

    pub fn save(&mut self, saved: &mut Tables) -> Result<()> {
        self.names.save(saved)?;
        self.order.save(saved)?;
        self.file_range.save(saved)?;
        self.files.save(saved)?;
        self.lists.save(saved)?;
        self.verdicts.save(saved)?;
        self.reviewers.save(saved)?;
        self.live.save(saved)?;
        self.spans.save(saved)?;
        self.repeated.save(saved)
    }

    /// `row` must be the next one.
    pub fn push(
        &mut self,
        row: RowNumber,
        record: &Record,
        copies: &[MailCopy],
        segments: &mut OpenSegments,
    ) -> Result<()> {
        if position_of(row) == 0 {
            self.live.push(RowBits::NONE)?;
            self.spans.push(TimeSpans::default())?;
            self.repeated.push(RowBits::NONE)?;
        }
        self.live.get_mut(chunk(row))?.insert(position_of(row));
        self.push_times(row, record)?;
        self.push_files(record, segments)?;
        self.lists.push(self.names.label(lists_of(copies))?)?;
        Ok(())
    }

    /// Gives the record's document the numbers of its people, project and branch.
    pub fn number_names(
        &mut self,
        record: &Record,
        document: &mut RowDocument,
        segments: &mut OpenSegments,
    ) -> Result<()> {
        for (field, person) in [
            (FastField::Author, &record.author),
            (FastField::Committer, &record.committer),
            (FastField::Sender, &record.sender),
        ] {
            document.set(field, self.names.person(person, segments)?);
        }
        for (field, label) in [
            (FastField::Project, &record.project),
            (FastField::Branch, &record.branch),
        ] {
            document.set(field, self.names.label(Vec::from_iter(label.clone()))?);
        }
        Ok(())
    }

    /// For the row that was pushed last.
    pub fn push_verdicts(
        &mut self,
        verdicts: &Verdicts,
        segments: &mut OpenSegments,
    ) -> Result<()> {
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
        self.verdicts.push(cell)?;
        self.reviewers.push(Vec::new())?;
        Ok(())
    }

    pub fn set_reviewers(&mut self, conclusions: &[Conclusion]) -> Result<()> {
        let replies = Replies::gather(conclusions, |reply| -> Result<_> {
            Ok(self.verdicts.get(reply.0 as RowNumber)?.given.clone())
        })?;
        for conclusion in conclusions {
            let row = conclusion.handle.0 as RowNumber;
            let people = replies.reviewers(conclusion, &self.verdicts.get(row)?.received);
            self.reviewers.set(row, people)?;
        }
        Ok(())
    }

    fn push_times(&mut self, row: RowNumber, record: &Record) -> Result<()> {
        let order = OrderKey::of(record);
        self.order.push(order)?;
        let spans = self.spans.get_mut(chunk(row))?;
        spans.order.include(order.if_dated());
        spans.date.include(Measure::Date.of(record));
        spans.sent.include(Measure::Sent.of(record));
        Ok(())
    }

    fn push_files(&mut self, record: &Record, segments: &mut OpenSegments) -> Result<()> {
        let first = self.files.len();
        for file in &record.files {
            let old_path = match &file.old_path {
                Some(path) => Some(self.names.path(path, segments)?),
                None => None,
            };
            self.files.push(FileCell {
                path: self.names.path(&file.path, segments)?,
                old_path,
                lines: LineCounts {
                    added: file.added,
                    removed: file.removed,
                },
            })?;
        }
        let count = self.files.len() - first;
        self.file_range.push(FileRange { first, count })?;
        Ok(())
    }

    pub fn is_live(&mut self, row: RowNumber) -> Result<bool> {
        Ok(self.live.get(chunk(row))?.contains(position_of(row)))
    }

    pub fn remove(&mut self, row: RowNumber) -> Result<()> {
        self.live.get_mut(chunk(row))?.remove(position_of(row));
        Ok(())
    }

    pub fn set_lists(&mut self, row: RowNumber, copies: &[MailCopy]) -> Result<()> {
        let number = self.names.label(lists_of(copies))?;
        self.lists.set(row, number)
    }

    pub fn set_derived(&mut self, row: RowNumber, derived: Derived) -> Result<()> {
        let repeated = self.repeated.get_mut(chunk(row))?;
        if derived.is_repeated {
            repeated.insert(position_of(row));
        } else {
            repeated.remove(position_of(row));
        }
        Ok(())
    }
}

fn chunk(row: RowNumber) -> u32 {
    chunk_of(row) as u32
}

/// As [`Record::lists`] gives them.
fn lists_of(copies: &[MailCopy]) -> Vec<String> {
    let mut lists: Vec<_> = copies.iter().flat_map(|copy| &copy.list).collect();
    lists.sort_unstable();
    lists.dedup();
    lists.into_iter().cloned().collect()
}
