//! `hunkmail thread`: the discussion around a record, or the series that it is about.

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_history::{Thread, resolve};
use hunkmail_parse::Record;
use hunkmail_view::json::{self, RecordJson};
use hunkmail_view::label;
use serde::Serialize;

use crate::context::Context;
use crate::export;
use crate::outcome::Outcome;
use crate::render::thread::tree;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail thread '<20240603.1@example.org>'
  hunkmail thread 8c1f0a2b3c4d5e6f --format patch | git am")]
pub struct Arguments {
    /// An id, r123, project:r123, the start of a hash, or a Message-ID
    #[arg(value_name = "REF")]
    reference: String,
    /// `patch` is the latest complete version for git am, with the reviews' trailers
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Jsonl,
    Mbox,
    Patch,
}

#[derive(Serialize)]
struct EntryJson<'a> {
    depth: usize,
    #[serde(flatten)]
    record: RecordJson<'a>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let record = resolve(&index, &self.reference)?;
        let thread = Thread::around(&index, &record)?;
        match self.format {
            Format::Text => {
                let out = context.pages();
                let text = tree(out.theme, &thread, &record);
                out.finish_with(text)?;
                Ok(Outcome::Success)
            }
            Format::Jsonl => print_json(&thread),
            Format::Mbox => export::mbox(&index, &in_reading_order(&thread)),
            Format::Patch => export::patches(&latest_patches(&thread, record)?),
        }
    }
}

fn print_json(thread: &Thread) -> Result<Outcome> {
    let mut out = Output::direct();
    for entry in &thread.entries {
        if let Some(position) = entry.record {
            out.write(json::line(&EntryJson {
                depth: entry.depth,
                record: RecordJson::head(&thread.records[position]),
            }))?;
        }
    }
    out.finish()?;
    Ok(Outcome::Success)
}

fn in_reading_order(thread: &Thread) -> Vec<Record> {
    thread
        .entries
        .iter()
        .filter_map(|entry| entry.record)
        .map(|position| thread.records[position].clone())
        .collect()
}

/// The patches of the latest complete posting, or just the record if it is of no series.
fn latest_patches(thread: &Thread, record: Record) -> Result<Vec<Record>> {
    let Some(latest) = thread.versions.last() else {
        return Ok(vec![record]);
    };
    let Some(complete) = thread.latest_complete() else {
        bail!(
            "no version of the series is complete: {}; \
             index the missing mail, or take single parts with `show`",
            label::posting(latest)
        );
    };
    if !latest.missing().is_empty() {
        messages::note(format!("passing over {}", label::posting(latest)));
    }
    messages::note(label::posting(complete));
    Ok(thread.reviewed_patches(complete))
}
