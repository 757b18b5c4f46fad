//! `hunkmail mcp`: hands the archive to the server for coding assistants.

use std::io::{self, IsTerminal};

use anyhow::{Error, Result};
use hunkmail_archive::Index;
use hunkmail_mcp::Host;

use crate::context::Context;
use crate::errors::report;
use crate::outcome::Outcome;
use crate::terminal::messages;

#[derive(clap::Args)]
#[command(
    after_help = r#"The assistant starts this command itself, and speaks the Model Context Protocol on its standard
input and output. The tools are search, show, thread, series, dig, blame and stats.

Examples:
  hunkmail -C /srv/lamp mcp

The same in an assistant's settings:
  {"mcpServers": {"lamp": {"command": "hunkmail", "args": ["-C", "/srv/lamp", "mcp"]}}}"#
)]
pub struct McpArguments {}

impl McpArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        context.require_archive()?;
        if io::stdin().is_terminal() {
            messages::note(
                "waiting for an assistant; `hunkmail mcp --help` shows how to set one up",
            );
        }
        hunkmail_mcp::serve(context.clone())?;
        Ok(Outcome::Success)
    }
}

impl Host for Context {
    fn open(&self) -> Result<Index> {
        self.index()
    }

    fn explain(&self, error: &Error) -> Vec<String> {
        report::lines(error)
    }
}
