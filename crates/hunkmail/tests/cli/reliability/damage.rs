//! An index that is not what was written.

use std::fs;

use crate::support::mail::numbered;
use crate::support::{Sandbox, files_under};

#[test]
fn damage_to_any_file_is_named_and_never_gives_a_wrong_answer() {
    let sandbox = Sandbox::demo();
    let search = || {
        sandbox.run(&[
            "search",
            "horn OR added:period OR date:2024",
            "--format=jsonl",
            "--limit=0",
        ])
    };
    let right = search().ok().out;
    let mut random = fastrand::Rng::with_seed(7);
    for path in files_under(&sandbox.path("archive/index"))
        .iter()
        .filter(|path| !path.ends_with("lock"))
    {
        let whole = fs::read(path).unwrap();
        for harm in 0..6 {
            let mut bytes = whole.clone();
            let at = random.usize(..bytes.len() - 1);
            if harm == 0 {
                bytes.truncate(at)
            } else {
                bytes[at] ^= 1 << random.u8(..8)
            }
            fs::write(path, bytes).unwrap();
            let ran = search();
            if ran.code != Some(0) || ran.out != right {
                ran.fails("reindex");
            }
            sandbox.run(&["check"]).fails("reindex");
        }
        fs::write(path, whole).unwrap();
    }
}

#[test]
fn reindex_mends_a_damaged_index() {
    let sandbox = Sandbox::demo();
    let before = sandbox.search("");
    files_under(&sandbox.path("archive/index"))
        .iter()
        .for_each(|path| fs::write(path, "junk").unwrap());
    sandbox.run(&["index"]).fails("damaged");
    sandbox.run(&["reindex"]).ok();
    assert_eq!(sandbox.search(""), before);
}

#[test]
fn a_newer_format_is_named_and_left_alone() {
    let sandbox = Sandbox::demo();
    sandbox.write(
        "archive/index/CURRENT",
        "hunkmail index format 999\nsomething new\n",
    );
    let files = files_under(&sandbox.path("archive/index"));
    for command in ["search", "index", "check"] {
        sandbox.run(&[command]).fails("format 999").says("upgrade");
    }
    assert_eq!(files_under(&sandbox.path("archive/index")), files);
}

#[test]
fn check_finds_where_the_index_and_the_sources_differ() {
    let sandbox = Sandbox::with_mail(numbered(0..2));
    sandbox.write("box", numbered(0..1) + &numbered(2..4));
    let ran = sandbox.run(&["check"]);
    assert!(
        ran.code == Some(1)
            && ran
                .out
                .contains("box: 2 records not indexed, 1 no longer there"),
        "{ran:?}"
    );
}
