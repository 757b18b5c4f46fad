use std::path::PathBuf;

use anyhow::Result;

use crate::Outcome;
use crate::context::Context;
use crate::progress::WriteOptions;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail forget /mnt/old-disk/commits.mbox")]
pub struct Arguments {
    /// A source as `status` lists it
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: WriteOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        self.options.run(&context.archive()?, |writer, report| {
            writer.forget(&self.paths, report)
        })
    }
}
