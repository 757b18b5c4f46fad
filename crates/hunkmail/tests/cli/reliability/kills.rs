//! SIGKILL at seeded moments. `HUNKMAIL_TEST_KILLS` sets how many.

use std::time::Instant;

use crate::support::mail::{numbered, numbered_titles};
use crate::support::{BINARY, Ran, Sandbox, files_under};

const OLD: usize = 100;
const ALL: usize = 400;

/// An archive with work to do, the command that does it, and the titles before and after.
fn scenario(number: u64) -> (Sandbox, &'static str, Vec<String>, Vec<String>) {
    let sandbox = Sandbox::new();
    sandbox.write("archive/data/hunkmail.toml", "checkpoint_kib = 16\n");
    sandbox.write("archive/data/box", numbered(0..OLD));
    let is_first = number.is_multiple_of(4);
    if !is_first {
        sandbox.run(&["index"]).ok();
    }
    let (command, after) = [
        ("index", 0..ALL),
        ("index", 0..ALL),
        ("index", 50..ALL),
        ("reindex", 0..ALL),
    ][number as usize % 4]
        .clone();
    sandbox.write("archive/data/box", numbered(after.clone()));
    (
        sandbox,
        command,
        numbered_titles(0..if is_first { 0 } else { OLD }),
        numbered_titles(after),
    )
}

fn assert_no_litter(sandbox: &Sandbox) {
    let on_disk: u64 = files_under(&sandbox.path("archive/index"))
        .iter()
        .map(|file| file.metadata().unwrap().len())
        .sum();
    let in_use = sandbox.run(&["status", "--format=json"]).ok().json_lines()[0]["index_bytes"]
        .as_u64()
        .unwrap();
    let pointer_and_lock = ["CURRENT", "lock"].map(|name| {
        sandbox
            .path("archive/index")
            .join(name)
            .metadata()
            .unwrap()
            .len()
    });
    assert_eq!(on_disk, in_use + pointer_and_lock.iter().sum::<u64>());
    assert_eq!(
        std::fs::read_dir(sandbox.path("archive/index"))
            .unwrap()
            .count(),
        3
    );
    assert_eq!(files_under(&sandbox.path("archive/data")).len(), 2);
}

#[test]
fn after_a_kill_the_archive_answers_and_the_next_run_finishes_the_job() {
    let kills = std::env::var("HUNKMAIL_TEST_KILLS").map_or(12, |count| count.parse().unwrap());
    // Only to spread the kills over a run; no assertion depends on it.
    let lengths = [0, 1, 2, 3].map(|number| {
        let (sandbox, command, ..) = scenario(number);
        let start = Instant::now();
        sandbox.run(&[command]).ok();
        start.elapsed()
    });
    let mut seeds = 0..;
    let mut landed = 0;
    while landed < kills {
        let seed = seeds.next().unwrap();
        let (sandbox, command, before, after) = scenario(seed);
        let mut child = sandbox.start(&[command]);
        std::thread::sleep(
            lengths[seed as usize % 4].mul_f64(fastrand::Rng::with_seed(seed).f64()),
        );
        child.kill().unwrap();
        landed += usize::from(Ran::of(child).code.is_none());

        let seen = sandbox.titles("");
        let is_checkpoint =
            command == "index" && seen.starts_with(&before) && after.starts_with(&seen);
        assert!(
            seen == before || seen == after || is_checkpoint,
            "seed {seed}: {} records",
            seen.len()
        );
        sandbox.run(&["index"]).ok();
        assert_eq!(sandbox.titles(""), after, "seed {seed}");
        sandbox.run(&["check"]).ok();
        assert_no_litter(&sandbox);
    }
}

#[test]
fn ctrl_c_stops_a_long_first_index_which_keeps_its_progress() {
    let sandbox = Sandbox::new();
    sandbox.write("archive/data/hunkmail.toml", "checkpoint_kib = 64\n");
    sandbox.write("archive/data/box", numbered(0..5000));
    // A shell's background job ignores SIGINT, and the tests' children would inherit that.
    let mut child = sandbox
        .program("env")
        .args(["--default-signal=INT", BINARY, "index"])
        .spawn()
        .unwrap();
    while !sandbox.path("archive/index/CURRENT").exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    sandbox.shell(&format!("kill -INT {}", child.id())).ok();
    assert_eq!(Ran::of(child).code, None);

    let kept: usize = sandbox
        .run(&["search", "--count"])
        .ok()
        .says("not indexed yet")
        .out
        .trim()
        .parse()
        .unwrap();
    sandbox.write("archive/data/hunkmail.toml", "");
    sandbox
        .run(&["index"])
        .ok()
        .says(&format!(" {} added, 0 already known", 5000 - kept));
}
