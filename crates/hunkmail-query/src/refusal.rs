//! Why one value in a query cannot be used. The reader of the query adds where that value stands.

use std::ops::Range;

#[derive(Debug)]
pub(crate) struct Refusal {
    /// What is wrong, and what to write instead.
    pub message: String,
    /// The bytes of a regex that are at fault. `None` blames the whole term.
    pub span_in_regex: Option<Range<usize>>,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Refusal {
        Refusal {
            message: message.into(),
            span_in_regex: None,
        }
    }
}
