//! Gives a value the meaning that its field has in the table.

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use chrono::Utc;
use hunkmail_facts::without_accents;
use hunkmail_parse::list_name;

use super::dates::{self, Period};
use super::error::QueryError;
use super::lexer::{Form, RawTerm};
use super::{glob, keys, numbers, pasted};
use crate::field::{Meaning, NamedField};
use crate::node::{Measure, Node, Term};
use crate::quoting::quote;
use crate::terms::bad_value::BadValue;
use crate::terms::keys::Key;
use crate::terms::pattern::{LetterCase, Pattern};
use crate::terms::person::PersonTerm;
use crate::terms::standing::{StandingTest, State};
use crate::terms::text::TextField;
use crate::terms::words::Phrase;

/// A term, and its value as it was understood.
struct ReadTerm {
    term: Term,
    value: String,
}

/// `span` is where the whole term stands in the query.
pub(super) fn build(raw: &RawTerm, span: Range<usize>) -> Result<Node, QueryError> {
    let node = match raw.field {
        Some(field) => with_field(field, raw),
        None => without_field(raw),
    };
    node.map_err(|bad_value| locate(bad_value, raw, span))
}

fn with_field(field: NamedField, raw: &RawTerm) -> Result<Node, BadValue> {
    let ReadTerm { term, value } = fielded(field, raw)?;
    Ok(match (field.info.meaning, &term) {
        // `since:` and `until:` are shown as the ranges that they stand for.
        (_, Term::Range(Measure::Date, _)) => Node::Term(term, format!("date:{value}")),
        (Meaning::SubjectOrBody, _) => {
            let in_body = with_pattern(Term::Text, TextField::Body, raw)?.term;
            Node::Or(vec![
                Node::Term(term, format!("subject:{value}")),
                Node::Term(in_body, format!("body:{value}")),
            ])
        }
        _ => Node::Term(term, format!("{}:{value}", field.info.name)),
    })
}

/// A word that may name a record finds that record, and those that mention it.
fn without_field(raw: &RawTerm) -> Result<Node, BadValue> {
    let ReadTerm { term, value } = words(raw)?;
    let mentions = Node::Term(term, value);
    Ok(match pasted::named_records(raw) {
        Some(named) => Node::Or(vec![named, mentions]),
        None => mentions,
    })
}

fn locate(bad_value: BadValue, raw: &RawTerm, term_span: Range<usize>) -> QueryError {
    let regex_start = raw.value_start + "/".len();
    let span = match bad_value.span_in_regex {
        Some(inner) => regex_start + inner.start..regex_start + inner.end,
        None => term_span,
    };
    QueryError::new(bad_value.message, span)
}

fn words(raw: &RawTerm) -> Result<ReadTerm, BadValue> {
    if raw.value.is_empty() {
        return Err(BadValue::new(
            "a phrase needs a value, with no space before it",
        ));
    }
    let text = raw.value.trim();
    if text.is_empty() {
        return Err(BadValue::new(
            "a phrase needs a word; to find white space, use changed:",
        ));
    }
    if raw.form == Form::Quoted {
        return Ok(ReadTerm {
            term: Term::Words(Phrase::whole(text)?),
            value: quote(text),
        });
    }
    // `lam*` is a prefix, while `char**` is code.
    let phrase = match text.strip_suffix('*') {
        Some(stem) if stem.ends_with(char::is_alphanumeric) => Phrase::prefix(stem)?,
        _ => Phrase::whole(text)?,
    };
    Ok(ReadTerm {
        term: Term::Words(phrase),
        value: text.into(),
    })
}

fn fielded(field: NamedField, raw: &RawTerm) -> Result<ReadTerm, BadValue> {
    let value = raw.value.as_str();
    if value.is_empty() {
        let name = field.info.name;
        return Err(BadValue::new(format!(
            "{name}: needs a value, with no space before it"
        )));
    }
    match field.info.meaning {
        Meaning::Path if raw.form == Form::Bare && value.contains(['*', '?']) => Ok(ReadTerm {
            term: glob::term(value)?,
            value: value.into(),
        }),
        Meaning::Path => with_pattern(Term::Text, TextField::Path, raw),
        Meaning::Text(TextField::Author) => with_pattern(author_like, TextField::Author, raw),
        Meaning::Reviewer => with_pattern(reviewer_like, TextField::Author, raw),
        Meaning::Text(text) => with_pattern(Term::Text, text, raw),
        Meaning::SubjectOrBody => with_pattern(Term::Text, TextField::Subject, raw),
        Meaning::Pickaxe(side) => with_pattern(Term::Pickaxe, side, raw),
        _ if raw.form == Form::Regex => Err(BadValue::new("this field takes no regex")),
        Meaning::Key(Key::Is) if let Some(state) = State::named(value) => Ok(ReadTerm {
            term: Term::Standing(StandingTest::State(state)),
            value: state.name().into(),
        }),
        Meaning::Thread => Ok(ReadTerm {
            term: Term::Standing(StandingTest::Thread {
                reference: value.into(),
                id: OnceLock::new(),
            }),
            value: quote(value),
        }),
        Meaning::Key(key) => {
            let value = keys::value(key, value)?;
            Ok(ReadTerm {
                term: Term::Key(key, value.clone()),
                value,
            })
        }
        Meaning::Folder => Ok(ReadTerm {
            term: Term::Text(TextField::Path, Pattern::folder(value)?),
            value: quote(value),
        }),
        Meaning::ListId => {
            let name = list_name(value).unwrap_or_else(|| value.into());
            Ok(ReadTerm {
                term: Term::Text(
                    TextField::List,
                    Pattern::whole_line(&name, LetterCase::Ignored)?,
                ),
                value: quote(&name),
            })
        }
        Meaning::Person => Ok(ReadTerm {
            term: Term::Author(PersonTerm::Exactly(value.into(), Default::default())),
            value: quote(value),
        }),
        Meaning::ReviewedBy => Ok(ReadTerm {
            term: Term::Reviewer(PersonTerm::Exactly(value.into(), Default::default())),
            value: quote(value),
        }),
        Meaning::Status => {
            let status = keys::status(value)?;
            Ok(ReadTerm {
                term: Term::Status(status),
                value: status.name().into(),
            })
        }
        Meaning::Count(count) => Ok(ReadTerm {
            term: Term::Count(count, counts(value)?),
            value: value.into(),
        }),
        Meaning::Range(measure @ (Measure::Lines | Measure::Files)) => Ok(ReadTerm {
            term: Term::Range(measure, counts(value)?),
            value: value.into(),
        }),
        Meaning::Range(measure) => with_period(measure, dates::range(value, Utc::now())),
        Meaning::Since => with_period(Measure::Date, dates::since(value, Utc::now())),
        Meaning::Until => with_period(Measure::Date, dates::until(value, Utc::now())),
    }
}

