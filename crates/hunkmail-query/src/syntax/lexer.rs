//! Cuts a query into operators, brackets and terms. Code is full of brackets, quotes and
//! slashes, so each of them is syntax only where it cannot be part of a value.

use std::ops::Range;

use super::error::QueryError;
use crate::field::{self, Meaning, NamedField};
use crate::quoting::{quote, unquote, unquote_single, unquote_typographic};
use crate::rewrite::{QueryPiece, TermPiece};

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
pub(super) enum TypedIn {
    /// As it was written, with all its quotes.
    SearchBox,
    /// As one argument, from which a shell may have taken quotes: `added:'a b'` is `added:a b`.
    Shell,
}

/// Reads the pieces of one query. Spans count as if one space stood between any two pieces.
pub(super) struct Lexer<'q> {
    /// All the pieces, with those spaces.
    query: &'q str,
    piece_start: usize,
    /// For each open bracket, the field of the terms in it that name none: `s:(lamp OR horn)`.
    open_groups: Vec<Option<NamedField>>,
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

impl<'q> Lexer<'q> {
    pub fn new(query: &'q str) -> Self {
        Lexer {
            query,
            piece_start: 0,
            open_groups: Vec::new(),
        }
    }

    pub fn read(
        &mut self,
        pieces: &[String],
        typed_in: TypedIn,
    ) -> Result<Vec<Lexeme>, QueryError> {
        let mut lexemes = Vec::new();
        for piece in pieces {
            let mut text = piece.trim_start();
            while !text.is_empty() {
                let offset = piece.len() - text.len();
                let lexeme = self.lexeme(Rest {
                    text,
                    start: self.piece_start + offset,
                    is_whole_argument: typed_in == TypedIn::Shell && offset == 0,
                })?;
                text = text[lexeme.span.len()..].trim_start();
                lexemes.push(lexeme);
            }
            self.piece_start += piece.len() + " ".len();
        }
        Ok(lexemes)
    }

