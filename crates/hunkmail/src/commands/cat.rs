//! `hunkmail cat`: a file as it was at a commit.

use anyhow::Result;
use hunkmail_recover::TimelineCache;
use hunkmail_view::blame;

use crate::arguments::files::FileArguments;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail cat trunk/src/horn.c --at r42
  hunkmail cat lib/IR/Verifier.cpp --partial

Exit status: 0 for a known file, 1 for no such file, 2 for an unknown or unproven one;
with --partial or --guess, 0 for whatever is printed.")]
pub struct CatArguments {
    #[command(flatten)]
    file: FileArguments,
}

impl CatArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let wanted = self.file.wanted(false);
        let file = wanted.recover(&index, &TimelineCache::default())?;
        let mut out = Output::direct();
        out.write_mail(&blame::with_gaps_marked(&file))?;
        out.finish()?;
        messages::notes(wanted.notes(&file));
        Ok(Outcome::Success)
    }
}
