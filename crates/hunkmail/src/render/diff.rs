//! Diffs: as git prints them, with line numbers, or in two columns.

use std::io;

use hunkmail_parse::{File, Hunk, Status};
use hunkmail_query::Query;
use hunkmail_review::CommentPlace;
use hunkmail_view::{PaintLimits, PaintedLine, Painter, indexes_in_row, label, side_by_side};

use crate::render::comments::Commented;
use crate::render::wrap::WrappedLine;
use crate::terminal::printer::Printer;
use crate::terminal::theme::{Look, Theme};
use crate::terminal::width;

/// The columns around a line's text besides its numbers: spaces, the bar and the marker.
const MARGIN: usize = 4;
/// The text gets this many columns, however narrow the terminal is.
const MIN_ROOM: usize = 8;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct LayoutOptions {
    /// Show the old and the new lines in two columns
    #[arg(short = 's', long)]
    side_by_side: bool,
    /// Number the lines of diffs, as is the default with colours
    #[arg(long)]
    line_numbers: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum DiffLayout {
    Plain,
    Numbered,
    SideBySide,
}

/// Renders the diffs of one record.
pub struct DiffRenderer<'a> {
    commented: Commented<'a>,
    layout: DiffLayout,
    width: usize,
    painter: Painter<'a>,
}