    fn lexeme(&mut self, rest: Rest) -> Result<Lexeme, QueryError> {
        if let Some((field, value)) = split_field(&self.query[rest.start..])
            && opens_group(field, value)
        {
            self.open_groups.push(Some(field));
            let after_bracket = self.query.len() - value.len() + "(".len();
            return Ok(Lexeme {
                token: Token::Open,
                span: rest.start..after_bracket,
            });
        }
        let word = first_word(rest.text);
        let token = match word {
            "(" => {
                self.open_groups.push(self.field_of_group());
                Token::Open
            }
            ")" => {
                self.open_groups.pop();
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

    fn field_of_group(&self) -> Option<NamedField> {
        *self.open_groups.last()?
    }

    fn term(&self, rest: Rest) -> Result<Lexeme, QueryError> {
        let (field, text) = match split_field(rest.text) {
            Some((field, text)) => (Some(field), text),
            None => (self.field_of_group(), rest.text),
        };
        let takes_whole_argument = rest.is_whole_argument
            && self.field_of_group().is_none()
            && field.is_some_and(takes_spaces)
            && !has_more_syntax(text);
        // The shell has taken one pair of quotes, so any that are left in code are code.
        let is_literal_code = takes_whole_argument && field.is_some_and(is_code);
        let end_of_piece = rest.start + rest.text.len();
        let value_start = end_of_piece - text.len();

        let (form, value, after) = if text.starts_with('"') {
            let Some((value, after)) = unquote(text) else {
                return Err(QueryError::new(
                    "this quote is never closed",
                    value_start..value_start + 1,
                ));
            };
            (Form::Quoted, value, after)
        } else if !is_literal_code && let Some((value, after)) = in_other_quotes(text) {
            (Form::Quoted, value.into(), after)
        } else if field.is_some()
            && let Some((source, after)) = split_regex(text)
        {
            (Form::Regex, source.into(), after)
        } else if takes_whole_argument {
            (Form::Bare, text.into(), "")
        } else {
            let value = self.bare_value(text);
            (Form::Bare, value.into(), &text[value.len()..])
        };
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
        let closing_groups = unmatched.min(trailing).min(self.open_groups.len());
        &word[..word.len() - closing_groups]
    }
}

/// The lexemes as text that reads the same in a search box, wherever they came from.
pub(super) fn pieces(lexemes: &[Lexeme]) -> Vec<QueryPiece> {
    let mut pieces = Vec::new();
    for lexeme in lexemes {
        pieces.push(match &lexeme.token {
            Token::Open => QueryPiece::Open,
            Token::Close => QueryPiece::Close,
            Token::And => continue,
            Token::Or => QueryPiece::Or,
            Token::Not => QueryPiece::Not,
            Token::Term(term) => QueryPiece::Term(term_piece(term)),
        });
    }
    pieces
}

fn term_piece(term: &RawTerm) -> TermPiece {
    let value = match term.form {
        Form::Regex => format!("/{}/", term.value),
        Form::Bare if !term.value.contains(char::is_whitespace) => term.value.clone(),
        Form::Bare | Form::Quoted => quote(&term.value),
    };
    TermPiece {
        field: term.field.map(NamedField::name),
        value,
    }
}

/// `s:(lamp OR horn)` is a group, as on lore, and `added:(void)` is code.
fn opens_group(field: NamedField, value: &str) -> bool {
    let Some(inside) = in_brackets(value) else {
        return false;
    };
    let words: Vec<&str> = inside.split_whitespace().collect();
    match words.len() {
        0 => false,
        1 => field.is_alias && !is_code(field),
        _ => field.is_alias || words.iter().any(|word| is_operator(word)),
    }
}

/// What stands between the bracket that the text begins with and its partner, if that ends a term.
fn in_brackets(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?;
    let mut depth = 0;
    for (at, bracket) in inside.match_indices(['(', ')']) {
        match (bracket, depth) {
            (")", 0) => return ends_term(&inside[at..]).then(|| &inside[..at]),
            (")", _) => depth -= 1,
            _ => depth += 1,
        }
    }
    None
}

/// A value in the quotes of a word processor, a phone or a shell, and what follows it.
fn in_other_quotes(text: &str) -> Option<(&str, &str)> {
    let (value, after) = match unquote_typographic(text) {
        Some(found) => found,
        None => unquote_single(text).filter(|(value, _)| !has_later_field(value))?,
    };
    ends_term(after).then_some((value, after))
}

fn is_operator(word: &str) -> bool {
    matches!(word, "AND" | "OR" | "NOT")
}

fn is_code(field: NamedField) -> bool {
    match field.info.meaning {
        Meaning::Text(text) | Meaning::Pickaxe(text) => text.is_in_hunks(),
        _ => false,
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
    value.split(char::is_whitespace).skip(1).any(is_operator) || has_later_field(value)
}

fn has_later_field(value: &str) -> bool {
    let mut later_words = value.split(char::is_whitespace).skip(1);
    later_words.any(|word| begins_with_fielded_term(word.trim_start_matches(['(', '-'])))
}

/// `path:src` does, and `path: src` is prose.
fn begins_with_fielded_term(text: &str) -> bool {
    match split_field(text) {
        Some((_, value)) => !value.is_empty() && !value.starts_with(' '),
        None => false,
    }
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
    fn tokens(piece: &str, typed_in: TypedIn) -> String {
        let lexemes = Lexer::new(piece).read(&[piece.into()], typed_in).unwrap();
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
            assert_eq!(tokens(query, TypedIn::SearchBox), want, "{query}");
        }
    }

    #[test]
    fn other_quotes_make_a_phrase_unless_they_are_code() {
        for (query, want) in [
            (
                "“low battery” „a b“ «c» ‘d e’",
                r#""low battery" "a b" "c" "d e""#,
            ),
            (
                "'low battery' ('it's low')",
                r#""low battery" ( "it's low" )"#,
            ),
            (
                "added:'->flags &' s:“a b”",
                r#"added"->flags &" subject"a b""#,
            ),
            ("'a' 'b'", "<'a'> <'b'>"),
            ("'a 'b", "<'a> <'b>"),
            ("' '", "<'> <'>"),
            ("'a b's", "<'a> <b's>"),
            ("added:'a path:b'", "added<'a> path<b'>"),
            ("“open ”", r#""open ""#),
            ("“never closed", "<“never> <closed>"),
        ] {
            assert_eq!(tokens(query, TypedIn::SearchBox), want, "{query}");
        }
        assert_eq!(tokens("added:'a b'", TypedIn::Shell), "added<'a b'>");
    }

    #[test]
    fn a_field_before_a_group_holds_for_its_terms() {
        for (query, want) in [
            ("s:(a OR b) c", "( subject<a> OR subject<b> ) <c>"),
            ("s:(a)", "( subject<a> )"),
            (
                r#"s:("a b" (c f:d))"#,
                r#"( subject"a b" ( subject<c> from<d> ) )"#,
            ),
            ("-added:(a OR b())", "NOT ( added<a> OR added<b()> )"),
            ("added:(void) dfb:(void)", "added<(void)> added<(void)>"),
            (
                "s:(was s:() s:(a)b",
                "subject<(was> subject<()> subject<(a)b>",
            ),
        ] {
            assert_eq!(tokens(query, TypedIn::SearchBox), want, "{query}");
        }
        let from_shell = tokens("s:(a OR b)", TypedIn::Shell);
        assert_eq!(from_shell, "( subject<a> OR subject<b> )");
        assert_eq!(tokens("added:(int x)", TypedIn::Shell), "added<(int x)>");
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
            assert_eq!(tokens(argument, TypedIn::Shell), want, "{argument}");
        }
    }

    #[test]
    fn spans_count_through_all_pieces() {
        let pieces = ["é".into(), " to:\"x\" )".into()];
        let lexemes = Lexer::new(&pieces.join(" "))
            .read(&pieces, TypedIn::Shell)
            .unwrap();
        let spans: Vec<_> = lexemes.into_iter().map(|lexeme| lexeme.span).collect();
        assert_eq!(spans, [0..2, 4..10, 11..12]);
    }
}
