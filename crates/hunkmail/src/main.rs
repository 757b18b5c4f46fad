//! The `hunkmail` command. Each subcommand parses its flags, calls a library and renders the
//! result.
//!
//! `cli` lists the commands, and each has a file in `commands/`. Flags that several of them take are
//! in `arguments/`. `render/` lays results out, `terminal/` writes them, and `errors/` tells what
//! failed and what to do next.

mod allocator;
mod arguments;
mod cli;
mod commands;
mod context;
mod errors;
mod outcome;
mod render;
mod signals;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;
use crate::errors::{report, usage};
use crate::outcome::Outcome;

fn main() -> ExitCode {
    let Cli { context, command } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            usage::report(&error);
            return Outcome::Failure.into();
        }
        Err(help) => help.exit(),
    };
    signals::survive_file_size_limit();
    let outcome = match command.run(&context) {
        Ok(outcome) => outcome,
        Err(error) => report::error(&error),
    };
    signals::release_cluster();
    outcome.into()
}
