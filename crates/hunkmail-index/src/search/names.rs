//! The rows whose person, list, project, branch or path passes a test. Each name is tested once.

use hunkmail_query::plan::{NameKind, NameTest};

use crate::disk::table::{Cursor, Tables};
use crate::error::{Result, damaged};
use crate::stored::rows::{Mask, row_at};
use crate::stored::tables::{
    AUTHOR, BRANCH, COMMITTER, FILE_RANGE, FILES, FileCell, FileRange, LABELS, LISTS, NameNumber,
    PATHS, PEOPLE, PROJECT, PersonName, REVIEWERS, SENDER,
};

/// A test, with what it said of each name so far.
pub struct Verdicts<'a> {
    test: NameTest<'a>,
    dictionary: Dictionary,
    known: Vec<Option<bool>>,
}

enum Dictionary {
    People(Cursor<PersonName>),
    Labels(Cursor<Vec<String>>),
    Paths(Cursor<String>),
}

impl<'a> Verdicts<'a> {
    pub fn new(tables: &Tables, test: NameTest<'a>) -> Verdicts<'a> {
        let dictionary = match test.kind() {
            NameKind::Author | NameKind::Reviewer | NameKind::Committer | NameKind::Sender => {
                Dictionary::People(tables.lookup(PEOPLE))
            }
            NameKind::List | NameKind::Project | NameKind::Branch => {
                Dictionary::Labels(tables.lookup(LABELS))
            }
            NameKind::Path => Dictionary::Paths(tables.lookup(PATHS)),
        };
        Verdicts {
            test,
            dictionary,
            known: Vec::new(),
        }
    }

    #[inline]
    fn passes(&mut self, number: NameNumber) -> Result<bool> {
        match self.known.get(number as usize) {
            Some(Some(verdict)) => Ok(*verdict),
            _ => self.judge(number),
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

    fn judge(&mut self, number: NameNumber) -> Result<bool> {
        let verdict = match &mut self.dictionary {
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
        self.known[number as usize] = Some(verdict);
        Ok(verdict)
    }
}

pub struct NameRows<'a> {
    verdicts: Verdicts<'a>,
    column: Column,
}

enum Column {
    Numbers(Cursor<NameNumber>),
    Sets(Cursor<Vec<NameNumber>>),
    Files(Cursor<FileRange>, Box<Cursor<FileCell>>),
}

impl<'a> NameRows<'a> {
    pub fn new(tables: &Tables, test: NameTest<'a>) -> NameRows<'a> {
        let column = match test.kind() {
            NameKind::Author => Column::Numbers(tables.cursor(AUTHOR)),
            NameKind::Reviewer => Column::Sets(tables.cursor(REVIEWERS)),
            NameKind::Committer => Column::Numbers(tables.cursor(COMMITTER)),
            NameKind::Sender => Column::Numbers(tables.cursor(SENDER)),
            NameKind::List => Column::Numbers(tables.cursor(LISTS)),
            NameKind::Project => Column::Numbers(tables.cursor(PROJECT)),
            NameKind::Branch => Column::Numbers(tables.cursor(BRANCH)),
            NameKind::Path => Column::Files(tables.cursor(FILE_RANGE), tables.cursor(FILES).into()),
        };
        NameRows {
            verdicts: Verdicts::new(tables, test),
            column,
        }
    }

    pub fn select(&mut self, chunk: usize, among: Mask) -> Result<Mask> {
        let mut selected = Mask::NONE;
        match &mut self.column {
            Column::Numbers(column) => {
                let numbers = column.chunk(chunk)?;
                for position in among.positions() {
                    let number = numbers.get(position);
                    let number = number.ok_or_else(|| damaged("a column is too short"))?;
                    if self.verdicts.passes(*number)? {
                        selected.insert(position);
                    }
                }
            }
            Column::Sets(column) => {
                for position in among.positions() {
                    for number in column.get(row_at(chunk, position))? {
                        if self.verdicts.passes(*number)? {
                            selected.insert(position);
                        }
                    }
                }
            }
            Column::Files(ranges, files) => {
                for position in among.positions() {
                    for number in ranges.get(row_at(chunk, position))?.numbers() {
                        if self.verdicts.passes_file(files.get(number)?)? {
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
