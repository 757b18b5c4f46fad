//! Building, merging and looking up together.

use std::ops::Range;
use std::path::Path;

use hunkmail_engine::stored::grams::GramField;
use hunkmail_parse::{Date, File, Hunk, Record};
use hunkmail_query::plan::Extent;

use super::builder::SegmentBuilder;
use super::document::RowDocument;
use super::lookup::Lookup;
use super::merge::merge;
use super::reader::Segment;
use super::schema::FastField;
use super::trigram_terms::is_grouped;
use crate::stored::rows::RowNumber;

/// Every so many rows have the word. The first is too common for its trigrams to keep lists.
const WORDS: [(&str, RowNumber); 3] = [("lamp", 2), ("horn", 97), ("bulb", 1009)];
/// Only the second and the last are large enough to tell what is common. Each begins within a group.
const PARTS: [Range<RowNumber>; 4] = [1003..1103, 1103..3001, 3001..3004, 3004..4100];

fn date_of(row: RowNumber) -> Option<i64> {
    (row > 2000 && !row.is_multiple_of(5)).then_some(i64::from(row) * 100_000 - 300_000_000)
}

fn record(row: RowNumber) -> Record {
    let mut record = Record::default();
    let mut hunk = Hunk::default();
    for (word, every) in WORDS {
        if row.is_multiple_of(every) {
            record.message += &format!("{word} {word}\n");
            hunk.text += &format!("+{word}\n");
        }
    }
    record.date = date_of(row).and_then(|seconds| Date::new(seconds, Some(0), true));
    record.files = vec![File::default()];
    record.files[0].hunks.push(hunk);
    record
}

fn merged_segment(folder: &Path) -> Segment {
    let parts = PARTS.map(|rows| {
        let mut builder = SegmentBuilder::new(folder, rows.start).unwrap();
        for row in rows {
            builder.add(RowDocument::of(&record(row), None));
        }
        builder.write().unwrap().into()
    });
    merge(folder, &parts).unwrap()
}

fn rows_found(segment: &Segment, lookup: &Lookup) -> Vec<RowNumber> {
    let found = lookup.rows_in(segment).unwrap();
    (0..5000).filter(|row| found.contains(*row)).collect()
}

/// The rows that share a part and a group with one that has the word.
fn candidates(field: GramField, word: &str, every: RowNumber) -> Vec<RowNumber> {
    let size = if is_grouped(field) { 8 } else { 1 };
    let mut rows = Vec::new();
    for part in PARTS {
        let is_common = word == "lamp" && part.len() > 1024;
        for row in part.clone() {
            let mut group = part.clone().filter(|other| other / size == row / size);
            if is_common || group.any(|other| other.is_multiple_of(every)) {
                rows.push(row);
            }
        }
    }
    rows
}

#[test]
fn a_merged_segment_has_the_words_trigrams_and_dates_of_its_parts() {
    let folder = tempfile::tempdir().unwrap();
    let segment = merged_segment(folder.path());
    let rows = segment.rows().clone();
    for (word, every) in WORDS {
        let having = Vec::from_iter(rows.clone().filter(|row| row.is_multiple_of(every)));
        let lookup = Lookup::word(&word[..3], Extent::Prefix);
        assert_eq!(rows_found(&segment, &lookup), having, "{word}");
        for fields in [&[GramField::Added], &[GramField::Prose]] {
            let found = rows_found(&segment, &Lookup::substring(fields, word).unwrap());
            assert_eq!(found, candidates(fields[0], word, every), "{word}");
        }
    }
    let absent = Lookup::substring(&GramField::ALL, "lampe").unwrap();
    assert!(rows_found(&segment, &absent).is_empty());

    let dates = segment.column(FastField::Date).unwrap();
    for row in rows.clone() {
        assert_eq!(dates.first(row - rows.start), date_of(row));
    }
}
