//! Cuts a query into operators, brackets and terms. Code is full of brackets, quotes and
//! slashes, so each of them is syntax only where it cannot be part of a value.

use std::ops::Range;

use super::error::Fault;
use super::quoting::unquote;
use crate::field::{self, Meaning, NamedField};

pub(super) struct Lexeme {
    pub token: Token,
    pub span: Range<usize>,
}

pub(super) enum Token {
    Open,
    Close,
    And,
    Or,
    Not,
    Term(RawTerm),
}

/// A term whose value has not been given a meaning yet.
pub(super) struct RawTerm {
    pub field: Option<NamedField>,
    /// Without its quotes or slashes.
    pub value: String,
    pub form: Form,
    /// Where the value begins in the query, with its quote or slash.
    pub value_start: usize,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Bare,
    Quoted,
    Regex,
}

/// How a piece of the query got here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// As it was written, with all its quotes.
    Verbatim,
    /// As one argument, from which a shell may have taken quotes: `added:'a b'` is `added:a b`.
    Shell,
}

/// Reads the pieces of one query. Spans count as if one space stood between any two pieces.
#[derive(Default)]
pub(super) struct Lexer {
    piece_start: usize,
    open_brackets: usize,
}

/// What is left of a piece.
#[derive(Clone, Copy)]
struct Rest<'a> {
    text: &'a str,
    /// Where `text` begins in the query.
    start: usize,
    /// It is a shell's argument from its first byte.
    is_whole_argument: bool,
}

impl Lexer {
    pub fn read(&mut self, pieces: &[String], origin: Origin) -> Result<Vec<Lexeme>, Fault> {
        let mut lexemes = Vec::new();
        for piece in pieces {
            let mut text = piece.trim_start();
            while !text.is_empty() {
                let offset = piece.len() - text.len();
                let lexeme = self.lexeme(Rest {
                    text,
                    start: self.piece_start + offset,
                    is_whole_argument: origin == Origin::Shell && offset == 0,
                })?;
                text = text[lexeme.span.len()..].trim_start();
                lexemes.push(lexeme);
            }
            self.piece_start += piece.len() + " ".len();
        }
        Ok(lexemes)
    }

    fn lexeme(&mut self, rest: Rest) -> Result<Lexeme, Fault> {
        let word = first_word(rest.text);
        let token = match word {
            "(" => {
                self.open_brackets += 1;
                Token::Open
            }
            ")" => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
                Token::Close
            }
            "AND" => Token::And,
            "OR" => Token::Or,
            "NOT" => Token::Not,
            "-" if is_negated_field(rest.text) => Token::Not,
            _ => return self.term(rest),
        };
        Ok(Lexeme {
            token,
            span: rest.start..rest.start + word.len(),
        })
    }

    fn term(&self, rest: Rest) -> Result<Lexeme, Fault> {
        let (field, text) = match split_field(rest.text) {
            Some((field, text)) => (Some(field), text),
            None => (None, rest.text),
        };
        let end_of_piece = rest.start + rest.text.len();
        let value_start = end_of_piece - text.len();

        let (form, value, after) = if text.starts_with('"') {
            let Some((value, after)) = unquote(text) else {
                return Err(Fault::new(
                    "this quote is never closed",
                    value_start..value_start + 1,
                ));
            };
            (Form::Quoted, value, after)
        } else if field.is_some()
            && let Some((source, after)) = split_regex(text)
        {
            (Form::Regex, source.into(), after)
        } else if rest.is_whole_argument
            && field.is_some_and(takes_spaces)
            && !has_more_syntax(text)
        {
            (Form::Bare, text.into(), "")
        } else {
            let value = self.bare_value(text);
            (Form::Bare, value.into(), &text[value.len()..])
        };
        if field.is_none() && form == Form::Bare {
            refuse_misspelt_field(&value, rest.start)?;
        }
        Ok(Lexeme {
            token: Token::Term(RawTerm {
                field,
                value,
                form,
                value_start,
            }),
            span: rest.start..end_of_piece - after.len(),
        })
    }

    /// Up to the next space, less the closing brackets that belong to open groups:
    /// `(a OR added:turn())` has the value `turn()`.
    fn bare_value<'a>(&self, text: &'a str) -> &'a str {
        let word = text.split(char::is_whitespace).next().unwrap_or_default();
        let unmatched = word
            .matches(')')
            .count()
            .saturating_sub(word.matches('(').count());
        let trailing = word.len() - word.trim_end_matches(')').len();
        let closing_groups = unmatched.min(trailing).min(self.open_brackets);
        &word[..word.len() - closing_groups]
    }
}

/// A bracket, the `-` before a field, or else the text up to a space or bracket.
fn first_word(text: &str) -> &str {
    if text.starts_with(['(', ')']) || is_negated_field(text) {
        return &text[..1];
    }
    let mut words = text.split(|c: char| c.is_whitespace() || c == '(' || c == ')');
    words.next().unwrap_or_default()
}

/// `-path:test` is NOT, while `-O2` is a word.
fn is_negated_field(text: &str) -> bool {
    text.strip_prefix('-').and_then(split_field).is_some()
}

/// The field that the text begins with, and what follows its colon.
fn split_field(text: &str) -> Option<(NamedField, &str)> {
    let name_end = text.find(|c: char| !c.is_ascii_alphabetic())?;
    let value = text[name_end..].strip_prefix(':')?;
    // `path::join` is code, while `added:::iterator` looks for `::iterator`.
    if value.starts_with(':') && !value.starts_with("::") {
        return None;
    }
    Some((field::lookup(&text[..name_end])?, value))
}

