//! `hunkmail stats`: a query's hits, added up by person, period, path, list, thread or state.

use std::io;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hunkmail_answers::search::advice;
use hunkmail_answers::stats::{KEYS, StatsTable, key_named};
use hunkmail_archive::Index;
use hunkmail_commits::resolve_threads;
use hunkmail_engine::Detail;
use hunkmail_facts::people::People;
use hunkmail_parse::Id;
use hunkmail_review::{Grouping, StatsRow};
use hunkmail_view::{json, label};
use hunkmail_words::first_few;
use serde::Serialize;

use crate::arguments::format;
use crate::arguments::limit::Limit;
use crate::arguments::query::QueryArguments;
use crate::context::Context;
use crate::outcome::Outcome;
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
        value_name = "KEY[,KEY]",
        value_parser = PossibleValuesParser::new(KEYS.map(|(name, _)| name)).try_map(|name| key_named(&name))
    )]
    by: Vec<Grouping>,
    /// Stop after this many rows; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value = "0")]
    limit: Limit,
    /// How to print the rows
    #[arg(long, default_value = "text", value_parser = format::parser::<StatsFormat>())]
    format: StatsFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum StatsFormat {
    Text,
    Json,
    Csv,
}

impl StatsArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let query = self.query.parse()?;
        let index = context.index()?;
        resolve_threads(&index, &query)?;
        for line in index.mailmap()?.skipped() {
            messages::skipped(line);
        }
        let limit = self.limit.count().unwrap_or(usize::MAX);
        let table = StatsTable::of(&index, &query, &self.by, limit)?;
        if table.is_empty() {
            messages::notes(advice(&index, &query, false));
            return Ok(Outcome::NoMatch);
        }
        match table {
            StatsTable::Rows(mut rows) => {
                self.add_titles(&index, self.by[0], rows.iter_mut().map(|row| &mut row.key))?;
                self.print(context, &rows, chart, spreadsheet::table)?;
                if self.by[0] == Grouping::Author && self.format == StatsFormat::Text {
                    report_joined_addresses(index.people()?, &rows);
                }
            }
            StatsTable::Pairs(mut rows) => {
                self.add_titles(&index, self.by[0], rows.iter_mut().map(|row| &mut row.key))?;
                self.add_titles(&index, self.by[1], rows.iter_mut().map(|row| &mut row.key2))?;
                self.print(context, &rows, pair_chart, spreadsheet::pair_table)?;
            }
        }
        messages::notes(advice(&index, &query, true));
        Ok(Outcome::Success)
    }

    /// A thread's key is its id, which tells a reader nothing.
    fn add_titles<'a>(
        &self,
        index: &Index,
        by: Grouping,
        keys: impl Iterator<Item = &'a mut Option<String>>,
    ) -> Result<()> {
        if by != Grouping::Thread || self.format != StatsFormat::Text {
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

    fn print<R: Serialize>(
        &self,
        context: &Context,
        rows: &[R],
        as_chart: fn(&mut Printer, &[R]) -> io::Result<()>,
        as_csv: fn(&[R]) -> Result<Vec<u8>>,
    ) -> Result<()> {
        match self.format {
            StatsFormat::Text => {
                let mut out = context.pages();
                as_chart(&mut out.printer(), rows)?;
                out.finish()?;
            }
            StatsFormat::Json => {
                let mut out = Output::direct();
                for row in rows {
                    out.write(json::line(row))?;
                }
                out.finish()?;
            }
            StatsFormat::Csv => Output::direct().finish_with(as_csv(rows)?)?,
        }
        Ok(())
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
