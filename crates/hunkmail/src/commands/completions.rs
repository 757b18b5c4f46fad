use anyhow::Result;
use clap::CommandFactory;

use crate::Outcome;
use crate::cli::Cli;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail completions bash > ~/.local/share/bash-completion/completions/hunkmail
  hunkmail completions fish > ~/.config/fish/completions/hunkmail.fish")]
pub struct Arguments {
    /// The shell
    shell: clap_complete::Shell,
}

impl Arguments {
    pub fn run(self) -> Result<Outcome> {
        // The generator panics on a failed write, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "hunkmail", &mut script);
        let mut out = Output::direct();
        out.write(script)?;
        out.finish()?;
        Ok(Outcome::Success)
    }
}
