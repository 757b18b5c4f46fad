use std::fs::File;
use std::io::Write;

use anyhow::Result;

use super::search_as;
use crate::bench::measure::{Cost, cost, latency, megabytes, size, table};
use crate::bench::tools::each_mail;
use crate::bench::{Bench, enlarge};

pub fn run(bench: &Bench) -> Result<()> {
    let title = format!("Indexing {} MB", megabytes(size(&bench.mbox)?));
    table(&title, &format!("Tool | {} | Index, MB", Cost::HEADINGS));
    let full = bench.index("archive", "mbox")?;
    println!(
        "| hunkmail | {} | {} |",
        full.cells(),
        megabytes(size(&bench.path("archive/index"))?)
    );
    for peer in &bench.peers {
        if let Some((cost, bytes)) = peer.index(bench)? {
            println!(
                "| {} | {} | {} |",
                peer.name(),
                cost.cells(),
                megabytes(bytes)
            );
        }
    }
    let searched = searches(bench);
    bench.peers.iter().try_for_each(|peer| peer.stop(bench))?;
    searched.and_then(|()| updates(bench, &full))
}

fn searches(bench: &Bench) -> Result<()> {
    let names: String = bench
        .peers
        .iter()
        .map(|peer| format!(" | {}", peer.name()))
        .collect();
    table(
        "Searching, ms (hits)",
        &format!("Search | hunkmail | with matching lines{names}"),
    );
    for question in bench.subjects.questions() {
        let (time, hits) = search_as("oneline", bench, "archive", &question)?;
        print!(
            "| {} | {time:.1} ({hits}) | {:.1} |",
            question.name,
            search_as("text", bench, "archive", &question)?.0
        );
        for peer in &bench.peers {
            let (time, printed) = latency(&mut peer.search(bench, &question, "mbox"))?;
            print!(" {time:.1} ({}) |", printed.lines().count());
        }
        println!();
    }
    Ok(())
}

fn updates(bench: &Bench, full: &Cost) -> Result<()> {
    table("Updating", "Work | Wall, ms | Share of a full index");
    let row = |name, seconds: f64| {
        println!(
            "| {name} | {:.1} | {:.2}% |",
            seconds * 1e3,
            100.0 * seconds / full.wall
        )
    };
    row(
        "Nothing new",
        latency(&mut bench.hunkmail("archive", &["index"]))?.0 / 1e3,
    );
    let (mut mbox, mut count) = (File::options().append(true).open(bench.path("mbox"))?, 0);
    each_mail(&bench.mbox, |mail| {
        count += 1;
        if count <= 10 {
            mbox.write_all(&enlarge::variant(mail, 1))?;
        }
        Ok(())
    })?;
    row(
        "10 appended mails",
        cost(&bench.hunkmail("archive", &["index"]))?.wall,
    );
    std::fs::copy(&bench.mbox, bench.path("mbox"))?;
    bench.index("archive", "mbox").map(drop)
}
