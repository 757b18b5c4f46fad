//! What each command takes on a mail of each extreme shape. Memory must stay within the bound of
//! docs/reliability.md, and a mail of ten times the size should take ten times as long.

use std::fs;
use std::process::Command;

use ::shapes::{SHAPES, Shape};
use anyhow::{Context, Result, ensure};

use crate::bench::archive::{Archive, Reuse};
use crate::bench::measure::{self, Cost};
use crate::bench::table;
use crate::bench::workspace::Workspace;

const SIZES_IN_MEGABYTES: [usize; 2] = [1, 10];

/// `MAIL` stands for the file, and `ID` for its newest record.
const COMMANDS: &[&str] = &[
    "parse MAIL",
    "parse MAIL --format=jsonl",
    "search body:/a/",
    "search body:/./ -U1 --color=always",
    "search body:/./ --format=jsonl",
    "search body:/a/ --format=hunks --color=always",
    "search -n0 --format=mbox",
    "search -n0 --format=patch",
    "show ID --color=always",
    "show ID --side-by-side",
    "show ID --format=json",
    "stats --by=path",
    "log d",
    "log d/0 --follow",
    "thread ID",
];

struct Measured {
    command: &'static str,
    cost: Cost,
}

pub fn run(workspace: &Workspace) -> Result<()> {
    let columns = [
        "Shape",
        "Mail, MB",
        "Peak memory, MB",
        "Of",
        "Most CPU, s",
        "Of",
    ];
    table::heading("Extreme shapes of one mail", &columns);
    for shape in SHAPES {
        for megabytes in SIZES_IN_MEGABYTES {
            row(workspace, shape, megabytes)?;
        }
    }
    workspace.remove("shape")
}

fn row(workspace: &Workspace, shape: &Shape, megabytes: usize) -> Result<()> {
    let mail = (shape.write)(megabytes * 1_000_000);
    let file = workspace.path("shape");
    fs::write(&file, &mail)?;
    let archive = Archive::build(workspace, "stressed", &[file], Reuse::Never)?;
    let mut measured = vec![Measured {
        command: "index",
        cost: archive.indexing.context("the indexing was not measured")?,
    }];

    let mut name = shape.name.to_string();
    let newest = archive
        .command(&["search", "-n1", "--format=oneline"])
        .output()?;
    if newest.status.code() == Some(1) {
        name += " (refused)";
    } else {
        let headline = String::from_utf8_lossy(&newest.stdout);
        let (id, _) = headline.split_once(' ').context("the search failed")?;
        for command in COMMANDS {
            let line = command.replace("MAIL", "shape").replace("ID", id);
            let arguments: Vec<&str> = line.split(' ').collect();
            let cost = cost_without_output(workspace, &archive.command(&arguments))?;
            measured.push(Measured { command, cost });
        }
    }

    let mut largest = &measured[0];
    let mut slowest = &measured[0];
    for one in &measured {
        if one.cost.peak.resident > largest.cost.peak.resident {
            largest = one;
        }
        if one.cost.cpu_seconds > slowest.cost.cpu_seconds {
            slowest = one;
        }
    }
    let cells = [
        format!("{:.1}", mail.len() as f64 / 1e6),
        table::megabytes(largest.cost.peak.resident),
        format!("`{}`", largest.command),
        format!("{:.2}", slowest.cost.cpu_seconds),
        format!("`{}`", slowest.command),
    ];
    table::row(&name, &cells);
    Ok(())
}

/// The output may be gigabytes. Finding nothing is no failure here, nor is refusing a patch.
fn cost_without_output(workspace: &Workspace, command: &Command) -> Result<Cost> {
    let mut silent = workspace.command("sh", &["-c", "exec \"$0\" \"$@\" >/dev/null"]);
    silent.arg(command.get_program()).args(command.get_args());
    let run = measure::watch(&silent)?;
    let messages = String::from_utf8_lossy(&run.output.stderr);
    let has_ended_well = match run.output.status.code() {
        Some(0 | 1) => true,
        Some(2) => messages.contains("gives no patch"),
        _ => false,
    };
    ensure!(
        has_ended_well,
        "{command:?}: {}\n{messages}",
        run.output.status
    );
    Ok(run.cost)
}
