//! An archive takes in a later parser, and the ids that the earlier one gave keep leading to the
//! same mails.

use std::fs;

use fastrand::Rng;
use hunkmail_archive::{DERIVATION_VERSION, MailParser};
use hunkmail_engine::Detail;
use hunkmail_parse::{Error, Id, Record, Source, parse_mail_at};

use crate::random_review::review;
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

const FIXES: [MailParser; 2] = [
    |bytes, source| reading_lamp_as("lens", bytes, source),
    |bytes, source| reading_lamp_as("horn", bytes, source),
];

pub fn apply_fix(scratch: &mut Scratch, number: usize) {
    scratch.archive.derivation.version = DERIVATION_VERSION + 1 + number as u32;
    scratch.archive.derivation.parser = FIXES[number];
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
    let census = scratch.open().engine().record_counts().unwrap();
    census.stale(scratch.archive.derivation.version)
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
fn old_ids_outlive_an_index_that_is_deleted_before_two_fixes() {
    let mut scratch = Scratch::new();
    // Only its digest tells the first mail, and only its headers the second.
    let nameless = mail(1).replace("Message-ID", "X-Was");
    scratch.write("box", &(nameless.clone() + &mail(2)));
    scratch.index(&["box"]);
    let old_ids = ids(&scratch);

    let marked = mail(2).replace("Subject", "Status: RO\nSubject");
    scratch.write("box", &(marked + &nameless));
    for number in 0..2 {
        fs::remove_dir_all(scratch.path("index")).unwrap();
        apply_fix(&mut scratch, number);
        assert_eq!(scratch.index(&[]).renamed, 2);
    }
    assert_eq!(titles(&scratch, &old_ids), ["horn 1", "horn 2"]);
}

#[test]
fn each_commit_of_one_mail_keeps_its_own_id_without_the_index() {
    let mut scratch = Scratch::new();
    let mut log = String::new();
    for digit in ["1", "2", "3"] {
        let hash = digit.repeat(40);
        log += &format!(
            "commit {hash}\nAuthor: Ada <ada@example.org>\n\
             Date:   Mon Jun {digit} 09:00:00 2024 +0000\n\n    lamp {digit}\n\n"
        );
    }
    scratch.write("box", &mail(9).replace("Text 9", &log));
    scratch.index(&["box"]);
    let old_ids = ids(&scratch);
    fs::remove_dir_all(scratch.path("index")).unwrap();
    apply_fix(&mut scratch, 0);
    scratch.index(&[]);
    assert_eq!(titles(&scratch, &old_ids), ["lens 1", "lens 2", "lens 3"]);
}

#[test]
fn a_search_derives_threads_and_states_anew_and_changes_no_id() {
    let mut scratch = Scratch::new();
    scratch.write("box", &review(&mut Rng::with_seed(1), 60).concat());
    scratch.index(&["box"]);
    let before = scratch.search("");
    let earlier = scratch.open();

    fs::remove_file(scratch.path("box")).unwrap();
    apply_fix(&mut scratch, 0);
    assert_eq!(scratch.search(""), before);
    assert_eq!(stale(&scratch), before.len() as u64);

    // The earlier release can neither read the new keys nor add its own.
    assert!(!earlier.is_current());
    let error = earlier.reopen().err().unwrap().to_string();
    assert!(error.contains("newer than this hunkmail reads"), "{error}");
    scratch.archive.derivation.version = DERIVATION_VERSION;
    assert!(scratch.writer().index(&[], &mut |_| {}).is_err());
}

#[test]
fn a_lost_id_log_is_written_again_from_the_index() {
    let mut scratch = Scratch::new();
    scratch.write("box", &mail(1));
    scratch.index(&["box"]);
    let old_ids = ids(&scratch);
    fs::remove_dir_all(scratch.path("data/.ids")).unwrap();
    scratch.index(&[]);

    fs::remove_dir_all(scratch.path("index")).unwrap();
    apply_fix(&mut scratch, 0);
    scratch.index(&[]);
    assert_eq!(titles(&scratch, &old_ids), ["lens 1"]);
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

    // It finds its mail when that comes back, in any file.
    scratch.write("other", &mail(2));
    assert_eq!(scratch.index(&["other"]).renamed, 1);
    assert_eq!(titles(&scratch, &old_ids), ["lens 1", "lens 2"]);
}

#[test]
fn an_id_waits_for_its_own_mail_among_several_with_one_message_id_and_date() {
    let of_script = |title| mail(1).replace("lamp 1", title);
    let others = of_script("lamp a") + &of_script("lamp b");
    let mut scratch = Scratch::new();
    scratch.write("box", &of_script("lamp c"));
    scratch.index(&["box"]);
    let old_ids = ids(&scratch);

    apply_fix(&mut scratch, 0);
    scratch.write("box", &others);
    scratch.index(&[]);
    assert_eq!(titles(&scratch, &old_ids), ["none"]);
    scratch.write("box", &(others + &of_script("lamp c")));
    scratch.index(&[]);
    assert_eq!(titles(&scratch, &old_ids), ["lens c"]);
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
