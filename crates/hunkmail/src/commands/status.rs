//! `hunkmail status`: what the archive holds, and what it could not read.

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_view::json;

use crate::arguments::format;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render::inventory::Inventory;
use crate::render::status::report;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail status
  hunkmail status --format json | jq .dialects")]
pub struct StatusArguments {
    /// How to print the report
    #[arg(long, default_value = "text", value_parser = format::parser::<StatusFormat>())]
    format: StatusFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum StatusFormat {
    Text,
    Json,
}

impl StatusArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let inventory = Inventory::of(&context.index()?)?;
        match self.format {
            StatusFormat::Text => {
                let mut out = context.pages();
                report(&mut out.printer(), &inventory)?;
                out.finish()?;
            }
            StatusFormat::Json => Output::direct().finish_with(json::line(&inventory))?,
        }
        Ok(Outcome::Success)
    }
}
