//! One writer, any number of readers.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::thread;
use std::time::Duration;

use crate::support::mail::{numbered, numbered_titles};
use crate::support::{Ran, Sandbox};

fn hold_lock(sandbox: &Sandbox) -> File {
    sandbox.write("archive/index/lock", "process 4242");
    let lock = File::open(sandbox.path("archive/index/lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// Each state has 100 mails in a row, half of them new.
fn write_twelve_states(sandbox: &Sandbox) {
    for round in 1..=12 {
        let first = round * 50;
        sandbox.write("box", numbered(first..first + 100));
        let command = if round % 3 == 0 { "reindex" } else { "index" };
        sandbox.run(&[command]).ok();
    }
}

#[test]
fn searches_during_writes_see_one_whole_state() {
    let sandbox = Sandbox::with_mail(numbered(0..100));
    thread::scope(|scope| {
        let writer = scope.spawn(|| write_twelve_states(&sandbox));
        let mut latest = 0;
        while !writer.is_finished() {
            let seen = sandbox.titles("added:period_");
            let first: usize = seen[0].trim_start_matches("change ").parse().unwrap();
            assert_eq!(seen, numbered_titles(first..first + 100));
            assert!(
                first.is_multiple_of(50) && first >= latest,
                "{first} after {latest}"
            );
            latest = first;
        }
    });
    assert_eq!(sandbox.titles(""), numbered_titles(600..700));
}

#[test]
fn a_second_writer_waits_or_says_who_holds_the_lock() {
    let sandbox = Sandbox::with_mail(numbered(0..1));
    let lock = hold_lock(&sandbox);
    sandbox.run(&["reindex", "--no-wait"]).fails("process 4242");

    let mut waiting = sandbox.start(&["reindex"]);
    let mut messages = BufReader::new(waiting.stderr.take().unwrap());
    let mut message = String::new();
    messages.read_line(&mut message).unwrap();
    assert!(message.contains("waiting for process 4242"), "{message}");
    // A writer that only says that it waits has ended by the time of the append, and misses it.
    for _ in 0..10 {
        assert_eq!(sandbox.titles(""), numbered_titles(0..1));
    }
    assert!(waiting.try_wait().unwrap().is_none());
    sandbox.append("box", numbered(1..2));

    drop(lock);
    Ran::of(waiting).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
}

#[test]
fn mail_delivered_while_the_archive_is_locked_is_kept() {
    let sandbox = Sandbox::with_mail(numbered(0..1));
    let lock = hold_lock(&sandbox);
    sandbox
        .deliver(&numbered(1..2))
        .ok()
        .says("the mail is stored");
    assert_eq!(sandbox.titles(""), numbered_titles(0..1));
    drop(lock);
    sandbox.run(&["index"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
}

#[test]
fn an_mbox_that_grows_while_it_is_read_ends_up_whole() {
    let sandbox = Sandbox::with_mail(numbered(0..1));
    thread::scope(|scope| {
        let sender = scope.spawn(|| {
            for piece in numbered(1..300).as_bytes().chunks(97) {
                sandbox.append("box", piece);
                thread::sleep(Duration::from_millis(1));
            }
        });
        while !sender.is_finished() {
            sandbox.run(&["index"]).ok();
        }
    });
    sandbox.run(&["index"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..300));
    // A mail that was cut has its title, but not the end of its last line.
    assert_eq!(
        sandbox.titles(r"added:/^period_\d+\(\d+\);$/"),
        numbered_titles(0..300)
    );
    sandbox.run(&["check"]).ok();
}
