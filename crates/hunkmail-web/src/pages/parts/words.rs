//! Numbers and states as a page words them.

use std::fmt::Display;

use hunkmail_parse::Record;
use hunkmail_view::label;
pub use hunkmail_words::grouped as number;

/// `1 patch` or `1,024 patches`.
pub fn count(value: impl Display, noun: &str) -> String {
    hunkmail_words::count(number(value), noun)
}

pub fn states(record: &Record) -> Vec<&'static str> {
    label::states(record.standing.unwrap_or_default())
}

/// A reply goes by its subject, and so would look like what it answers.
pub fn subject(record: &Record) -> &str {
    record.subject.as_deref().unwrap_or(label::title(record))
}
