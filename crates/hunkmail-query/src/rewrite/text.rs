//! The operators, brackets and terms of a query, in their order.

use std::fmt;

/// A query, or a part of one. It displays as text for a search box.
#[derive(Clone, Debug, Default)]
pub struct QueryText {
    pub(super) pieces: Vec<QueryPiece>,
}

/// Another way to write a query, and why one might.
#[derive(Debug)]
pub struct Rewrite {
    /// What the query did that its writer may not expect.
    pub reason: String,
    /// What to type instead.
    pub text: QueryText,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum QueryPiece {
    Open,
    Close,
    Or,
    Not,
    Term(TermPiece),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TermPiece {
    pub field: Option<&'static str>,
    /// With its quotes or slashes.
    pub value: String,
}

impl QueryPiece {
    pub(super) fn term(field: Option<&'static str>, value: impl Into<String>) -> QueryPiece {
        let value = value.into();
        QueryPiece::Term(TermPiece { field, value })
    }

    /// The value of a term that has no field.
    pub(super) fn word(&self) -> Option<&str> {
        match self {
            QueryPiece::Term(TermPiece { field: None, value }) => Some(value),
            _ => None,
        }
    }
}

impl QueryText {
    /// The terms of flags hold for every alternative.
    pub(crate) fn new(own: Vec<QueryPiece>, of_flags: Vec<QueryPiece>) -> QueryText {
        let mut text = QueryText { pieces: own };
        if !of_flags.is_empty() && text.alternatives().len() > 1 {
            text.pieces.insert(0, QueryPiece::Open);
            text.pieces.push(QueryPiece::Close);
        }
        text.pieces.extend(of_flags);
        text
    }

    /// What stands between the ORs that are outside all brackets, each as the operands of its AND.
    pub fn alternatives(&self) -> Vec<Vec<QueryText>> {
        let mut alternatives = Vec::new();
        let mut operands = Vec::new();
        let mut operand = QueryText::default();
        let mut depth = 0;
        for piece in &self.pieces {
            match piece {
                QueryPiece::Or if depth == 0 => {
                    alternatives.push(std::mem::take(&mut operands));
                    continue;
                }
                QueryPiece::Open => depth += 1,
                QueryPiece::Close => depth -= 1,
                QueryPiece::Or | QueryPiece::Not | QueryPiece::Term(_) => {}
            }
            operand.pieces.push(piece.clone());
            if depth == 0 && *piece != QueryPiece::Not {
                operands.push(std::mem::take(&mut operand));
            }
        }
        alternatives.push(operands);
        alternatives
    }

    /// The query that asks for all of these operands.
    pub fn all_of(operands: &[QueryText]) -> QueryText {
        let pieces = operands.iter().flat_map(|operand| operand.pieces.clone());
        QueryText {
            pieces: pieces.collect(),
        }
    }

    /// The operand that asks for any of these.
    pub(super) fn any_of(mut operands: Vec<QueryText>) -> QueryText {
        if operands.len() == 1 {
            return operands.remove(0);
        }
        let mut pieces = vec![QueryPiece::Open];
        for (position, operand) in operands.into_iter().enumerate() {
            if position > 0 {
                pieces.push(QueryPiece::Or);
            }
            pieces.extend(operand.pieces);
        }
        pieces.push(QueryPiece::Close);
        QueryText { pieces }
    }

    /// The values of the terms that have no field.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(QueryPiece::word)
    }

    /// The word, if the query is one term without a field.
    pub fn only_word(&self) -> Option<&str> {
        match &self.pieces[..] {
            [piece] => piece.word(),
            _ => None,
        }
    }
}

impl fmt::Display for QueryText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut gap = "";
        for piece in &self.pieces {
            match piece {
                QueryPiece::Open => write!(f, "{gap}(")?,
                QueryPiece::Close => f.write_str(")")?,
                QueryPiece::Or => write!(f, "{gap}OR")?,
                QueryPiece::Not => write!(f, "{gap}NOT")?,
                QueryPiece::Term(TermPiece { field, value }) => match field {
                    Some(field) => write!(f, "{gap}{field}:{value}")?,
                    None => write!(f, "{gap}{value}")?,
                },
            }
            gap = if *piece == QueryPiece::Open { "" } else { " " };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::node::Query;

    #[test]
    fn a_shells_query_is_written_so_that_a_search_box_reads_the_same() {
        for (arguments, flags, want) in [
            (
                &["added:if (a) b", "x"][..],
                &[][..],
                r#"added:"if (a) b" x"#,
            ),
            (&["a AND NOT(b OR f:c())"], &[], "a NOT (b OR f:c())"),
            (
                &["s:(a OR /b c/)", "-path:*.c"],
                &[],
                "(s:a OR s:/b c/) NOT path:*.c",
            ),
            (&["a", "OR", "“b c”"], &["path:d"], r#"(a OR "b c") path:d"#),
        ] {
            let owned = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| text.to_string()));
            let query = Query::from_arguments(&owned(arguments), &owned(flags)).unwrap();
            assert_eq!(query.text.to_string(), want);
            assert_eq!(Query::parse(want).unwrap().to_string(), query.to_string());
        }
    }

    #[test]
    fn a_query_comes_apart_outside_its_brackets() {
        let query = Query::parse("a NOT b (c OR d) OR NOT (e f)").unwrap();
        let mut found = Vec::new();
        for operands in query.text.alternatives() {
            found.push(Vec::from_iter(operands.iter().map(ToString::to_string)));
        }
        assert_eq!(found, [&["a", "NOT b", "(c OR d)"][..], &["NOT (e f)"]]);
    }
}
