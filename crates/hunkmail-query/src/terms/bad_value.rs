//! Why one value in a query cannot be used. The reader of the query adds where that value stands.

use std::ops::Range;

#[derive(Debug)]
pub(crate) struct BadValue {
    /// What is wrong, and what to write instead.
    pub message: String,
    /// The bytes of a regex that are at fault. `None` blames the whole term.
    pub span_in_regex: Option<Range<usize>>,
}

impl BadValue {
    pub fn new(message: impl Into<String>) -> BadValue {
        BadValue {
            message: message.into(),
            span_in_regex: None,
        }
    }
}
