//! Writes that fail, and mail that is delivered.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::support::mail::{mail, numbered, numbered_titles};
use crate::support::{Sandbox, files_under, tools};

#[test]
fn a_failed_write_leaves_the_old_index_whole() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    for command in ["index", "reindex"] {
        for kib in [0, 1, 8, 16] {
            let sandbox = Sandbox::with_mail(numbered(0..3));
            sandbox.append("box", numbered(3..400));
            let capped = sandbox.shell(&format!("ulimit -f {kib}; hunkmail {command}"));
            capped.fails("File too large").says("make room");
            assert_eq!(sandbox.titles(""), numbered_titles(0..3));
            sandbox.run(&[command]).ok();
            assert_eq!(sandbox.titles(""), numbered_titles(0..400));
            sandbox.run(&["check"]).ok();
        }
    }
}

#[test]
fn a_forget_that_fails_while_it_compacts_can_be_run_again() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = |lines| {
        (0..lines)
            .map(|_| random.u128(..).to_string() + "\n")
            .collect::<String>()
    };
    let sandbox = Sandbox::with_mail(mail(0, "lamp", "", &noise(10_000)));
    sandbox.write("other", mail(1, "horn", "", &"horn\n".repeat(300_000)));
    sandbox.run(&["index", "other"]).ok();

    let capped = sandbox.shell("ulimit -f 100; hunkmail forget other");
    capped.fails("run this again");
    sandbox.run(&["forget", "other"]).ok();
    sandbox.run(&["index"]).ok().says("1 record in all");
}

#[test]
fn a_read_only_archive_can_be_searched_but_not_written() {
    let sandbox = Sandbox::demo();
    let is_root = sandbox.path("archive").metadata().unwrap().uid() == 0;
    let needed = if is_root {
        tools::SETPRIV
    } else {
        tools::SHELL
    };
    if !tools::available(&[needed]) {
        return;
    }
    // Root ignores permissions until it gives up that right.
    let hunkmail = if is_root {
        "setpriv --bounding-set=-dac_override hunkmail"
    } else {
        "hunkmail"
    };
    sandbox.shell("chmod -R a-w archive").ok();
    let write = sandbox.shell(&format!("{hunkmail} reindex"));
    let search = sandbox.shell(&format!("{hunkmail} search --count rev:r42"));
    // Before any assertion, so that the sandbox can be removed.
    sandbox.shell("chmod -R u+w archive").ok();

    write
        .fails("Permission denied")
        .says("check the permissions");
    assert_eq!(search.ok().out, "1\n");
}

#[test]
fn delivered_mail_is_kept_under_data_and_outlives_the_index() {
    let sandbox = Sandbox::new();
    let mail = numbered(0..1);
    sandbox.deliver(&mail).ok().says("1 added");
    let kept = files_under(&sandbox.path("archive/data/delivered"));
    assert_eq!(kept.len(), 1);
    assert_eq!(fs::read_to_string(&kept[0]).unwrap(), mail);

    fs::remove_dir_all(sandbox.path("archive/index")).unwrap();
    assert_eq!(sandbox.titles(""), numbered_titles(0..1));
}

#[test]
fn delivered_mail_is_synced_before_it_gets_its_name() {
    if !tools::available(&[tools::STRACE]) {
        return;
    }
    let sandbox = Sandbox::with_mail(numbered(0..1));
    let traced = "strace -y -e trace=fsync,/rename,/link hunkmail index - <box";
    let trace = sandbox.shell(traced).ok().err;
    let calls: Vec<&str> = trace
        .lines()
        .filter(|call| call.contains("/delivered"))
        .collect();

    // `-y` prints a descriptor as `3</its/path>`.
    let syncs = |call: &str, path: &str| call.starts_with("fsync(") && call.contains(path);
    assert!(syncs(calls[0], "/delivered/"), "first the file:\n{trace}");
    assert!(calls[1].contains(".mail\""), "then its name:\n{trace}");
    let syncs_folder = calls[2..].iter().any(|call| syncs(call, "/delivered>"));
    assert!(syncs_folder, "then the folder:\n{trace}");
}

#[test]
fn a_delivery_that_cannot_be_stored_fails_and_leaves_no_half_mail() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    let sandbox = Sandbox::with_mail(numbered(0..20));
    let before = files_under(&sandbox.path("archive/data"));
    sandbox
        .shell("ulimit -f 1; hunkmail index - <box")
        .fails("File too large");
    assert_eq!(files_under(&sandbox.path("archive/data")), before);
}
