use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use crate::Outcome;
use crate::cli::Cli;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail man ~/.local/share/man/man1
  hunkmail man | man -l -")]
pub struct Arguments {
    /// Where to put a page for each command; without it, the main page is printed
    #[arg(value_name = "DIR", id = "pages")]
    folder: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<Outcome> {
        if let Some(folder) = &self.folder {
            let written = std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
            written.with_context(|| folder.display().to_string())?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            let mut out = Output::direct();
            out.write(page)?;
            out.finish()?;
        }
        Ok(Outcome::Success)
    }
}
