//! `hunkmail search`: runs a query, and prints, counts or exports its hits.

use std::collections::HashSet;
use std::convert::identity;
use std::io::{self, Write};
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hunkmail_answers::search::advice;
use hunkmail_archive::{Index, SearchName, Seen};
use hunkmail_commits::{first_announcement, resolve_threads, without_repeats};
use hunkmail_engine::{Detail, HitsByThread, Search, SearchCounts};
use hunkmail_parse::{Id, Record};
use hunkmail_query::Query;
use hunkmail_review::in_commit_order;
use hunkmail_view::json::{self, RecordJson};
use hunkmail_view::{CappedBuffer, HitOrder, label};
use hunkmail_words::count;

use crate::arguments::format;
use crate::arguments::limit::Limit;
use crate::arguments::query::QueryArguments;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render::mail_export::{self, PatchOptions};
use crate::render::thread_hits::{self, ThreadRowFormat};
use crate::render::{hit, vimgrep};
use crate::terminal::messages;
use crate::terminal::output::Output;
use crate::terminal::printer::Printer;
use crate::terminal::theme::Theme;

const DEFAULT_LIMIT: usize = 20;
/// The most of one hit that is held in memory until its turn comes.
const MAX_RENDERED_BYTES: usize = 64 << 10;
const EXAMPLES: &str = "\
Examples:
  hunkmail search added:'->flags &' path:kernel/sched/
  hunkmail search author:'Ada Lind' date:2021-03..2021-06
  hunkmail search 'removed:/spin_(un)?lock/ NOT path:test/' -U 2
  hunkmail search introduced:kfree_rcu --sort oldest --limit 1
  hunkmail search kind:patch path:src/horn --unseen horn
  hunkmail search project:lamp --format patch --sort oldest --limit 0 | git am";
const GRAMMAR: &str = "\
A term is a word, \"a phrase\", a prefix*, field:text, field:\"literal text\" or field:/regex/.
Combine terms with OR, NOT and ( ). Short names from lore.kernel.org are in brackets.";

#[derive(clap::Args)]
#[command(
    after_help = format!("{EXAMPLES}\n\n`--help` lists the fields."),
    after_long_help = long_help()
)]
pub struct SearchArguments {
    #[command(flatten)]
    query: QueryArguments,
    /// Stop after this many records; 0 for all [default: 20; with --unseen, all]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<Limit>,
    /// The order of the records
    #[arg(long, default_value = "newest", value_parser = order_parser())]
    sort: HitOrder,
    /// Print only the number of records that match
    #[arg(short, long)]
    count: bool,
    /// What to print of each record; `vimgrep` is path:line:column:text, for editors
    #[arg(long, default_value = "text", value_parser = format::parser::<SearchFormat>())]
    format: SearchFormat,
    /// With --format jsonl, add the message, the trailers and the hunks
    #[arg(long)]
    full: bool,
    /// Only the hits that no earlier search under this name has printed
    #[arg(long, value_name = "NAME")]
    unseen: Option<SearchName>,
    /// Show every matching line, with N lines around it
    #[arg(short = 'U', long = "unified", value_name = "N")]
    context: Option<usize>,
    /// One row for each thread, with its number of hits; --limit and --count count threads
    #[arg(long, conflicts_with = "context")]
    threads: bool,
    /// Also report how the query was read, the plan, and how many candidates it left
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    patch: PatchOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum SearchFormat {
    Text,
    Oneline,
    Hunks,
    Vimgrep,
    Json,
    Mbox,
    Patch,
}

fn order_parser() -> impl TypedValueParser<Value = HitOrder> {
    let names = PossibleValuesParser::new(HitOrder::ALL.map(HitOrder::name));
    names.map(|name| HitOrder::named(&name).unwrap_or_default())
}

fn long_help() -> String {
    format!(
        "{GRAMMAR}\n\nFields:\n{}\n{EXAMPLES}",
        label::query_fields()
    )
}

impl SearchArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        if self.full && self.format != SearchFormat::Json {
            bail!("--full needs --format jsonl");
        }
        let query = self.query.parse()?;
        let index = context.index()?;
        resolve_threads(&index, &query)?;
        let seen = match &self.unseen {
            Some(name) => Some(Seen::load(&index, name)?),
            None => None,
        };
        let search = Search {
            except: seen.as_ref().map(Seen::ids),
            ..self.search(&query)
        };

