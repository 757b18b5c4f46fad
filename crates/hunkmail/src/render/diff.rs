//! Diffs: as git prints them, with line numbers, or in two columns.

use hunkmail_parse::{File, Hunk, Record, Status};
use hunkmail_query::Query;
use hunkmail_view::{Marks, PaintedLine, Painter, harmless, label, side_by_side};
use unicode_width::UnicodeWidthChar;

use crate::terminal::{Look, Output, Theme};

const TAB_WIDTH: usize = 8;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Layout {
    /// Show the old and the new lines in two columns
    #[arg(short = 's', long)]
    side_by_side: bool,
    /// Number the lines of diffs, as is the default with colours
    #[arg(long)]
    line_numbers: bool,
}

/// Renders the diffs of one record.
pub struct DiffRenderer<'a> {
    theme: Theme,
    layout: Layout,
    width: usize,
    painter: Painter<'a>,
}

impl<'a> DiffRenderer<'a> {
    pub fn new(theme: &Theme, layout: Layout, record: &'a Record, query: Option<&Query>) -> Self {
        let layout = Layout {
            line_numbers: layout.line_numbers || theme.has_colours,
            ..layout
        };
        DiffRenderer {
            theme: *theme,
            layout,
            width: Output::width(),
            painter: Painter::new(Marks::of(query, record), theme.has_colours),
        }
    }

    /// The file's header, and the hunks at the positions that `is_wanted` picks.
    pub fn file(&mut self, file: &'a File, is_wanted: impl Fn(usize) -> bool) -> String {
        let mut out = String::from("\n");
        self.push_names(&mut out, file);
        let last_line = |hunk: &Hunk| {
            hunk.old_start
                .max(hunk.new_start)
                .saturating_add(hunk.old_lines.max(hunk.new_lines))
        };
        let digits = file
            .hunks
            .iter()
            .map(last_line)
            .max()
            .unwrap_or(0)
            .to_string()
            .len();
        for (position, hunk) in file
            .hunks
            .iter()
            .enumerate()
            .filter(|(position, _)| is_wanted(*position))
        {
            self.theme.push(&mut out, Look::Date, hunk.range());
            self.theme.push_line(
                &mut out,
                Look::Plain,
                format!(" {}", hunk.heading).trim_end(),
            );
            if self.layout.side_by_side {
                let lines = self.painter.hunk(file, position);
                side_by_side(&lines)
                    .into_iter()
                    .for_each(|row| self.push_row(&mut out, row, digits));
            } else if self.layout.line_numbers {
                self.painter
                    .hunk(file, position)
                    .iter()
                    .for_each(|line| self.push_numbered(&mut out, line, digits));
            } else {
                hunk.lines().for_each(|line| {
                    self.theme.push_line(
                        &mut out,
                        Look::Plain,
                        format!("{}{}", line.marker, line.text),
                    )
                });
            }
        }
        file.properties
            .iter()
            .flat_map(|text| text.lines())
            .for_each(|line| {
                self.theme
                    .push_line(&mut out, Look::Faint, format!("# {line}"))
            });
        out
    }

    fn push_names(&self, out: &mut String, file: &File) {
        let remarks = label::file_remarks(file).join(", ");
        if self.layout.line_numbers || self.layout.side_by_side {
            self.theme.push(out, Look::Title, &file.path);
            self.theme
                .push_line(out, Look::Warning, format!("  {remarks}").trim_end());
            return self
                .theme
                .push_line(out, Look::Faint, "─".repeat(self.width));
        }
        let name = |prefix, path: &str, absent| {
            if file.status == absent {
                "/dev/null".into()
            } else {
                format!("{prefix}/{path}")
            }
        };
        if !remarks.is_empty() {
            self.theme
                .push_line(out, Look::Plain, format!("# {}: {remarks}", file.path));
        }
        self.theme.push_line(
            out,
            Look::Plain,
            format!(
                "--- {}",
                name(
                    'a',
                    file.old_path.as_deref().unwrap_or(&file.path),
                    Status::Added
                )
            ),
        );
        self.theme.push_line(
            out,
            Look::Plain,
            format!("+++ {}", name('b', &file.path, Status::Deleted)),
        );
    }

    fn push_numbered(&self, out: &mut String, painted: &PaintedLine, digits: usize) {
        let numbers =
            [painted.line.old_number, painted.line.new_number].map(|line| number(line, digits));
        let room = self.width.saturating_sub(2 * digits + 4);
        for (at, text) in self
            .wrap(
                painted,
                room,
                self.theme
                    .line_style(painted.line.marker)
                    .get_bg_color()
                    .is_some(),
            )
            .into_iter()
            .enumerate()
        {
            self.theme.push(
                out,
                Look::Faint,
                if at == 0 {
                    format!("{} {} │", numbers[0], numbers[1])
                } else {
                    format!("{0:1$} {0:1$} │", "", digits)
                },
            );
            out.extend([&text, "\n"]);
        }
    }

    fn push_row(&self, out: &mut String, row: [Option<&PaintedLine>; 2], digits: usize) {
        let room = (self.width / 2).saturating_sub(digits + 4).max(8);
        let cells = row.map(|cell| {
            cell.map(|painted| self.wrap(painted, room, true))
                .unwrap_or_default()
        });
        let numbers = [
            row[0].and_then(|old| old.line.old_number),
            row[1].and_then(|new| new.line.new_number),
        ];
        for at in 0..cells[0].len().max(cells[1].len()) {
            for (cell, line) in cells.iter().zip(numbers) {
                self.theme.push(
                    out,
                    Look::Faint,
                    format!("{} │", number(line.filter(|_| at == 0), digits)),
                );
                out.extend([cell.get(at).unwrap_or(&" ".repeat(room + 1)), " "]);
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
    }

    /// The marker and the text, in pieces whose text takes at most `room` columns.
    fn wrap(&self, painted: &PaintedLine, room: usize, fills_room: bool) -> Vec<String> {
        let (marker, room) = (painted.line.marker, room.max(8));
        let base = self.theme.line_style(marker);
        let mut pieces = Vec::new();
        let mut piece = String::new();
        let mut column = 0;
        let mut end_piece = |piece: &mut String, column: usize| {
            let mut whole = String::new();
            self.theme.push_styled(
                &mut whole,
                base,
                &if pieces.is_empty() { marker } else { '↳' }.to_string(),
            );
            whole.push_str(&std::mem::take(piece));
            self.theme.push_styled(
                &mut whole,
                base,
                &" ".repeat(if fills_room {
                    room.saturating_sub(column)
                } else {
                    0
                }),
            );
            pieces.push(whole);
        };
        for span in &painted.spans {
            let style = self.theme.span_style(marker, span);
            let mut text = String::new();
            for c in harmless(span.text).chars() {
                let (shown, times) = if c == '\t' {
                    (' ', TAB_WIDTH - column % TAB_WIDTH)
                } else {
                    (c, 1)
                };
                for _ in 0..times {
                    if column + shown.width().unwrap_or(0) > room {
                        self.theme
                            .push_styled(&mut piece, style, &std::mem::take(&mut text));
                        end_piece(&mut piece, std::mem::take(&mut column));
                    }
                    text.push(shown);
                    column += shown.width().unwrap_or(0);
                }
            }
            self.theme.push_styled(&mut piece, style, &text);
        }
        end_piece(&mut piece, column);
        pieces
    }
}

fn number(line: Option<u32>, digits: usize) -> String {
    format!(
        "{:>digits$}",
        line.map(|line| line.to_string()).unwrap_or_default()
    )
}
