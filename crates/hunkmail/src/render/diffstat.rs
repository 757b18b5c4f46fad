//! The diffstat: a line for each file, with a bar of its added and removed lines.

use std::io;

use hunkmail_parse::{File, Record};
use hunkmail_view::{ChangeSize, label};

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;
use crate::terminal::width;

/// The columns of a line besides its path, its count and its bar.
const MARGIN: usize = 6;
const MIN_BAR: usize = 6;
const MAX_BAR: usize = 50;

pub fn diffstat(out: &mut Printer, record: &Record) -> io::Result<()> {
    let Some(most) = record.files.iter().map(changed_lines).max() else {
        return Ok(());
    };
    let line_width = width::of_terminal();
    let path_widths = record.files.iter().map(|file| width::of_text(&file.path));
    let path_width = path_widths.max().unwrap_or(0).min(line_width * 2 / 3);
    let count_width = most.to_string().len();
    let room = line_width.saturating_sub(path_width + count_width + MARGIN);
    let scale = Scale {
        most,
        room: room.clamp(MIN_BAR, MAX_BAR) as u64,
    };

    out.end_line()?;
    for file in &record.files {
        let path = width::padded(&file.path, path_width);
        let count = changed_lines(file);
        let figure = ChangeSize::of([file]).figure(count);
        out.push(Look::Plain, format!(" {path} | {figure:>count_width$}"));
        if count > 0 {
            out.push(Look::Plain, " ");
            out.push(Look::Added, "+".repeat(scale.columns(file.added)));
            out.push(Look::Removed, "-".repeat(scale.columns(file.removed)));
        }
        let remarks = label::file_remarks(file);
        if !remarks.is_empty() {
            out.push(Look::Faint, format!(" ({})", remarks.join(", ")));
        }
        out.end_line()?;
    }
    out.push_line(Look::Plain, format!(" {}", label::totals(record)))
}

fn changed_lines(file: &File) -> u64 {
    file.added + file.removed
}

/// Fits the bar of the file with the `most` changed lines into `room` columns.
struct Scale {
    most: u64,
    room: u64,
}

impl Scale {
    fn columns(&self, lines: u64) -> usize {
        if self.most <= self.room {
            return lines as usize;
        }
        // Both halves of a bar are rounded up, which may cost a column each.
        (lines * (self.room - 2)).div_ceil(self.most) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_shrinks_to_fit_but_never_vanishes() {
        for (most, lines, columns) in [
            (10, 10, 10),
            (10, 3, 3),
            (1000, 1000, 8),
            (1000, 1, 1),
            (1000, 0, 0),
        ] {
            let scale = Scale { most, room: 10 };
            assert_eq!(scale.columns(lines), columns, "{lines} of {most}");
        }
    }
}
