//! Writes that fail, and mail that is delivered.

use crate::support::mail::{numbered, numbered_titles};
use crate::support::{BINARY, Sandbox, feed, files_under, tools};

#[test]
fn a_failed_write_leaves_the_old_index_whole() {
    for command in ["index", "reindex"] {
        for kib in [0, 1, 8, 60] {
            let sandbox = Sandbox::with_mail(numbered(0..3));
            sandbox.append("box", numbered(3..400));
            sandbox
                .shell(&format!("ulimit -f {kib}; hunkmail {command}"))
                .fails("File too large")
                .says("make room");
            assert_eq!(sandbox.titles(""), numbered_titles(0..3));
            sandbox.run(&[command]).ok();
            assert_eq!(sandbox.titles(""), numbered_titles(0..400));
        }
    }
}

#[test]
fn a_read_only_archive_can_be_searched_but_not_written() {
    let sandbox = Sandbox::demo();
    // Root ignores permissions until it gives up that right.
    let is_root = sandbox.shell("id -u").out.trim() == "0";
    if is_root && !tools::installed(&["setpriv"]) {
        return;
    }
    let as_user = if is_root {
        "setpriv --bounding-set=-dac_override"
    } else {
        ""
    };
    sandbox.shell("chmod -R a-w archive").ok();
    sandbox
        .shell(&format!("{as_user} hunkmail reindex"))
        .fails("Permission denied")
        .says("check the permissions");
    assert_eq!(
        sandbox
            .shell(&format!("{as_user} hunkmail search --count rev:r42"))
            .ok()
            .out,
        "1\n"
    );
    sandbox.shell("chmod -R u+w archive").ok();
}

#[test]
fn delivered_mail_is_kept_under_data_and_outlives_the_index() {
    let sandbox = Sandbox::new();
    feed(
        sandbox.program(BINARY).args(["index", "-"]),
        numbered(0..1).as_bytes(),
    )
    .ok()
    .says("1 added");
    std::fs::remove_dir_all(sandbox.path("archive/index")).unwrap();
    assert_eq!(sandbox.titles(""), numbered_titles(0..1));
}

#[test]
fn delivered_mail_is_synced_before_it_gets_its_name() {
    if !tools::installed(&["strace"]) {
        return;
    }
    let sandbox = Sandbox::with_mail(numbered(0..1));
    let trace = sandbox
        .shell("strace -y -e trace=fsync,/rename,/link hunkmail index - <box")
        .ok()
        .err;
    let calls: Vec<_> = trace
        .lines()
        .filter(|call| call.contains("/delivered"))
        .collect();
    assert!(
        calls[0].starts_with("fsync(") && calls[1].contains(".mail\""),
        "{trace}"
    );
    assert!(
        calls[2..]
            .iter()
            .any(|call| call.starts_with("fsync(") && call.contains("/delivered>")),
        "{trace}"
    );
}

#[test]
fn a_delivery_that_cannot_be_stored_fails_and_leaves_no_half_mail() {
    let sandbox = Sandbox::with_mail(numbered(0..20));
    sandbox
        .shell("ulimit -f 1; hunkmail index - <box")
        .fails("File too large");
    assert!(files_under(&sandbox.path("archive/data/delivered")).is_empty());
}
