//! Series, threads and states: in a real archive, and in made-up ones where all mail is related.

use std::fs;

use anyhow::{Context, Result};

use crate::bench::archive::{Archive, Reuse};
use crate::bench::measure::{self, Cost};
use crate::bench::table;
use crate::bench::workspace::Workspace;

/// Asks about the newest patch that has a later version, or else about the newest record.
pub fn run(archive: &Archive, heading: &str) -> Result<()> {
    let mut commands = Vec::new();
    let id = match archive.newest("is:superseded")? {
        Some(id) => {
            commands.push(format!("series {id}"));
            commands.push(format!("series {id} --format json"));
            id
        }
        None => archive.newest("")?.context("the archive is empty")?,
    };
    commands.push(format!("thread {id}"));
    commands.push(format!("thread {id} --bodies"));
    commands.push(format!("show {id} --stat"));
    if let Some(id) = archive.newest("is:superseded NOT is:unanswered")? {
        commands.push(format!("show {id} --comments"));
    }
    commands.push(format!("search thread:{id} --format oneline"));
    for name in [
        "reply",
        "cover",
        "backport",
        "superseded",
        "applied",
        "unanswered",
        "open",
    ] {
        commands.push(format!("search is:{name} --format oneline"));
    }
    commands.push("search is:unanswered NOT is:superseded --count".into());
    commands.push("search is:cover --threads".into());
    commands.push("search reviewer:@kernel.org --format oneline".into());
    commands.push("search NOT person:nobody --format oneline".into());
    commands.push("stats --by reviewer --limit 20".into());

    table::heading(heading, &["Command", "Wall, ms", "Lines printed"]);
    for command in commands {
        archive.time(&command)?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Knot {
    /// Each mail answers the one before.
    Chain,
    /// All answer the first.
    Fan,
    /// None answers another, but all have one title and author.
    Title,
}

/// Twice the mail should take twice the time.
pub fn knots(workspace: &Workspace) -> Result<()> {
    let columns = [&["Patches"], &Cost::COLUMNS[..], &["One more, ms"]].concat();
    table::heading("Patches that are all related", &columns);
    for (knot, name) in [
        (Knot::Chain, "each below the last"),
        (Knot::Fan, "all below the first"),
        (Knot::Title, "with one title"),
    ] {
        for count in [20_000, 40_000] {
            let path = workspace.path("knot.mbox");
            fs::write(
                &path,
                String::from_iter((0..count).map(|number| patch(knot, number))),
            )?;
            let archive = Archive::build(workspace, "knot", &[path], Reuse::Never)?;
            let mut cells = archive
                .indexing
                .context("the indexing was not measured")?
                .cells();
            fs::write(archive.path("data/more"), patch(knot, count))?;
            let more = measure::cost(&archive.command(&["index"]))?;
            cells.push(format!("{:.0}", more.wall_seconds * 1e3));
            table::row(&format!("{count}, {name}"), &cells);
        }
    }
    fs::remove_file(workspace.path("knot.mbox"))?;
    workspace.remove("knot")
}

fn patch(knot: Knot, number: usize) -> String {
    let (tag, parent) = match knot {
        Knot::Chain => ("PATCH 1/2", number.saturating_sub(1).to_string()),
        Knot::Fan => ("PATCH 1/2", "0".into()),
        Knot::Title => ("PATCH", format!("lost.{number}")),
    };
    format!(
        "From ada@example.org Mon Jun  3 09:00:00 2024\n\
        From: ada@example.org\n\
        Date: Mon, 3 Jun 2024 09:00:00 +0000\n\
        Subject: [{tag}] update the translations\n\
        Message-ID: <{number}@example.org>\n\
        In-Reply-To: <{parent}@example.org>\n\n\
        --- a/de.po\n\
        +++ b/de.po\n\
        @@ -1 +1 @@\n\
        -old\n\
        +new {number}\n\n"
    )
}