        let Printed {
            counts,
            ids,
            outcome,
        } = self.print_any_format(context, &index, &search)?;
        if self.explain {
            explain(&index, &search, counts)?;
        }
        if self.should_mention_limit(counts) {
            messages::note(format!(
                "stopped at {DEFAULT_LIMIT} records; --limit 0 gives all"
            ));
        }
        // cron mails whatever a job says, and most days have nothing new.
        if counts.hits > 0 || seen.is_none() {
            messages::notes(advice(&index, &query, counts.hits > 0));
        }
        if counts.hits == 0 {
            return Ok(Outcome::NoMatch);
        }
        // Only now has every hit reached the reader.
        if let Some(seen) = seen
            && outcome != Outcome::Failure
        {
            seen.save_with(&ids)?;
        }
        Ok(outcome)
    }

    fn print_any_format(
        &self,
        context: &Context,
        index: &Index,
        search: &Search,
    ) -> Result<Printed> {
        match self.format {
            _ if self.threads => self.print_threads(context, index, search),
            _ if self.count => Ok(Printed::of(print_count(index, search)?)),
            SearchFormat::Text | SearchFormat::Oneline | SearchFormat::Hunks => {
                self.print(index, search, self.pages(context))
            }
            SearchFormat::Vimgrep | SearchFormat::Json => {
                self.print(index, search, Output::direct())
            }
            SearchFormat::Mbox | SearchFormat::Patch => self.export(index, search),
        }
    }

    /// These formats cannot be written hit by hit.
    fn export(&self, index: &Index, search: &Search) -> Result<Printed> {
        let mut records = Vec::new();
        let counts = index.search(search, identity, |record| {
            records.push(record);
            ControlFlow::Continue(())
        })?;
        let ids = records.iter().map(|record| record.id).collect();
        let outcome = if self.format == SearchFormat::Mbox {
            mail_export::mbox(index, &records)?
        } else {
            mail_export::patches(index, &self.in_patch_order(index, records)?, self.patch)?
        };
        Ok(Printed {
            counts,
            ids,
            outcome,
        })
    }

    fn search<'a>(&self, query: &'a Query) -> Search<'a> {
        let detail = match self.format {
            SearchFormat::Oneline | SearchFormat::Mbox => Detail::Head,
            SearchFormat::Text
            | SearchFormat::Hunks
            | SearchFormat::Vimgrep
            | SearchFormat::Json
            | SearchFormat::Patch => Detail::Whole,
        };
        let limit = match self.limit {
            Some(limit) => limit,
            None if self.unseen.is_some() => Limit::All,
            None => Limit::AtMost(DEFAULT_LIMIT),
        };
        Search {
            sort: self.sort.sort(),
            detail,
            limit: limit.count(),
            ..Search::all(query)
        }
    }

    fn print_threads(&self, context: &Context, index: &Index, search: &Search) -> Result<Printed> {
        if self.count {
            let all = index.hits_by_thread(&Search {
                limit: None,
                ..*search
            })?;
            Output::direct().finish_with(format!("{}\n", all.rows.len()))?;
            return Ok(Printed::of(all.counts));
        }
        let (form, out) = match self.format {
            SearchFormat::Text | SearchFormat::Oneline => {
                (ThreadRowFormat::Text, self.pages(context))
            }
            SearchFormat::Json => (ThreadRowFormat::Json, Output::direct()),
            _ => bail!("--threads prints text, oneline or jsonl"),
        };
        let threads = index.hits_by_thread(search)?;
        thread_hits::print(index, &threads, form, out)?;
        if threads.is_cut && self.limit.is_none() && self.format == SearchFormat::Text {
            messages::note(format!(
                "stopped at {DEFAULT_LIMIT} threads; --limit 0 gives all"
            ));
        }
        let mut printed = Printed::of(threads.counts);
        if self.unseen.is_some() {
            printed.ids = hits_in(&threads, index, search)?;
        }
        Ok(printed)
    }

    /// A pager takes in more than its user reads, and all of that would count as seen.
    fn pages(&self, context: &Context) -> Output {
        match self.unseen {
            Some(_) => Output::unpaged(context.pages().theme),
            None => context.pages(),
        }
    }

    /// Hits are rendered on the search's threads, and written in order as they come.
    fn print(&self, index: &Index, search: &Search, mut out: Output) -> Result<Printed> {
        if self.format == SearchFormat::Hunks {
            out.theme.detect_background();
        }
        let theme = out.theme;
        let render = |record| self.render(index, theme, record, search.query);
        let mut ids = Vec::new();
        let mut write = |rendered: Result<Rendered>| {
            let rendered = rendered?;
            if self.unseen.is_some() {
                ids.push(rendered.id);
            }
            self.write_rendered(&mut out, index, rendered, search.query)
        };
        let mut written = Ok(());
        let counts = index.search(search, render, |rendered| {
            written = write(rendered);
            match written {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        })?;
        written?;
        out.finish()?;
        Ok(Printed {
            ids,
            ..Printed::of(counts)
        })
    }

    fn render(
        &self,
        index: &Index,
        theme: Theme,
        record: Record,
        query: &Query,
    ) -> Result<Rendered> {
        let repeat_of = first_announcement(index, &record)?;
        let mut buffer = CappedBuffer::new(MAX_RENDERED_BYTES);
        let fits = self
            .write_hit(&mut buffer, theme, &record, repeat_of, query)
            .is_ok();
        Ok(Rendered {
            id: record.id,
            repeat_of,
            text: fits.then(|| buffer.into_bytes()),
        })
    }

    fn write_rendered(
        &self,
        out: &mut Output,
        index: &Index,
        rendered: Rendered,
        query: &Query,
    ) -> Result<()> {
        let Rendered {
            id,
            repeat_of,
            text,
        } = rendered;
        if let Some(text) = text {
            return Ok(out.write(text)?);
        }
        let Some(record) = index.with_id(id, Detail::Whole)? else {
            bail!("the record {id} is not found by its id");
        };
        let theme = out.theme;
        Ok(self.write_hit(out, theme, &record, repeat_of, query)?)
    }

    fn write_hit(
        &self,
        sink: &mut impl Write,
        theme: Theme,
        record: &Record,
        repeat_of: Option<Id>,
        query: &Query,
    ) -> io::Result<()> {
        if self.full {
            return json::write_line(sink, &RecordJson::whole_hit(record, query, repeat_of));
        }
        if self.format == SearchFormat::Json {
            return json::write_line(sink, &RecordJson::hit(record, query, repeat_of));
        }
        let out = &mut Printer::new(theme, sink);
        if self.format == SearchFormat::Vimgrep {
            return vimgrep::write(out, record, query);
        }
        hit::headline(out, record, Some(query), repeat_of)?;
        match (self.format, self.context) {
            (SearchFormat::Text, None) => hit::leading_lines(out, record, query)?,
            (SearchFormat::Text, Some(lines)) => hit::write_all_lines(out, record, query, lines)?,
            (SearchFormat::Hunks, _) => hit::write_hunks(out, record, query)?,
            _ => return Ok(()),
        }
        out.end_line()
    }

    /// Patches apply only once each, and in the order of their commits, which dates may not give.
    fn in_patch_order(&self, index: &Index, records: Vec<Record>) -> Result<Vec<Record>> {
        if self.sort == HitOrder::Relevance {
            return Ok(records);
        }
        let mut records = in_commit_order(without_repeats(index, records)?);
        if self.sort == HitOrder::Newest {
            records.reverse();
        }
        Ok(records)
    }

    /// Whether a limit that the user did not ask for may have hidden hits.
    fn should_mention_limit(&self, counts: SearchCounts) -> bool {
        if self.count || self.limit.is_some() {
            return false;
        }
        let is_line_per_hit = matches!(self.format, SearchFormat::Json | SearchFormat::Oneline);
        (self.full || !is_line_per_hit) && counts.is_cut
    }
}

