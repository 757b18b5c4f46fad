//! A git repository with its patch list: indexing and searching beside git's own, `dig` and `queue`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::bench::archive::{Archive, Reuse};
use crate::bench::measure::{self, Cost};
use crate::bench::questions::Subjects;
use crate::bench::table;
use crate::bench::workspace::Workspace;

/// A project whose patches go through a list.
pub struct Project {
    pub repository: PathBuf,
    pub list: PathBuf,
}

pub fn run(workspace: &Workspace, project: &Project, subjects: &Subjects) -> Result<()> {
    let sources = std::slice::from_ref(&project.repository);
    let archive = Archive::build(workspace, "repository", sources, Reuse::Never)?;
    let git = |arguments: &[&str]| git_in(workspace, &project.repository, arguments);

    table::heading(
        "A repository",
        &[&["Reading it"], &Cost::COLUMNS[..]].concat(),
    );
    let indexing = archive.indexing.context("the indexing was not measured")?;
    table::row("`hunkmail index`", &indexing.cells());
    let log = measure::cost(&git(&["log", "-p", "--output=/dev/null"]))?;
    table::row("`git log -p`", &log.cells());

    table::heading(
        "Who changed this line?",
        &["Command", "Wall, ms", "Lines printed"],
    );
    let text = &subjects.repository_text;
    archive.time(&format!("search added:{text} --format oneline --limit 0"))?;
    let pickaxe = measure::latency(&mut git(&["log", "--oneline", "-G", text]))?;
    table::row(&format!("`git log --oneline -G {text}`"), &pickaxe.cells());

    archive.add(&project.list)?;
    dig_and_queue(&archive, "With the project's list")
}

/// The same questions, among the mail of other projects.
pub fn run_in_large(large: &Archive, project: &Project) -> Result<()> {
    large.add(&project.repository)?;
    large.add(&project.list)?;
    dig_and_queue(large, "The project in the large archive")?;
    large.forget(&project.list)?;
    large.forget(&project.repository)
}

fn dig_and_queue(archive: &Archive, heading: &str) -> Result<()> {
    let commit = archive.newest("dialect:repository trailer:Reviewed-by")?;
    let commit = commit.context("no commit names a reviewer")?;
    table::heading(heading, &["Command", "Wall, ms", "Lines printed"]);
    archive.time(&format!("dig {commit}"))?;
    archive.time(&format!("show {commit} --stat"))?;
    archive.time("queue")?;
    archive.time("queue --limit 0")?;
    archive.time("stats kind:patch --by state")
}

fn git_in(workspace: &Workspace, repository: &Path, arguments: &[&str]) -> Command {
    let mut git = workspace.command("git", &["--git-dir"]);
    git.arg(repository).args(arguments);
    git
}
