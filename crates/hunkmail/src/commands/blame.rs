//! `hunkmail blame`: each line of a file, with the commit that last changed it.

use std::ops::RangeInclusive;

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_answers::file::{keep_lines, parse_lines};
use hunkmail_recover::TimelineCache;
use hunkmail_view::blame::PassageJson;
use hunkmail_view::json;

use crate::arguments::files::FileArguments;
use crate::arguments::format;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail blame src/light/lens.c
  hunkmail blame trunk/src/horn.c --at r42 -L 4,+5
  hunkmail blame lib/IR/Verifier.cpp --partial --format jsonl

In place of a commit, ^ marks a line that was there before the file's first mail or a shallow clone's
first commit, and ? one whose history a missing or damaged mail has broken.")]
pub struct BlameArguments {
    #[command(flatten)]
    file: FileArguments,
    /// Only these lines: FIRST,LAST or FIRST,+COUNT; either end may be left out
    #[arg(short = 'L', long, value_name = "A,B", value_parser = parse_lines)]
    lines: Option<RangeInclusive<u64>>,
    /// What to print of each line
    #[arg(long, default_value = "text", value_parser = format::parser::<BlameFormat>())]
    format: BlameFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum BlameFormat {
    Text,
    Json,
}

impl BlameArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let mailmap = index.mailmap()?;
        let wanted = self.file.wanted(true);
        let mut file = wanted.recover(&index, &TimelineCache::default())?;
        if let Some(lines) = &self.lines {
            keep_lines(&mut file, lines)?;
        }
        match self.format {
            BlameFormat::Text => {
                let mut out = context.pages();
                render::blame::write(&mut out.printer(), &file, mailmap)?;
                out.finish()?;
            }
            BlameFormat::Json => {
                let mut out = Output::direct();
                for passage in &file.passages {
                    json::write_line(&mut out, &PassageJson::new(&file, passage, mailmap))?;
                }
                out.finish()?;
            }
        }
        messages::notes(wanted.notes(&file));
        Ok(Outcome::Success)
    }
}
