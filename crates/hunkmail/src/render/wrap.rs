//! Cuts a diff's line into pieces that fit a column. The terminal's own wrapping would run through
//! the line numbers and the other column.

use std::mem;

use anstyle::Style;
use hunkmail_view::{PaintedLine, Span, harmless};
use unicode_width::UnicodeWidthChar;

use crate::terminal::text::Text;
use crate::terminal::theme::Theme;

const TAB_WIDTH: usize = 8;
/// It stands in the marker's place on every piece but the first.
const CONTINUATION: &str = "↳";

/// What follows a piece that is narrower than its room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    Nothing,
    Spaces,
}

/// The line in one or more pieces, each a marker and then at most `room` columns of text.
pub fn wrap(theme: Theme, painted: &PaintedLine, room: usize, fill: Fill) -> Vec<Text> {
    let mut wrapper = Wrapper::new(theme, painted.line.marker, room, fill);
    for span in &painted.spans {
        wrapper.push_span(span);
    }
    wrapper.finish()
}

struct Wrapper {
    theme: Theme,
    marker: char,
    room: usize,
    fill: Fill,
    finished: Vec<Text>,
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
            finished: Vec::new(),
            piece,
            run: String::new(),
            column: 0,
        }
    }

    fn push_span(&mut self, span: &Span) {
        let style = self.theme.span_style(self.marker, span);
        for character in harmless(span.text).chars() {
            if character == '\t' {
                let to_next_stop = TAB_WIDTH - self.column % TAB_WIDTH;
                for _ in 0..to_next_stop {
                    self.push_character(' ', style);
                }
            } else {
                self.push_character(character, style);
            }
        }
        self.end_run(style);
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
        self.finished.push(piece);
        self.column = 0;
    }

    fn finish(mut self) -> Vec<Text> {
        self.end_piece();
        self.finished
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
            let mut wrapper = Wrapper::new(Theme::plain(Background::None), '+', 10, fill);
            for span in marked_spans(text, &[]) {
                wrapper.push_span(&span);
            }
            let pieces = wrapper.finish();
            let pieces: Vec<_> = pieces
                .iter()
                .map(|piece| String::from_utf8_lossy(piece.as_ref()))
                .collect();
            assert_eq!(pieces.join("|"), expected, "{text:?}");
        }
    }
}
