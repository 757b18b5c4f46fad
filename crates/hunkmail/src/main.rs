//! The `hunkmail` command. Each subcommand parses its flags, calls a library and renders the
//! result.

mod cli;
mod commands;
mod context;
mod export;
mod failure;
mod file_arguments;
mod hints;
mod inventory;
mod limit;
mod outcome;
mod query_arguments;
mod render;
mod spreadsheet;
mod terminal;
mod thread_hits;
mod version_range;
mod versions;
mod writing;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Cli { context, command } = Cli::parse();
    let outcome = match command.run(&context) {
        Ok(outcome) => outcome,
        Err(error) => failure::report(&error),
    };
    outcome.into()
}
