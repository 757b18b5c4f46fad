//! A record comes back from an index as the parser gave it, so no field can be left unstored.

use std::fs;
use std::path::Path;

use hunkmail_parse::{Record, Source, parse_mail_at};
use hunkmail_sources::mbox;

use crate::scratch::Scratch;

/// Where a record was found, and among which others, is no part of what its mail says.
fn without_sources(mut records: Vec<Record>) -> Vec<Record> {
    for record in &mut records {
        record.sources.clear();
        record.standing = None;
        record.reviewers.clear();
    }
    records.sort_by_key(|record| record.id);
    records
}

#[test]
fn every_fixture_comes_back_as_it_was_parsed() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hunkmail-parse/tests/fixtures");
    let mut all = Vec::new();
    for folder in ["dialects", "hard"] {
        for entry in fs::read_dir(fixtures.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let raw = fs::read(&path).unwrap();
            let parsed = parse_mail_at(&mbox::unescape(&raw), &Source::default()).unwrap();
            let scratch = Scratch::new();
            fs::write(scratch.path("data/mail"), &raw).unwrap();
            scratch.index(&[]);
            let stored = without_sources(scratch.search(""));
            assert_eq!(stored, without_sources(parsed), "{}", path.display());
            all.extend(stored);
        }
    }
    let files: Vec<_> = all.iter().flat_map(|record| &record.files).collect();
    assert!(all.iter().any(|record| record.branch.is_some()));
    assert!(files.iter().any(|file| file.old_revision.is_some()));
    assert!(files.iter().any(|file| file.new_revision.is_some()));
    assert!(files.iter().any(|file| file.from_revision.is_some()));
    assert!(files.iter().any(|file| file.at_mask.is_some()));
}
