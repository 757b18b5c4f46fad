//! Text on its way to a terminal. Whatever is added is made harmless first, so the only escape
//! codes in it are the theme's.

use std::fmt::Write;
use std::io;

use anstyle::Style;
use hunkmail_view::{LineSpan, escape_controls};

use crate::terminal::theme::{Look, Theme, marked};

/// A longer text is written in parts.
const SPILL_BYTES: usize = 32 << 10;

pub struct Text {
    theme: Theme,
    content: String,
}

impl Text {
    pub fn new(theme: Theme) -> Text {
        Text {
            theme,
            content: String::new(),
        }
    }

    pub fn push(&mut self, look: Look, text: impl AsRef<str>) {
        self.push_styled(look.style(), text.as_ref());
    }

    pub fn push_line(&mut self, look: Look, text: impl AsRef<str>) {
        self.push(look, text);
        self.end_line();
    }

    /// Adds text with its matches marked.
    pub fn push_spans(&mut self, look: Look, spans: &[LineSpan]) {
        for span in spans {
            self.push_styled(marked(look.style(), span), span.text);
        }
    }

    pub fn push_styled(&mut self, style: Style, text: &str) {
        let text = escape_controls(text);
        if self.theme.has_colours && !text.is_empty() {
            let _ = write!(self.content, "{style}{text}{style:#}");
        } else {
            self.content.push_str(&text);
        }
    }

    pub fn append(&mut self, other: &Text) {
        self.content.push_str(&other.content);
    }

    pub fn end_line(&mut self) {
        self.content.push('\n');
    }

    pub fn trim_final_spaces(&mut self) {
        let length = self.content.trim_end_matches(' ').len();
        self.content.truncate(length);
    }

    /// Writes what there is and starts afresh, if there is much. Rendered lines can take a hundred
    /// times their size in the mail.
    pub fn spill(&mut self, sink: &mut dyn io::Write) -> io::Result<()> {
        if self.content.len() >= SPILL_BYTES {
            sink.write_all(self.content.as_bytes())?;
            self.content.clear();
        }
        Ok(())
    }

    pub fn write_to(self, sink: &mut dyn io::Write) -> io::Result<()> {
        sink.write_all(self.content.as_bytes())
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self.content.as_bytes()
    }
}
