//! Statistics as a table, with a bar for each row's records.

use std::io;

use hunkmail_review::{PairRow, StatsRow};

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;
use crate::terminal::width;

/// The three columns of numbers, with the spaces around them.
const NUMBERS_WIDTH: usize = 30;
const MIN_BAR: usize = 4;
const MAX_BAR: usize = 40;
/// The end of a bar, by the eighths of a column that it fills.
const PARTIAL_BLOCKS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub fn chart(out: &mut Printer, rows: &[StatsRow]) -> io::Result<()> {
    let line_width = width::of_terminal();
    let name_widths = rows.iter().map(|row| width::of_text(name(row)));
    let name_width = name_widths.max().unwrap_or(0).min(line_width / 2);
    let room = line_width.saturating_sub(name_width + NUMBERS_WIDTH);
    let room = room.clamp(MIN_BAR, MAX_BAR);
    let most = rows.iter().map(|row| row.records).max().unwrap_or(1);

    let heading = format!(
        "{:name_width$} {:>8} {:>9} {:>9}",
        "", "records", "added", "removed"
    );
    out.push_line(Look::Faint, heading)?;
    for row in rows {
        let name = width::padded(name(row), name_width);
        let added = format!("+{}", row.added);
        let removed = format!("-{}", row.removed);
        out.push(Look::Plain, format!("{name} {:>8}", row.records));
        out.push(Look::Added, format!(" {added:>9}"));
        out.push(Look::Removed, format!(" {removed:>9}"));
        out.push_line(Look::Date, format!(" {}", bar(row.records, most, room)))?;
    }
    Ok(())
}

/// The two keys stand side by side, in the place of one.
pub fn pair_chart(out: &mut Printer, rows: &[PairRow]) -> io::Result<()> {
    let first_widths = rows.iter().map(|row| width::of_text(shown(&row.key)));
    let first_width = first_widths
        .max()
        .unwrap_or(0)
        .min(width::of_terminal() / 4);
    let joined = rows.iter().map(|row| {
        let first = width::padded(shown(&row.key), first_width);
        StatsRow {
            key: Some(format!("{first}  {}", shown(&row.key2))),
            records: row.records,
            added: row.added,
            removed: row.removed,
        }
    });
    chart(out, &joined.collect::<Vec<_>>())
}

fn name(row: &StatsRow) -> &str {
    shown(&row.key)
}

fn shown(key: &Option<String>) -> &str {
    key.as_deref().unwrap_or("(unknown)")
}

/// The bar of `most` records fills `room` columns.
fn bar(records: u64, most: u64, room: usize) -> String {
    let eighths = (records * room as u64 * 8).div_ceil(most) as usize;
    "█".repeat(eighths / 8) + PARTIAL_BLOCKS[eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_is_rounded_up_to_an_eighth() {
        for (records, expected) in [(800, "████"), (300, "█▌"), (1, "▏"), (0, "")] {
            assert_eq!(bar(records, 800, 4), expected);
        }
    }
}
