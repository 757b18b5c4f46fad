//! Huge mails, many files and many updates, all of made-up code.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result};
use fastrand::Rng;

use crate::bench::archive::{Archive, Reuse};
use crate::bench::measure::{self, Cost};
use crate::bench::questions::{Extent, Subjects};
use crate::bench::table;
use crate::bench::workspace::Workspace;

const MEGABYTE: usize = 1_000_000;
const BYTES_IN_A_LINE: usize = 39;

pub fn run(workspace: &Workspace, subjects: &Subjects) -> Result<()> {
    let mut random = Rng::with_seed(1);
    extreme_input(workspace, &mut random)?;
    small_updates(workspace, subjects, &mut random)?;
    workspace.remove("stressed")
}

fn lines_of_code(random: &mut Rng, bytes: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for _ in 0..bytes / BYTES_IN_A_LINE {
        let variable = random.u16(..);
        let function = random.u16(..);
        let argument = random.u8(..);
        lines.push(format!(
            "value_{variable} = step_{function}(state, {argument}); "
        ));
    }
    lines
}

fn patch(number: usize, lines: &[String]) -> String {
    let length = lines.len();
    let added = lines.join("\n+");
    format!(
        "From: ada@example.org\n\
        Date: Mon, 3 Jun 2024 09:00:00 +0000\n\
        Subject: [PATCH] change {number}\n\n\
        --- /dev/null\n\
        +++ b/{number}.c\n\
        @@ -0,0 +1,{length} @@\n\
        +{added}\n"
    )
}

fn extreme_input(workspace: &Workspace, random: &mut Rng) -> Result<()> {
    table::heading(
        "Extreme input",
        &[&["Input"], &Cost::COLUMNS[..], &["A search, ms"]].concat(),
    );
    for size in [10, 100] {
        let mail = patch(0, &lines_of_code(random, size * MEGABYTE));
        maildir_row(workspace, &format!("One mail of {size} MB"), &[mail])?;
    }
    for size in [1, 10] {
        let line = lines_of_code(random, size * MEGABYTE).concat();
        maildir_row(
            workspace,
            &format!("One line of {size} MB"),
            &[patch(0, &[line])],
        )?;
    }
    for files in [20_000, 200_000] {
        let mut mails = Vec::new();
        for number in 0..files {
            mails.push(patch(number, &lines_of_code(random, 200)));
        }
        maildir_row(workspace, &format!("A Maildir of {files} files"), &mails)?;
    }
    Ok(())
}

fn maildir_row(workspace: &Workspace, name: &str, mails: &[String]) -> Result<()> {
    workspace.remove("extreme")?;
    let maildir = workspace.path("extreme");
    fs::create_dir_all(maildir.join("cur"))?;
    for (number, mail) in mails.iter().enumerate() {
        fs::write(maildir.join(format!("cur/{number}")), mail)?;
    }
    let archive = Archive::build(workspace, "stressed", &[maildir], Reuse::Never)?;
    let search = archive.latency(&["search", "added:step_123"])?;
    let mut cells = archive
        .indexing
        .context("the indexing was not measured")?
        .cells();
    cells.push(format!("{:.1}", search.milliseconds));
    table::row(name, &cells);
    workspace.remove("extreme")
}

fn small_updates(workspace: &Workspace, subjects: &Subjects, random: &mut Rng) -> Result<()> {
    let columns = [
        "Updates",
        "The last 100, ms each",
        "Slowest of the newest-20 searches, ms",
    ];
    table::heading("Updates of one mail each", &columns);
    let sources = [workspace.mbox.clone()];
    let archive = Archive::build(workspace, "stressed", &sources, Reuse::Never)?;
    table::row("0", &[String::new(), slowest_search(&archive, subjects)?]);

    for done in (100..=1000).step_by(100) {
        let start = Instant::now();
        for number in done - 100..done {
            let mail = patch(number, &lines_of_code(random, 1000));
            fs::write(archive.path(&format!("data/{number}")), mail)?;
            measure::output(&mut archive.command(&["index"]))?;
        }
        if done == 100 || done == 1000 {
            let each = (start.elapsed() / 100).as_millis().to_string();
            table::row(
                &done.to_string(),
                &[each, slowest_search(&archive, subjects)?],
            );
        }
    }
    Ok(())
}

fn slowest_search(archive: &Archive, subjects: &Subjects) -> Result<String> {
    let mut slowest: f64 = 0.0;
    for question in subjects.questions() {
        if question.extent == Extent::Newest20 {
            slowest = slowest.max(archive.search(&question, "oneline")?.milliseconds);
        }
    }
    Ok(format!("{slowest:.1}"))
}
