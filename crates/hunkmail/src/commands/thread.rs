//! `hunkmail thread`: the discussion around a record, or the series that it is about.

use std::slice;

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_answers::reference::record_in_thread;
use hunkmail_answers::thread::NamedThread;
use hunkmail_parse::Record;
use hunkmail_review::{Series, Thread};
use hunkmail_view::{json, outline};

use crate::arguments::format;
use crate::arguments::versions::VersionOptions;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render::discussion;
use crate::render::mail_export;
use crate::render::thread::tree;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail thread '<20240603.1@example.org>'
  hunkmail thread 8c1f0a2b3c4d5e6f --format patch | git am")]
pub struct ThreadArguments {
    /// An id, r123, project:r123, the start of a hash, a Message-ID, or a review: '#123', D123
    #[arg(value_name = "REF")]
    reference: String,
    /// `patch` is the latest complete version for git am, with the reviews' trailers
    #[arg(long, default_value = "text", value_parser = format::parser::<ThreadFormat>())]
    format: ThreadFormat,
    /// Add the text of each mail. As text, long quotations are folded.
    #[arg(long)]
    bodies: bool,
    #[command(flatten)]
    version: VersionOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ThreadFormat {
    Text,
    Json,
    Mbox,
    Patch,
}

impl ThreadArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        if self.version.are_given() && self.format != ThreadFormat::Patch {
            bail!("--use-version and --partial choose what to export; add --format patch");
        }
        let index = context.index()?;
        let record = record_in_thread(&index, &self.reference)?;
        let named = NamedThread::around(&index, record)?;
        let NamedThread { record, thread } = &named;
        match self.format {
            ThreadFormat::Text => {
                let mut out = context.pages();
                tree(&mut out.printer(), thread, record)?;
                if self.bodies {
                    discussion::write(&mut out.printer(), thread)?;
                }
                out.finish()?;
                Ok(Outcome::Success)
            }
            ThreadFormat::Json => {
                let mut out = Output::direct();
                for entry in named.json(self.bodies) {
                    json::write_line(&mut out, &entry)?;
                }
                out.finish()?;
                Ok(Outcome::Success)
            }
            ThreadFormat::Mbox => mail_export::mbox(&index, &in_reading_order(thread)),
            ThreadFormat::Patch => match Series::of(thread) {
                Some(series) if !thread.is_of_commit => self.version.export(&index, &series),
                _ => mail_export::patches(&index, slice::from_ref(record), self.version.patch),
            },
        }
    }
}

fn in_reading_order(thread: &Thread) -> Vec<Record> {
    outline(thread).iter().map(|row| row.mail.clone()).collect()
}