fn counts(value: &str) -> Result<RangeInclusive<i64>, BadValue> {
    numbers::range(value).ok_or_else(|| BadValue::new("not a number; write 5, >100, <=3 or 10..20"))
}

fn with_period(measure: Measure, period: Option<Period>) -> Result<ReadTerm, BadValue> {
    let Some(period) = period else {
        return Err(BadValue::new(
            "not a date; write 2021, 2021-03, 2021-03-05, 2021-03..2021-06 or 2.weeks.ago",
        ));
    };
    if period.is_empty() {
        return Err(BadValue::new("this range ends before it begins"));
    }
    Ok(ReadTerm {
        value: dates::describe(&period),
        term: Term::Range(measure, period),
    })
}

fn author_like(_: TextField, pattern: Pattern) -> Term {
    Term::Author(PersonTerm::Like(pattern, Default::default()))
}

fn reviewer_like(_: TextField, pattern: Pattern) -> Term {
    Term::Reviewer(PersonTerm::Like(pattern, Default::default()))
}

/// `variant` makes the term.
fn with_pattern(
    variant: fn(TextField, Pattern) -> Term,
    text: TextField,
    raw: &RawTerm,
) -> Result<ReadTerm, BadValue> {
    if raw.form == Form::Regex {
        return Ok(ReadTerm {
            term: variant(text, Pattern::regex(&raw.value)?),
            value: format!("/{}/", raw.value),
        });
    }
    if raw.value.contains('\n') {
        return Err(BadValue::new(
            "a value is looked for in one line at a time; give each line its own term",
        ));
    }
    let literal = &literal_of(text, raw);
    let case = if text.has_smart_case() {
        LetterCase::smart(literal)
    } else {
        LetterCase::Ignored
    };
    let pattern = if text.is_person() {
        Pattern::literal(&without_accents(literal), case)?
    } else {
        Pattern::literal(literal, case)?
    };
    Ok(ReadTerm {
        term: variant(text, pattern),
        value: quote(literal),
    })
}

/// The part of the value that is looked for.
fn literal_of(text: TextField, raw: &RawTerm) -> String {
    let mut value = raw.value.as_str();
    let is_lore_term = raw.form == Form::Bare && raw.field.is_some_and(|field| field.is_alias);
    if is_lore_term {
        // On lore, `s:lam*` is a prefix, which a substring finds too.
        if let Some(stem) = value.strip_suffix('*')
            && !stem.is_empty()
        {
            value = stem;
        }
        // And a list is named by its whole List-Id: `l:lamp.lists.example.org`.
        if text == TextField::List
            && let Some(name) = list_name(value)
        {
            return name;
        }
    }
    if text == TextField::MessageId {
        value = value.trim_matches(['<', '>']);
    }
    value.into()
}

#[cfg(test)]
mod tests {
    use crate::node::Query;

    #[test]
    fn a_term_is_shown_as_it_was_understood() {
        for (query, want) in [
            ("lam*", "lam*"),
            (r#"" a b ""#, r#""a b""#),
            ("Added:a\\b", r#"added:"a\\b""#),
            ("dropped:/a+/", "dropped:/a+/"),
            ("s:lam*", r#"subject:"lam""#),
            ("s:*", r#"subject:"*""#),
            (r#"s:"lam*""#, r#"subject:"lam*""#),
            ("subject:lam*", r#"subject:"lam*""#),
            ("l:lamp.example.org", r#"list:"lamp""#),
            ("l:dev.lamp.example.org", r#"list:"lamp-dev""#),
            ("lid:<Lamp.example.org>", r#"listid:"lamp""#),
            ("lid:lamp", r#"listid:"lamp""#),
            ("bs:lam*", r#"subject:"lam" OR body:"lam""#),
            (
                "tcf:ada n:lamp.png",
                r#"address:"ada" AND attachment:"lamp.png""#,
            ),
            ("r42", "rev:r42 OR r42"),
            ("mid:<1@example.org>", r#"mid:"1@example.org""#),
            ("path:*.c", "path:*.c"),
            (r#"path:"*.c""#, r#"path:"*.c""#),
            ("status:ADDED", "status:added"),
            ("rev:42", "rev:r42"),
            ("lines:>5", "lines:>5"),
            ("since:2021", "date:2021-01-01T00:00:00Z.."),
            ("until:2021", "date:..2021-12-31T23:59:59Z"),
            ("d:20210305..", "sent:2021-03-05T00:00:00Z.."),
        ] {
            assert_eq!(Query::parse(query).unwrap().to_string(), want, "{query}");
        }
    }
}
