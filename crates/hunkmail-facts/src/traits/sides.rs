//! A hunk's lines as they read before and after the change.

use hunkmail_parse::{Hunk, Line};

pub fn before(hunk: &Hunk) -> impl Iterator<Item = Line<'_>> {
    hunk.lines()
        .filter(|line| !matches!(line.marker, '+' | '\\'))
}

pub fn after(hunk: &Hunk) -> impl Iterator<Item = Line<'_>> {
    hunk.lines()
        .filter(|line| !matches!(line.marker, '-' | '\\'))
}
