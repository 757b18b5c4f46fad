//! Lines for the user on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use hunkmail_view::escape_controls;

/// One line. If standard error is closed, there is nobody left to tell.
pub fn note(text: impl Display) {
    let line = format!("{}\n", escape_controls(&text.to_string()));
    let _ = io::stderr().write_all(line.as_bytes());
}

pub fn notes(lines: impl IntoIterator<Item = String>) {
    lines.into_iter().for_each(note);
}

pub fn error(text: impl Display) {
    labelled("error", text);
}

/// Something that was done, but may not be wanted.
pub fn warning(text: impl Display) {
    labelled("warning", text);
}

/// What to do next.
pub fn hint(text: impl Display) {
    labelled("hint", text);
}

/// Something that was passed over, which is no failure.
pub fn skipped(text: impl Display) {
    labelled("skipped", text);
}

fn labelled(label: &str, text: impl Display) {
    for line in format!("{label}: {text}").lines() {
        note(line);
    }
}
