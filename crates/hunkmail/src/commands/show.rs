use std::io;

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_history::{Link, links, resolve};
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_view::json::{self, RecordJson};

use crate::context::Context;
use crate::render::diff::{DiffRenderer, Layout};
use crate::render::{record, stat};
use crate::terminal::Output;
use crate::{Outcome, export};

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
    layout: Layout,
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
        let mut out = if matches!(self.format, Format::Text) {
            context.pages()
        } else {
            Output::direct()
        };
        match self.format {
            Format::Text => {
                let view = View {
                    links: &links(&index, &record)?,
                    query: Some(&query),
                    layout: (!self.stat).then_some(self.layout),
                };
                view.write(&mut out, &record)?
            }
            Format::Json => out.write(json::line(&RecordJson::linked(
                &record,
                &links(&index, &record)?,
            )))?,
            Format::Patch => return export::patches(&[record]),
            Format::Raw => out.write_mail(&index.raw_mails(&[record]).remove(0)?)?,
        }
        out.finish()?;
        Ok(Outcome::Success)
    }
}

/// How `show`, `log` and `parse` print a whole record.
pub struct View<'a> {
    pub links: &'a [Link],
    pub query: Option<&'a Query>,
    /// `None` leaves the diff out.
    pub layout: Option<Layout>,
}

impl View<'_> {
    pub fn write(&self, out: &mut Output, shown: &Record) -> io::Result<()> {
        // The terminal must be asked before the pager takes it over.
        if self.layout.is_some() {
            out.theme.detect_background();
        }
        let theme = out.theme;
        out.write(record::header(&theme, shown, self.links))?;
        out.write(record::message(&theme, shown, self.query))?;
        out.write(stat::diffstat(&theme, shown, Output::width()))?;
        let Some(layout) = self.layout else {
            return Ok(());
        };
        let mut renderer = DiffRenderer::new(&theme, layout, shown, self.query);
        let mut files = shown
            .files
            .iter()
            .filter(|file| !file.hunks.is_empty() || file.properties.is_some());
        files.try_for_each(|file| out.write(renderer.file(file, |_| true)))
    }
}
