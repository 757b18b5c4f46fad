//! From the text of a query to its tree.
//!
//! ```text
//! query = group { "OR" group }
//! group = operand { ["AND"] operand }
//! operand = "NOT" operand | "(" query ")" | term
//! ```

mod lexer;
mod term;

use std::iter::Peekable;
use std::ops::Range;

use crate::{Node, Query};
use lexer::{Lexeme, Token};

const MAX_DEPTH: usize = 32;
const MAX_TERMS: usize = 256;
const MAX_QUERY_BYTES: usize = 16 << 10;

/// A query that cannot be run.
#[derive(Debug, thiserror::Error)]
#[error("{message}\n{}", self.pointer())]
pub struct QueryError {
    /// What is wrong, and what to write instead.
    pub message: String,
    query: String,
    span: Range<usize>,
}

/// A message and the bytes of the query that it is about.
type Fault = (String, Range<usize>);

impl QueryError {
    /// Two lines: the query around the fault, and carets below the fault.
    pub fn pointer(&self) -> String {
        const AROUND: usize = 50;
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        let (before, rest) = self
            .query
            .split_at(self.query.floor_char_boundary(self.span.start));
        let indent = before.chars().count().min(AROUND);
        let line: String = before
            .chars()
            .skip(before.chars().count() - indent)
            .chain(rest.chars().take(2 * AROUND))
            .map(visible)
            .collect();
        let width = rest[..rest.floor_char_boundary(self.span.len())]
            .chars()
            .count()
            .clamp(1, 2 * AROUND);
        format!("  {line}\n  {}{}", " ".repeat(indent), "^".repeat(width))
    }
}

/// The text as a quoted value, which is always literal.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

impl Query {
    /// Reads a query as it is typed into a search box. An empty one matches everything.
    pub fn parse(text: &str) -> Result<Query, QueryError> {
        Query::from_pieces(&[text], false, &[])
    }

    /// Reads a query from a shell's arguments, whose quotes are gone, and from the terms of flags
    /// such as `--path`, which hold for the whole query.
    pub fn from_arguments(
        arguments: &[String],
        flag_terms: &[String],
    ) -> Result<Query, QueryError> {
        Query::from_pieces(
            &arguments.iter().map(String::as_str).collect::<Vec<_>>(),
            true,
            flag_terms,
        )
    }

    fn from_pieces(
        pieces: &[&str],
        from_shell: bool,
        flag_terms: &[String],
    ) -> Result<Query, QueryError> {
        let text = pieces
            .iter()
            .copied()
            .chain(flag_terms.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" ");
        let read = || {
            if text.len() > MAX_QUERY_BYTES {
                return Err((
                    format!("the query is longer than {MAX_QUERY_BYTES} bytes"),
                    MAX_QUERY_BYTES..text.len(),
                ));
            }
            let mut lexer = lexer::Lexer::default();
            pieces
                .iter()
                .try_for_each(|piece| lexer.read(piece, from_shell))?;
            let own = std::mem::take(&mut lexer.lexemes);
            flag_terms
                .iter()
                .try_for_each(|term| lexer.read(term, false))?;
            let mut alternatives = parse(own, text.len())?;
            let mut group = if alternatives.len() > 1 {
                vec![either(alternatives)]
            } else {
                alternatives.pop().unwrap_or_default()
            };
            group.extend(parse(lexer.lexemes, text.len())?.into_iter().flatten());
            Ok(Query {
                root: Node::group(group),
            })
        };
        read().map_err(|(message, span)| QueryError {
            message,
            query: text.clone(),
            span,
        })
    }
}

/// The AND groups that OR joins.
type Alternatives = Vec<Vec<Node>>;

fn either(alternatives: Alternatives) -> Node {
    let mut nodes: Vec<_> = alternatives.into_iter().map(Node::group).collect();
    if nodes.len() == 1 {
        nodes.remove(0)
    } else {
        Node::Or(nodes)
    }
}

fn parse(lexemes: Vec<Lexeme>, end: usize) -> Result<Alternatives, Fault> {
    if lexemes.is_empty() {
        return Ok(Vec::new());
    }
    if let Some(excess) = lexemes
        .iter()
        .filter(|lexeme| matches!(lexeme.token, Token::Term(_)))
        .nth(MAX_TERMS)
    {
        return Err((
            format!("the query has more than {MAX_TERMS} terms"),
            excess.span.clone(),
        ));
    }
    let mut parser = Parser {
        lexemes: lexemes.into_iter().peekable(),
        end,
    };
    let alternatives = parser.alternatives(0)?;
    match parser.lexemes.next() {
        Some(extra) => Err((
            "this bracket closes nothing; put it in quotes to search for it".into(),
            extra.span,
        )),
        None => Ok(alternatives),
    }
}

struct Parser {
    lexemes: Peekable<std::vec::IntoIter<Lexeme>>,
    end: usize,
}

impl Parser {
    fn accept(&mut self, token: &Token) -> bool {
        self.lexemes
            .next_if(|lexeme| {
                std::mem::discriminant(&lexeme.token) == std::mem::discriminant(token)
            })
            .is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Result<Alternatives, Fault> {
        let mut alternatives = Vec::new();
        loop {
            let mut group = vec![self.operand(depth)?];
            while self.accept(&Token::And)
                || self
                    .lexemes
                    .peek()
                    .is_some_and(|next| !matches!(next.token, Token::Or | Token::Close))
            {
                group.push(self.operand(depth)?);
            }
            alternatives.push(group);
            if !self.accept(&Token::Or) {
                return Ok(alternatives);
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Result<Node, Fault> {
        let missing = |span| ("a term is missing here".to_string(), span);
        let Lexeme { token, span } = self
            .lexemes
            .next()
            .ok_or_else(|| missing(self.end..self.end))?;
        if depth > MAX_DEPTH {
            return Err((
                format!("the query is nested more than {MAX_DEPTH} deep"),
                span,
            ));
        }
        match token {
            Token::Term(raw) => term::build(&raw, span),
            Token::Not => Ok(Node::Not(Box::new(self.operand(depth + 1)?))),
            Token::Open => {
                let inner = either(self.alternatives(depth + 1)?);
                self.accept(&Token::Close)
                    .then_some(inner)
                    .ok_or(("this bracket is never closed".into(), span))
            }
            Token::And | Token::Or | Token::Close => Err(missing(span)),
        }
    }
}
