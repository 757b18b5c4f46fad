//! Times whole processes, and formats the figures.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub peak_bytes: u64,
}

impl Cost {
    pub const HEADINGS: &str = "Wall, s | CPU, s | Peak memory, MB";

    pub fn cells(&self) -> String {
        format!(
            "{:.2} | {:.2} | {}",
            self.wall,
            self.cpu,
            megabytes(self.peak_bytes)
        )
    }
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.0}", bytes as f64 / 1e6)
}

pub fn table(title: &str, headings: &str) {
    println!(
        "\n## {title}\n\n| {headings} |\n|{}",
        "---|".repeat(headings.split('|').count())
    );
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// One run under GNU time, which counts the child processes too.
pub fn cost(command: &Command) -> Result<Cost> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed
        .args(["-f", "%U %S %M", "-o"])
        .arg(report.path())
        .arg(command.get_program())
        .args(command.get_args());
    timed.env_clear().envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    timed.current_dir(
        command
            .get_current_dir()
            .context("the command has no folder")?,
    );
    let start = Instant::now();
    output(&mut timed)?;
    let wall = start.elapsed().as_secs_f64();
    let figures: Vec<f64> = std::fs::read_to_string(report)?
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    Ok(Cost {
        wall,
        cpu: figures[0] + figures[1],
        peak_bytes: figures[2] as u64 * 1024,
    })
}

/// The median wall time in milliseconds, after a run that warms the caches, and that run's output.
pub fn latency(command: &mut Command) -> Result<(f64, String)> {
    let first = command
        .output()
        .with_context(|| format!("cannot run {:?}", command.get_program()))?;
    // Some tools exit with an error when they find nothing.
    if !first.status.success() {
        eprintln!(
            "{command:?}: {} {}",
            first.status,
            String::from_utf8_lossy(&first.stderr).trim()
        );
    }
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || (times.len() < 101 && began.elapsed() < Duration::from_secs(1)) {
        let start = Instant::now();
        command.output()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok((
        times[times.len() / 2].as_secs_f64() * 1e3,
        String::from_utf8_lossy(&first.stdout).into(),
    ))
}

pub fn size(path: &Path) -> Result<u64> {
    match path.is_dir() {
        true => path.read_dir()?.map(|entry| size(&entry?.path())).sum(),
        false => Ok(path.metadata()?.len()),
    }
}
