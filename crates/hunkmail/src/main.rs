//! The `hunkmail` command. Each subcommand parses its flags, calls a library and renders the result.

mod cli;
mod commands;
mod context;
mod export;
mod failure;
mod progress;
mod render;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How a command ended, which is also the exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success = 0,
    NoMatch = 1,
    /// The cause has been reported.
    Failure = 2,
}

fn main() -> ExitCode {
    let cli::Cli { context, command } = cli::Cli::parse();
    let outcome = command
        .run(&context)
        .unwrap_or_else(|error| failure::report(&error));
    ExitCode::from(outcome as u8)
}
