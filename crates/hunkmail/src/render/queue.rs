//! The queue as a table, with one line for each series.

use std::io;

use hunkmail_review::QueueRow;
use hunkmail_view::label;

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;
use crate::terminal::width;

const COLUMNS: [(&str, Look); 8] = [
    ("id", Look::Id),
    ("age", Look::Date),
    ("version", Look::Plain),
    ("open", Look::Plain),
    ("lines", Look::Faint),
    ("reviewed", Look::Plain),
    ("last word", Look::Person),
    ("waits for", Look::Title),
];
/// One long name would push every title to the right.
const WIDEST_COLUMN: usize = 20;

/// `now` is in seconds since 1970.
pub fn table(out: &mut Printer, rows: &[QueueRow], now: i64) -> io::Result<()> {
    let cells: Vec<_> = rows.iter().map(|row| cells_of(row, now)).collect();
    let mut widths = COLUMNS.map(|(heading, _)| heading.len());
    for line in &cells {
        for (widest, cell) in widths.iter_mut().zip(line) {
            *widest = width::of_text(cell).clamp(*widest, WIDEST_COLUMN);
        }
    }
    for ((heading, _), widest) in COLUMNS.iter().zip(widths) {
        out.push(Look::Faint, width::padded(heading, widest) + "  ");
    }
    out.push_line(Look::Faint, "series")?;
    for (row, line) in rows.iter().zip(&cells) {
        for (column, cell) in line.iter().enumerate() {
            let (_, look) = COLUMNS[column];
            out.push(look, width::padded(cell, widths[column]) + "  ");
        }
        out.push(Look::Person, format!("{}: ", label::author(&row.opening)));
        out.push(Look::Plain, label::title(&row.opening));
        if !row.posting.is_complete() {
            out.push(Look::Warning, " (incomplete)");
        }
        out.end_line()?;
    }
    Ok(())
}

fn cells_of(row: &QueueRow, now: i64) -> [String; COLUMNS.len()] {
    let (mut added, mut removed) = (0, 0);
    for file in row.open.iter().flat_map(|patch| &patch.files) {
        added += file.added;
        removed += file.removed;
    }
    let nack = if row.nacked_by.is_empty() {
        ""
    } else {
        " nack"
    };
    [
        row.opening.id.to_string(),
        row.opening
            .sent
            .map_or("?".into(), |sent| age(now - sent.timestamp())),
        row.posting.name().to_string(),
        format!("{}/{}", row.open.len(), row.posting.total),
        format!("+{added} -{removed}"),
        format!("{}{nack}", row.reviewed),
        row.last_reply.as_ref().map_or("-", label::author).into(),
        row.waits_for.name().into(),
    ]
}

fn age(seconds: i64) -> String {
    let hours = seconds.max(0) / 3600;
    match hours / 24 {
        0 => format!("{hours}h"),
        days @ 1..100 => format!("{days}d"),
        days @ 100..730 => format!("{}mo", days / 30),
        days => format!("{}y", days / 365),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_age_has_the_unit_that_suits_it() {
        for (hours, want) in [
            (-5, "0h"),
            (23, "23h"),
            (49, "2d"),
            (24 * 120, "4mo"),
            (24 * 800, "2y"),
        ] {
            assert_eq!(super::age(hours * 3600), want);
        }
    }
}
