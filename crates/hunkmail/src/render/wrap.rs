//! Cuts a diff's line into pieces that fit a column. The terminal's own wrapping would run through
//! the line numbers and the other column, and crates that wrap text break at words, and know
//! neither styles nor tab stops.

use std::borrow::Cow;

use hunkmail_view::{LineSpan, escape_controls};
use unicode_width::UnicodeWidthChar;

use crate::terminal::printer::Printer;

const TAB_WIDTH: usize = 8;
/// It stands in the marker's place on every piece but the first.
const CONTINUATION: char = '↳';

/// What is left to print of a line. It goes piece by piece, since a line may be megabytes long.
pub struct WrappedLine<'a> {
    marker: char,
    room: usize,
    /// Those that are not printed in full.
    spans: &'a [LineSpan<'a>],
    /// The first of them, as it is shown.
    text: Cow<'a, str>,
    printed_bytes: usize,
    /// The rest of a tab.
    spaces_due: usize,
    has_begun: bool,
}

impl<'a> WrappedLine<'a> {
    pub fn new(marker: char, spans: &'a [LineSpan<'a>], room: usize) -> WrappedLine<'a> {
        WrappedLine {
            marker,
            room,
            spans,
            text: text_of_first(spans),
            printed_bytes: 0,
            spaces_due: 0,
            has_begun: false,
        }
    }

    pub fn is_done(&self) -> bool {
        self.has_begun && self.spans.is_empty()
    }

    /// Adds a marker and then at most `room` columns, or with `fills_room` exactly so many.
    pub fn push_piece(&mut self, out: &mut Printer, fills_room: bool) {
        let line_style = out.theme.line_style(self.marker);
        let sign = if self.has_begun {
            CONTINUATION
        } else {
            self.marker
        };
        out.push_styled(line_style, &sign.to_string());
        self.has_begun = true;

        let mut column = 0;
        while let Some((span, later)) = self.spans.split_first() {
            let run = self.take_what_fits(&mut column);
            out.push_styled(out.theme.span_style(self.marker, span), &run);
            if self.printed_bytes < self.text.len() || self.spaces_due > 0 {
                break;
            }
            self.spans = later;
            self.text = text_of_first(later);
            self.printed_bytes = 0;
        }
        if fills_room {
            out.push_styled(line_style, &" ".repeat(self.room - column));
        }
    }

    /// The next characters of the first span, with tabs as spaces. It moves `column` past them.
    fn take_what_fits(&mut self, column: &mut usize) -> String {
        let mut run = String::new();
        loop {
            let spaces = self.spaces_due.min(self.room - *column);
            run.extend(std::iter::repeat_n(' ', spaces));
            *column += spaces;
            self.spaces_due -= spaces;
            let next = self.text[self.printed_bytes..].chars().next();
            let (0, Some(character)) = (self.spaces_due, next) else {
                return run;
            };
            if character == '\t' {
                self.spaces_due = TAB_WIDTH - *column % TAB_WIDTH;
            } else {
                let width = character.width().unwrap_or(0);
                if *column + width > self.room {
                    return run;
                }
                run.push(character);
                *column += width;
            }
            self.printed_bytes += character.len_utf8();
        }
    }
}

fn text_of_first<'a>(spans: &[LineSpan<'a>]) -> Cow<'a, str> {
    escape_controls(spans.first().map_or("", |span| span.text))
}

#[cfg(test)]
mod tests {
    use hunkmail_view::marked_spans;

    use super::*;
    use crate::terminal::theme::{Background, Theme};

    #[test]
    fn no_piece_is_wider_than_its_room() {
        for (text, fills_room, expected) in [
            ("", false, "+|"),
            ("lamp", true, "+lamp      |"),
            ("lighthouse", false, "+lighthouse|"),
            ("lighthouses", false, "+lighthouse|↳s|"),
            ("a\tb", false, "+a       b|"),
            ("\t\tb", false, "+          |↳      b|"),
            ("a灯台灯台灯", true, "+a灯台灯台 |↳灯        |"),
        ] {
            let mut printed = Vec::new();
            let mut out = Printer::new(Theme::plain(Background::None), &mut printed);
            let spans = marked_spans(text, &[]);
            let mut line = WrappedLine::new('+', &spans, 10);
            while !line.is_done() {
                line.push_piece(&mut out, fills_room);
                out.end_line().unwrap();
            }
            let pieces = String::from_utf8(printed).unwrap().replace('\n', "|");
            assert_eq!(pieces, expected, "{text:?}");
        }
    }
}
