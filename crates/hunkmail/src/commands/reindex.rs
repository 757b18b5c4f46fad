//! `hunkmail reindex`: replaces the index with one built afresh.

use anyhow::Result;
use hunkmail_archive::IndexError;

use crate::arguments::writing::WriteOptions;
use crate::context::Context;
use crate::outcome::Outcome;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail reindex
  hunkmail -C /srv/lists reindex --quiet")]
pub struct ReindexArguments {
    #[command(flatten)]
    options: WriteOptions,
}

impl ReindexArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let archive = context.archive()?;
        // Otherwise a mistyped folder would become an empty archive.
        if !archive.data().is_dir() {
            return Err(IndexError::NoIndex(archive.root().into()).into());
        }
        self.options
            .run(&archive, |writer, report| writer.reindex(report))
    }
}
