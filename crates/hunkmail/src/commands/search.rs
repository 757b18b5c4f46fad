//! `hunkmail search`: runs a query, and prints, counts or exports its hits.

use std::convert::identity;
use std::io::{self, Write};
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_history::{first_announcement, in_commit_order, resolve_threads, without_repeats};
use hunkmail_index::Index;
use hunkmail_parse::{Id, Record};
use hunkmail_query::engine::{Detail, Effort, Search, Sort};
use hunkmail_query::{FIELDS, Query};
use hunkmail_view::CappedBuffer;
use hunkmail_view::json::{self, RecordJson};

use crate::context::Context;
use crate::export;
use crate::limit::Limit;
use crate::outcome::Outcome;
use crate::query_arguments::{QueryArguments, report_no_match};
use crate::render::hit;
use crate::terminal::messages;
use crate::terminal::output::Output;
use crate::terminal::theme::Theme;
use crate::thread_hits::{self, Form};

const DEFAULT_LIMIT: usize = 20;
/// The most of one hit that is held in memory until its turn comes.
const MAX_RENDERED_BYTES: usize = 256 << 10;
const EXAMPLES: &str = "\
Examples:
  hunkmail search added:'->flags &' path:kernel/sched/
  hunkmail search author:'Ada Lind' date:2021-03..2021-06
  hunkmail search 'removed:/spin_(un)?lock/ NOT path:test/' -U 2
  hunkmail search introduced:kfree_rcu --sort oldest --limit 1
  hunkmail search project:lamp --format patch --sort oldest --limit 0 | git am";
const GRAMMAR: &str = "\
A term is a word, \"a phrase\", a prefix*, field:text, field:\"literal text\" or field:/regex/.
Combine terms with OR, NOT and ( ). Short names from lore.kernel.org are in brackets.";

#[derive(clap::Args)]
#[command(
    after_help = format!("{EXAMPLES}\n\n`--help` lists the fields."),
    after_long_help = long_help()
)]
pub struct Arguments {
    #[command(flatten)]
    query: QueryArguments,
    /// Stop after this many records; 0 for all [default: 20]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<Limit>,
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
    /// One row for each thread, with its number of hits; --limit and --count count threads
    #[arg(long, conflicts_with = "context")]
    threads: bool,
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

fn long_help() -> String {
    let mut help = format!("{GRAMMAR}\n\nFields:\n");
    for field in FIELDS {
        let name = format!("{}:", field.name);
        help += &format!("  {name:<12} {}", field.help);
        if !field.aliases.is_empty() {
            help += &format!(" [{}:]", field.aliases.join(": "));
        }
        help.push('\n');
    }
    format!("{help}\n{EXAMPLES}")
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let query = self.query.parse()?;
        let index = context.index()?;
        resolve_threads(&index, &query)?;
        let search = self.search(&query);

        let mut outcome = Outcome::Success;
        let effort = match self.format {
            _ if self.threads => self.print_threads(context, &index, &search)?,
            _ if self.count => print_count(&index, &search)?,
            Format::Text | Format::Oneline | Format::Hunks => {
                self.print(&index, &search, context.pages())?
            }
            Format::Jsonl => self.print(&index, &search, Output::direct())?,
            Format::Mbox => {
                let hits = Hits::of(&index, &search)?;
                outcome = export::mbox(&index, &hits.records)?;
                hits.effort
            }
            Format::Patch => {
                let hits = Hits::of(&index, &search)?;
                outcome = export::patches(&self.in_patch_order(hits.records))?;
                hits.effort
            }
        };

        if self.explain {
            explain(&index, &search, effort)?;
        }
        if self.should_mention_limit(effort) {
            messages::note(format!(
                "stopped at {DEFAULT_LIMIT} records; --limit 0 gives all"
            ));
        }
        if effort.hits == 0 {
            return Ok(report_no_match(&query));
        }
        Ok(outcome)
    }

