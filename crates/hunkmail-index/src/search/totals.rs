//! Sums over the hits of a search, from the columns alone.

use hunkmail_engine::{Count, Handle, Totals, TotalsRequest};
use hunkmail_facts::people::Spelling;
use hunkmail_parse::Person;
use hunkmail_query::Query;
use hunkmail_query::plan::NameTest;
use rustc_hash::FxHashMap;

use super::fast_fields::FastFieldCursor;
use super::filter::Filter;
use super::names::TestedNames;
use crate::disk::table::{TableCell, TableCursor, TableId, Tables};
use crate::error::Result;
use crate::segment::schema::FastField;
use crate::snapshot::IndexSnapshot;
use crate::stored::rows::{RowNumber, row_at};
use crate::stored::tables::{
    FILE_RANGE, FILES, FileCell, FileRange, LABELS, LISTS, LineCounts, NameNumber, PATHS, PEOPLE,
    PersonName, REPEATED, REVIEWERS,
};

const SECONDS_A_DAY: i64 = 24 * 3600;

pub fn totals(
    snapshot: &IndexSnapshot,
    mut filter: Filter,
    query: &Query,
    request: TotalsRequest,
) -> Result<Totals> {
    let tables = &snapshot.tables;
    let mut totals = Totals::default();
    let mut sums = ColumnSums::new(snapshot, query, request);
    let mut repeated = tables.cursor(REPEATED);
    for chunk in 0..filter.chunk_count() {
        let hits = filter.select(chunk)?;
        let repeated = *repeated.get(chunk as u32)?;
        for position in hits.and(repeated).positions() {
            totals.repeated.push(Handle(row_at(chunk, position).into()));
        }
        for position in hits.without(repeated).positions() {
            sums.add(row_at(chunk, position))?;
            totals.summed += 1;
        }
    }
    for (name, count) in sums.by_author.named(tables, PEOPLE)? {
        totals.by_author.push((name.into_person(), count));
    }
    let mut people = tables.lookup(PEOPLE);
    for (numbers, count) in sums.by_reviewers {
        totals
            .by_reviewers
            .push((named_people(&mut people, &numbers)?, count));
    }
    totals.by_day = sums.by_day.into_iter().collect();
    totals.by_path = sums.by_path.named(tables, PATHS)?;
    for (lists, count) in sums.by_lists.named(tables, LABELS)? {
        if lists.is_empty() {
            totals.by_list.push((None, count));
        }
        for list in lists {
            totals.by_list.push((Some(list), count));
        }
    }
    Ok(totals)
}

pub fn named_people(
    people: &mut TableCursor<PersonName>,
    numbers: &[NameNumber],
) -> Result<Vec<Person>> {
    let person = |number: &NameNumber| Ok(people.get(*number)?.clone().into_person());
    numbers.iter().map(person).collect()
}

/// The authors of all records.
pub fn authors(snapshot: &IndexSnapshot) -> Result<Vec<Spelling>> {
    let tables = &snapshot.tables;
    let mut column = FastFieldCursor::new(snapshot, FastField::Author);
    let mut by_author = ByNumber::default();
    for (chunk, live) in snapshot.live_rows()?.iter().enumerate() {
        for position in live.positions() {
            let number = column.number(row_at(chunk, position))?;
            by_author.add(number, one_record(LineCounts::default()));
        }
    }
    let named = by_author.named(tables, PEOPLE)?.into_iter();
    let spellings = named.map(|(name, count)| Spelling {
        person: name.into_person(),
        records: count.records,
    });
    Ok(spellings.collect())
}

/// A count for each number of a dictionary.
#[derive(Default)]
struct ByNumber(Vec<Count>);

impl ByNumber {
    #[inline]
    fn add(&mut self, number: NameNumber, count: Count) {
        if self.0.len() <= number as usize {
            self.0.resize(number as usize + 1, Count::default());
        }
        self.0[number as usize] += count;
    }

    fn named<T: TableCell>(
        self,
        tables: &Tables,
        dictionary: TableId<T>,
    ) -> Result<Vec<(T, Count)>> {
        let mut names = tables.cursor(dictionary);
        let mut named = Vec::new();
        for (number, count) in (0..).zip(self.0) {
            if count.records > 0 {
                named.push((names.get(number)?.clone(), count));
            }
        }
        Ok(named)
    }
}

