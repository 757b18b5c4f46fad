//! `hunkmail series`: the versions of a series, and what has become of each patch.

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_history::{Series, Thread, resolve_in_thread};
use hunkmail_view::series::SeriesJson;
use hunkmail_view::{json, label};

use crate::context::Context;
use crate::outcome::Outcome;
use crate::render::series::overview;
use crate::terminal::output::Output;
use crate::versions::VersionOptions;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail series '<20240603.1@example.org>'
  hunkmail series 8c1f0a2b3c4d5e6f --format patch | git am
  hunkmail series 8c1f0a2b3c4d5e6f --use-version 2 --partial --format patch")]
pub struct Arguments {
    /// The id or Message-ID of a patch, a cover letter or a reply
    #[arg(value_name = "REF")]
    reference: String,
    /// `patch` is the latest complete version for git am, with the reviews' trailers
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    version: VersionOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Patch,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        index.require_standings()?;
        let record = resolve_in_thread(&index, &self.reference)?;
        let thread = Thread::around(&index, &record)?;
        let Some(series) = Series::of(&thread) else {
            bail!(
                "{} is no patch and answers none; `hunkmail show` lists what it is linked to",
                label::reference(&record)
            );
        };
        if self.format == Format::Patch {
            return self.version.export(&index, &series);
        }
        let shown = self.version.to_show(&series)?;
        let patches = series.patches(&index, shown)?;
        if self.format == Format::Json {
            Output::direct().finish_with(json::line(&SeriesJson::new(&series, shown, &patches)))?;
        } else {
            let out = context.pages();
            let text = overview(out.theme, &series, shown, &patches);
            out.finish_with(text)?;
        }
        Ok(Outcome::Success)
    }
}
