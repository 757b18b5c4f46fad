//! `hunkmail show`: records, found by any of their names.

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_answers::reference;
use hunkmail_answers::show::ShownRecord;
use hunkmail_archive::Index;
use hunkmail_commits::{Error as HistoryError, resolve};
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_view::json;

use crate::arguments::format;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render::diff::LayoutOptions;
use crate::render::mail_export::{self, PatchOptions};
use crate::render::record::RecordView;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail show d82a676
  hunkmail show r41 r42 --stat
  hunkmail show polly:r303052 --side-by-side
  hunkmail show 8c1f0a2b3c4d5e6f --comments
  hunkmail show d82a676 added:untypedmem
  hunkmail show '<20240603.1@example.org>' --format patch | git am")]
pub struct ShowArguments {
    /// An id, r123, project:r123, the start of a hash, a tag or branch, a Message-ID, or a review: '#123', D123
    #[arg(value_name = "REF")]
    reference: String,
    /// Further records to show, and search terms to mark
    #[arg(value_name = "REF|QUERY")]
    further: Vec<String>,
    /// `patch` is for git am; `raw` is the mail as its source holds it
    #[arg(long, default_value = "text", value_parser = format::parser::<ShowFormat>())]
    format: ShowFormat,
    /// Leave the diff out
    #[arg(long)]
    stat: bool,
    /// Put the review's comments at their lines. A commit has those on every version of its patch
    #[arg(long)]
    comments: bool,
    #[command(flatten)]
    layout: LayoutOptions,
    #[command(flatten)]
    patch: PatchOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum ShowFormat {
    Text,
    Json,
    Patch,
    Raw,
}

impl ShowArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let mut records = vec![reference::record(&index, &self.reference)?];
        let mut marked = Vec::new();
        for argument in &self.further {
            match further_record(&index, argument, &records[0])? {
                Some(record) => records.push(record),
                None => marked.push(argument.clone()),
            }
        }
        let query = Query::from_arguments(&marked, &[])?;
        match self.format {
            ShowFormat::Text => self.print_text(context, &index, &records, &query)?,
            ShowFormat::Json => self.print_json(&index, &records)?,
            _ if self.comments => bail!("--comments prints text or json"),
            ShowFormat::Patch => return mail_export::patches(&index, &records, self.patch),
            ShowFormat::Raw if records.len() > 1 => return mail_export::mbox(&index, &records),
            ShowFormat::Raw => {
                let mail = index.raw_mails(&records).remove(0)?;
                let mut out = Output::direct();
                out.write_mail(&mail)?;
                out.finish()?;
            }
        }
        Ok(Outcome::Success)
    }

    fn print_text(
        &self,
        context: &Context,
        index: &Index,
        records: &[Record],
        query: &Query,
    ) -> Result<()> {
        let mut out = context.pages();
        for (position, record) in records.iter().enumerate() {
            if position > 0 {
                out.write("\n")?;
            }
            let shown = ShownRecord::of(index, record, self.comments)?;
            let comments = shown.comments();
            if comments
                .as_ref()
                .is_some_and(|it| it.conversations.is_empty())
            {
                messages::note(format!("no comments on {}", record.id));
            }
            let view = RecordView {
                comments: comments.as_ref(),
                links: &shown.links,
                evidence: &shown.evidence,
                query: Some(query),
                diff: if self.stat { None } else { Some(self.layout) },
            };
            view.write(&mut out, record)?;
        }
        Ok(out.finish()?)
    }

    fn print_json(&self, index: &Index, records: &[Record]) -> Result<()> {
        let mut out = Output::direct();
        for record in records {
            let shown = ShownRecord::of(index, record, self.comments)?;
            json::write_line(&mut out, &shown.json(shown.comments().as_ref()))?;
        }
        Ok(out.finish()?)
    }
}

/// The record that a further argument names, unless that is a search term.
///
/// `8250` may be either. It is a term if the first record has it. `r42` and `6d337ea` are names if
/// the archive knows them, and an error if neither it nor the first record does.
fn further_record(index: &Index, argument: &str, first: &Record) -> Result<Option<Record>> {
    let query = Query::from_arguments(&[argument.into()], &[]).ok();
    let is_name = query.as_ref().is_some_and(Query::is_name);
    let is_in_first = query.is_some_and(|query| query.matches(first));
    if is_in_first && !is_name {
        return Ok(None);
    }
    match resolve(index, argument) {
        Ok(record) => Ok(Some(record)),
        Err(HistoryError::NotFound(_)) if is_in_first || !is_name => Ok(None),
        Err(error) => Err(error.into()),
    }
}
