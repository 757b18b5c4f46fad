//! The options that every command takes: which archive, and how to display.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use hunkmail_index::{Archive, Error, Index};

use crate::progress::WriteOptions;
use crate::terminal::{Display, Output, note};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// The archive's folder [default: $HUNKMAIL_DIR, else the nearest archive upward, else your data folder]
    #[arg(short = 'C', long = "archive", value_name = "DIR", global = true, value_hint = clap::ValueHint::DirPath)]
    folder: Option<PathBuf>,
    #[command(flatten)]
    display: Display,
}

impl Context {
    pub fn archive(&self) -> Result<Archive> {
        let from_environment = std::env::var_os("HUNKMAIL_DIR")
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let named = self
            .folder
            .clone()
            .or(from_environment)
            .map(|folder| Archive::at(&folder));
        named
            .or_else(|| Archive::above(&std::env::current_dir().ok()?))
            .or_else(|| {
                Some(Archive::at(
                    &directories::BaseDirs::new()?.data_dir().join("hunkmail"),
                ))
            })
            .context("there is no home folder to keep an archive in; name a folder with -C")
    }

    /// The archive's index, built first if there is mail but no index yet.
    pub fn index(&self) -> Result<Index> {
        let archive = self.archive()?;
        let index = match archive.open() {
            Err(Error::NoIndex(_))
                if archive.exists() || (self.folder.is_some() && archive.data().is_dir()) =>
            {
                note(format_args!(
                    "{} has no index yet; building one",
                    archive.root().display()
                ));
                WriteOptions::default()
                    .run(&archive, |writer, report| writer.index(&[], report))?;
                archive.open()?
            }
            opened => opened?,
        };
        if index.is_unfinished() {
            note(
                "some mail is not indexed yet: `hunkmail index` is running, or was stopped and needs to run again",
            );
        }
        Ok(index)
    }

    /// Standard output for text that people read, through the pager on a terminal.
    pub fn pages(&self) -> Output {
        Output::paged(&self.display)
    }
}
