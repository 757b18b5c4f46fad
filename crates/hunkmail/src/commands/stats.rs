use anyhow::Result;
use clap::ValueEnum;
use hunkmail_history::{Grouping, Row, Tally};
use hunkmail_index::Search;
use hunkmail_view::{harmless, json};
use unicode_width::UnicodeWidthStr;

use super::QueryArguments;
use crate::Outcome;
use crate::context::Context;
use crate::terminal::{Look, Output, Theme};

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
    #[arg(short = 'n', long, value_name = "N", default_value_t = 0)]
    limit: usize,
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

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let query = self.query.parse()?;
        let mut rows = Tally::of(&context.index()?, &Search::all(&query))?.rows(match self.by {
            By::Author => Grouping::Author,
            By::Month => Grouping::Month,
            By::Year => Grouping::Year,
            By::Path => Grouping::Path,
            By::List => Grouping::List,
        });
        if rows.is_empty() {
            return Ok(super::no_match(&query));
        }
        rows.truncate(if self.limit == 0 {
            usize::MAX
        } else {
            self.limit
        });
        let mut out = if matches!(self.format, Format::Text) {
            context.pages()
        } else {
            Output::direct()
        };
        match self.format {
            Format::Text => out.write(chart(&out.theme, &rows))?,
            Format::Jsonl => rows.iter().try_for_each(|row| out.write(json::line(row)))?,
            Format::Csv => out.write(spreadsheet(rows)?)?,
        }
        out.finish()?;
        Ok(Outcome::Success)
    }
}

fn chart(theme: &Theme, rows: &[Row]) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let keys: Vec<_> = rows
        .iter()
        .map(|row| harmless(row.key.as_deref().unwrap_or("(unknown)")))
        .collect();
    let width = Output::width();
    let key_width = keys
        .iter()
        .map(|key| key.width())
        .max()
        .unwrap_or(0)
        .min(width / 2);
    let room = width.saturating_sub(key_width + 30).clamp(4, 40) as u64;
    let most = rows.iter().map(|row| row.records).max().unwrap_or(1);
    let mut out = String::new();
    theme.push_line(
        &mut out,
        Look::Faint,
        format!(
            "{:key_width$} {:>8} {:>9} {:>9}",
            "", "records", "added", "removed"
        ),
    );
    for (row, key) in rows.iter().zip(keys) {
        let padding = " ".repeat(key_width.saturating_sub(key.width()));
        theme.push(
            &mut out,
            Look::Plain,
            format!("{key}{padding} {:>8}", row.records),
        );
        theme.push(
            &mut out,
            Look::Added,
            format!(" {:>9}", format!("+{}", row.added)),
        );
        theme.push(
            &mut out,
            Look::Removed,
            format!(" {:>9}", format!("-{}", row.removed)),
        );
        let eighths = (row.records * room * 8).div_ceil(most) as usize;
        theme.push_line(
            &mut out,
            Look::Date,
            format!(" {}{}", "█".repeat(eighths / 8), EIGHTHS[eighths % 8]),
        );
    }
    out
}

/// A leading apostrophe keeps a spreadsheet from running a name as a formula.
fn spreadsheet(rows: Vec<Row>) -> Result<Vec<u8>> {
    let as_text = |key: String| {
        let is_formula =
            key.starts_with('\t') || key.trim_start().starts_with(['=', '+', '-', '@']);
        format!("{}{}", if is_formula { "'" } else { "" }, harmless(&key))
    };
    // Quotes keep a semicolon in its cell where that is the spreadsheet's separator.
    let mut table = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .has_headers(false)
        .from_writer(b"key,records,added,removed\n".to_vec());
    for row in rows {
        table.serialize(Row {
            key: row.key.map(as_text),
            ..row
        })?;
    }
    Ok(table.into_inner()?)
}
