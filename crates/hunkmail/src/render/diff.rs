//! Diffs: as git prints them, with line numbers, or in two columns.

use std::io::{self, Write};

use hunkmail_parse::{File, Hunk, Record, Status};
use hunkmail_query::Query;
use hunkmail_view::{Marks, PaintedLine, Painter, label, side_by_side};

use crate::render::wrap::{Fill, Pieces, wrap};
use crate::terminal::text::Text;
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
    theme: Theme,
    layout: DiffLayout,
    width: usize,
    painter: Painter<'a>,
}

/// One half of a row in two columns.
#[derive(Default)]
struct Cell<'a> {
    number: Option<u32>,
    pieces: Option<Pieces<'a>>,
}

impl Cell<'_> {
    fn next_piece(&mut self) -> Option<Text> {
        self.pieces.as_mut()?.next()
    }
}

impl<'a> DiffRenderer<'a> {
    pub fn new(
        theme: Theme,
        options: LayoutOptions,
        record: &'a Record,
        query: Option<&'a Query>,
    ) -> DiffRenderer<'a> {
        let layout = if options.side_by_side {
            DiffLayout::SideBySide
        } else if options.line_numbers || theme.has_colours {
            DiffLayout::Numbered
        } else {
            DiffLayout::Plain
        };
        DiffRenderer {
            theme,
            layout,
            width: width::of_terminal(),
            painter: Painter::new(Marks::of(query, record), theme.has_colours),
        }
    }

    pub fn whole_file(&mut self, sink: &mut dyn Write, file: &'a File) -> io::Result<()> {
        self.hunks_of_file(sink, file, 0..file.hunks.len())
    }

    /// The file's header and properties, with the hunks at these positions.
    pub fn hunks_of_file(
        &mut self,
        sink: &mut dyn Write,
        file: &'a File,
        positions: impl IntoIterator<Item = usize>,
    ) -> io::Result<()> {
        let mut out = Text::new(self.theme);
        out.end_line();
        if self.layout == DiffLayout::Plain {
            push_plain_header(&mut out, file);
        } else {
            self.push_ruled_header(&mut out, file);
        }
        let digits = digits_of_last_line(file);
        for position in positions {
            self.push_hunk(&mut out, sink, file, position, digits)?;
            out.spill(sink)?;
        }
        if let Some(properties) = &file.properties {
            for line in properties.lines() {
                out.push_line(Look::Faint, format!("# {line}"));
                out.spill(sink)?;
            }
        }
        out.write_to(sink)
    }

    fn push_ruled_header(&self, out: &mut Text, file: &File) {
        let remarks = label::file_remarks(file).join(", ");
        out.push(Look::Title, &file.path);
        out.push_line(Look::Warning, format!("  {remarks}").trim_end());
        out.push_line(Look::Faint, "─".repeat(self.width));
    }

    fn push_hunk(
        &mut self,
        out: &mut Text,
        sink: &mut dyn Write,
        file: &'a File,
        position: usize,
        digits: usize,
    ) -> io::Result<()> {
        let hunk = &file.hunks[position];
        out.push(Look::Date, hunk.range());
        out.push_line(Look::Plain, format!(" {}", hunk.heading).trim_end());
        let grid = Grid {
            theme: self.theme,
            width: self.width,
            digits,
        };
        match self.layout {
            DiffLayout::Plain => {
                for line in hunk.lines() {
                    out.push_line(Look::Plain, format!("{}{}", line.marker, line.text));
                    out.spill(sink)?;
                }
            }
            DiffLayout::Numbered => {
                for painted in self.painter.hunk(file, position).flatten() {
                    grid.push_numbered(out, sink, &painted)?;
                }
            }
            DiffLayout::SideBySide => {
                for stretch in self.painter.hunk(file, position) {
                    for [old, new] in side_by_side(&stretch) {
                        grid.push_row(out, sink, old, new)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// The columns in which a file's lines stand.
struct Grid {
    theme: Theme,
    width: usize,
    /// Of a line number.
    digits: usize,
}

impl Grid {
    fn push_numbered(
        &self,
        out: &mut Text,
        sink: &mut dyn Write,
        painted: &PaintedLine,
    ) -> io::Result<()> {
        let room = self
            .width
            .saturating_sub(2 * self.digits + MARGIN)
            .max(MIN_ROOM);
        // A shade reaches the right edge only if there are spaces to carry it.
        let fill = if self.theme.is_shaded(painted.line.marker) {
            Fill::Spaces
        } else {
            Fill::Nothing
        };
        // Only the first piece has numbers.
        let mut old_number = painted.line.old_number;
        let mut new_number = painted.line.new_number;
        for piece in wrap(self.theme, painted, room, fill) {
            let old = aligned(old_number.take(), self.digits);
            let new = aligned(new_number.take(), self.digits);
            out.push(Look::Faint, format!("{old} {new} │"));
            out.append(&piece);
            out.end_line();
            out.spill(sink)?;
        }
        Ok(())
    }

    fn push_row(
        &self,
        out: &mut Text,
        sink: &mut dyn Write,
        old: Option<&PaintedLine>,
        new: Option<&PaintedLine>,
    ) -> io::Result<()> {
        let half = self.width / 2;
        let room = half.saturating_sub(self.digits + MARGIN).max(MIN_ROOM);
        let mut left = Cell::default();
        if let Some(old) = old {
            left.number = old.line.old_number;
            left.pieces = Some(wrap(self.theme, old, room, Fill::Spaces));
        }
        let mut right = Cell::default();
        if let Some(new) = new {
            right.number = new.line.new_number;
            right.pieces = Some(wrap(self.theme, new, room, Fill::Spaces));
        }

        loop {
            let pieces = [left.next_piece(), right.next_piece()];
            if pieces.iter().all(Option::is_none) {
                return Ok(());
            }
            // Only the first level has numbers.
            let numbers = [left.number.take(), right.number.take()];
            for (number, piece) in numbers.into_iter().zip(pieces) {
                out.push(Look::Faint, format!("{} │", aligned(number, self.digits)));
                match piece {
                    Some(piece) => out.append(&piece),
                    // One more column stands for the marker.
                    None => out.push(Look::Plain, " ".repeat(room + 1)),
                }
                out.push(Look::Plain, " ");
            }
            out.trim_final_spaces();
            out.end_line();
            out.spill(sink)?;
        }
    }
}

fn push_plain_header(out: &mut Text, file: &File) {
    let remarks = label::file_remarks(file).join(", ");
    if !remarks.is_empty() {
        out.push_line(Look::Plain, format!("# {}: {remarks}", file.path));
    }
    if file.status == Status::Added {
        out.push_line(Look::Plain, "--- /dev/null");
    } else {
        let old_path = file.old_path.as_ref().unwrap_or(&file.path);
        out.push_line(Look::Plain, format!("--- a/{old_path}"));
    }
    if file.status == Status::Deleted {
        out.push_line(Look::Plain, "+++ /dev/null");
    } else {
        out.push_line(Look::Plain, format!("+++ b/{}", file.path));
    }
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
