//! What is wrong with a query, and the carets that show where.

use std::ops::Range;

/// How many characters of the query are shown before a fault, and from its start on.
const SHOWN_BEFORE: usize = 50;
const SHOWN_AFTER: usize = 100;

/// A message and the bytes of the query that it is about.
#[derive(Debug)]
pub(super) struct Fault {
    pub message: String,
    pub span: Range<usize>,
}

impl Fault {
    pub fn new(message: impl Into<String>, span: Range<usize>) -> Fault {
        Fault {
            message: message.into(),
            span,
        }
    }
}

/// A query that cannot be run.
#[derive(Debug, thiserror::Error)]
#[error("{message}\n{}", self.pointer())]
pub struct QueryError {
    /// What is wrong, and what to write instead.
    pub message: String,
    query: String,
    span: Range<usize>,
}

impl QueryError {
    pub(super) fn new(fault: Fault, query: String) -> QueryError {
        QueryError {
            message: fault.message,
            query,
            span: fault.span,
        }
    }

    /// Two lines: the query around the fault, and carets below the fault.
    pub fn pointer(&self) -> String {
        let (before, rest) = self
            .query
            .split_at(self.query.floor_char_boundary(self.span.start));
        let blamed = &rest[..rest.floor_char_boundary(self.span.len())];

        let hidden = before.chars().count().saturating_sub(SHOWN_BEFORE);
        let lead: String = before.chars().skip(hidden).map(printable).collect();
        let tail: String = rest.chars().take(SHOWN_AFTER).map(printable).collect();
        let indent = " ".repeat(lead.chars().count());
        let carets = "^".repeat(blamed.chars().count().clamp(1, SHOWN_AFTER));
        format!("  {lead}{tail}\n  {indent}{carets}")
    }
}

fn printable(c: char) -> char {
    if c.is_control() { ' ' } else { c }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pointer(query: &str, span: Range<usize>) -> String {
        QueryError::new(Fault::new("", span), query.into()).pointer()
    }

    #[test]
    fn carets_count_characters() {
        assert_eq!(pointer("é\tøl x", 3..6), "  é øl x\n    ^^");
        assert_eq!(pointer("a OR", 4..4), "  a OR\n      ^");
    }

    #[test]
    fn a_long_query_is_cut_around_the_fault() {
        let query = "a".repeat(70) + &"b".repeat(130);
        let line = "a".repeat(50) + &"b".repeat(100);
        let carets = " ".repeat(50) + &"^".repeat(100);
        assert_eq!(pointer(&query, 70..200), format!("  {line}\n  {carets}"));
    }
}
