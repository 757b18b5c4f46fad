//! Tools for hunkmail's developers: the benchmark, and the check that modules depend one way.

mod bench;
mod modules;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

/// Tools for hunkmail's developers
#[derive(Parser)]
enum Task {
    /// Measures hunkmail, and prints Markdown tables
    Bench(Box<bench::Arguments>),
    /// Fails unless the modules of each crate depend one way
    Modules {
        /// The folder that has the lib.rs or main.rs of each
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(arguments) => bench::run(*arguments),
        Task::Modules { folders } => modules::check(&folders),
    }
}
