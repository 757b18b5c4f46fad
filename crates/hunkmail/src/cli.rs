//! The list of commands. Their flags and examples are in `commands/`.

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::Outcome;
use crate::commands::*;
use crate::context::Context;

/// Turns mailing-list archives into searchable code history
#[derive(Parser)]
#[command(
    name = "hunkmail",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  hunkmail index ~/mail/commits.mbox
  hunkmail search introduced:spin_lock path:drivers/
  hunkmail show r303052

Exit status: 0 for success, 1 for no match, 2 for an error."
)]
pub struct Cli {
    #[command(flatten)]
    pub context: Context,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    Search(search::Arguments),
    Show(show::Arguments),
    Log(log::Arguments),
    Thread(thread::Arguments),
    Stats(stats::Arguments),
    Serve(serve::Arguments),
    Index(index::Arguments),
    Fetch(fetch::Arguments),
    Reindex(reindex::Arguments),
    Forget(forget::Arguments),
    Status(status::Arguments),
    Check(check::Arguments),
    Parse(parse::Arguments),
    Completions(completions::Arguments),
    Man(man::Arguments),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        match self {
            Command::Search(arguments) => arguments.run(context),
            Command::Show(arguments) => arguments.run(context),
            Command::Log(arguments) => arguments.run(context),
            Command::Thread(arguments) => arguments.run(context),
            Command::Stats(arguments) => arguments.run(context),
            Command::Serve(arguments) => arguments.run(context),
            Command::Index(arguments) => arguments.run(context),
            Command::Fetch(arguments) => arguments.run(context),
            Command::Reindex(arguments) => arguments.run(context),
            Command::Forget(arguments) => arguments.run(context),
            Command::Status(arguments) => arguments.run(context),
            Command::Check(arguments) => arguments.run(context),
            Command::Parse(arguments) => arguments.run(context),
            Command::Completions(arguments) => arguments.run(),
            Command::Man(arguments) => arguments.run(),
        }
    }
}
