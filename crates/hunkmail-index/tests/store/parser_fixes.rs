//! An archive takes in a later parser, and the ids that the earlier one gave keep leading to the
//! same mails.

use std::fs;

use hunkmail_index::{DERIVATION_VERSION, Parser};
use hunkmail_parse::{Error, Id, Record, Source, parse_mail_at};
use hunkmail_query::engine::Detail;

use crate::scratch::Scratch;

pub fn mail(number: u32) -> String {
    format!(
        "From a@example.org Mon Jun  3 09:00:00 2024\n\
         From: Ada <ada@example.org>\nDate: {number} Jun 2024 09:00:00 +0000\n\
         Subject: lamp {number}\nMessage-ID: <{number}@example.org>\n\nText {number}\n\n"
    )
}

/// A "fix" that changes every title, and with it every id.
fn reading_lamp_as(word: &str, bytes: &[u8], source: &Source) -> Result<Vec<Record>, Error> {
    let text = String::from_utf8_lossy(bytes).replace("lamp", word);
    parse_mail_at(text.as_bytes(), source)
}

const FIXES: [Parser; 2] = [
    |bytes, source| reading_lamp_as("lens", bytes, source),
    |bytes, source| reading_lamp_as("horn", bytes, source),
];

pub fn apply_fix(scratch: &mut Scratch, number: usize) {
    scratch.derivation.version = DERIVATION_VERSION + 1 + number as u32;
    scratch.derivation.parser = FIXES[number];
}

pub fn ids(scratch: &Scratch) -> Vec<Id> {
    let newest_first = scratch.search("");
    newest_first.iter().rev().map(|record| record.id).collect()
}

pub fn titles(scratch: &Scratch, ids: &[Id]) -> Vec<String> {
    let mut titles = Vec::new();
    for id in ids {
        let record = scratch.open().with_id(*id, Detail::Head).unwrap();
        titles.push(record.map_or("none".into(), |record| record.title.unwrap()));
    }
    titles
}

pub fn stale(scratch: &Scratch) -> u64 {
    let census = scratch.open().census().unwrap();
    census.stale(scratch.derivation.version)
}

#[test]
fn old_ids_outlive_two_fixes_a_reindex_and_the_index_itself() {
    let mut scratch = Scratch::new();
    scratch.write("box", &(mail(1) + &mail(2)));
    scratch.index(&["box"]);
    let first_ids = ids(&scratch);

    apply_fix(&mut scratch, 0);
    assert_eq!(stale(&scratch), 2);
    let summary = scratch.index(&[]);
    assert_eq!([summary.added, summary.renamed, summary.removed], [0, 2, 0]);
    assert_eq!(stale(&scratch), 0);
    assert_eq!(titles(&scratch, &first_ids), ["lens 1", "lens 2"]);
    let second_ids = ids(&scratch);

    // The mails move and swap places at the same time, and one gains a header.
    apply_fix(&mut scratch, 1);
    let marked = mail(1).replace("Subject", "Status: RO\nSubject");
    scratch.write("box", &(mail(3) + &mail(2) + &marked));
    scratch.writer().reindex(&mut |_| {}).unwrap();
    fs::remove_dir_all(scratch.path("index")).unwrap();
    scratch.index(&[]);
    for old_ids in [first_ids, second_ids] {
        assert_eq!(titles(&scratch, &old_ids), ["horn 1", "horn 2"]);
    }
}

#[test]
fn the_id_of_a_mail_that_is_gone_does_not_lead_to_the_one_in_its_place() {
    let mut scratch = Scratch::new();
    scratch.write("box", &(mail(1) + &mail(2)));
    scratch.index(&["box"]);
    let old_ids = ids(&scratch);
    apply_fix(&mut scratch, 0);
    scratch.write("box", &(mail(1) + &mail(3)));
    let summary = scratch.index(&[]);
    assert_eq!([summary.added, summary.renamed, summary.removed], [1, 1, 1]);
    assert_eq!(titles(&scratch, &old_ids), ["lens 1", "none"]);
}

#[test]
fn an_offline_source_keeps_its_stale_records_and_doubles_none() {
    let mut scratch = Scratch::new();
    scratch.write("offline", &(mail(1) + &mail(2)));
    scratch.write("online", &(mail(2) + &mail(3)));
    scratch.index(&["offline", "online"]);
    let old_ids = ids(&scratch);

    apply_fix(&mut scratch, 0);
    fs::rename(scratch.path("offline"), scratch.path("away")).unwrap();
    for _ in 0..2 {
        let summary = scratch.index(&[]);
        assert_eq!([summary.failed, summary.total, stale(&scratch)], [1, 3, 1]);
        assert_eq!(titles(&scratch, &old_ids), ["lamp 1", "lens 2", "lens 3"]);
    }
    assert_eq!(scratch.search("title:2")[0].sources.len(), 2);

    fs::rename(scratch.path("away"), scratch.path("offline")).unwrap();
    let summary = scratch.index(&[]);
    assert_eq!([summary.failed, summary.total, stale(&scratch)], [0, 3, 0]);
    assert_eq!(titles(&scratch, &old_ids), ["lens 1", "lens 2", "lens 3"]);
}
