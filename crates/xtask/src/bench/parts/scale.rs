use anyhow::Result;

use super::search;
use crate::bench::measure::{Cost, latency, megabytes, output, size, table};
use crate::bench::tools::Peer;
use crate::bench::{Bench, enlarge};

pub fn run(bench: &Bench) -> Result<()> {
    let vocabulary = enlarge::write(&bench.mbox, 10, &bench.path("large.mbox"))?;
    table(
        "Ten times the mail",
        &format!(
            "Mail, MB | Records | Distinct words | {} | Index, MB",
            Cost::HEADINGS
        ),
    );
    for (archive, mbox, words) in [
        ("archive", "mbox", vocabulary[0]),
        ("large", "large.mbox", vocabulary[9]),
    ] {
        let cost = bench.index(archive, mbox)?;
        let records = output(&mut bench.hunkmail(archive, &["search", "--count"]))?;
        let (mail, index) = (
            megabytes(size(&bench.path(mbox))?),
            megabytes(size(&bench.path(archive))?),
        );
        println!(
            "| {mail} | {} | {words} | {} | {index} |",
            records.trim(),
            cost.cells()
        );
    }
    table(
        "Searching ten times the mail, ms",
        "Search | Small | Large | ripgrep, large",
    );
    for question in bench
        .subjects
        .questions()
        .iter()
        .filter(|question| !question.is_exhaustive)
    {
        let (small, large) = (
            search(bench, "archive", question)?.0,
            search(bench, "large", question)?.0,
        );
        let scan = match bench.peers.contains(&Peer::Ripgrep) {
            true => format!(
                "{:.0}",
                latency(&mut Peer::Ripgrep.search(bench, question, "large.mbox"))?.0
            ),
            false => String::new(),
        };
        println!("| {} | {small:.1} | {large:.1} | {scan} |", question.name);
    }
    std::fs::remove_dir_all(bench.path("large"))?;
    Ok(std::fs::remove_file(bench.path("large.mbox"))?)
}
