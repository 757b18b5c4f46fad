use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_history::{Thread, resolve};
use hunkmail_parse::Record;
use hunkmail_view::json::{self, RecordJson};
use hunkmail_view::label;

use crate::context::Context;
use crate::terminal::{Look, Output, Theme, note};
use crate::{Outcome, export};

/// Deeper replies are drawn at this depth, so that a long argument still fits.
const MAX_INDENT: usize = 24;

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

#[derive(serde::Serialize)]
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
        let present = || {
            thread
                .entries
                .iter()
                .filter_map(|entry| Some((entry.depth, &thread.records[entry.record?])))
        };
        let mut out = if matches!(self.format, Format::Text) {
            context.pages()
        } else {
            Output::direct()
        };
        match self.format {
            Format::Text => out.write(tree(&out.theme, &thread, &record))?,
            Format::Jsonl => present().try_for_each(|(depth, record)| {
                out.write(json::line(&EntryJson {
                    depth,
                    record: RecordJson::head(record),
                }))
            })?,
            Format::Mbox => {
                return export::mbox(
                    &index,
                    &present()
                        .map(|(_, record)| record.clone())
                        .collect::<Vec<_>>(),
                );
            }
            Format::Patch => return export::patches(&latest_patches(&thread, &record)?),
        }
        out.finish()?;
        Ok(Outcome::Success)
    }
}

fn latest_patches(thread: &Thread, record: &Record) -> Result<Vec<Record>> {
    let Some(latest) = thread.versions.last() else {
        return Ok(vec![record.clone()]);
    };
    let Some(complete) = thread.latest_complete() else {
        bail!(
            "no version of the series is complete: {}; index the missing mail, or take single parts with `show`",
            label::posting(latest)
        );
    };
    if !latest.missing().is_empty() {
        note(format_args!("passing over {}", label::posting(latest)));
    }
    note(label::posting(complete));
    Ok(thread.reviewed_patches(complete))
}

fn tree(theme: &Theme, thread: &Thread, asked: &Record) -> String {
    let mut out = String::new();
    let mut rails: Vec<&str> = Vec::new();
    for entry in &thread.entries {
        let record = entry.record.map(|at| &thread.records[at]);
        theme.push(
            &mut out,
            Look::Id,
            record.map_or(" ".repeat(16), |record| record.id.to_string()),
        );
        out.push(if record.is_some_and(|record| record.id == asked.id) {
            '*'
        } else {
            ' '
        });
        theme.push(
            &mut out,
            Look::Date,
            format!("{:<11}", record.map(label::day).unwrap_or_default()),
        );
        rails.truncate(entry.depth.saturating_sub(1));
        if entry.depth > 0 {
            theme.push(
                &mut out,
                Look::Faint,
                rails[..rails.len().min(MAX_INDENT)].concat()
                    + if entry.is_last { "└─" } else { "├─" },
            );
            rails.push(if entry.is_last { "  " } else { "│ " });
        }
        let Some(record) = record else {
            theme.push_line(
                &mut out,
                Look::Faint,
                format!(
                    "<{}> is not in the archive",
                    entry.missing_id.as_deref().unwrap_or_default()
                ),
            );
            continue;
        };
        theme.push(
            &mut out,
            Look::Person,
            format!("{}: ", label::author(record)),
        );
        theme.push(&mut out, Look::Plain, label::title(record));
        let nature = label::nature(record);
        theme.push_line(
            &mut out,
            Look::Faint,
            if nature == "mail" {
                String::new()
            } else {
                format!(" ({nature})")
            },
        );
    }
    out.push_str(if thread.versions.is_empty() { "" } else { "\n" });
    for posting in &thread.versions {
        theme.push_line(
            &mut out,
            if posting.missing().is_empty() {
                Look::Plain
            } else {
                Look::Warning
            },
            label::posting(posting),
        );
    }
    out
}
