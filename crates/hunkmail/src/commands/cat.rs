//! `hunkmail cat`: a file as it was at a commit.

use anyhow::Result;
use hunkmail_history::repository::{Certainty, Passage, RecoveredFile};
use hunkmail_view::blame;

use crate::context::Context;
use crate::file_arguments::{FileArguments, report_certainty};
use crate::outcome::Outcome;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail cat trunk/src/horn.c --at r42
  hunkmail cat lib/IR/Verifier.cpp --partial

Exit status: 0 for a known file, 1 for no such file, 2 for an unknown or unproven one.
An unproven file is still printed, unless --strict is given.")]
pub struct Arguments {
    #[command(flatten)]
    file: FileArguments,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let Some(file) = self.file.recover(&index)? else {
            return Ok(Outcome::Failure);
        };
        let mut out = Output::direct();
        out.write_mail(&with_gaps_marked(&file))?;
        out.finish()?;
        report_certainty(&file);
        Ok(match file.certainty {
            Certainty::Unproven(_) => Outcome::Failure,
            // Only --partial gets here with an unknown file, and it got what it asked for.
            Certainty::Known | Certainty::Unknown(_) => Outcome::Success,
        })
    }
}

fn with_gaps_marked(file: &RecoveredFile) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(file.bytes.len());
    for passage in &file.passages {
        match passage {
            Passage::Line(line) => bytes.extend(&file.bytes[line.bytes.clone()]),
            Passage::Gap { count, .. } => bytes.extend(format!("{}\n", blame::gap(*count)).bytes()),
        }
    }
    bytes
}
