//! Input that is built to exhaust a reader, read under a cap on memory and processor time.

use crate::support::mail::{POSTMARK, gzip, mail, numbered, numbered_titles};
use crate::support::{Ran, Sandbox};

fn index_capped(sandbox: &Sandbox) -> Ran {
    sandbox.shell(
        "ulimit -v 1500000; ulimit -t 120; MALLOC_ARENA_MAX=1 RAYON_NUM_THREADS=2 hunkmail index",
    )
}

#[test]
fn a_compression_bomb_is_refused_and_the_rest_is_indexed() {
    let sandbox = Sandbox::new();
    let three_gib = gzip(vec![b'a'; 8 << 20]).repeat(384);
    sandbox.write(
        "archive/data/bomb.gz",
        [gzip(mail(9, "bomb", "", "")), three_gib].concat(),
    );
    sandbox.write("archive/data/box", numbered(0..2));
    index_capped(&sandbox).fails("bomb.gz: the mail at byte 0 is past the limit of 256 MiB");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
}

#[test]
fn deep_nesting_and_a_loop_of_links_are_named_and_the_rest_is_indexed() {
    let sandbox = Sandbox::new();
    let forwarded =
        "From: a@example.org\nSubject: deep\nContent-Type: message/rfc822\n\n".repeat(20_000);
    sandbox.write(
        "archive/data/box",
        format!(
            "{}{POSTMARK}{forwarded}\n\n{}",
            numbered(0..1),
            numbered(1..2)
        ),
    );
    sandbox.write(
        "archive/data/onion",
        (0..50).fold(numbered(5..6).into_bytes(), |bytes, _| gzip(bytes)),
    );
    std::os::unix::fs::symlink(
        sandbox.path("archive/data"),
        sandbox.path("archive/data/loop"),
    )
    .unwrap();
    index_capped(&sandbox)
        .fails("onion")
        .says("box, mail at byte")
        .says("past the limit");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
}
