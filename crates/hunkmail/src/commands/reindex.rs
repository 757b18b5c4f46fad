use anyhow::Result;

use crate::Outcome;
use crate::context::Context;
use crate::progress::WriteOptions;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail reindex
  hunkmail -C /srv/lists reindex --quiet")]
pub struct Arguments {
    #[command(flatten)]
    options: WriteOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let archive = context.archive()?;
        if !archive.data().is_dir() {
            return Err(hunkmail_index::Error::NoIndex(archive.root().into()).into());
        }
        self.options
            .run(&archive, |writer, report| writer.reindex(report))
    }
}
