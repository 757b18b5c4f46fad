//! The rows whose person, list, project, branch or path passes a test. Each name is tested once.

use hunkmail_query::plan::{NameKind, NameTest};

use super::fast_fields::FastFieldCursor;
use crate::disk::table::{TableCursor, Tables};
use crate::error::{Result, damaged};
use crate::segment::schema::FastField;
use crate::snapshot::IndexSnapshot;
use crate::stored::rows::{RowBits, row_at};
use crate::stored::tables::{
    FILE_RANGE, FILES, FileCell, FileRange, LABELS, LISTS, NameNumber, PATHS, PEOPLE, PersonName,
    REVIEWERS,
};

/// A test, with what it said of each name so far.
pub struct TestedNames<'a> {
    test: NameTest<'a>,
    dictionary: Dictionary,
    known: Vec<Option<bool>>,
}

enum Dictionary {
    People(TableCursor<PersonName>),
    Labels(TableCursor<Vec<String>>),
    Paths(TableCursor<String>),
}

impl<'a> TestedNames<'a> {
    pub fn new(tables: &Tables, test: NameTest<'a>) -> TestedNames<'a> {
        let dictionary = match test.kind() {
            NameKind::Author | NameKind::Reviewer | NameKind::Committer | NameKind::Sender => {
                Dictionary::People(tables.lookup(PEOPLE))
            }
            NameKind::List | NameKind::Project | NameKind::Branch => {
                Dictionary::Labels(tables.lookup(LABELS))
            }
            NameKind::Path => Dictionary::Paths(tables.lookup(PATHS)),
        };
        TestedNames {
            test,
            dictionary,
            known: Vec::new(),
        }
    }

    #[inline]
    fn passes(&mut self, number: NameNumber) -> Result<bool> {
        match self.known.get(number as usize) {
            Some(Some(passes)) => Ok(*passes),
            _ => self.test_name(number),
        }
    }

    /// Either of its paths may pass.
    pub fn passes_file(&mut self, file: &FileCell) -> Result<bool> {
        if self.passes(file.path)? {
            return Ok(true);
        }
        match file.old_path {
            Some(old_path) => self.passes(old_path),
            None => Ok(false),
        }
    }

    fn test_name(&mut self, number: NameNumber) -> Result<bool> {
        let passes = match &mut self.dictionary {
            Dictionary::People(people) => {
                let person = people.get(number)?.clone().into_person();
                self.test.passes_person(&person)
            }
            Dictionary::Labels(labels) => {
                let names = labels.get(number)?;
                names.iter().any(|name| self.test.passes(name))
            }
            Dictionary::Paths(paths) => self.test.passes(paths.get(number)?),
        };
        if self.known.len() <= number as usize {
            self.known.resize(number as usize + 1, None);
        }
        self.known[number as usize] = Some(passes);
        Ok(passes)
    }
}

pub struct NameRows<'a> {
    tested: TestedNames<'a>,
    column: NameColumn<'a>,
}

enum NameColumn<'a> {
    Fast(FastFieldCursor<'a>),
    Numbers(TableCursor<NameNumber>),
    Sets(TableCursor<Vec<NameNumber>>),
    Files(TableCursor<FileRange>, Box<TableCursor<FileCell>>),
}

impl<'a> NameRows<'a> {
    pub fn new(snapshot: &'a IndexSnapshot, test: NameTest<'a>) -> NameRows<'a> {
        let tables = &snapshot.tables;
        let fast = |field| NameColumn::Fast(FastFieldCursor::new(snapshot, field));
        let column = match test.kind() {
            NameKind::Author => fast(FastField::Author),
            NameKind::Committer => fast(FastField::Committer),
            NameKind::Sender => fast(FastField::Sender),
            NameKind::Project => fast(FastField::Project),
            NameKind::Branch => fast(FastField::Branch),
            NameKind::List => NameColumn::Numbers(tables.cursor(LISTS)),
            NameKind::Reviewer => NameColumn::Sets(tables.cursor(REVIEWERS)),
            NameKind::Path => {
                NameColumn::Files(tables.cursor(FILE_RANGE), tables.cursor(FILES).into())
            }
        };
        NameRows {
            tested: TestedNames::new(tables, test),
            column,
        }
    }

    pub fn select(&mut self, chunk: usize, among: RowBits) -> Result<RowBits> {
        let mut selected = RowBits::NONE;
        match &mut self.column {
            NameColumn::Fast(column) => {
                for position in among.positions() {
                    if self
                        .tested
                        .passes(column.number(row_at(chunk, position))?)?
                    {
                        selected.insert(position);
                    }
                }
            }
            NameColumn::Numbers(column) => {
                let numbers = column.chunk(chunk)?;
                for position in among.positions() {
                    let number = numbers.get(position);
                    let number = number.ok_or_else(|| damaged("a column is too short"))?;
                    if self.tested.passes(*number)? {
                        selected.insert(position);
                    }
                }
            }
            NameColumn::Sets(column) => {
                for position in among.positions() {
                    for number in column.get(row_at(chunk, position))? {
                        if self.tested.passes(*number)? {
                            selected.insert(position);
                        }
                    }
                }
            }
            NameColumn::Files(ranges, files) => {
                for position in among.positions() {
                    for number in ranges.get(row_at(chunk, position))?.numbers() {
                        if self.tested.passes_file(files.get(number)?)? {
                            selected.insert(position);
                            break;
                        }
                    }
                }
            }
        }
        Ok(selected)
    }
}
