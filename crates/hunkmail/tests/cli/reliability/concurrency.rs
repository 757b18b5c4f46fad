//! One writer, any number of readers.

use std::fs::File;
use std::io::{BufRead, BufReader};

use crate::support::mail::{numbered, numbered_titles};
use crate::support::{BINARY, Ran, Sandbox, feed};

fn hold_lock(sandbox: &Sandbox) -> File {
    sandbox.write("archive/index/lock", "process 4242");
    let lock = File::open(sandbox.path("archive/index/lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn searches_during_writes_see_one_whole_state() {
    let sandbox = Sandbox::with_mail(numbered(0..100));
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for round in 1..=12 {
                sandbox.write("box", numbered(round * 50..round * 50 + 100));
                sandbox
                    .run(&[if round % 3 == 0 { "reindex" } else { "index" }])
                    .ok();
            }
        });
        while !writer.is_finished() {
            let seen = sandbox.titles("added:period_");
            let first: usize = seen[0]["change ".len()..].parse().unwrap();
            assert_eq!(seen, numbered_titles(first..first + 100));
        }
    });
}

#[test]
fn a_second_writer_waits_or_says_who_holds_the_lock() {
    let sandbox = Sandbox::with_mail(numbered(0..1));
    let lock = hold_lock(&sandbox);
    sandbox.run(&["reindex", "--no-wait"]).fails("process 4242");
    let mut waiting = sandbox.start(&["reindex"]);
    let mut messages = BufReader::new(waiting.stderr.take().unwrap()).lines();
    assert!(
        messages
            .next()
            .unwrap()
            .unwrap()
            .contains("waiting for process 4242")
    );
    drop(lock);
    Ran::of(waiting).ok();
}

#[test]
fn mail_delivered_while_the_archive_is_locked_is_kept() {
    let sandbox = Sandbox::with_mail(numbered(0..1));
    let lock = hold_lock(&sandbox);
    feed(
        sandbox.program(BINARY).args(["index", "-"]),
        numbered(1..2).as_bytes(),
    )
    .ok()
    .says("the mail is stored");
    drop(lock);
    sandbox.run(&["index"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
}

#[test]
fn an_mbox_that_grows_while_it_is_read_ends_up_whole() {
    let sandbox = Sandbox::with_mail(numbered(0..1));
    std::thread::scope(|scope| {
        let sender = scope.spawn(|| {
            for piece in numbered(1..300).as_bytes().chunks(97) {
                sandbox.append("box", piece);
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        });
        while !sender.is_finished() {
            sandbox.run(&["index"]).ok();
        }
    });
    sandbox.run(&["index"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..300));
    sandbox.run(&["check"]).ok();
}
