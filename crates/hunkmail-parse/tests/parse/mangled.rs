//! Seeded damage to the fixtures: nothing panics, and what is read stays consistent.

use fastrand::Rng;
use hunkmail_parse::Record;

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

fn assert_consistent(record: &Record, seed: u64) {
    for file in &record.files {
        let added = file.added_lines().count() as u64;
        let removed = file.removed_lines().count() as u64;
        assert_eq!((file.added, file.removed), (added, removed), "seed {seed}");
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
