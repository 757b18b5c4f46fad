//! `hunkmail show`: one record, found by any of its names.

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_history::{evidence, links, resolve};
use hunkmail_query::Query;
use hunkmail_view::json::{self, RecordJson};

use crate::context::Context;
use crate::export;
use crate::outcome::Outcome;
use crate::render::diff::LayoutOptions;
use crate::render::record::RecordView;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail show d82a676
  hunkmail show polly:r303052 --side-by-side
  hunkmail show d82a676 added:untypedmem
  hunkmail show '<20240603.1@example.org>' --format patch | git am")]
pub struct Arguments {
    /// An id, r123, project:r123, the start of a hash, or a Message-ID
    #[arg(value_name = "REF")]
    reference: String,
    /// Search terms to mark
    #[arg(value_name = "QUERY")]
    marked: Vec<String>,
    /// `patch` is for git am; `raw` is the mail as its source holds it
    #[arg(long, default_value = "text")]
    format: Format,
    /// Stop after the diffstat
    #[arg(long)]
    stat: bool,
    #[command(flatten)]
    layout: LayoutOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Patch,
    Raw,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let query = Query::from_arguments(&self.marked, &[])?;
        let index = context.index()?;
        let record = resolve(&index, &self.reference)?;
        match self.format {
            Format::Text => {
                let view = RecordView {
                    links: &links(&index, &record)?,
                    evidence: &evidence(&index, &record)?,
                    query: Some(&query),
                    diff: if self.stat { None } else { Some(self.layout) },
                };
                let mut out = context.pages();
                view.write(&mut out, &record)?;
                out.finish()?;
            }
            Format::Json => {
                let links = links(&index, &record)?;
                let evidence = evidence(&index, &record)?;
                let json = RecordJson::linked(&record, &links).with_evidence(&evidence);
                let mut out = Output::direct();
                json::write_line(&mut out, &json)?;
                out.finish()?;
            }
            Format::Patch => return export::patches(&[record]),
            Format::Raw => {
                let mail = index.raw_mails(&[record]).remove(0)?;
                let mut out = Output::direct();
                out.write_mail(&mail)?;
                out.finish()?;
            }
        }
        Ok(Outcome::Success)
    }
}
