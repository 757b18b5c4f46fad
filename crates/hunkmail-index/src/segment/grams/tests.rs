//! Writing, merging and looking up together, on rows that cross the border of a band.

use std::ops::Range;
use std::path::Path;

use hunkmail_engine::stored::grams::{GramField, RecordGrams};
use hunkmail_parse::{File, Hunk, Record};

use super::bands::{ROWS_A_BAND, band_of, rows_a_group};
use super::collector::GramCollector;
use super::file::GramFile;
use super::lookup::GramLists;
use super::merge::{SegmentGrams, merge};
use crate::disk::checked::CheckedFile;
use crate::stored::rows::{RowNumber, RowSet};

/// Every so many rows have the word. The first is too common to keep a list.
const WORDS: [(&str, RowNumber); 3] = [("lamp", 2), ("horn", 97), ("bulb", 1009)];

fn record(row: RowNumber) -> Record {
    let mut record = Record::default();
    let mut hunk = Hunk::default();
    for (word, every) in WORDS {
        if row.is_multiple_of(every) {
            record.message += &format!("{word}\n");
            hunk.text += &format!("+{word}\n");
        }
    }
    record.files = vec![File::default()];
    record.files[0].hunks.push(hunk);
    record
}

fn open(path: &Path) -> GramFile {
    GramFile(CheckedFile::open(path).unwrap().into())
}

fn candidates(
    file: &GramFile,
    rows: &Range<RowNumber>,
    field: GramField,
    word: &str,
) -> Vec<RowNumber> {
    let lists = GramLists::read(file, rows, field, word).unwrap();
    let mut found = RowSet::within(rows);
    for band in band_of(rows.start)..=band_of(rows.end - 1) {
        lists.add_rows(band, &mut found).unwrap();
    }
    let is_found = |row: &RowNumber| found.contains(*row);
    rows.clone().filter(is_found).collect()
}

#[test]
fn a_merged_file_finds_every_row_and_for_a_rare_word_no_other_group() {
    let folder = tempfile::tempdir().unwrap();
    let band = ROWS_A_BAND;
    let borders = [band - 5003, band - 4900, band - 3, band, band + 1501];
    let mut files = Vec::new();
    for pair in borders.windows(2) {
        let mut collector = GramCollector::new(pair[0]);
        for row in pair[0]..pair[1] {
            collector.add(&RecordGrams::of(&record(row)));
        }
        let path = folder.path().join(pair[0].to_string());
        collector.write(&path).unwrap();
        files.push((open(&path), pair[0]..pair[1]));
    }
    let mut parts = Vec::new();
    for (file, rows) in &files {
        let rows = rows.clone();
        parts.push(SegmentGrams { file, rows });
    }
    let rows = borders[0]..borders[4];
    merge(&folder.path().join("all"), &parts, &rows).unwrap();
    let merged = open(&folder.path().join("all"));

    for field in [GramField::Added, GramField::Prose] {
        let group = |row: RowNumber| row / rows_a_group(field);
        for (word, every) in WORDS {
            let having = rows.clone().filter(|row| row.is_multiple_of(every));
            let groups: Vec<_> = having.map(group).collect();
            let mut expected: Vec<_> = rows.clone().collect();
            let is_too_common = |row: RowNumber| word == "lamp" && row < band;
            expected
                .retain(|row| is_too_common(*row) || groups.binary_search(&group(*row)).is_ok());
            assert_eq!(candidates(&merged, &rows, field, word), expected, "{word}");
        }
        assert!(candidates(&merged, &rows, field, "lens").is_empty());
    }
}
