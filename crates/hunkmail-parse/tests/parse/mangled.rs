//! Seeded damage to the fixtures: nothing panics, and what is read stays consistent.

use crate::all_fixtures;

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

fn mangle(random: &mut fastrand::Rng, bytes: &mut Vec<u8>, donor: &[u8]) {
    let at = random.usize(..=bytes.len());
    let end = (at + random.usize(..40)).min(bytes.len());
    match random.u8(..8) {
        0 => bytes.truncate(at),
        1 | 2 => drop(bytes.drain(at..end)),
        3 => drop(bytes.splice(at..at, donor[random.usize(..donor.len())..].iter().copied())),
        4 => bytes.insert(at, random.u8(..)),
        _ => drop(bytes.splice(at..at, random.choice(SPLINTERS).unwrap().bytes())),
    }
}

#[test]
fn the_counts_of_a_damaged_mail_agree_with_its_lines() {
    let fixtures = all_fixtures();
    let mut files = 0;
    for seed in 0..8000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = random.choice(&fixtures).unwrap().1.clone();
        for _ in 0..random.usize(1..5) {
            let donor = &random.choice(&fixtures).unwrap().1;
            mangle(&mut random, &mut bytes, donor);
        }
        for record in hunkmail_parse::parse_mail(&bytes).unwrap_or_default() {
            for file in &record.files {
                let lines = (
                    file.added_lines().count() as u64,
                    file.removed_lines().count() as u64,
                );
                assert_eq!((file.added, file.removed), lines, "seed {seed}");
                files += 1;
            }
            let is_cut = record
                .files
                .iter()
                .any(|file| file.incomplete && !file.hunks.is_empty());
            assert!(!(record.to_patch().is_ok() && is_cut), "seed {seed}");
        }
    }
    assert!(files > 4000);
}
