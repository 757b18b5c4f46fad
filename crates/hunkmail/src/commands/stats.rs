//! `hunkmail stats`: a query's hits, added up by person, period, path, list, thread or state.

use std::io;

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_archive::Index;
use hunkmail_commits::resolve_threads;
use hunkmail_engine::{Detail, Search};
use hunkmail_facts::people::People;
use hunkmail_parse::Id;
use hunkmail_review::{Counting, Grouping, StatsRow, Tally, pair_rows};
use hunkmail_view::{json, label};
use hunkmail_words::first_few;
use serde::Serialize;

use crate::arguments::limit::Limit;
use crate::arguments::query::QueryArguments;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render::advice::{report_likely_typos, report_no_match};
use crate::render::chart::{chart, pair_chart};
use crate::render::spreadsheet;
use crate::terminal::messages;
use crate::terminal::output::Output;
use crate::terminal::printer::Printer;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail stats kind:commit path:kernel/sched/ --by author --limit 10
  hunkmail stats added:spin_lock --by year
  hunkmail stats path:kernel/sched/ since:1.year.ago --by reviewer
  hunkmail stats kind:patch --by state,year
  hunkmail stats --by path --format csv > paths.csv

One address is one person, unless it is a bot's or a list's, and so is one name. A .mailmap in the
archive's folder joins or parts them. A reviewer counts once for all versions of a change.")]
pub struct StatsArguments {
    #[command(flatten)]
    query: QueryArguments,
    /// What each row stands for: one key, or two with a comma between
    #[arg(
        long,
        default_value = "author",
        value_delimiter = ',',
        value_name = "KEY[,KEY]"
    )]
    by: Vec<By>,
    /// Stop after this many rows; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value = "0")]
    limit: Limit,
    /// How to print the rows
    #[arg(long, default_value = "text")]
    format: StatsFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum By {
    Author,
    Reviewer,
    Month,
    Year,
    Path,
    List,
    Thread,
    State,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum StatsFormat {
    Text,
    Jsonl,
    Csv,
}

impl By {
    fn grouping(self) -> Grouping {
        match self {
            By::Author => Grouping::Author,
            By::Reviewer => Grouping::Reviewer,
            By::Month => Grouping::Month,
            By::Year => Grouping::Year,
            By::Path => Grouping::Path,
            By::List => Grouping::List,
            By::Thread => Grouping::Thread,
            By::State => Grouping::State,
        }
    }
}

impl StatsArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let query = self.query.parse()?;
        let index = context.index()?;
        resolve_threads(&index, &query)?;
        for line in index.mailmap()?.skipped() {
            messages::skipped(line);
        }
        let search = Search::all(&query);
        let row_count = match self.by[..] {
            [by] => {
                let grouping = by.grouping();
                let tally = Tally::of(&index, &search, &[grouping], Counting::Changes)?;
                let mut rows = tally.top_rows(grouping, self.limit.count().unwrap_or(usize::MAX));
                self.add_titles(&index, by, rows.iter_mut().map(|row| &mut row.key))?;
                let count = self.print(context, &rows, chart, spreadsheet::table)?;
                if by == By::Author && self.format == StatsFormat::Text {
                    report_joined_addresses(index.people()?, &rows);
                }
                count
            }
            [first, second] if first != second => {
                let mut rows = pair_rows(&index, &search, [first.grouping(), second.grouping()])?;
                rows.truncate(self.limit.count().unwrap_or(usize::MAX));
                self.add_titles(&index, first, rows.iter_mut().map(|row| &mut row.key))?;
                self.add_titles(&index, second, rows.iter_mut().map(|row| &mut row.key2))?;
                self.print(context, &rows, pair_chart, spreadsheet::pair_table)?
            }
            _ => bail!("--by takes one key, or two different ones, as in --by author,year"),
        };
        if row_count == 0 {
            return Ok(report_no_match(&index, &query));
        }
        report_likely_typos(&query);
        Ok(Outcome::Success)
    }

    /// A thread's key is its id, which tells a reader nothing.
    fn add_titles<'a>(
        &self,
        index: &Index,
        by: By,
        keys: impl Iterator<Item = &'a mut Option<String>>,
    ) -> Result<()> {
        if by != By::Thread || self.format != StatsFormat::Text {
            return Ok(());
        }
        for key in keys.flatten() {
            let id: Id = key.parse()?;
            if let Some(first) = index.with_id(id, Detail::Head)? {
                *key = format!("{id} {}", label::title(&first));
            }
        }
        Ok(())
    }

    /// Returns how many rows it printed.
    fn print<R: Serialize>(
        &self,
        context: &Context,
        rows: &[R],
        as_chart: fn(&mut Printer, &[R]) -> io::Result<()>,
        as_csv: fn(&[R]) -> Result<Vec<u8>>,
    ) -> Result<usize> {
        match self.format {
            _ if rows.is_empty() => {}
            StatsFormat::Text => {
                let mut out = context.pages();
                as_chart(&mut out.printer(), rows)?;
                out.finish()?;
            }
            StatsFormat::Jsonl => {
                let mut out = Output::direct();
                for row in rows {
                    out.write(json::line(row))?;
                }
                out.finish()?;
            }
            StatsFormat::Csv => Output::direct().finish_with(as_csv(rows)?)?,
        }
        Ok(rows.len())
    }
}

/// Two people may have one name and never meet, which only the user can tell.
fn report_joined_addresses(people: &People, rows: &[StatsRow]) {
    let by_name = people.addresses_joined_by_name();
    let mut joined = Vec::new();
    for name in rows.iter().filter_map(|row| row.key.as_deref()) {
        if let Some(addresses) = by_name.get(name) {
            joined.push(format!("{name} ({})", first_few(addresses, 3)));
        }
    }
    if !joined.is_empty() {
        messages::note(format!("joined by name: {}", first_few(joined, 3)));
    }
}
