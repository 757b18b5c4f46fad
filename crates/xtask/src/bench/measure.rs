//! Measures whole processes.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::memory::{self, Memory};
use super::table::megabytes;

const MEMORY_SAMPLE_GAP: Duration = Duration::from_millis(25);

/// What one run took, with all its child processes.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Cost {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub peak: Memory,
}

impl Cost {
    pub const COLUMNS: [&str; 3] = ["Wall, s", "CPU, s", "Peak memory, MB"];

    pub fn cells(&self) -> Vec<String> {
        vec![
            format!("{:.2}", self.wall_seconds),
            format!("{:.2}", self.cpu_seconds),
            megabytes(self.peak.resident),
        ]
    }
}

pub struct Run {
    pub cost: Cost,
    pub output: Output,
}

pub struct Latency {
    pub milliseconds: f64,
    /// Of the run that warmed the caches.
    pub output: Output,
}

impl Latency {
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.output.stdout).into_owned()
    }

    /// The time, and how many lines were printed.
    pub fn cells(&self) -> Vec<String> {
        let lines = self.printed().lines().count();
        vec![format!("{:.1}", self.milliseconds), lines.to_string()]
    }
}

pub fn ensure_success(command: &Command, output: &Output) -> Result<()> {
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{command:?}: {}\n{messages}",
        output.status
    );
    Ok(())
}

fn run_once(command: &mut Command) -> Result<Output> {
    let output = command.output();
    output.with_context(|| format!("cannot run {:?}", command.get_program()))
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = run_once(command)?;
    ensure_success(command, &output)?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The cost of a command that must succeed.
pub fn cost(command: &Command) -> Result<Cost> {
    let run = watch(command)?;
    ensure_success(command, &run.output)?;
    Ok(run.cost)
}

/// One run under GNU time, while the memory of its processes is sampled.
pub fn watch(command: &Command) -> Result<Run> {
    let report = tempfile::NamedTempFile::new()?;
    let start = Instant::now();
    let child = under_time(command, report.path())
        .spawn()
        .context("cannot run GNU time")?;
    let root = child.id();
    let waiter = thread::spawn(move || {
        child
            .wait_with_output()
            .map(|output| (output, start.elapsed()))
    });
    let mut peak = Memory::default();
    while !waiter.is_finished() {
        peak.raise_to(memory::below(root)?);
        thread::sleep(MEMORY_SAMPLE_GAP);
    }
    let (output, wall) = waiter.join().expect("waiting does not panic")?;

    let report = fs::read_to_string(report)?;
    let figures: Vec<&str> = report.split_whitespace().collect();
    let [user, system, largest_kib] = figures[..] else {
        bail!("GNU time reported {report:?}");
    };
    // The samples can miss a short peak, which the kernel's figure for the largest process has.
    peak.resident = peak.resident.max(largest_kib.parse::<u64>()? * 1024);
    let cost = Cost {
        wall_seconds: wall.as_secs_f64(),
        cpu_seconds: user.parse::<f64>()? + system.parse::<f64>()?,
        peak,
    };
    Ok(Run { cost, output })
}

fn under_time(command: &Command, report: &Path) -> Command {
    let mut timed = Command::new("time");
    timed
        .args(["--quiet", "--format=%U %S %M", "--output"])
        .arg(report);
    timed.arg(command.get_program()).args(command.get_args());
    timed.env_clear();
    for (name, value) in command.get_envs() {
        if let Some(value) = value {
            timed.env(name, value);
        }
    }
    if let Some(folder) = command.get_current_dir() {
        timed.current_dir(folder);
    }
    timed
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    timed
}

/// The median wall time, after a run that warms the caches. The caller judges the exit code.
pub fn latency(command: &mut Command) -> Result<Latency> {
    let output = run_once(command)?;
    let milliseconds = median_milliseconds(|| {
        let start = Instant::now();
        let status = run_once(command)?.status;
        let time = start.elapsed();
        ensure!(
            status == output.status,
            "{command:?}: {}, then {status}",
            output.status
        );
        Ok(time)
    })?;
    Ok(Latency {
        milliseconds,
        output,
    })
}

/// Of 5 to 101 trials, as many as fit into a second. Slow trials stop after 30 seconds.
pub fn median_milliseconds(mut trial: impl FnMut() -> Result<Duration>) -> Result<f64> {
    let start = Instant::now();
    let mut times = Vec::new();
    while times.len() < 101 {
        times.push(trial()?);
        let allowed_seconds = if times.len() < 5 { 30 } else { 1 };
        if start.elapsed() > Duration::from_secs(allowed_seconds) {
            break;
        }
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}

/// The bytes in a file, or in all the files below a folder.
pub fn size(path: &Path) -> Result<u64> {
    let metadata = path
        .metadata()
        .with_context(|| path.display().to_string())?;
    if !metadata.is_dir() {
        return Ok(metadata.len());
    }
    let mut total = 0;
    for entry in path.read_dir()? {
        total += size(&entry?.path())?;
    }
    Ok(total)
}
