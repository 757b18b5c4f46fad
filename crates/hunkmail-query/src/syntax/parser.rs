//! Arranges tokens into nodes, by recursive descent.
//!
//! ```text
//! query = group { "OR" group }
//! group = operand { ["AND"] operand }
//! operand = "NOT" operand | "(" query ")" | term
//! ```

use std::collections::VecDeque;

use super::error::QueryError;
use super::lexer::{Form, Lexeme, RawTerm, Token};
use super::term;
use crate::field;
use crate::node::Node;
use crate::rewrite::name_before_colon;

const MAX_DEPTH: usize = 32;
const MAX_TERMS: usize = 256;
const MISSING_TERM: &str = "a term is missing here";

/// The nodes that must all hold. They are not yet a group, so that more can join them.
/// `end` is the length of the query.
pub(super) fn operands(lexemes: Vec<Lexeme>, end: usize) -> Result<Vec<Node>, QueryError> {
    if lexemes.is_empty() {
        return Ok(Vec::new());
    }
    let mut terms = lexemes
        .iter()
        .filter(|lexeme| matches!(lexeme.token, Token::Term(_)));
    if let Some(excess) = terms.nth(MAX_TERMS) {
        let message = format!("the query has more than {MAX_TERMS} terms");
        return Err(QueryError::new(message, excess.span.clone()));
    }

    let mut parser = Parser {
        lexemes: lexemes.into(),
        end,
        is_negated: false,
    };
    let operands = parser.query(0)?;
    if let Some(extra) = parser.lexemes.pop_front() {
        let message = "this bracket closes nothing; put it in quotes to search for it";
        return Err(QueryError::new(message, extra.span));
    }
    Ok(operands)
}

struct Parser {
    lexemes: VecDeque<Lexeme>,
    end: usize,
    /// A `NOT` holds for the term that comes next.
    is_negated: bool,
}

impl Parser {
    fn peek(&self) -> Option<&Token> {
        Some(&self.lexemes.front()?.token)
    }

    fn skip(&mut self) {
        self.lexemes.pop_front();
    }

    /// The operands of the only group, or else one node for all the alternatives.
    fn query(&mut self, depth: usize) -> Result<Vec<Node>, QueryError> {
        let first = self.group(depth)?;
        if !matches!(self.peek(), Some(Token::Or)) {
            return Ok(first);
        }
        let mut alternatives = vec![Node::group(first)];
        while let Some(Token::Or) = self.peek() {
            self.skip();
            alternatives.push(Node::group(self.group(depth)?));
        }
        Ok(vec![Node::Or(alternatives)])
    }

    fn group(&mut self, depth: usize) -> Result<Vec<Node>, QueryError> {
        let mut operands = Vec::new();
        loop {
            operands.push(self.operand(depth)?);
            match self.peek() {
                None | Some(Token::Or | Token::Close) => return Ok(operands),
                Some(Token::And) => self.skip(),
                Some(Token::Open | Token::Not | Token::Term(_)) => {}
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Result<Node, QueryError> {
        let Some(Lexeme { token, span, .. }) = self.lexemes.pop_front() else {
            return Err(QueryError::new(MISSING_TERM, self.end..self.end));
        };
        if depth > MAX_DEPTH {
            let message = format!("the query is nested more than {MAX_DEPTH} deep");
            return Err(QueryError::new(message, span));
        }
        match token {
            Token::Term(raw) => {
                self.refuse_unknown_field(&raw)?;
                term::build(&raw, span)
            }
            Token::Not => {
                let was_negated = std::mem::replace(&mut self.is_negated, true);
                let operand = self.operand(depth + 1)?;
                self.is_negated = was_negated;
                Ok(Node::Not(Box::new(operand)))
            }
            Token::Open => {
                let inner = Node::group(self.query(depth + 1)?);
                if !matches!(self.peek(), Some(Token::Close)) {
                    return Err(QueryError::new("this bracket is never closed", span));
                }
                self.skip();
                Ok(inner)
            }
            Token::And | Token::Or | Token::Close => Err(QueryError::new(MISSING_TERM, span)),
        }
    }

    /// As a word, `autor:ada` would find nothing, and `NOT label:bug` would find everything.
    fn refuse_unknown_field(&self, term: &RawTerm) -> Result<(), QueryError> {
        if term.field.is_some() || term.form != Form::Bare {
            return Ok(());
        }
        let unsigned = term.value.strip_prefix('-').unwrap_or(&term.value);
        let Some(name) = name_before_colon(unsigned) else {
            return Ok(());
        };
        let problem = match field::suggestion(name) {
            Some(meant) => format!("there is no field {name}:; did you mean {meant}:?"),
            None if self.is_negated => format!("there is no field {name}:."),
            None => return Ok(()),
        };
        let message = format!("{problem} Quote the word to search for it as text");
        let start = term.value_start + term.value.len() - unsigned.len();
        Err(QueryError::new(message, start..start + name.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::lexer::{Lexer, TypedIn};
    use super::*;

    #[test]
    fn not_binds_tighter_than_and_and_that_tighter_than_or() {
        for (query, want) in [
            ("", "everything"),
            ("((a))", "a"),
            ("a AND b c", "a AND b AND c"),
            ("a b OR c OR d", "(a AND b) OR c OR d"),
            ("a (b OR c)", "a AND (b OR c)"),
            ("NOT a b", "NOT a AND b"),
            ("NOT (a b)", "NOT (a AND b)"),
            ("a path:*.c", "a AND path:*.c"),
            (
                "a path:*.c status:added",
                "(a AND status:added) in files with path:*.c",
            ),
        ] {
            let lexemes = Lexer::new(query)
                .read(&[query.into()], TypedIn::SearchBox)
                .unwrap();
            let node = Node::group(operands(lexemes, query.len()).unwrap());
            assert_eq!(node.to_string(), want, "{query}");
        }
    }
}
