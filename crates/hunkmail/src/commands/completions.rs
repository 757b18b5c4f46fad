//! `hunkmail completions`: a shell's completion script, made from the definition of the flags.

use anyhow::Result;

use crate::outcome::Outcome;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail completions bash > ~/.local/share/bash-completion/completions/hunkmail
  hunkmail completions fish > ~/.config/fish/completions/hunkmail.fish")]
pub struct CompletionsArguments {
    /// The shell
    shell: clap_complete::Shell,
}

impl CompletionsArguments {
    pub fn run(self, mut program: clap::Command) -> Result<Outcome> {
        // The generator panics on a failed write, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "hunkmail", &mut script);
        Output::direct().finish_with(script)?;
        Ok(Outcome::Success)
    }
}
