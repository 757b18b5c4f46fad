//! Archives that releases wrote. A folder in `tests/fixtures/formats` is never changed.

use std::fs;

use serde_json::Value;

use crate::support::mail::numbered;
use crate::support::{Sandbox, in_repository, strings};

/// `shown` is what the release that wrote the archive printed for each record.
fn assert_records_are_as_released(sandbox: &Sandbox, shown: &str) {
    for line in shown.lines() {
        let then: Value = serde_json::from_str(line).unwrap();
        let now = sandbox.show(then["id"].as_str().unwrap());
        for (key, value) in then.as_object().unwrap() {
            assert_eq!(&now[key], value, "{key}");
        }
    }
}

#[test]
fn an_archive_of_every_format_opens_whole_and_takes_new_mail() {
    let formats = in_repository("crates/hunkmail/tests/fixtures/formats");
    let shown = fs::read_to_string(formats.join("1.jsonl")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.copy_in(&formats.join("1"), "archive");

    // With the sources away, the answers can only come from the stored index.
    fs::rename(sandbox.path("archive/data"), sandbox.path("away")).unwrap();
    assert_records_are_as_released(&sandbox, &shown);
    let revisions = |query| strings(&sandbox.search(query), "revision");
    assert_eq!(revisions("horn"), ["42", "43", "44"]);
    assert_eq!(revisions("added:is_night"), ["42"]);
    assert_eq!(revisions("author:chen date:2009"), ["42"]);
    assert_eq!(revisions("reverts:r42"), ["43"]);
    assert_eq!(revisions("is:comment-only"), ["44"]);
    assert_eq!(revisions("path:*.c"), ["41", "42", "43", "44", "null"]);

    fs::rename(sandbox.path("away"), sandbox.path("archive/data")).unwrap();
    sandbox.append("archive/listed.mbox", numbered(0..1));
    sandbox.run(&["index"]).ok().says("1 added");
    assert_eq!(sandbox.search("").len(), shown.lines().count() + 1);
    assert_records_are_as_released(&sandbox, &shown);
    sandbox.run(&["check"]).ok();
}
