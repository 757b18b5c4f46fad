//! The queue as a table, with one line for each series.

use std::io;

use hunkmail_review::QueueRow;
use hunkmail_view::{ChangeSize, label};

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
    let size = ChangeSize::of(row.open.iter().flat_map(|patch| &patch.files));
    let nack = if row.nacked_by.is_empty() {
        ""
    } else {
        " nack"
    };
    [
        row.opening.id.to_string(),
        row.opening
            .sent
            .map_or("?".into(), |sent| label::age(now - sent.timestamp())),
        row.posting.name().to_string(),
        format!("{}/{}", row.open.len(), row.posting.total),
        format!(
            "+{} -{}",
            size.figure(size.added),
            size.figure(size.removed)
        ),
        format!("{}{nack}", row.reviewed),
        row.last_reply.as_ref().map_or("-", label::author).into(),
        row.waits_for.name().into(),
    ]
}
