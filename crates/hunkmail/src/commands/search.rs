use std::fmt::Write;
use std::ops::ControlFlow;

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_history::{first_announcement, in_commit_order, without_repeats};
use hunkmail_index::{Detail, Effort, Index, Search, Sort};
use hunkmail_parse::Record;
use hunkmail_query::{FIELDS, Query};
use hunkmail_view::json::{self, RecordJson};

use super::QueryArguments;
use crate::context::Context;
use crate::render::diff::{DiffRenderer, Layout};
use crate::render::hit;
use crate::terminal::{Output, Theme, note};
use crate::{Outcome, export};

const DEFAULT_LIMIT: usize = 20;
const EXAMPLES: &str = "\
Examples:
  hunkmail search added:'->flags &' path:kernel/sched/
  hunkmail search author:'Ada Lind' date:2021-03..2021-06
  hunkmail search 'removed:/spin_(un)?lock/ NOT path:test/' -U 2
  hunkmail search introduced:kfree_rcu --sort oldest --limit 1
  hunkmail search project:lamp --format patch --sort oldest --limit 0 | git am";

#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n`--help` lists the fields."), after_long_help = format!("{}\n{EXAMPLES}", fields_help()))]
pub struct Arguments {
    #[command(flatten)]
    query: QueryArguments,
    /// Stop after this many records; 0 for all [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// The order of the records
    #[arg(long, default_value = "newest")]
    sort: Order,
    /// Print only the number of records that match
    #[arg(short, long)]
    count: bool,
    /// What to print of each record
    #[arg(long, default_value = "text")]
    format: Format,
    /// Show every matching line, with N lines around it
    #[arg(short = 'U', long = "unified", value_name = "N")]
    context: Option<usize>,
    /// Also report how the query was read, the plan, and how many candidates it left
    #[arg(long)]
    explain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Order {
    Newest,
    Oldest,
    Relevance,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Oneline,
    Hunks,
    Jsonl,
    Mbox,
    Patch,
}

fn fields_help() -> String {
    let mut help = String::from(
        "A term is a word, \"a phrase\", a prefix*, field:text, field:\"literal text\" or field:/regex/.\n\
         Combine terms with OR, NOT and ( ). Short names from lore.kernel.org are in brackets.\n\nFields:\n",
    );
    for field in FIELDS {
        let aliases = if field.aliases.is_empty() {
            String::new()
        } else {
            format!(" [{}:]", field.aliases.join(": "))
        };
        let _ = writeln!(
            help,
            "  {:<12} {}{aliases}",
            format!("{}:", field.name),
            field.help
        );
    }
    help
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let query = self.query.parse()?;
        let index = context.index()?;
        let search = Search {
            sort: match self.sort {
                Order::Newest => Sort::Newest,
                Order::Oldest => Sort::Oldest,
                Order::Relevance => Sort::Relevance,
            },
            limit: Some(self.limit.unwrap_or(DEFAULT_LIMIT)).filter(|limit| *limit > 0),
            detail: if matches!(self.format, Format::Oneline | Format::Mbox) {
                Detail::Head
            } else {
                Detail::Whole
            },
            ..Search::all(&query)
        };
        let (effort, outcome) = match self.format {
            _ if self.count => (print_count(&index, &search)?, Outcome::Success),
            Format::Mbox | Format::Patch => self.export(&index, &search)?,
            Format::Jsonl => (
                self.print(&index, &search, Output::direct())?,
                Outcome::Success,
            ),
            _ => (
                self.print(&index, &search, context.pages())?,
                Outcome::Success,
            ),
        };
        if self.explain {
            note(format_args!("query: {query}"));
            note(format_args!("plan: {}", Index::explain(&query)));
            let Effort {
                candidates,
                examined,
                hits,
            } = effort;
            note(format_args!(
                "{} records, {candidates} candidates, {examined} examined, {hits} hits",
                index.record_count()
            ));
        }
        let is_cut = !self.count
            && self.limit.is_none()
            && effort.hits == DEFAULT_LIMIT
            && effort.candidates > effort.hits;
        if is_cut && !matches!(self.format, Format::Jsonl | Format::Oneline) {
            note(format_args!(
                "stopped at {DEFAULT_LIMIT} records; --limit 0 gives all"
            ));
        }
        Ok(if effort.hits == 0 {
            super::no_match(&query)
        } else {
            outcome
        })
    }

    fn print(&self, index: &Index, search: &Search, mut out: Output) -> Result<Effort> {
        if self.format == Format::Hunks {
            out.theme.detect_background();
        }
        let theme = out.theme;
        let mut written = Ok(());
        let render = |record: Record| self.render(index, &theme, &record, search.query);
        let effort = index.search(search, render, |text| {
            written = text.and_then(|text| Ok(out.write(text)?));
            if written.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        written?;
        out.finish()?;
        Ok(effort)
    }

    fn render(
        &self,
        index: &Index,
        theme: &Theme,
        record: &Record,
        query: &Query,
    ) -> Result<Vec<u8>> {
        let repeat_of = first_announcement(index, record)?;
        let details = match self.format {
            Format::Jsonl => return Ok(json::line(&RecordJson::hit(record, query, repeat_of))),
            Format::Hunks => matching_hunks(theme, record, query) + "\n",
            Format::Text => hit::matching_lines(theme, record, query, self.context) + "\n",
            _ => String::new(),
        };
        Ok((hit::headline(theme, record, Some(query), repeat_of) + &details).into())
    }

    fn export(&self, index: &Index, search: &Search) -> Result<(Effort, Outcome)> {
        let mut records = Vec::new();
        let effort = index.search(search, std::convert::identity, |record| {
            records.push(record);
            ControlFlow::Continue(())
        })?;
        if self.format == Format::Mbox {
            return Ok((effort, export::mbox(index, &records)?));
        }
        if self.sort != Order::Relevance {
            records = in_commit_order(without_repeats(records));
        }
        if self.sort == Order::Newest {
            records.reverse();
        }
        Ok((effort, export::patches(&records)?))
    }
}

fn print_count(index: &Index, search: &Search) -> Result<Effort> {
    let effort = index.count(search)?;
    let mut out = Output::direct();
    out.write(format!("{}\n", effort.hits))?;
    out.finish()?;
    Ok(effort)
}

/// The hunks with a matching line. Where no line of a diff decided, those of the picked files.
fn matching_hunks(theme: &Theme, record: &Record, query: &Query) -> String {
    let places: std::collections::HashSet<_> = query
        .places(record)
        .iter()
        .filter_map(|place| Some((&place.file?.path, place.position.hunk)))
        .collect();
    let mut renderer = DiffRenderer::new(theme, Layout::default(), record, Some(query));
    if places.is_empty() {
        return query
            .picked_files(record)
            .into_iter()
            .map(|file| renderer.file(file, |_| true))
            .collect();
    }
    let files = record
        .files
        .iter()
        .filter(|file| (0..file.hunks.len()).any(|hunk| places.contains(&(&file.path, hunk))));
    files
        .map(|file| renderer.file(file, |hunk| places.contains(&(&file.path, hunk))))
        .collect()
}
