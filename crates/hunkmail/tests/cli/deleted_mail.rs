//! Mail that a client marked as expunged or trashed.

use std::fs;

use crate::support::Sandbox;
use crate::support::mail::{POSTMARK, mail};

const LIVE: &str = "X-Mozilla-Status: 0001\n";
const EXPUNGED: &str = "X-Mozilla-Status: 0009\n";

#[test]
fn a_maildir_mail_goes_and_comes_back_with_its_flag() {
    let sandbox = Sandbox::new();
    let file = |second, subject| mail(second, subject, "", "Text").replace(POSTMARK, "");
    sandbox.write("box/cur/1.host:2,S", file(1, "lens"));
    sandbox.write("box/cur/2.host:2,ST", file(2, "horn"));
    let ran = sandbox.run(&["index", "box"]).ok();
    ran.says("1 added").says("1 skipped (1 marked as deleted)");
    assert_eq!(sandbox.titles(""), ["lens"]);

    for (old, new) in [("1.host:2,S", "1.host:2,ST"), ("2.host:2,ST", "2.host:2,S")] {
        let folder = sandbox.path("box/cur");
        fs::rename(folder.join(old), folder.join(new)).unwrap();
    }
    let ran = sandbox.run(&["index"]).ok();
    ran.says("1 added").says("1 removed");
    assert_eq!(sandbox.titles(""), ["horn"]);
    sandbox.run(&["check"]).ok();
    assert_eq!(sandbox.rows("parse box --format=jsonl").len(), 1);
}

#[test]
fn a_flag_that_is_overwritten_in_a_large_growing_mbox_is_noticed() {
    // Beyond 4 MiB, only samples of a file tell an append from an edit.
    let filler = mail(0, "filler", EXPUNGED, &"Some text\n".repeat(2_000_000));
    let mailbox = |flag| filler.clone() + &mail(1, "horn", flag, &"Text\n".repeat(4000));
    let last = mail(2, "lens", LIVE, "Text");
    let sandbox = Sandbox::with_mail(mailbox(LIVE) + &last);

    let newest = mail(3, "bulb", LIVE, "Text");
    sandbox.write("box", mailbox(EXPUNGED) + &last + &newest);
    let ran = sandbox.run(&["index"]).ok();
    ran.says("2 marked as deleted").says("1 removed");
    assert_eq!(sandbox.titles(""), ["lens", "bulb"]);
}

#[test]
fn a_copy_that_is_not_deleted_keeps_the_record() {
    let mailbox = mail(1, "lens", EXPUNGED, "Text") + &mail(1, "lens", LIVE, "Text");
    let sandbox = Sandbox::with_mail(mailbox);
    assert_eq!(sandbox.titles(""), ["lens"]);
    let raw = sandbox.run_line("show 1@example.org --format=raw");
    raw.ok().prints(LIVE);
}
