//! `hunkmail man`: the manual pages, made from the definition of the flags.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::outcome::Outcome;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail man ~/.local/share/man/man1
  hunkmail man | man -l -")]
pub struct ManArguments {
    /// Where to put a page for each command; without it, the main page is printed
    #[arg(value_name = "DIR", id = "pages")]
    folder: Option<PathBuf>,
}

impl ManArguments {
    pub fn run(self, program: clap::Command) -> Result<Outcome> {
        if let Some(folder) = &self.folder {
            write_all_pages(program, folder).with_context(|| folder.display().to_string())?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(program).render(&mut page)?;
            Output::direct().finish_with(page)?;
        }
        Ok(Outcome::Success)
    }
}

fn write_all_pages(program: clap::Command, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    clap_mangen::generate_to(program, folder)
}
