//! Seeded damage to the fixtures: nothing panics, and what is read stays consistent.

use fastrand::Rng;
use hunkmail_parse::{Hunk, Record};

use crate::fixture::Fixture;

const SPLINTERS: [&str; 12] = [
    "\n",
    "\r",
    "@@",
    "é",
    "\u{202e}",
    "4294967295",
    "-",
    "+++ ",
    "\"",
    "\\",
    "\0",
    "\ndiff --git ",
];

fn mangle(random: &mut Rng, bytes: &mut Vec<u8>, donor: &[u8]) {
    let at = random.usize(..=bytes.len());
    let end = (at + random.usize(..40)).min(bytes.len());
    match random.u8(..8) {
        0 => bytes.truncate(at),
        1 | 2 => {
            bytes.drain(at..end);
        }
        3 => insert(bytes, at, &donor[random.usize(..donor.len())..]),
        4 => bytes.insert(at, random.u8(..)),
        _ => insert(bytes, at, random.choice(SPLINTERS).unwrap().as_bytes()),
    }
}

fn insert(bytes: &mut Vec<u8>, at: usize, inserted: &[u8]) {
    bytes.splice(at..at, inserted.iter().copied());
}

/// unidiff's own parser must find the same lines, at the same numbers, in a hunk's checked text.
fn assert_numbered_as_by_unidiff(hunk: &Hunk, seed: u64) {
    let text = format!("--- a\n+++ b\n{}\n{}", hunk.range(), hunk.text);
    let patch: unidiff::PatchSet = text.parse().unwrap();
    // It numbers lines from 0 where we know of no place.
    let number = |number: Option<usize>, start| {
        (start > 0).then_some(u32::try_from(number?).unwrap_or(u32::MAX))
    };
    let theirs = patch[0][0]
        .lines()
        .iter()
        .filter(|line| line.line_type != "\\");
    let ours: Vec<_> = hunk.lines().filter(|line| line.marker != '\\').collect();
    assert_eq!(theirs.clone().count(), ours.len(), "seed {seed}");
    for (theirs, ours) in theirs.zip(ours) {
        assert_eq!(
            theirs.to_string(),
            format!("{}{}", ours.marker, ours.text),
            "seed {seed}"
        );
        assert_eq!(
            number(theirs.source_line_no, hunk.old_start),
            ours.old_number,
            "seed {seed}"
        );
        assert_eq!(
            number(theirs.target_line_no, hunk.new_start),
            ours.new_number,
            "seed {seed}"
        );
    }
}

fn assert_consistent(record: &Record, seed: u64) {
    for file in &record.files {
        let added = file.added_lines().count() as u64;
        let removed = file.removed_lines().count() as u64;
        assert_eq!((file.added, file.removed), (added, removed), "seed {seed}");
    }
    for file in &record.files {
        if !file.incomplete && !file.reconstructed {
            for hunk in &file.hunks {
                assert_numbered_as_by_unidiff(hunk, seed);
            }
        }
    }
    let is_offered = record.to_patch().is_ok();
    for file in &record.files {
        let is_cut = file.incomplete && !file.hunks.is_empty();
        assert!(!(is_cut && is_offered), "seed {seed}");
    }
}

#[test]
fn the_counts_of_a_damaged_mail_agree_with_its_lines() {
    let fixtures = [Fixture::all(), Fixture::in_folder("pages")].concat();
    let mut files = 0;
    for seed in 0..8000 {
        let mut random = Rng::with_seed(seed);
        let mut bytes = random.choice(&fixtures).unwrap().bytes.clone();
        for _ in 0..random.usize(1..5) {
            let donor = random.choice(&fixtures).unwrap();
            mangle(&mut random, &mut bytes, &donor.bytes);
        }
        for record in hunkmail_parse::parse_mail(&bytes).unwrap_or_default() {
            assert_consistent(&record, seed);
            files += record.files.len();
        }
    }
    assert!(files > 4000);
}
