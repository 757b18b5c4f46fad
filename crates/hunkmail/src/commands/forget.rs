//! `hunkmail forget`: takes sources out of the archive.

use std::path::PathBuf;

use anyhow::Result;

use crate::arguments::writing::WriteOptions;
use crate::context::Context;
use crate::errors::addresses;
use crate::outcome::Outcome;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail forget /mnt/old-disk/commits.mbox")]
pub struct ForgetArguments {
    /// A source as `status` lists it
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: WriteOptions,
}

impl ForgetArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        addresses::refuse_among(&self.paths)?;
        let archive = context.archive()?;
        let writer = self.options.lock(&archive)?;
        // What is wrong with other sources is named, and is no failure to forget this one.
        self.options
            .watch(&archive, |report| writer.forget(&self.paths, report))?;
        Ok(Outcome::Success)
    }
}