impl<'a> DiffRenderer<'a> {
    pub fn new(
        theme: Theme,
        options: LayoutOptions,
        commented: Commented<'a>,
        query: Option<&'a Query>,
    ) -> DiffRenderer<'a> {
        let layout = if options.side_by_side {
            DiffLayout::SideBySide
        } else if options.line_numbers || theme.has_colours {
            DiffLayout::Numbered
        } else {
            DiffLayout::Plain
        };
        let limits = PaintLimits::of_a_terminal(theme.has_colours);
        DiffRenderer {
            commented,
            layout,
            width: width::of_terminal(),
            painter: Painter::new(commented.record, query, limits),
        }
    }

    pub fn whole_file(&mut self, out: &mut Printer, file: &'a File) -> io::Result<()> {
        self.hunks_of_file(out, file, 0..file.hunks.len())
    }

    /// The file's header and properties, with the hunks at these positions.
    pub fn hunks_of_file(
        &mut self,
        out: &mut Printer,
        file: &'a File,
        positions: impl IntoIterator<Item = usize>,
    ) -> io::Result<()> {
        out.end_line()?;
        if self.layout == DiffLayout::Plain {
            push_plain_header(out, file)?;
        } else {
            self.push_ruled_header(out, file)?;
        }
        let index = self.commented.record.files.element_offset(file);
        let index = index.expect("the file is the record's");
        self.commented.write_at(out, CommentPlace::at_file(index))?;
        let digits = digits_of_last_line(file);
        for position in positions {
            self.push_hunk(out, index, position, digits)?;
        }
        if let Some(properties) = &file.properties {
            for line in properties.lines() {
                out.push_line(Look::Faint, format!("# {line}"))?;
            }
        }
        Ok(())
    }

    fn push_ruled_header(&self, out: &mut Printer, file: &File) -> io::Result<()> {
        let remarks = label::file_remarks(file).join(", ");
        out.push(Look::Title, &file.path);
        out.push_line(Look::Warning, format!("  {remarks}").trim_end())?;
        out.push_line(Look::Faint, "─".repeat(self.width))
    }

    fn push_hunk(
        &mut self,
        out: &mut Printer,
        index: usize,
        position: usize,
        digits: usize,
    ) -> io::Result<()> {
        let commented = self.commented;
        let file = &commented.record.files[index];
        let place_of = |line| CommentPlace::at_line(index, position, line);
        let hunk = &file.hunks[position];
        out.push(Look::Date, hunk.range());
        out.push_line(Look::Plain, format!(" {}", hunk.heading).trim_end())?;
        let grid = Grid {
            width: self.width,
            digits,
        };
        match self.layout {
            DiffLayout::Plain => {
                for (at, line) in hunk.lines().enumerate() {
                    out.push_line(Look::Plain, format!("{}{}", line.marker, line.text))?;
                    commented.write_at(out, place_of(at))?;
                }
            }
            DiffLayout::Numbered => {
                for painted in self.painter.hunk(file, position).flatten() {
                    grid.push_numbered(out, &painted)?;
                    commented.write_at(out, place_of(painted.index))?;
                }
            }
            DiffLayout::SideBySide => {
                for stretch in self.painter.hunk(file, position) {
                    for [old, new] in side_by_side(&stretch) {
                        grid.push_row(out, old, new)?;
                        for at in indexes_in_row([old, new]) {
                            commented.write_at(out, place_of(at))?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

/// The columns in which a file's lines stand.
struct Grid {
    width: usize,
    /// Of a line number.
    digits: usize,
}

impl Grid {
    fn push_numbered(&self, out: &mut Printer, painted: &PaintedLine) -> io::Result<()> {
        let room = self
            .width
            .saturating_sub(2 * self.digits + MARGIN)
            .max(MIN_ROOM);
        // Only the first piece has numbers.
        let mut old_number = painted.line.old_number;
        let mut new_number = painted.line.new_number;
        let mut line = WrappedLine::new(painted.line.marker, &painted.spans, room);
        while !line.is_done() {
            let old = aligned(old_number.take(), self.digits);
            let new = aligned(new_number.take(), self.digits);
            out.push(Look::Faint, format!("{old} {new} │"));
            // A shade reaches the right edge only if there are spaces to carry it.
            line.push_piece(out, out.theme.is_shaded(painted.line.marker));
            out.end_line()?;
        }
        Ok(())
    }

    fn push_row(
        &self,
        out: &mut Printer,
        old: Option<&PaintedLine>,
        new: Option<&PaintedLine>,
    ) -> io::Result<()> {
        let half = self.width / 2;
        let room = half.saturating_sub(self.digits + MARGIN).max(MIN_ROOM);
        let mut numbers = [
            old.and_then(|old| old.line.old_number),
            new.and_then(|new| new.line.new_number),
        ];
        let mut cells = [old, new].map(|cell| {
            cell.map(|painted| WrappedLine::new(painted.line.marker, &painted.spans, room))
        });
        while cells.iter().flatten().any(|line| !line.is_done()) {
            for (number, cell) in numbers.iter_mut().zip(&mut cells) {
                let number = aligned(number.take(), self.digits);
                out.push(Look::Faint, format!("{number} │"));
                match cell {
                    Some(line) if !line.is_done() => line.push_piece(out, true),
                    // One more column stands for the marker.
                    _ => out.push(Look::Plain, " ".repeat(room + 1)),
                }
                out.push(Look::Plain, " ");
            }
            out.trim_final_spaces();
            out.end_line()?;
        }
        Ok(())
    }
}

fn push_plain_header(out: &mut Printer, file: &File) -> io::Result<()> {
    let remarks = label::file_remarks(file).join(", ");
    if !remarks.is_empty() {
        out.push_line(Look::Plain, format!("# {}: {remarks}", file.path))?;
    }
    if file.status == Status::Added {
        out.push_line(Look::Plain, "--- /dev/null")?;
    } else {
        let old_path = file.old_path.as_ref().unwrap_or(&file.path);
        out.push_line(Look::Plain, format!("--- a/{old_path}"))?;
    }
    if file.status == Status::Deleted {
        out.push_line(Look::Plain, "+++ /dev/null")?;
    } else {
        out.push_line(Look::Plain, format!("+++ b/{}", file.path))?;
    }
    Ok(())
}

/// How wide the file's line numbers are at most, so that all its hunks line up.
fn digits_of_last_line(file: &File) -> usize {
    let last_line = file.hunks.iter().map(end_of_hunk).max().unwrap_or(0);
    last_line.to_string().len()
}

fn end_of_hunk(hunk: &Hunk) -> u32 {
    let start = hunk.old_start.max(hunk.new_start);
    start.saturating_add(hunk.old_lines.max(hunk.new_lines))
}

fn aligned(number: Option<u32>, digits: usize) -> String {
    match number {
        Some(number) => format!("{number:>digits$}"),
        None => " ".repeat(digits),
    }
}
