//! Widths in columns: the terminal's, and that of a text as it is shown.

use std::env;

use hunkmail_view::escape_controls;
use terminal_size::{Width, terminal_size};
use unicode_width::UnicodeWidthStr;

const DEFAULT_WIDTH: usize = 120;

pub fn of_terminal() -> usize {
    match stated_or_measured() {
        None | Some(0) => DEFAULT_WIDTH,
        Some(columns) => columns.into(),
    }
}

fn stated_or_measured() -> Option<u16> {
    if let Ok(stated) = env::var("COLUMNS")
        && let Ok(columns) = stated.parse()
    {
        return Some(columns);
    }
    let (Width(columns), _) = terminal_size()?;
    Some(columns)
}

pub fn of_text(text: &str) -> usize {
    escape_controls(text).width()
}

/// The text with spaces up to `width` columns. `format!` would count characters instead.
pub fn padded(text: &str, width: usize) -> String {
    let padding = " ".repeat(width.saturating_sub(of_text(text)));
    format!("{text}{padding}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_counts_columns_and_never_cuts() {
        for (text, expected) in [
            ("lamp", "lamp  "),
            ("灯台", "灯台  "),
            ("e\u{301}", "e\u{301}     "),
            ("lighthouse", "lighthouse"),
        ] {
            assert_eq!(padded(text, 6), expected);
        }
    }
}
