//! Numbers as a page words them, with their digits grouped.

use std::fmt::Display;

pub use hunkmail_words::grouped as number;

/// `1 patch` or `1,024 patches`.
pub fn count(value: impl Display, noun: &str) -> String {
    hunkmail_words::count(number(value), noun)
}
