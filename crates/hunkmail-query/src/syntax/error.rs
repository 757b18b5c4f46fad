//! What is wrong with a query, and the carets that show where.

use std::ops::Range;

/// How many characters of the query are shown before a fault, and from its start on.
const SHOWN_BEFORE: usize = 50;
const SHOWN_AFTER: usize = 100;

/// A query that cannot be run.
#[derive(Debug, thiserror::Error)]
#[error("{message}\n{}", self.pointer())]
pub struct QueryError {
    /// What is wrong, and what to write instead.
    pub message: String,
    pub(super) query: String,
    pub(super) span: Range<usize>,
}

impl QueryError {
    /// `span` has the bytes of the query that are at fault.
    pub(super) fn new(message: impl Into<String>, span: Range<usize>) -> QueryError {
        let (message, query) = (message.into(), String::new());
        QueryError {
            message,
            query,
            span,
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
        let (message, query) = (String::new(), query.into());
        QueryError {
            message,
            query,
            span,
        }
        .pointer()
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
