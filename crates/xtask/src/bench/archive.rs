//! An archive of hunkmail's: building it, and timing commands in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::mails;
use super::measure::{self, Cost, Latency};
use super::questions::{Extent, Question};
use super::table;
use super::workspace::Workspace;

#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    Never,
    IfFinished,
}

#[derive(Clone)]
pub struct Archive<'a> {
    workspace: &'a Workspace,
    folder: PathBuf,
    sources: Vec<PathBuf>,
    cluster: Option<String>,
    /// The cost of its first `index`. Unknown if it was built outside the benchmark.
    pub indexing: Option<Cost>,
    pub is_reused: bool,
}

/// A figure that a later run can take over if it has the same sources.
#[derive(Deserialize, Serialize)]
struct Measured<T> {
    sources: Vec<PathBuf>,
    figure: T,
}

impl<'a> Archive<'a> {
    pub fn adopt(workspace: &'a Workspace, folder: PathBuf, sources: &[PathBuf]) -> Archive<'a> {
        Archive {
            workspace,
            folder,
            sources: sources.to_vec(),
            cluster: None,
            indexing: None,
            is_reused: true,
        }
    }

    /// Indexes `sources` into the workspace's folder `name`.
    pub fn build(
        workspace: &'a Workspace,
        name: &str,
        sources: &[PathBuf],
        reuse: Reuse,
    ) -> Result<Archive<'a>> {
        let mut archive = Archive::adopt(workspace, workspace.path(name), sources);
        if reuse == Reuse::IfFinished
            && archive.folder.exists()
            && let Some(earlier) = workspace.recall::<Measured<Cost>>(name)?
            && earlier.sources == sources
        {
            archive.indexing = Some(earlier.figure);
            return Ok(archive);
        }

        workspace.remove(name)?;
        let mut index = archive.command(&["index"]);
        let run = measure::watch(index.args(sources))?;
        ensure_indexed(&index, &run.output)?;
        workspace.note(
            name,
            &Measured {
                sources: sources.to_vec(),
                figure: run.cost,
            },
        )?;
        archive.indexing = Some(run.cost);
        archive.is_reused = false;
        Ok(archive)
    }

    /// The same folder, with the setting that moves it to a cluster.
    pub fn in_cluster(&self, address: &str) -> Archive<'a> {
        Archive {
            cluster: Some(address.into()),
            ..self.clone()
        }
    }

    /// The cost of one `index`.
    pub fn update(&self) -> Result<Cost> {
        let index = self.command(&["index"]);
        let run = measure::watch(&index)?;
        ensure_indexed(&index, &run.output)?;
        Ok(run.cost)
    }

    /// Indexes one more source.
    pub fn add(&self, source: &Path) -> Result<()> {
        self.change_source("index", source)
    }

    pub fn forget(&self, source: &Path) -> Result<()> {
        self.change_source("forget", source)
    }

    fn change_source(&self, verb: &str, source: &Path) -> Result<()> {
        let mut command = self.command(&[verb]);
        let output = command.arg(source).output()?;
        ensure_indexed(&command, &output)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.workspace.command(&self.workspace.hunkmail, &["-C"]);
        command.arg(&self.folder).args(arguments);
        if let Some(address) = &self.cluster {
            command.env("HUNKMAIL_CLUSTER", address);
        }
        command
    }

    pub fn latency(&self, arguments: &[&str]) -> Result<Latency> {
        let mut command = self.command(arguments);
        let latency = measure::latency(&mut command)?;
        let found_nothing = latency.output.status.code() == Some(1);
        if !found_nothing {
            measure::ensure_success(&command, &latency.output)?;
        }
        Ok(latency)
    }

    /// Prints a row for the command, whose arguments have no spaces.
    pub fn time(&self, command: &str) -> Result<()> {
        let arguments: Vec<&str> = command.split(' ').collect();
        table::row(&format!("`{command}`"), &self.latency(&arguments)?.cells());
        Ok(())
    }

    pub fn search(&self, question: &Question, format: &str) -> Result<Latency> {
        let limit = match question.extent {
            Extent::Newest20 => "20",
            Extent::All => "0",
        };
        self.latency(&[
            "search",
            "--format",
            format,
            "-n",
            limit,
            &question.hunkmail,
        ])
    }

    /// The id of the newest hit.
    pub fn newest(&self, query: &str) -> Result<Option<String>> {
        let mut search = self.command(&["search", "--format=oneline", "-n", "1", query]);
        let printed = String::from_utf8(search.output()?.stdout)?;
        Ok(printed.split_whitespace().next().map(String::from))
    }

    /// The milliseconds of `index` when no source has changed.
    pub fn nothing_new(&self) -> Result<f64> {
        let mut index = self.command(&["index"]);
        let latency = measure::latency(&mut index)?;
        ensure_indexed(&index, &latency.output)?;
        Ok(latency.milliseconds)
    }

    pub fn records(&self) -> Result<u64> {
        Ok(measure::output(&mut self.command(&["search", "--count"]))?
            .trim()
            .parse()?)
    }

    pub fn index_bytes(&self) -> Result<u64> {
        measure::size(&self.path("index"))
    }

    /// Counting reads all the mail, so the count is kept under `note`.
    pub fn mail_bytes(&self, note: &str) -> Result<u64> {
        if let Some(earlier) = self.workspace.recall::<Measured<u64>>(note)?
            && earlier.sources == self.sources
        {
            return Ok(earlier.figure);
        }
        let figure = mails::count_bytes(&self.sources)?;
        self.workspace.note(
            note,
            &Measured {
                sources: self.sources.clone(),
                figure,
            },
        )?;
        Ok(figure)
    }
}

/// Real inboxes lack a blob here and there. `index` then reads the rest, and fails after its summary.
fn ensure_indexed(command: &Command, output: &Output) -> Result<()> {
    if output.status.success() {
        return Ok(());
    }
    let messages = String::from_utf8_lossy(&output.stderr);
    let has_finished = output.status.code() == Some(2) && messages.contains(" in all");
    ensure!(has_finished, "{command:?}: {}\n{messages}", output.status);
    eprintln!("`index` could not read everything:\n{messages}");
    Ok(())
}
