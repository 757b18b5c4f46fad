//! SIGKILL at seeded moments. `HUNKMAIL_TEST_KILLS` sets how many.

use std::ops::Range;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::support::mail::{numbered, numbered_titles};
use crate::support::{BINARY, Ran, Sandbox, files_under, tools};

/// A command that takes an archive from one range of numbered mails to another.
struct Scenario {
    command: &'static str,
    before: Range<usize>,
    after: Range<usize>,
}

const SCENARIOS: [Scenario; 4] = [
    // The first run
    Scenario {
        command: "index",
        before: 0..0,
        after: 0..400,
    },
    // An append
    Scenario {
        command: "index",
        before: 0..100,
        after: 0..400,
    },
    // A rewrite
    Scenario {
        command: "index",
        before: 0..100,
        after: 50..400,
    },
    Scenario {
        command: "reindex",
        before: 0..100,
        after: 0..400,
    },
];

impl Scenario {
    /// An archive in which the command has its work to do.
    fn prepare(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("archive/data/hunkmail.toml", "checkpoint_kib = 16\n");
        if !self.before.is_empty() {
            sandbox.write("archive/data/box", numbered(self.before.clone()));
            sandbox.run(&["index"]).ok();
        }
        sandbox.write("archive/data/box", numbered(self.after.clone()));
        sandbox
    }

    /// Only to spread the kills over a run; no assertion depends on it.
    fn duration(&self) -> Duration {
        let sandbox = self.prepare();
        let start = Instant::now();
        sandbox.run(&[self.command]).ok();
        start.elapsed()
    }

    fn allows(&self, titles: &[String]) -> bool {
        let before = numbered_titles(self.before.clone());
        let after = numbered_titles(self.after.clone());
        let is_checkpoint = titles.starts_with(&before) && after.starts_with(titles);
        titles == before || titles == after || (self.command == "index" && is_checkpoint)
    }
}

fn assert_no_litter(sandbox: &Sandbox) {
    let index = sandbox.path("archive/index");
    let mut on_disk = 0;
    for file in files_under(&index) {
        if !file.ends_with("CURRENT") && !file.ends_with("lock") {
            on_disk += file.metadata().unwrap().len();
        }
    }
    assert_eq!(sandbox.status()["index_bytes"], on_disk);
    // Those two, and one generation.
    assert_eq!(fs::read_dir(index).unwrap().count(), 3);
    // The settings and the mbox.
    assert_eq!(files_under(&sandbox.path("archive/data")).len(), 2);
}

#[test]
fn after_a_kill_the_archive_answers_and_the_next_run_finishes_the_job() {
    let mut kills_left: usize = match env::var("HUNKMAIL_TEST_KILLS") {
        Ok(count) => count.parse().unwrap(),
        Err(_) => 12,
    };
    let durations: Vec<Duration> = SCENARIOS.iter().map(Scenario::duration).collect();
    let mut seed = 0;
    while kills_left > 0 {
        let turn = seed as usize % SCENARIOS.len();
        let scenario = &SCENARIOS[turn];
        let sandbox = scenario.prepare();
        let mut child = sandbox.start(&[scenario.command]);
        thread::sleep(durations[turn].mul_f64(fastrand::Rng::with_seed(seed).f64()));
        child.kill().unwrap();
        let ran = Ran::of(child);
        if ran.code.is_none() {
            kills_left -= 1;
        } else {
            ran.ok();
        }

        let seen = sandbox.titles("");
        assert!(
            scenario.allows(&seen),
            "seed {seed}: {} records",
            seen.len()
        );
        sandbox.run(&["index"]).ok();
        let expected = numbered_titles(scenario.after.clone());
        assert_eq!(sandbox.titles(""), expected, "seed {seed}");
        sandbox.run(&["check"]).ok();
        assert_no_litter(&sandbox);
        seed += 1;
    }
}

#[test]
fn ctrl_c_stops_a_long_first_index_which_keeps_its_progress() {
    const MAILS: usize = 5000;
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("archive/data/hunkmail.toml", "checkpoint_kib = 64\n");
    sandbox.write("archive/data/box", numbered(0..MAILS));
    // A shell's background job ignores SIGINT, and the tests' children would inherit that.
    let mut index = sandbox.program("env");
    let mut child = index
        .args(["--default-signal=INT", BINARY, "index"])
        .spawn()
        .unwrap();
    let first_checkpoint = sandbox.path("archive/index/CURRENT");
    while !first_checkpoint.exists() && child.try_wait().unwrap().is_none() {
        thread::yield_now();
    }
    sandbox.shell(&format!("kill -INT {}", child.id())).ok();
    assert_eq!(Ran::of(child).code, None);

    let count = sandbox
        .run(&["search", "--count"])
        .ok()
        .says("not indexed yet");
    let kept: usize = count.out.trim().parse().unwrap();
    assert!(0 < kept && kept < MAILS, "{kept}");

    sandbox.write("archive/data/hunkmail.toml", "");
    let summary = format!("{} added, 0 already known", MAILS - kept);
    sandbox.run(&["index"]).ok().says(&summary);
    let count = sandbox.run(&["search", "--count"]).ok();
    assert_eq!(count.out, format!("{MAILS}\n"));
    assert_eq!(count.err, "");
}
