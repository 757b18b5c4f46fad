//! Gives a field's value its meaning.

use std::ops::{Range, RangeInclusive};

use globset::GlobBuilder;
use hunkmail_parse::Status;

use super::lexer::{Form, RawTerm};
use super::{Fault, quote};
use crate::field::Meaning;
use crate::pattern::Refusal;
use crate::words::Phrase;
use crate::{Key, Measure, Node, Pattern, Term, Text, dates, facts, without_accents};

pub fn build(raw: &RawTerm, span: Range<usize>) -> Result<Node, Fault> {
    let name = raw
        .field
        .map(|field| format!("{}:", field.name))
        .unwrap_or_default();
    let built = match raw.field {
        _ if raw.value.is_empty() => refuse(format!(
            "{} needs a value, with no space before it",
            raw.field.map_or("a phrase", |_| &name)
        )),
        None => words(raw),
        Some(field) => fielded(field.meaning, raw),
    };
    let in_query =
        |inner: Range<usize>| raw.value_start + 1 + inner.start..raw.value_start + 1 + inner.end;
    let (term, value) =
        built.map_err(|(message, inner)| (message, inner.map_or(span, in_query)))?;
    let name = if matches!(term, Term::Range(Measure::Date, _)) {
        "date:"
    } else {
        &name
    };
    Ok(Node::Term(term, format!("{name}{value}")))
}

/// A term, and its value as it was understood.
type Built = Result<(Term, String), Refusal>;

fn refuse<T>(message: impl Into<String>) -> Result<T, Refusal> {
    Err((message.into(), None))
}

fn words(raw: &RawTerm) -> Built {
    let stem = raw
        .value
        .strip_suffix('*')
        .filter(|stem| raw.form == Form::Bare && stem.ends_with(char::is_alphanumeric));
    let text = stem.unwrap_or(&raw.value).trim();
    if text.is_empty() {
        return refuse("a phrase needs a word; to find white space, use changed:");
    }
    let shown = if raw.form == Form::Bare {
        raw.value.clone()
    } else {
        quote(text)
    };
    Ok((Term::Words(Phrase::new(text, stem.is_some())?), shown))
}

fn fielded(meaning: Meaning, raw: &RawTerm) -> Built {
    let value = raw.value.as_str();
    let now = chrono::Utc::now();
    let dated = |measure, period: Option<dates::Period>| match period {
        Some(period) if period.is_empty() => refuse("this range ends before it begins"),
        Some(period) => Ok((
            Term::Range(measure, period.clone()),
            dates::describe(&period),
        )),
        None => {
            refuse("not a date; write 2021, 2021-03, 2021-03-05, 2021-03..2021-06 or 2.weeks.ago")
        }
    };
    match meaning {
        Meaning::Path if raw.form == Form::Bare && value.contains(['*', '?']) => glob(value),
        Meaning::Path => pattern(Text::Path, raw)
            .map(|(pattern, shown)| (Term::Text(Text::Path, pattern), shown)),
        Meaning::Text(text) => {
            pattern(text, raw).map(|(pattern, shown)| (Term::Text(text, pattern), shown))
        }
        Meaning::Surplus(side) => {
            pattern(side, raw).map(|(pattern, shown)| (Term::Surplus(side, pattern), shown))
        }
        _ if raw.form == Form::Regex => refuse("this field takes no regex"),
        Meaning::Key(key) => key_value(key, &value.to_lowercase())
            .map(|value| (Term::Key(key, value.clone()), value)),
        Meaning::Status => {
            let all = [
                Status::Added,
                Status::Modified,
                Status::Deleted,
                Status::Renamed,
                Status::Copied,
            ];
            let status = all[one_of(&value.to_lowercase(), &all.map(Status::name))?];
            Ok((Term::Status(status), status.name().into()))
        }
        Meaning::Range(measure @ (Measure::Lines | Measure::Files)) => match number_range(value) {
            Some(range) => Ok((Term::Range(measure, range), value.into())),
            None => refuse("not a number; write 5, >100, <=3 or 10..20"),
        },
        Meaning::Range(measure) => dated(measure, dates::range(value, now)),
        Meaning::Since => dated(
            Measure::Date,
            dates::period(value, now).map(|period| *period.start()..=i64::MAX),
        ),
        Meaning::Until => dated(
            Measure::Date,
            dates::period(value, now).map(|period| i64::MIN..=*period.end()),
        ),
    }
}

