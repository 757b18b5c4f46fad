//! Archives that have the cluster in their settings.

use std::time::{Duration, Instant};

use crate::support::Sandbox;

pub const SETTINGS: &str = "archive/data/hunkmail.toml";

pub fn machine(address: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, format!("cluster = {address:?}\n"));
    sandbox
}

/// With `mbox` written to `archive/data/box`, and not yet indexed.
pub fn machine_with(address: &str, mbox: &str) -> Sandbox {
    let sandbox = machine(address);
    sandbox.write("archive/data/box", mbox);
    sandbox
}

/// Every record as `search` prints it.
#[track_caller]
pub fn everything(sandbox: &Sandbox) -> String {
    sandbox.run_line("search --format=jsonl --limit=0").ok().out
}

#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(
            start.elapsed() < Duration::from_secs(600),
            "it never came about"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
}
