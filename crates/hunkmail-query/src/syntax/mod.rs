//! From the text of a query to its tree.
//!
//! `lexer` cuts the text into tokens, `parser` arranges them, and `term` gives each value its
//! meaning, with the help of one reader for each kind of value.

mod dates;
mod error;
mod glob;
mod keys;
mod lexer;
mod numbers;
mod parser;
mod pasted;
mod term;

use crate::node::{Node, Query};
use crate::rewrite::QueryText;
pub use error::QueryError;
use lexer::{Lexeme, Lexer, Token, TypedIn};

const MAX_QUERY_BYTES: usize = 16 << 10;

impl Query {
    /// Reads a query as it is typed into a search box. An empty one matches everything.
    pub fn parse(text: &str) -> Result<Query, QueryError> {
        read(&[text.into()], TypedIn::SearchBox, &[])
    }

    /// Reads a query from a shell's arguments, whose quotes are gone, and from the terms of flags
    /// such as `--path`, which hold for the whole query.
    pub fn from_arguments(
        arguments: &[String],
        flag_terms: &[String],
    ) -> Result<Query, QueryError> {
        read(arguments, TypedIn::Shell, flag_terms)
    }

    /// Whether the query is one word with the shape of a hash, a Subversion number or a Message-ID.
    pub fn is_name(&self) -> bool {
        self.named.is_some()
    }
}

fn read(pieces: &[String], typed_in: TypedIn, flag_terms: &[String]) -> Result<Query, QueryError> {
    // The spans of faults count in this text.
    let text = [pieces, flag_terms].concat().join(" ");
    read_text(pieces, typed_in, flag_terms, &text).map_err(|error| QueryError {
        query: text,
        ..error
    })
}

fn read_text(
    pieces: &[String],
    typed_in: TypedIn,
    flag_terms: &[String],
    text: &str,
) -> Result<Query, QueryError> {
    let length = text.len();
    if length > MAX_QUERY_BYTES {
        let message = format!("the query is longer than {MAX_QUERY_BYTES} bytes");
        return Err(QueryError::new(message, MAX_QUERY_BYTES..length));
    }
    let mut lexer = Lexer::new(text);
    let own = lexer.read(pieces, typed_in)?;
    let of_flags = lexer.read(flag_terms, TypedIn::SearchBox)?;
    let text = QueryText::new(lexer::pieces(&own), lexer::pieces(&of_flags));
    let named = match (&own[..], of_flags.is_empty()) {
        (
            [
                Lexeme {
                    token: Token::Term(only),
                    ..
                },
            ],
            true,
        ) => pasted::named_records(only),
        _ => None,
    };

    // One group has both, so that `--path` picks the files for the query's line terms.
    let mut operands = parser::operands(own, length)?;
    operands.extend(parser::operands(of_flags, length)?);
    Ok(Query {
        root: Node::group(operands),
        named: named.map(|node| Box::new(node.into())),
        text,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_hold_for_every_alternative() {
        let arguments = ["added:a", "OR", "added:b"].map(String::from);
        let query = Query::from_arguments(&arguments, &["path:src".into()]).unwrap();
        let want = r#"(added:"a" OR added:"b") in files with path:"src""#;
        assert_eq!(query.to_string(), want);
    }

    /// Each case has the query, the text that is blamed, and the start of the message.
    #[test]
    fn an_error_blames_the_right_part() {
        for (query, blamed, message) in [
            ("lamp autor:ada", "autor", "there is no field autor:;"),
            (
                "NOT pth:x",
                "pth",
                "there is no field pth:; did you mean path:?",
            ),
            ("a -pth:/x/", "pth", "there is no field pth:;"),
            ("NOT (a OR label:b)", "label", "there is no field label:."),
            ("dialect:svn", "dialect:svn", "the value must be one of:"),
            ("since:yesterdayy", "since:yesterdayy", "not a date;"),
            ("é added:\"lamp", "\"", "this quote is never closed"),
            ("a (b OR c", "(", "this bracket is never closed"),
            ("a ) b", ")", "this bracket closes nothing"),
            ("a OR AND b", "AND", "a term is missing here"),
            ("a ()", ")", "a term is missing here"),
            ("a NOT", "", "a term is missing here"),
            ("added: lamp", "added:", "added: needs a value"),
            ("a \"\"", "\"\"", "a phrase needs a value"),
            ("a \" \"", "\" \"", "a phrase needs a word"),
            ("a added:/x{2,1}y/", "{2,1}", "bad regex:"),
            (
                r"added:/\pL{999}/",
                r"added:/\pL{999}/",
                "this regex is too large",
            ),
            (
                "added:\"a\nb\"",
                "added:\"a\nb\"",
                "a value is looked for in one",
            ),
            ("a kind:/x/", "kind:/x/", "this field takes no regex"),
            ("a path:*[x", "path:*[x", "bad glob:"),
            (
                "date:2022..2021",
                "date:2022..2021",
                "this range ends before",
            ),
            ("since:soon", "since:soon", "not a date;"),
            ("lines:many", "lines:many", "not a number;"),
            (
                "status:lost",
                "status:lost",
                "the value must be one of: added,",
            ),
        ] {
            let Err(fault) = read_text(&[query.into()], TypedIn::SearchBox, &[], query) else {
                panic!("{query} was accepted");
            };
            assert_eq!(&query[fault.span], blamed, "{query}");
            assert!(
                fault.message.starts_with(message),
                "{query}: {}",
                fault.message
            );
        }
    }

    #[test]
    fn limits_refuse_only_what_is_beyond_them() {
        for (largest, more, message) in [
            ("a ".repeat(256), "a ", "more than 256 terms"),
            ("NOT ".repeat(32) + "a", "NOT ", "more than 32 deep"),
            (" ".repeat(16384), " ", "longer than 16384 bytes"),
        ] {
            assert!(Query::parse(&largest).is_ok(), "{message}");
            let error = Query::parse(&format!("{more}{largest}")).unwrap_err();
            assert!(error.message.ends_with(message), "{}", error.message);
        }
    }
}