fn takes_spaces(field: NamedField) -> bool {
    !matches!(field.info.meaning, Meaning::Key(_) | Meaning::Status)
}

/// Whether a later word is an operator or another field.
fn has_more_syntax(value: &str) -> bool {
    let mut later_words = value.split(char::is_whitespace).skip(1);
    later_words.any(|word| {
        matches!(word, "AND" | "OR" | "NOT")
            || begins_with_fielded_term(word.trim_start_matches(['(', '-']))
    })
}

/// `path:src` does, and `path: src` is prose.
fn begins_with_fielded_term(text: &str) -> bool {
    match split_field(text) {
        Some((_, value)) => !value.is_empty() && !value.starts_with(' '),
        None => false,
    }
}

/// Searching for `autor:ada` as a word would find nothing, and hide the slip.
fn refuse_misspelt_field(word: &str, start: usize) -> Result<(), Fault> {
    let Some((name, value)) = word.split_once(':') else {
        return Ok(());
    };
    // A label, `std::vector` or `file:///tmp`.
    if value.is_empty() || value.starts_with([':', '/']) {
        return Ok(());
    }
    let Some(meant) = field::suggestion(name) else {
        return Ok(());
    };
    let message = format!(
        "there is no field {name}:; did you mean {meant}:? Quote the word to search for it as text"
    );
    Err(Fault::new(message, start..start + name.len()))
}

/// The text between `/` and a `/` that ends the term, and what follows it.
fn split_regex(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('/')?;
    // `/*` and `//` open comments, not patterns.
    if inside.starts_with(['*', '/']) {
        return None;
    }
    let mut chars = inside.char_indices();
    while let Some((at, c)) = chars.next() {
        let after = chars.as_str();
        match c {
            '\\' => {
                chars.next();
            }
            '/' if ends_term(after) => return Some((&inside[..at], after)),
            // `path:/usr added:lib/` is two terms.
            ' ' if begins_with_fielded_term(after) => return None,
            _ => {}
        }
    }
    None
}

fn ends_term(after: &str) -> bool {
    let after_brackets = after.trim_start_matches(')');
    after_brackets.is_empty() || after_brackets.starts_with(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each token, with a bare value in `<>`, a quoted one in `""` and a regex in `//`.
    fn tokens(piece: &str, origin: Origin) -> String {
        let lexemes = Lexer::default().read(&[piece.into()], origin).unwrap();
        let shown: Vec<String> = lexemes.iter().map(|lexeme| show(&lexeme.token)).collect();
        shown.join(" ")
    }

    fn show(token: &Token) -> String {
        let term = match token {
            Token::Open => return "(".into(),
            Token::Close => return ")".into(),
            Token::And => return "AND".into(),
            Token::Or => return "OR".into(),
            Token::Not => return "NOT".into(),
            Token::Term(term) => term,
        };
        let name = term.field.map_or("", |field| field.info.name);
        match term.form {
            Form::Bare => format!("{name}<{}>", term.value),
            Form::Quoted => format!("{name}\"{}\"", term.value),
            Form::Regex => format!("{name}/{}/", term.value),
        }
    }

    #[test]
    fn code_is_syntax_only_where_it_cannot_be_a_value() {
        for (query, want) in [
            ("a AND NOT(b) or ORE", "<a> AND NOT ( <b> ) <or> <ORE>"),
            ("-path:test -O2 - x", "NOT path<test> <-O2> <-> <x>"),
            ("ADDED:x dfb:x C:x", "added<x> added<x> <C:x>"),
            ("added:turn() added:x)", "added<turn()> added<x)>"),
            ("(a OR added:turn())", "( <a> OR added<turn()> )"),
            (
                "path::join added:::iterator",
                "<path::join> added<::iterator>",
            ),
            (
                "file:///tmp autor: lamp:x",
                "<file:///tmp> <autor:> <lamp:x>",
            ),
            (r#"added:"a \"b\"" "c d"e"#, r#"added"a "b"" "c d" <e>"#),
            ("(added:/a b/) /c/", "( added/a b/ ) </c/>"),
            (r"added:/a\/ b/", r"added/a\/ b/"),
            ("added:/*x*/ added://x/", "added</*x*/> added<//x/>"),
            ("path:/usr/lib", "path</usr/lib>"),
            ("path:/usr added:lib/", "path</usr> added<lib/>"),
            ("added:/a path: b/", "added/a path: b/"),
        ] {
            assert_eq!(tokens(query, Origin::Verbatim), want, "{query}");
        }
    }

    #[test]
    fn a_shell_argument_that_begins_with_a_field_is_one_term() {
        for (argument, want) in [
            ("added:if (a) b", "added<if (a) b>"),
            ("added:case to: x", "added<case to: x>"),
            ("added:a OR b", "added<a> OR <b>"),
            ("added:a (-path:b)", "added<a> ( NOT path<b> )"),
            ("kind:patch lamp", "kind<patch> <lamp>"),
            ("lamp added:a b", "<lamp> added<a> <b>"),
        ] {
            assert_eq!(tokens(argument, Origin::Shell), want, "{argument}");
        }
    }

    #[test]
    fn spans_count_through_all_pieces() {
        let pieces = ["é".into(), " to:\"x\" )".into()];
        let lexemes = Lexer::default().read(&pieces, Origin::Shell).unwrap();
        let spans: Vec<_> = lexemes.into_iter().map(|lexeme| lexeme.span).collect();
        assert_eq!(spans, [0..2, 4..10, 11..12]);
    }
}