/// What a thread of the search makes of a hit.
struct Rendered {
    id: Id,
    repeat_of: Option<Id>,
    /// `None` if it is too long to wait in memory. It is loaded again when its turn comes.
    text: Option<Vec<u8>>,
}

/// What a search wrote.
struct Printed {
    counts: SearchCounts,
    /// The hits that count as seen, if the search has a name.
    ids: Vec<Id>,
    outcome: Outcome,
}

impl Printed {
    fn of(counts: SearchCounts) -> Printed {
        Printed {
            counts,
            ids: Vec::new(),
            outcome: Outcome::Success,
        }
    }
}

/// The hits that the rows of these threads stand for.
fn hits_in(threads: &HitsByThread, index: &Index, search: &Search) -> Result<Vec<Id>> {
    let listed: HashSet<Id> = threads.rows.iter().map(|row| row.thread).collect();
    let to_the_end = Search {
        limit: None,
        detail: Detail::Head,
        ..*search
    };
    let mut ids = Vec::new();
    index.search(&to_the_end, identity, |hit| {
        if hit.standing.is_some_and(|own| listed.contains(&own.thread)) {
            ids.push(hit.id);
        }
        ControlFlow::Continue(())
    })?;
    Ok(ids)
}

fn print_count(index: &Index, search: &Search) -> Result<SearchCounts> {
    let counts = index.count(search)?;
    Output::direct().finish_with(format!("{}\n", counts.hits))?;
    Ok(counts)
}

fn explain(index: &Index, search: &Search, counts: SearchCounts) -> Result<()> {
    messages::note(format!("query: {}", search.query));
    messages::note(format!("plan: {}", index.plan(search.query)?));
    messages::note(format!(
        "{}, {}, {} examined, {}",
        count(index.engine().record_counts()?.records, "record"),
        count(index.count_candidates(search)?, "candidate"),
        counts.examined,
        count(counts.hits, "hit")
    ));
    Ok(())
}
