//! `export`, `cat`, `blame` and `log --follow`, on Subversion lists that are made up here.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::bench::archive::{Archive, Reuse};
use crate::bench::measure::{self, Cost};
use crate::bench::table;
use crate::bench::workspace::Workspace;

const LENGTHS: [usize; 2] = [5_000, 50_000];
const LINES_IN_FILE: usize = 400;
const COMMITS_FOR_EACH_FILE: usize = 10;
const COMMITS_FOR_EACH_TAG: usize = 5_000;
const CHANGES_OF_BUSY_FILE: usize = 500;
const BUSY_FILE: &str = "trunk/beacon/busy.c";
const RENAMES: usize = 3_000;

pub fn run(workspace: &Workspace) -> Result<()> {
    let mut archives = Vec::new();
    for commits in LENGTHS {
        let mbox = write_list(workspace, commits)?;
        let name = format!("recovery-{commits}");
        archives.push(Archive::build(workspace, &name, &[mbox], Reuse::Never)?);
    }

    let columns = [&["Commits", "Commits a second"][..], &Cost::COLUMNS].concat();
    table::heading("Exporting a repository", &columns);
    for (commits, archive) in LENGTHS.into_iter().zip(&archives) {
        let export = archive.command(&["export"]);
        let run = measure::watch(&export)?;
        measure::ensure_success(&export, &run.output)?;
        let report = String::from_utf8_lossy(&run.output.stderr);
        ensure!(report.contains(", 0 left out"), "{report}");
        let rate = format!("{:.0}", commits as f64 / run.cost.wall_seconds);
        table::row(
            &commits.to_string(),
            &[vec![rate], run.cost.cells()].concat(),
        );
    }

    table::heading("One file", &["Command", "Wall, ms", "Lines printed"]);
    for (commits, archive) in LENGTHS.into_iter().zip(&archives) {
        busy_file_rows(archive, &format!("among {commits} commits"))?;
    }
    let mbox = write_renames(workspace)?;
    let archive = Archive::build(workspace, "recovery-renames", &[mbox], Reuse::Never)?;
    let newest = format!("trunk/name{RENAMES}.c");
    let name = format!("`log --follow` through {RENAMES} renames");
    row(
        &archive,
        &name,
        &["log", "--follow", "--format=oneline", &newest],
    )
}

/// Adds the shorter list to the archive for the time of the measurement.
pub fn run_in_large(workspace: &Workspace, large: &Archive) -> Result<()> {
    let mbox = write_list(workspace, LENGTHS[0])?;
    large.add(&mbox)?;
    table::heading(
        "One file in the large archive",
        &["Command", "Wall, ms", "Lines printed"],
    );
    let outcome = busy_file_rows(large, &format!("among {} records", large.records()?));
    large.forget(&mbox)?;
    outcome
}

fn busy_file_rows(archive: &Archive, setting: &str) -> Result<()> {
    for command in ["cat", "blame"] {
        let name = format!("`{command}`, {CHANGES_OF_BUSY_FILE} changes {setting}");
        row(archive, &name, &[command, BUSY_FILE])?;
    }
    Ok(())
}

fn row(archive: &Archive, name: &str, arguments: &[&str]) -> Result<()> {
    let latency = archive.latency(arguments)?;
    let lines = latency.printed().lines().count();
    table::row(
        name,
        &[format!("{:.1}", latency.milliseconds), lines.to_string()],
    );
    Ok(())
}

/// A file of the made-up repository.
struct Source {
    path: String,
    lines: Vec<String>,
}

impl Source {
    fn new(path: String) -> Source {
        let line = |number| format!("\tturn(\"{path}\", {number});");
        let lines = (0..LINES_IN_FILE).map(line).collect();
        Source { path, lines }
    }

    fn added(&self) -> String {
        let lines: String = self.lines.iter().map(|line| format!("+{line}\n")).collect();
        self.diff("Added", &format!("@@ -0,0 +1,{LINES_IN_FILE} @@\n{lines}"))
    }

