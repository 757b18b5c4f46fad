//! Archives that releases wrote. A folder in `tests/fixtures/formats` is never changed.

use std::fs;

use crate::support::mail::numbered;
use crate::support::{Sandbox, in_repository};

#[test]
fn an_archive_of_every_format_opens_whole_and_takes_new_mail() {
    let formats = in_repository("crates/hunkmail/tests/fixtures/formats");
    let sandbox = Sandbox::new();
    sandbox.copy_in(&formats.join("1"), "archive");
    // With the sources away, the answers can only come from the stored index.
    fs::rename(sandbox.path("archive/data"), sandbox.path("away")).unwrap();
    let expected = fs::read_to_string(formats.join("1.jsonl")).unwrap();
    for line in expected.lines() {
        let then: serde_json::Value = serde_json::from_str(line).unwrap();
        let now = sandbox.show(then["id"].as_str().unwrap());
        then.as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&now[key], value, "{key}"));
    }
    for query in [
        "horn",
        "added:is_night",
        "author:chen date:2009",
        "reverts:r42",
        "is:comment-only",
        "path:*.c",
    ] {
        assert!(!sandbox.search(query).is_empty(), "{query}");
    }
    fs::rename(sandbox.path("away"), sandbox.path("archive/data")).unwrap();
    sandbox.append("archive/listed.mbox", numbered(0..1));
    sandbox.run(&["index"]).ok().says(" 1 added");
    assert_eq!(sandbox.search("").len(), expected.lines().count() + 1);
    sandbox.run(&["check"]).ok();
}
