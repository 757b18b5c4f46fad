//! `hunkmail stats`: a query's hits, added up by author, period, path or list.

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_history::{Grouping, Mailmap, Tally, resolve_threads};
use hunkmail_query::engine::Search;
use hunkmail_view::json;

use crate::context::Context;
use crate::limit::Limit;
use crate::outcome::Outcome;
use crate::query_arguments::{QueryArguments, report_no_match};
use crate::render::chart::chart;
use crate::spreadsheet;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail stats kind:commit path:kernel/sched/ --by author --limit 10
  hunkmail stats added:spin_lock --by year
  hunkmail stats --by path --format csv > paths.csv

A .mailmap in the archive's folder merges one person's names, addresses and logins.")]
pub struct Arguments {
    #[command(flatten)]
    query: QueryArguments,
    /// What each row stands for
    #[arg(long, default_value = "author")]
    by: By,
    /// Stop after this many rows; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value = "0")]
    limit: Limit,
    /// How to print the rows
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Author,
    Month,
    Year,
    Path,
    List,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Jsonl,
    Csv,
}

impl By {
    fn grouping(self) -> Grouping {
        match self {
            By::Author => Grouping::Author,
            By::Month => Grouping::Month,
            By::Year => Grouping::Year,
            By::Path => Grouping::Path,
            By::List => Grouping::List,
        }
    }
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let query = self.query.parse()?;
        let index = context.index()?;
        resolve_threads(&index, &query)?;
        let mailmap = Mailmap::read(&index.archive().mailmap_files())?;
        let grouping = self.by.grouping();
        let tally = Tally::of(&index, &Search::all(&query), &[grouping], &mailmap)?;
        let all_rows = tally.rows(grouping);
        if all_rows.is_empty() {
            return Ok(report_no_match(&query));
        }

        let rows = self.limit.apply(&all_rows);
        match self.format {
            Format::Text => {
                let out = context.pages();
                let text = chart(out.theme, rows);
                out.finish_with(text)?;
            }
            Format::Jsonl => {
                let mut out = Output::direct();
                for row in rows {
                    out.write(json::line(row))?;
                }
                out.finish()?;
            }
            Format::Csv => Output::direct().finish_with(spreadsheet::table(rows)?)?,
        }
        Ok(Outcome::Success)
    }
}
