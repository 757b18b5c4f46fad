//! Input that is built to exhaust a reader, read under a cap on memory and processor time.

use std::os::unix::fs::symlink;

use crate::support::mail::{POSTMARK, gzip, mail, numbered, numbered_titles};
use crate::support::{Ran, Sandbox, tools};

fn index_capped(sandbox: &Sandbox) -> Ran {
    sandbox.shell(
        "ulimit -v 1500000; ulimit -t 120; MALLOC_ARENA_MAX=1 RAYON_NUM_THREADS=2 hunkmail index",
    )
}

#[test]
fn a_compression_bomb_is_refused_and_the_rest_is_indexed() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    let mut bomb = gzip(mail(9, "bomb", "", ""));
    let eight_mib = gzip(vec![b'a'; 8 << 20]);
    bomb.extend(eight_mib.repeat(384));
    let sandbox = Sandbox::new();
    sandbox.write("archive/data/bomb.gz", bomb);
    sandbox.write("archive/data/box", numbered(0..2));
    index_capped(&sandbox).fails("bomb.gz: the mail at byte 0 is past the limit of 256 MiB");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
}

#[test]
fn deep_nesting_is_named_and_a_loop_of_links_is_read_once() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    let sandbox = Sandbox::new();
    let forward = "From: a@example.org\nSubject: deep\nContent-Type: message/rfc822\n\n";
    let deep = format!("{POSTMARK}{}\n\n", forward.repeat(20_000));
    sandbox.write(
        "archive/data/box",
        [numbered(0..1), deep, numbered(1..2)].concat(),
    );

    let mut onion = numbered(5..6).into_bytes();
    for _ in 0..50 {
        onion = gzip(onion);
    }
    sandbox.write("archive/data/onion", onion);
    symlink(
        sandbox.path("archive/data"),
        sandbox.path("archive/data/loop"),
    )
    .unwrap();

    index_capped(&sandbox)
        .fails("onion")
        .says("box, mail at byte")
        .says("past the limit");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
    let record = sandbox.show("0@example.org");
    assert_eq!(record["sources"].as_array().unwrap().len(), 1);
}
