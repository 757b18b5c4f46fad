//! The options that every command takes: which archive, and how to display.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueHint;
use directories::BaseDirs;
use hunkmail_archive::{Archive, Error, Index, IndexError, UNFINISHED};

use crate::arguments::writing::{WriteOptions, open_index};
use crate::signals;
use crate::terminal::messages;
use crate::terminal::options::DisplayOptions;
use crate::terminal::output::Output;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// The archive's folder [default: $HUNKMAIL_DIR, else the nearest archive upward, else your
    /// data folder]
    #[arg(
        short = 'C',
        long = "archive",
        value_name = "DIR",
        global = true,
        value_hint = ValueHint::DirPath
    )]
    folder: Option<PathBuf>,
    #[command(flatten)]
    display: DisplayOptions,
}

impl Context {
    pub fn archive(&self) -> Result<Archive> {
        let mut archive = self.archive_on_disk()?;
        if let Some(address) = env::var_os("HUNKMAIL_CLUSTER")
            && !address.is_empty()
        {
            archive = archive.in_cluster(address.to_string_lossy().parse()?);
        }
        if let Ok(Some(_)) = archive.cluster() {
            signals::watch()?;
        }
        Ok(archive)
    }

    fn archive_on_disk(&self) -> Result<Archive> {
        if let Some(folder) = &self.folder {
            return Ok(Archive::at(folder));
        }
        if let Some(folder) = env::var_os("HUNKMAIL_DIR")
            && !folder.is_empty()
        {
            return Ok(Archive::at(Path::new(&folder)));
        }
        if let Ok(here) = env::current_dir()
            && let Some(archive) = Archive::above(&here)
        {
            return Ok(archive);
        }
        let Some(home) = BaseDirs::new() else {
            bail!("there is no home folder to keep an archive in; name a folder with -C");
        };
        Ok(Archive::at(&home.data_local_dir().join("hunkmail")))
    }

    /// The archive's index, built first if there is mail but no index yet.
    pub fn index(&self) -> Result<Index> {
        let archive = self.archive()?;
        let index = match open_index(&archive) {
            Ok(index) => index,
            Err(Error::Index(IndexError::NoIndex(_))) if self.is_meant_as_archive(&archive) => {
                build_index(&archive)?
            }
            Err(error) => return Err(error.into()),
        };
        if index.is_unfinished() {
            messages::note(UNFINISHED);
        }
        Ok(index)
    }

    /// Fails at once on a wrong folder. A right one is not opened yet, since that may take minutes.
    pub fn require_archive(&self) -> Result<()> {
        let archive = self.archive()?;
        if !self.is_meant_as_archive(&archive) {
            open_index(&archive)?;
        }
        Ok(())
    }

    /// Many folders have a `data/`, so that alone counts only in one that `-C` names.
    fn is_meant_as_archive(&self, archive: &Archive) -> bool {
        archive.exists() || (self.folder.is_some() && archive.data().is_dir())
    }

    /// Standard output for text that people read, through the pager on a terminal.
    pub fn pages(&self) -> Output {
        self.display.output()
    }
}

fn build_index(archive: &Archive) -> Result<Index> {
    let root = archive.root().display();
    messages::note(format!("{root} has no index yet; building one"));
    WriteOptions::default().run(archive, |writer, report| writer.index(&[], report))?;
    Ok(open_index(archive)?)
}
