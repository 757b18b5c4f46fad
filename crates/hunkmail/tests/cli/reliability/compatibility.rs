//! Archives that were written earlier. That of a released format is never changed.

use std::fs;

use crate::support::mail::numbered;
use crate::support::released::Released;
use crate::support::{Ran, Sandbox, files_under, strings, tools};

fn live_generation(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path("archive/index/CURRENT")).unwrap()
}

fn assert_searches_work(sandbox: &Sandbox) {
    let revisions = |query| strings(&sandbox.search(query), "revision");
    assert_eq!(revisions("horn"), ["42", "43", "44"]);
    assert_eq!(revisions("added:is_night"), ["42"]);
    assert_eq!(revisions("author:chen date:2009"), ["42"]);
    assert_eq!(revisions("reverts:r42"), ["43"]);
    assert_eq!(revisions("is:comment-only"), ["44"]);
    assert_eq!(revisions("horn NOT author:chen status:modified"), ["43"]);
    assert_eq!(revisions("thread:r42"), ["42"]);
    assert_eq!(revisions("path:*.c"), ["41", "42", "43", "44", "null"]);
    assert_eq!(
        sandbox.rows("stats --by year --format jsonl")[0]["records"],
        3
    );
}

#[test]
fn an_archive_of_every_format_opens_whole_and_takes_new_mail() {
    for format in ["1", "2", "3"] {
        let released = Released::open(format);
        let sandbox = &released.sandbox;
        let path = |name| sandbox.path(name);

        // With the sources away, the answers can only come from the stored index.
        fs::rename(path("archive/data"), path("away")).unwrap();
        let first = sandbox.run(&["status"]).ok();
        // Today's format is migrated only after the derivation version has been raised.
        assert!(
            format == "3" || first.err.contains("migrating"),
            "{first:?}"
        );
        assert_eq!(sandbox.run(&["status"]).ok().err, "");
        released.assert_records_are_as_shown();
        assert_searches_work(sandbox);
        assert!(!path("archive/data").exists());

        fs::rename(path("away"), path("archive/data")).unwrap();
        sandbox.append("archive/listed.mbox", numbered(0..1));
        sandbox.run(&["index"]).ok().says("1 added");
        assert_eq!(sandbox.search("").len(), released.shown.len() + 1);
        released.assert_ids_lead_to_their_mails();
        // This also fails if the parser has changed while the derivation version has not.
        sandbox.run(&["check"]).ok();
    }
}

#[test]
fn of_several_readers_that_meet_an_old_index_one_migrates_it_and_all_answer() {
    let released = Released::open("1");
    let readers = [0; 4].map(|_| released.sandbox.start(&["search", "--count", "horn"]));
    let mut migrations = 0;
    for reader in readers {
        let ran = Ran::of(reader).ok();
        assert_eq!(ran.out, "3\n");
        migrations += ran.err.matches("migrating").count();
    }
    assert_eq!(migrations, 1);
}

#[test]
fn an_old_index_that_cannot_be_replaced_answers_from_a_copy() {
    for format in ["1", "2"] {
        let released = Released::open(format);
        let sandbox = &released.sandbox;
        // Unlike a folder's mode, this stops root too.
        fs::create_dir(sandbox.path("archive/index/lock")).unwrap();
        let before = files_under(&sandbox.path("archive"));
        sandbox.run(&["status"]).ok().says("a temporary copy");
        assert_searches_work(sandbox);
        assert_eq!(files_under(&sandbox.path("archive")), before);
    }
}

#[test]
fn mail_of_format_1_that_is_gone_at_the_upgrade_is_named() {
    for first_step in ["status", "index"] {
        let sandbox = Released::open("1").sandbox;
        sandbox.write("archive/listed.mbox", numbered(0..1));
        let mut said = sandbox.run(&[first_step]).ok().err;
        said += &sandbox.run(&["index"]).ok().err;
        assert_eq!(said.matches("mail of 4 records").count(), 1, "{said}");
    }
}

#[test]
fn an_upgrade_needs_no_source_and_reads_one_when_it_is_back() {
    let released = Released::open("1");
    let sandbox = &released.sandbox;
    assert_eq!(sandbox.status()["stale"], 5);
    sandbox.run(&["status"]).ok().prints("5 stale records");
    for source in sandbox.status()["sources"].as_array().unwrap() {
        assert!(source["notices"].is_null(), "{source}");
    }

    fs::rename(sandbox.path("archive/listed.mbox"), sandbox.path("away")).unwrap();
    sandbox
        .run(&["index"])
        .fails("listed.mbox")
        .says("5 records in all");
    assert_eq!(sandbox.status()["format"], 3);
    assert_eq!(sandbox.status()["stale"], 4);
    let status = sandbox.status();
    for source in status["sources"].as_array().unwrap() {
        assert_eq!(
            source["notices"].is_null(),
            source["missing"] == true,
            "{source}"
        );
    }
    released.assert_records_are_as_shown();
    assert_searches_work(sandbox);

    fs::rename(sandbox.path("away"), sandbox.path("archive/listed.mbox")).unwrap();
    sandbox.run(&["index"]).ok().says("0 added");
    assert_eq!(sandbox.status()["stale"], 0);
    released.assert_ids_lead_to_their_mails();
}

#[test]
fn the_id_of_a_mail_that_is_read_differently_keeps_working() {
    for first_step in ["index", "reindex"] {
        let released = Released::open("1-misread");
        let sandbox = &released.sandbox;
        let old_id = released.shown[0]["id"].as_str().unwrap();
        let raw = || sandbox.run(&["show", old_id, "--format=raw"]).ok().bytes;
        let mail = raw();
        sandbox.run(&[first_step]).ok().says("with a new id");
        assert_ne!(sandbox.show(old_id)["id"], old_id);
        sandbox.run(&["reindex"]).ok();
        released.assert_ids_lead_to_their_mails();
        assert_eq!(raw(), mail);
    }
}

#[test]
fn a_delivery_upgrades_an_archive_of_format_1() {
    let released = Released::open("1");
    released
        .sandbox
        .deliver(&numbered(0..1))
        .ok()
        .says("1 added");
    released.assert_ids_lead_to_their_mails();
}

#[test]
fn an_upgrade_that_runs_out_of_room_leaves_the_old_index_whole() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    let released = Released::open("1");
    for kibibytes in [0, 1, 2, 4] {
        let ran = released
            .sandbox
            .shell(&format!("ulimit -f {kibibytes}; hunkmail index"));
        ran.fails("File too large");
        assert!(live_generation(&released.sandbox).contains("format 1"));
    }
    let ran = released.sandbox.shell("ulimit -f 1; hunkmail status");
    ran.fails("File too large");
    released.assert_records_are_as_shown();
    released.sandbox.run(&["index"]).ok();
}