    fn search<'a>(&self, query: &'a Query) -> Search<'a> {
        let sort = match self.sort {
            Order::Newest => Sort::Newest,
            Order::Oldest => Sort::Oldest,
            Order::Relevance => Sort::Relevance,
        };
        let detail = match self.format {
            Format::Oneline | Format::Mbox => Detail::Head,
            Format::Text | Format::Hunks | Format::Jsonl | Format::Patch => Detail::Whole,
        };
        let limit = self.limit.unwrap_or(Limit::AtMost(DEFAULT_LIMIT));
        Search {
            sort,
            detail,
            limit: limit.count(),
            ..Search::all(query)
        }
    }

    fn print_threads(&self, context: &Context, index: &Index, search: &Search) -> Result<Effort> {
        if self.count {
            let all = index.hits_by_thread(&Search {
                limit: None,
                ..*search
            })?;
            Output::direct().finish_with(format!("{}\n", all.rows.len()))?;
            return Ok(all.effort);
        }
        let (form, out) = match self.format {
            Format::Text | Format::Oneline => (Form::Text, context.pages()),
            Format::Jsonl => (Form::Json, Output::direct()),
            _ => bail!("--threads prints text, oneline or jsonl"),
        };
        let threads = index.hits_by_thread(search)?;
        thread_hits::print(index, &threads, form, out)?;
        if threads.is_cut && self.limit.is_none() && self.format == Format::Text {
            messages::note(format!(
                "stopped at {DEFAULT_LIMIT} threads; --limit 0 gives all"
            ));
        }
        Ok(threads.effort)
    }

    /// Hits are rendered on the search's threads, and written in order as they come.
    fn print(&self, index: &Index, search: &Search, mut out: Output) -> Result<Effort> {
        if self.format == Format::Hunks {
            out.theme.detect_background();
        }
        let theme = out.theme;
        let render = |record| self.render(index, theme, record, search.query);
        let mut written = Ok(());
        let effort = index.search(search, render, |rendered| {
            written = self.write_rendered(&mut out, rendered, search.query);
            match written {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        })?;
        written?;
        out.finish()?;
        Ok(effort)
    }

    fn render(
        &self,
        index: &Index,
        theme: Theme,
        record: Record,
        query: &Query,
    ) -> Result<Rendered> {
        let repeat_of = first_announcement(index, &record)?;
        let hit = Hit { record, repeat_of };
        let mut buffer = CappedBuffer::new(MAX_RENDERED_BYTES);
        match self.write_hit(&mut buffer, theme, &hit, query) {
            Ok(()) => Ok(Rendered::Text(buffer.into_bytes())),
            Err(_too_long) => Ok(Rendered::TooLong(Box::new(hit))),
        }
    }

    fn write_rendered(
        &self,
        out: &mut Output,
        rendered: Result<Rendered>,
        query: &Query,
    ) -> Result<()> {
        let theme = out.theme;
        match rendered? {
            Rendered::Text(text) => out.write(text)?,
            Rendered::TooLong(hit) => self.write_hit(out, theme, &hit, query)?,
        }
        Ok(())
    }

    fn write_hit(
        &self,
        sink: &mut impl Write,
        theme: Theme,
        hit: &Hit,
        query: &Query,
    ) -> io::Result<()> {
        let record = &hit.record;
        if self.format == Format::Jsonl {
            return json::write_line(sink, &RecordJson::hit(record, query, hit.repeat_of));
        }
        hit::headline(theme, record, Some(query), hit.repeat_of).write_to(sink)?;
        match (self.format, self.context) {
            (Format::Text, None) => hit::leading_lines(theme, record, query).write_to(sink)?,
            (Format::Text, Some(context)) => {
                hit::write_all_lines(sink, theme, record, query, context)?
            }
            (Format::Hunks, _) => hit::write_hunks(sink, theme, record, query)?,
            _ => return Ok(()),
        }
        sink.write_all(b"\n")
    }

    /// Patches apply only once each, and in the order of their commits, which dates may not give.
    fn in_patch_order(&self, records: Vec<Record>) -> Vec<Record> {
        if self.sort == Order::Relevance {
            return records;
        }
        let mut records = in_commit_order(without_repeats(records));
        if self.sort == Order::Newest {
            records.reverse();
        }
        records
    }

    /// Whether a limit that the user did not ask for may have hidden hits.
    fn should_mention_limit(&self, effort: Effort) -> bool {
        if self.count || self.limit.is_some() {
            return false;
        }
        let is_line_per_hit = matches!(self.format, Format::Jsonl | Format::Oneline);
        !is_line_per_hit && effort.is_cut
    }
}

struct Hit {
    record: Record,
    repeat_of: Option<Id>,
}

/// What a thread of the search makes of a hit.
enum Rendered {
    Text(Vec<u8>),
    /// It is rendered straight to the output, when its turn comes.
    TooLong(Box<Hit>),
}

/// All that a search found, for the formats that cannot be written hit by hit.
struct Hits {
    records: Vec<Record>,
    effort: Effort,
}

impl Hits {
    fn of(index: &Index, search: &Search) -> Result<Hits> {
        let mut records = Vec::new();
        let effort = index.search(search, identity, |record| {
            records.push(record);
            ControlFlow::Continue(())
        })?;
        Ok(Hits { records, effort })
    }
}

fn print_count(index: &Index, search: &Search) -> Result<Effort> {
    let effort = index.count(search)?;
    Output::direct().finish_with(format!("{}\n", effort.hits))?;
    Ok(effort)
}

fn explain(index: &Index, search: &Search, effort: Effort) -> Result<()> {
    messages::note(format!("query: {}", search.query));
    messages::note(format!("plan: {}", index.plan(search.query)));
    messages::note(format!(
        "{} records, {} candidates, {} examined, {} hits",
        index.record_count(),
        index.count_candidates(search)?,
        effort.examined,
        effort.hits
    ));
    Ok(())
}
