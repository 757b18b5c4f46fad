//! Cuts a query into operators, brackets and terms. Code is full of brackets, quotes and
//! slashes, so each of them is syntax only where it cannot be part of a value.

use std::ops::Range;

use super::Fault;
use crate::field::{self, FieldInfo, Meaning};

pub struct Lexeme {
    pub token: Token,
    pub span: Range<usize>,
}

pub enum Token {
    Open,
    Close,
    And,
    Or,
    Not,
    Term(RawTerm),
}

pub struct RawTerm {
    pub field: Option<&'static FieldInfo>,
    /// The field was named by a lore.kernel.org prefix.
    pub is_alias: bool,
    pub value: String,
    pub form: Form,
    /// Where the value begins in the query.
    pub value_start: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Bare,
    Quoted,
    Regex,
}

#[derive(Default)]
pub struct Lexer {
    pub lexemes: Vec<Lexeme>,
    /// Where the next piece begins in the whole query.
    offset: usize,
    open_brackets: usize,
}

impl Lexer {
    /// Reads one more piece of the query.
    pub fn read(&mut self, piece: &str, from_shell: bool) -> Result<(), Fault> {
        let end = self.offset + piece.len();
        let mut rest = piece.trim_start();
        while !rest.is_empty() {
            let start = end - rest.len();
            let is_whole_argument = from_shell && rest.len() == piece.len();
            let (token, length) = self.token(rest, start, is_whole_argument)?;
            self.lexemes.push(Lexeme {
                token,
                span: start..start + length,
            });
            rest = rest[length..].trim_start();
        }
        self.offset = end + 1;
        Ok(())
    }

    fn token(
        &mut self,
        text: &str,
        start: usize,
        is_whole_argument: bool,
    ) -> Result<(Token, usize), Fault> {
        let word = text
            .split(|c: char| c.is_whitespace() || c == '(' || c == ')')
            .next()
            .unwrap_or_default();
        Ok(match word {
            "" if text.starts_with('(') => {
                self.open_brackets += 1;
                (Token::Open, 1)
            }
            "" => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
                (Token::Close, 1)
            }
            "AND" => (Token::And, 3),
            "OR" => (Token::Or, 2),
            "NOT" => (Token::Not, 3),
            _ if text.strip_prefix('-').and_then(field_at).is_some() => (Token::Not, 1),
            _ => self.term(text, start, is_whole_argument)?,
        })
    }

    fn term(
        &self,
        text: &str,
        start: usize,
        is_whole_argument: bool,
    ) -> Result<(Token, usize), Fault> {
        let (field, is_alias, rest) = field_at(text)
            .map_or((None, false, text), |(field, is_alias, rest)| {
                (Some(field), is_alias, rest)
            });
        let value_start = start + text.len() - rest.len();
        let takes_spaces =
            field.is_some_and(|field| !matches!(field.meaning, Meaning::Key(_) | Meaning::Status));
        let (value, form, length) = if rest.starts_with('"') {
            let (value, length) = unquote(rest).ok_or((
                "this quote is never closed".to_string(),
                value_start..value_start + 1,
            ))?;
            (value, Form::Quoted, length)
        } else if let Some(source) = regex_source(rest).filter(|_| field.is_some()) {
            (source.into(), Form::Regex, source.len() + 2)
        } else if is_whole_argument && takes_spaces && !has_more_syntax(rest) {
            (rest.into(), Form::Bare, rest.len())
        } else {
            let value = self.bare_value(rest);
            (value.into(), Form::Bare, value.len())
        };
        if let (None, Form::Bare, Some((name, after))) = (field, form, value.split_once(':'))
            && !after.is_empty()
            && !after.starts_with([':', '/'])
            && let Some(meant) = field::suggestion(name)
        {
            return Err((
                format!(
                    "there is no field {name}:; did you mean {meant}:? Quote the word to search for it as text"
                ),
                start..start + name.len(),
            ));
        }
        Ok((
            Token::Term(RawTerm {
                field,
                is_alias,
                value,
                form,
                value_start,
            }),
            value_start - start + length,
        ))
    }

    /// Up to the next space, less the closing brackets that belong to open groups.
    fn bare_value<'a>(&self, text: &'a str) -> &'a str {
        let word = text.split(char::is_whitespace).next().unwrap_or_default();
        let unmatched = word
            .matches(')')
            .count()
            .saturating_sub(word.matches('(').count());
        let trailing = word.len() - word.trim_end_matches(')').len();
        &word[..word.len() - unmatched.min(trailing).min(self.open_brackets)]
    }
}

/// The field that the text begins with, whether by an alias, and what follows the colon.
fn field_at(text: &str) -> Option<(&'static FieldInfo, bool, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic())?);
    let (field, is_alias) = field::lookup(name)?;
    let rest = rest.strip_prefix(':')?;
    // `path::join` is code, while `added:::iterator` looks for `::iterator`.
    (!rest.starts_with(':') || rest.starts_with("::")).then_some((field, is_alias, rest))
}

/// Whether a later word is an operator or another field.
fn has_more_syntax(value: &str) -> bool {
    let has_value = |word: &str| {
        field_at(word.trim_start_matches(['(', '-'])).is_some_and(|(_, _, value)| !value.is_empty())
    };
    value
        .split(char::is_whitespace)
        .skip(1)
        .any(|word| matches!(word, "AND" | "OR" | "NOT") || has_value(word))
}

/// The value inside quotes, and its length with them.
fn unquote(text: &str) -> Option<(String, usize)> {
    let mut value = String::new();
    let mut chars = text.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            '"' => return Some((value, at + 1)),
            '\\' => value.push(
                chars
                    .next_if(|(_, next)| matches!(next, '"' | '\\'))
                    .map_or(c, |(_, escaped)| escaped),
            ),
            _ => value.push(c),
        }
    }
    None
}

/// The text between `/` and a `/` that ends the term. `/*` and `//` open comments, not patterns.
fn regex_source(text: &str) -> Option<&str> {
    let inside = text
        .strip_prefix('/')
        .filter(|inside| !inside.starts_with(['*', '/']))?;
    let mut chars = inside.char_indices();
    while let Some((at, c)) = chars.next() {
        let after = &inside[at + c.len_utf8()..];
        match c {
            '\\' => drop(chars.next()),
            '/' if after
                .trim_start_matches(')')
                .chars()
                .next()
                .is_none_or(char::is_whitespace) =>
            {
                return Some(&inside[..at]);
            }
            ' ' if field_at(after)
                .is_some_and(|(_, _, value)| value.starts_with(|c: char| c != ' ')) =>
            {
                return None;
            }
            _ => {}
        }
    }
    None
}