struct ColumnSums<'a> {
    request: TotalsRequest,
    /// A file counts if it passes one of these, unless none of the record's files does.
    path_tests: Vec<TestedNames<'a>>,
    picked: Vec<FileCell>,

    changed_lines: FastFieldCursor<'a>,
    added_lines: FastFieldCursor<'a>,
    file_ranges: TableCursor<FileRange>,
    files: TableCursor<FileCell>,
    authors: FastFieldCursor<'a>,
    reviewers: TableCursor<Vec<NameNumber>>,
    dates: FastFieldCursor<'a>,
    lists: TableCursor<NameNumber>,

    by_author: ByNumber,
    by_reviewers: FxHashMap<Vec<NameNumber>, Count>,
    by_day: FxHashMap<Option<i64>, Count>,
    by_path: ByNumber,
    by_lists: ByNumber,
}

fn one_record(lines: LineCounts) -> Count {
    Count {
        records: 1,
        added: lines.added,
        removed: lines.removed,
    }
}

impl<'a> ColumnSums<'a> {
    fn new(snapshot: &'a IndexSnapshot, query: &'a Query, request: TotalsRequest) -> Self {
        let tables = &snapshot.tables;
        let tests = NameTest::picking_files(query).into_iter();
        ColumnSums {
            request,
            path_tests: tests.map(|test| TestedNames::new(tables, test)).collect(),
            picked: Vec::new(),
            changed_lines: FastFieldCursor::new(snapshot, FastField::ChangedLines),
            added_lines: FastFieldCursor::new(snapshot, FastField::AddedLines),
            file_ranges: tables.cursor(FILE_RANGE),
            files: tables.cursor(FILES),
            authors: FastFieldCursor::new(snapshot, FastField::Author),
            reviewers: tables.cursor(REVIEWERS),
            dates: FastFieldCursor::new(snapshot, FastField::Date),
            lists: tables.cursor(LISTS),
            by_author: ByNumber::default(),
            by_reviewers: FxHashMap::default(),
            by_day: FxHashMap::default(),
            by_path: ByNumber::default(),
            by_lists: ByNumber::default(),
        }
    }

    #[inline]
    fn add(&mut self, row: RowNumber) -> Result<()> {
        let count = if self.request.by_path || !self.path_tests.is_empty() {
            one_record(self.add_files(row)?)
        } else {
            let added = self.added_lines.number(row)?;
            let removed = self.changed_lines.number::<u64>(row)? - added;
            one_record(LineCounts { added, removed })
        };
        if self.request.by_author {
            self.by_author.add(self.authors.number(row)?, count);
        }
        if self.request.by_reviewers {
            let reviewers = self.reviewers.get(row)?;
            if !reviewers.is_empty() {
                *self.by_reviewers.entry(reviewers.clone()).or_default() += count;
            }
        }
        if self.request.by_day {
            let seconds = self.dates.get(row)?;
            let day = seconds.map(|seconds| seconds.div_euclid(SECONDS_A_DAY));
            *self.by_day.entry(day).or_default() += count;
        }
        if self.request.by_list {
            self.by_lists.add(*self.lists.get(row)?, count);
        }
        Ok(())
    }

    /// Returns the lines of the files that count.
    fn add_files(&mut self, row: RowNumber) -> Result<LineCounts> {
        self.pick_files(row)?;
        let mut lines = LineCounts::default();
        for file in &self.picked {
            lines.added += file.lines.added;
            lines.removed += file.lines.removed;
            if self.request.by_path {
                self.by_path.add(file.path, one_record(file.lines));
            }
        }
        Ok(lines)
    }

    fn pick_files(&mut self, row: RowNumber) -> Result<()> {
        let numbers = self.file_ranges.get(row)?.numbers();
        self.picked.clear();
        for number in numbers.clone() {
            for test in &mut self.path_tests {
                let file = self.files.get(number)?;
                if test.passes_file(file)? {
                    self.picked.push(*file);
                    break;
                }
            }
        }
        if self.picked.is_empty() {
            for number in numbers {
                self.picked.push(*self.files.get(number)?);
            }
        }
        Ok(())
    }
}
