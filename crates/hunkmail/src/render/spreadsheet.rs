//! Statistics as CSV, in which a name from mail stays text when a spreadsheet opens it.

use anyhow::Result;
use csv::{QuoteStyle, WriterBuilder};
use hunkmail_review::{PairRow, StatsRow};
use hunkmail_view::escape_controls;
use serde::Serialize;

pub fn table(rows: &[StatsRow]) -> Result<Vec<u8>> {
    let text_rows = rows.iter().map(|row| StatsRow {
        key: row.key.as_deref().map(text_cell),
        ..*row
    });
    below_header("key,records,added,removed", text_rows)
}

pub fn pair_table(rows: &[PairRow]) -> Result<Vec<u8>> {
    let text_rows = rows.iter().map(|row| PairRow {
        key: row.key.as_deref().map(text_cell),
        key2: row.key2.as_deref().map(text_cell),
        ..*row
    });
    below_header("key,key2,records,added,removed", text_rows)
}

fn below_header(header: &str, rows: impl Iterator<Item = impl Serialize>) -> Result<Vec<u8>> {
    // Quotes keep a semicolon in its cell where that is the spreadsheet's separator.
    let mut table = WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .has_headers(false)
        .from_writer(format!("{header}\n").into_bytes());
    for row in rows {
        table.serialize(row)?;
    }
    Ok(table.into_inner()?)
}

/// A leading apostrophe keeps a spreadsheet from running a name as a formula.
fn text_cell(name: &str) -> String {
    let is_formula = name.starts_with('\t') || name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula {
        format!("'{}", escape_controls(name))
    } else {
        escape_controls(name).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_be_a_formula_gets_an_apostrophe() {
        for (name, expected) in [
            ("Ada Lind", "Ada Lind"),
            ("ada@example.org", "ada@example.org"),
            ("=1+1", "'=1+1"),
            ("  +1", "'  +1"),
            ("-1", "'-1"),
            ("@SUM(A1)", "'@SUM(A1)"),
            ("\tAda", "'\tAda"),
        ] {
            assert_eq!(text_cell(name), expected);
        }
    }
}
