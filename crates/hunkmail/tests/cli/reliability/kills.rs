//! SIGKILL at seeded moments. `HUNKMAIL_TEST_KILLS` sets how many.

use std::ops::Range;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::support::mail::{numbered, numbered_titles};
use crate::support::released::Released;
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
        // Until a run ends, the old mail stays beside as much of the new as has been read.
        let both = numbered_titles(self.before.start..self.after.end);
        let is_checkpoint = titles.starts_with(&before) && both.starts_with(titles);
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
    // The settings, the mbox, and two of the id log.
    assert_eq!(files_under(&sandbox.path("archive/data")).len(), 4);
}

fn kill_count() -> usize {
    match env::var("HUNKMAIL_TEST_KILLS") {
        Ok(count) => count.parse().unwrap(),
        Err(_) => 12,
    }
}

/// Says whether the kill came before the command had ended.
fn kill_within(sandbox: &Sandbox, command: &str, duration: Duration, seed: u64) -> bool {
    let mut child = sandbox.start(&[command]);
    thread::sleep(duration.mul_f64(fastrand::Rng::with_seed(seed).f64()));
    child.kill().unwrap();
    let ran = Ran::of(child);
    if ran.code.is_none() {
        return true;
    }
    ran.ok();
    false
}

#[test]
fn after_a_kill_the_archive_answers_and_the_next_run_finishes_the_job() {
    let mut kills_left = kill_count();
    let durations: Vec<Duration> = SCENARIOS.iter().map(Scenario::duration).collect();
    let mut seed = 0;
    while kills_left > 0 {
        let turn = seed as usize % SCENARIOS.len();
        let scenario = &SCENARIOS[turn];
        let sandbox = scenario.prepare();
        if kill_within(&sandbox, scenario.command, durations[turn], seed) {
            kills_left -= 1;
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
fn after_a_kill_during_an_upgrade_or_a_migration_every_old_id_still_leads_to_its_mail() {
    let prepare = || {
        let released = Released::open("1-misread");
        released
            .sandbox
            .write("archive/data/hunkmail.toml", "checkpoint_kib = 1\n");
        released
    };
    let upgraded = prepare();
    let start = Instant::now();
    upgraded.sandbox.run(&["index"]).ok();
    let duration = start.elapsed();
    let expected = upgraded.sandbox.search("").len();

    let mut kills_left = kill_count().div_ceil(2);
    let mut seed = 0;
    while kills_left > 0 {
        let released = prepare();
        let command = ["index", "status"][seed as usize % 2];
        if kill_within(&released.sandbox, command, duration, seed) {
            kills_left -= 1;
        }
        released.assert_ids_lead_to_their_mails();
        assert_eq!(released.sandbox.search("").len(), expected, "seed {seed}");
        released.sandbox.run(&["index"]).ok();
        released.assert_ids_lead_to_their_mails();
        assert_eq!(released.sandbox.search("").len(), expected, "seed {seed}");
        assert_eq!(released.sandbox.status()["stale"], 0);
        seed += 1;
    }
}

#[test]
fn a_long_run_saves_its_progress_also_after_a_file_was_deleted() {
    let sandbox = Sandbox::new();
    sandbox.write("archive/data/hunkmail.toml", "checkpoint_kib = 16\n");
    sandbox.write("archive/data/deleted", numbered(0..1));
    sandbox.run(&["index"]).ok();
    fs::remove_file(sandbox.path("archive/data/deleted")).unwrap();
    sandbox.write("archive/data/box", numbered(1..3000));
    let mut child = sandbox.start(&["index"]);
    while sandbox.status()["records"] == 1 && child.try_wait().unwrap().is_none() {
        thread::yield_now();
    }
    child.kill().unwrap();
    assert_eq!(Ran::of(child).code, None);

    sandbox.write("archive/data/hunkmail.toml", "");
    let left = 3000 - sandbox.status()["records"].as_u64().unwrap();
    assert!(0 < left && left < 2999, "{left}");
    let ran = sandbox.run(&["index"]).ok().says("1 removed");
    ran.says(&format!("{left} added, 0 already known"));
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
