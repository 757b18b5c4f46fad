//! Lines of styled text on their way to a terminal. The control characters in whatever is added are
//! spelt out, so the only escape codes that get through are the theme's.

use std::fmt::Write;
use std::io;

use anstyle::Style;
use hunkmail_view::{LineSpan, escape_controls};

use crate::terminal::theme::{Look, Theme, marked};

/// It holds one line at a time, since rendered lines can take a hundred times their size in the mail.
pub struct Printer<'a> {
    pub theme: Theme,
    line: String,
    sink: &'a mut dyn io::Write,
}

impl<'a> Printer<'a> {
    pub fn new(theme: Theme, sink: &'a mut dyn io::Write) -> Printer<'a> {
        let line = String::new();
        Printer { theme, line, sink }
    }

    pub fn push(&mut self, look: Look, text: impl AsRef<str>) {
        self.push_styled(look.style(), text.as_ref());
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
            let _ = write!(self.line, "{style}{text}{style:#}");
        } else {
            self.line.push_str(&text);
        }
    }

    pub fn trim_final_spaces(&mut self) {
        let length = self.line.trim_end_matches(' ').len();
        self.line.truncate(length);
    }

    /// Adds the last text of a line.
    pub fn push_line(&mut self, look: Look, text: impl AsRef<str>) -> io::Result<()> {
        self.push(look, text);
        self.end_line()
    }

    pub fn end_line(&mut self) -> io::Result<()> {
        self.line.push('\n');
        self.sink.write_all(self.line.as_bytes())?;
        self.line.clear();
        Ok(())
    }
}
