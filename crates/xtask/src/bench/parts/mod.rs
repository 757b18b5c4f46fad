//! The benchmark's tables.

mod history;
mod peers;
mod scale;
mod site;
mod stress;

use anyhow::Result;

use crate::bench::Bench;
use crate::bench::measure::latency;
use crate::bench::questions::Question;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    /// Indexing, updating and searching, beside the peers
    Peers,
    /// Links, threads, logs and statistics
    History,
    /// A corpus ten times the size
    Scale,
    /// Huge mails, many files and many updates
    Stress,
    /// 32 web clients during a reindex
    Site,
}

impl Part {
    pub fn run(self, bench: &Bench) -> Result<()> {
        match self {
            Part::Peers => peers::run(bench),
            Part::History => history::run(bench),
            Part::Scale => scale::run(bench),
            Part::Stress => stress::run(bench),
            Part::Site => site::run(bench),
        }
    }
}

/// The milliseconds and hits of a search that prints one line for each hit, as the peers do.
fn search(bench: &Bench, archive: &str, question: &Question) -> Result<(f64, usize)> {
    search_as("oneline", bench, archive, question)
}

fn search_as(
    format: &str,
    bench: &Bench,
    archive: &str,
    question: &Question,
) -> Result<(f64, usize)> {
    let limit = if question.is_exhaustive { "0" } else { "20" };
    let (time, printed) = latency(&mut bench.hunkmail(
        archive,
        &[
            "search",
            "--format",
            format,
            "-n",
            limit,
            &question.hunkmail,
        ],
    ))?;
    Ok((
        time,
        printed
            .lines()
            .filter(|line| line.starts_with(|c: char| c.is_ascii_hexdigit()))
            .count(),
    ))
}
