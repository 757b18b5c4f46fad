//! Cuts a diff's line into pieces that fit a column. The terminal's own wrapping would run through
//! the line numbers and the other column.

use std::collections::VecDeque;
use std::mem;

use anstyle::Style;
use hunkmail_view::{LineSpan, PaintedLine, escape_controls};
use unicode_width::UnicodeWidthChar;

use crate::terminal::text::Text;
use crate::terminal::theme::Theme;

const TAB_WIDTH: usize = 8;
/// It stands in the marker's place on every piece but the first.
const CONTINUATION: &str = "↳";
/// How much of a span is wrapped at once. A line may be megabytes long.
const BITE_BYTES: usize = 4096;

/// What follows a piece that is narrower than its room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    Nothing,
    Spaces,
}

/// The line in one or more pieces, each a marker and then at most `room` columns of text.
pub fn wrap<'a>(theme: Theme, painted: &'a PaintedLine, room: usize, fill: Fill) -> Pieces<'a> {
    Pieces::new(
        Wrapper::new(theme, painted.line.marker, room, fill),
        &painted.spans,
    )
}

/// The pieces of a line, each made when it is asked for.
pub struct Pieces<'a> {
    wrapper: Wrapper,
    /// Those that are not yet wrapped in full.
    spans: &'a [LineSpan<'a>],
    /// How much of the first of them is.
    wrapped_bytes: usize,
    has_ended: bool,
}

impl<'a> Pieces<'a> {
    fn new(wrapper: Wrapper, spans: &'a [LineSpan<'a>]) -> Pieces<'a> {
        Pieces {
            wrapper,
            spans,
            wrapped_bytes: 0,
            has_ended: false,
        }
    }

    fn wrap_more(&mut self) {
        let Some((span, later)) = self.spans.split_first() else {
            self.wrapper.end_piece();
            self.has_ended = true;
            return;
        };
        let style = self.wrapper.theme.span_style(self.wrapper.marker, span);
        let end = span
            .text
            .floor_char_boundary(self.wrapped_bytes + BITE_BYTES);
        self.wrapper
            .push_text(&span.text[self.wrapped_bytes..end], style);
        self.wrapped_bytes = end;
        if end == span.text.len() {
            self.wrapper.end_run(style);
            self.spans = later;
            self.wrapped_bytes = 0;
        }
    }
}

impl Iterator for Pieces<'_> {
    type Item = Text;

    fn next(&mut self) -> Option<Text> {
        while self.wrapper.finished.is_empty() && !self.has_ended {
            self.wrap_more();
        }
        self.wrapper.finished.pop_front()
    }
}

struct Wrapper {
    theme: Theme,
    marker: char,
    room: usize,
    fill: Fill,
    finished: VecDeque<Text>,
    piece: Text,
    /// Characters of one style that are still to be added to `piece`.
    run: String,
    /// The columns of `piece` and `run`, without the marker.
    column: usize,
}

impl Wrapper {
    fn new(theme: Theme, marker: char, room: usize, fill: Fill) -> Wrapper {
        let mut piece = Text::new(theme);
        piece.push_styled(theme.line_style(marker), &marker.to_string());
        Wrapper {
            theme,
            marker,
            room,
            fill,
            finished: VecDeque::new(),
            piece,
            run: String::new(),
            column: 0,
        }
    }

    fn push_text(&mut self, text: &str, style: Style) {
        for character in escape_controls(text).chars() {
            if character == '\t' {
                let to_next_stop = TAB_WIDTH - self.column % TAB_WIDTH;
                for _ in 0..to_next_stop {
                    self.push_character(' ', style);
                }
            } else {
                self.push_character(character, style);
            }
        }
    }

    fn push_character(&mut self, character: char, style: Style) {
        let width = character.width().unwrap_or(0);
        if self.column + width > self.room {
            self.end_run(style);
            self.end_piece();
            self.piece.push_styled(self.line_style(), CONTINUATION);
        }
        self.run.push(character);
        self.column += width;
    }

    fn end_run(&mut self, style: Style) {
        self.piece.push_styled(style, &self.run);
        self.run.clear();
    }

    fn end_piece(&mut self) {
        if self.fill == Fill::Spaces {
            let spaces = " ".repeat(self.room.saturating_sub(self.column));
            self.piece.push_styled(self.line_style(), &spaces);
        }
        let piece = mem::replace(&mut self.piece, Text::new(self.theme));
        self.finished.push_back(piece);
        self.column = 0;
    }

    fn line_style(&self) -> Style {
        self.theme.line_style(self.marker)
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_view::marked_spans;

    use super::*;
    use crate::terminal::theme::Background;

    #[test]
    fn no_piece_is_wider_than_its_room() {
        for (text, fill, expected) in [
            ("", Fill::Nothing, "+"),
            ("lamp", Fill::Spaces, "+lamp      "),
            ("lighthouse", Fill::Nothing, "+lighthouse"),
            ("lighthouses", Fill::Nothing, "+lighthouse|↳s"),
            ("a\tb", Fill::Nothing, "+a       b"),
            ("\t\tb", Fill::Nothing, "+          |↳      b"),
            ("a灯台灯台灯", Fill::Spaces, "+a灯台灯台 |↳灯        "),
        ] {
            let wrapper = Wrapper::new(Theme::plain(Background::None), '+', 10, fill);
            let pieces: Vec<Text> = Pieces::new(wrapper, &marked_spans(text, &[])).collect();
            let pieces: Vec<_> = pieces
                .iter()
                .map(|piece| String::from_utf8_lossy(piece.as_ref()))
                .collect();
            assert_eq!(pieces.join("|"), expected, "{text:?}");
        }
    }
}