fn pattern(text: Text, raw: &RawTerm) -> Result<(Pattern, String), Refusal> {
    if raw.form == Form::Regex {
        return Ok((Pattern::regex(&raw.value)?, format!("/{}/", raw.value)));
    }
    let mut value = raw.value.as_str();
    if value.contains('\n') {
        return refuse("a value is looked for in one line at a time; give each line its own term");
    }
    // On lore, `foo*` is a prefix, and a list is named by its whole List-Id.
    if raw.is_alias && raw.form == Form::Bare {
        value = value
            .strip_suffix('*')
            .filter(|stem| !stem.is_empty())
            .unwrap_or(value);
        value = value
            .split_once('.')
            .filter(|_| text == Text::List)
            .map_or(value, |(name, _)| name);
    }
    if text == Text::MessageId {
        value = value.trim_matches(['<', '>']);
    }
    let ignore_case = !text.has_smart_case() || !value.chars().any(char::is_uppercase);
    let plain = if text.is_person() {
        without_accents(value)
    } else {
        value.into()
    };
    Ok((Pattern::literal(&plain, ignore_case)?, quote(value)))
}

/// As in .gitignore, `*` stays within a folder and `**` does not. A glob may begin at any folder.
fn glob(source: &str) -> Built {
    let anywhere = source
        .strip_prefix('/')
        .map_or(format!("**/{source}"), String::from);
    let whole = format!("{}{{,/**}}", anywhere.trim_end_matches('/'));
    let mut builder = GlobBuilder::new(&whole);
    builder
        .literal_separator(true)
        .empty_alternates(true)
        .case_insensitive(!source.chars().any(char::is_uppercase));
    let glob = builder
        .build()
        .map_err(|error| (format!("bad glob: {}", error.kind()), None))?;
    // compile_matcher panics on a glob that is too large, while a set reports it.
    globset::GlobSetBuilder::new()
        .add(glob.clone())
        .build()
        .map_err(|_| ("this glob is too large".to_string(), None))?;
    let before_classes = source.split(['[', '{', '\\']).next().unwrap_or_default();
    let longest = before_classes
        .split(['*', '?'])
        .map(|run| run.trim_matches('/'))
        .max_by_key(|run| run.len())
        .unwrap_or_default();
    Ok((
        Term::Glob(glob.compile_matcher(), longest.into()),
        source.into(),
    ))
}

fn key_value(key: Key, value: &str) -> Result<String, Refusal> {
    let is_hash = |least| value.len() >= least && value.bytes().all(|b| b.is_ascii_hexdigit());
    let number = value.strip_prefix('r').unwrap_or(value).parse::<u64>().ok();
    match key {
        Key::Kind => one_of(value, &["commit", "patch", "mail"]).map(|_| value.into()),
        Key::Is => one_of(value, &facts::TRAITS.map(|(name, _)| name)).map(|_| value.into()),
        Key::Dialect => Ok(value.into()),
        Key::Revision | Key::Fixes | Key::Reverts => match number {
            _ if is_hash(facts::MIN_HASH_DIGITS)
                || (key == Key::Revision && number.is_none() && is_hash(4)) =>
            {
                Ok(value.into())
            }
            Some(number) => Ok(format!("r{number}")),
            None => refuse(
                "not a revision; give at least 7 digits of a hash, or a Subversion number such as r303052",
            ),
        },
        _ if is_hash(facts::MIN_HASH_DIGITS) => Ok(value.into()),
        _ => refuse("give at least 7 hexadecimal digits"),
    }
}

fn one_of(value: &str, known: &[&str]) -> Result<usize, Refusal> {
    known.iter().position(|name| *name == value).ok_or_else(|| {
        (
            format!("the value must be one of: {}", known.join(", ")),
            None,
        )
    })
}

fn number_range(text: &str) -> Option<RangeInclusive<i64>> {
    let number = |text: &str| text.parse::<u32>().ok().map(i64::from);
    let (operator, rest) = text.split_at(text.find(|c| !"<=>".contains(c))?);
    Some(match (operator, rest.split_once("..")) {
        ("", Some(("", to))) => 0..=number(to)?,
        ("", Some((from, ""))) => number(from)?..=i64::MAX,
        ("", Some((from, to))) => number(from)?..=number(to)?,
        ("" | "=", None) => number(rest)?..=number(rest)?,
        (">", None) => number(rest)? + 1..=i64::MAX,
        (">=", None) => number(rest)?..=i64::MAX,
        ("<", None) => 0..=number(rest)? - 1,
        ("<=", None) => 0..=number(rest)?,
        _ => return None,
    })
}