    /// Replaces one line, with three lines of context on either side.
    fn edit(&mut self, revision: usize) -> String {
        let at = 3 + revision * 7919 % (LINES_IN_FILE - 7);
        let old = std::mem::replace(&mut self.lines[at], format!("\tlight({revision});"));
        let context = |lines: &[String]| -> String {
            lines.iter().map(|line| format!(" {line}\n")).collect()
        };
        let (above, below) = (
            context(&self.lines[at - 3..at]),
            context(&self.lines[at + 1..at + 4]),
        );
        let (start, new) = (at - 2, &self.lines[at]);
        self.diff(
            "Modified",
            &format!("@@ -{start},7 +{start},7 @@\n{above}-{old}\n+{new}\n{below}"),
        )
    }

    fn diff(&self, verb: &str, hunk: &str) -> String {
        let (path, rule) = (&self.path, "=".repeat(67));
        format!("{verb}: {path}\n{rule}\n--- {path}\n+++ {path}\n{hunk}\n")
    }
}

fn write_list(workspace: &Workspace, commits: usize) -> Result<PathBuf> {
    let path = workspace.path(&format!("recovery-{commits}.mbox"));
    let mut mbox = BufWriter::new(File::create(&path)?);
    let mut busy = Source::new(BUSY_FILE.into());
    let mut sources: Vec<Source> = Vec::new();
    for revision in 1..=commits {
        let mut diffs = String::new();
        if revision % COMMITS_FOR_EACH_FILE == 1 {
            let folder = sources.len() / 50;
            let source = Source::new(format!("trunk/part{folder}/file{revision}.c"));
            diffs += &source.added();
            sources.push(source);
        } else {
            // Two files, one from each half of them.
            let half = sources.len().div_ceil(2);
            for source in sources.iter_mut().skip(revision * 31 % half).step_by(half) {
                diffs += &source.edit(revision);
            }
        }
        if revision == 1 {
            diffs += &busy.added();
        } else if revision % (commits / CHANGES_OF_BUSY_FILE) == 0 {
            diffs += &busy.edit(revision);
        }
        if revision % COMMITS_FOR_EACH_TAG == 0 {
            diffs += &format!(
                "Copied: tags/{revision} (from rev {}, trunk)\n",
                revision - 1
            );
        }
        write_notice(&mut mbox, revision, &diffs)?;
    }
    mbox.flush()?;
    Ok(path)
}

fn write_renames(workspace: &Workspace) -> Result<PathBuf> {
    let path = workspace.path("recovery-renames.mbox");
    let mut mbox = BufWriter::new(File::create(&path)?);
    write_notice(&mut mbox, 1, &Source::new("trunk/name0.c".into()).added())?;
    for new in 1..=RENAMES {
        let copy = format!(
            "Copied: trunk/name{new}.c (from rev {new}, trunk/name{}.c)\n",
            new - 1
        );
        write_notice(&mut mbox, new + 1, &copy)?;
    }
    mbox.flush()?;
    Ok(path)
}

/// One commit a minute, from the start of 2009.
fn write_notice(mbox: &mut impl Write, revision: usize, diffs: &str) -> Result<()> {
    let (days, hour, minute) = (revision / 1440, revision / 60 % 24, revision % 60);
    let date = format!(
        "2009-{:02}-{:02} {hour:02}:{minute:02}:00 +0000",
        1 + days / 28,
        1 + days % 28
    );
    Ok(write!(
        mbox,
        "From ada@example.org Thu Jan  1 00:00:00 2009\nFrom: ada@example.org\n\
        Subject: r{revision}\nMessage-ID: <{revision}@example.org>\n\
        List-Id: <beacon-commits.example.org>\n\n\
        Author: ada\nDate: {date}\nNew Revision: {revision}\n\nLog:\nChange {revision}\n\n{diffs}\n"
    )?)
}
