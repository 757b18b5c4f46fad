//! Writes the exact terms that links add to a query.

use hunkmail_query::{Query, quote};

pub const AWAITS_ANSWER: &str = "is:unanswered is:open";

/// A query to which a term can be added.
pub struct Narrowing {
    start: String,
}

impl Narrowing {
    /// `None` if the query's last value would swallow what follows, as that of `a OR added:f)` does
    /// with a closing bracket.
    pub fn of(text: &str, query: &Query) -> Option<Narrowing> {
        // Without brackets, the term would narrow only the last alternative.
        let start = match query.text.alternatives().len() {
            1 => text.into(),
            _ => format!("( {text} )"),
        };
        let narrowing = Narrowing { start };
        let probe = list("probe");
        let narrowed = Query::parse(&narrowing.with(&probe)).ok()?;
        let last_operand = narrowed.text.alternatives().pop()?.pop()?;
        (last_operand.to_string() == probe).then_some(narrowing)
    }

    pub fn with(&self, term: &str) -> String {
        format!("{} {term}", self.start).trim_start().into()
    }
}

pub fn person(name: &str) -> String {
    format!("person:{}", value(name))
}

/// Someone who wrote under exactly this name or address, in any letter case.
pub fn author(name: &str) -> String {
    format!("author:/(?i)^{}$/", in_regex(name))
}

pub fn folder(path: &str) -> String {
    format!("dir:{}", value(path))
}

/// The names of lists are in lower case, so smart case does no harm.
pub fn list(name: &str) -> String {
    format!("list:/^{}$/", in_regex(name))
}

pub fn reviewer(name: &str) -> String {
    format!("reviewedby:{}", value(name))
}

/// Quoted only where it must be.
pub fn value(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "._-/@".contains(c);
    if text.starts_with(char::is_alphanumeric) && text.chars().all(is_plain) {
        return text.into();
    }
    quote(text)
}

/// A slash could end the regex, and so could a space before what looks like a field.
fn in_regex(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if r"\.+*?()|[]{}^$/:".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::{File, Record};

    use super::*;

    #[test]
    fn a_term_narrows_the_whole_query_or_is_not_offered() {
        for (text, expected) in [
            ("", Some("dir:src")),
            ("a b", Some("a b dir:src")),
            ("a OR b", Some("( a OR b ) dir:src")),
            ("(a OR b)", Some("(a OR b) dir:src")),
            ("(a) OR (b)", Some("( (a) OR (b) ) dir:src")),
            ("a OR added:f)", None),
            (r"added:/a\", None),
        ] {
            let narrowing = Narrowing::of(text, &Query::parse(text).unwrap());
            let narrowed = narrowing.map(|narrowing| narrowing.with("dir:src"));
            assert_eq!(narrowed.as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn a_term_finds_its_name_and_no_longer_one() {
        let named = |name: &str| {
            let (mut record, mut file) = (Record::default(), File::default());
            file.path = name.into();
            record.files.push(file);
            record.list = Some(name.into());
            record.author.name = Some(name.into());
            record.reviewers.push(record.author.clone());
            record
        };
        for name in [
            "a", "c++", "/a/ b", "a path:b", "\"a\\", "(a", "a)", "a*", "ø'", "“a”",
        ] {
            for term in [person(name), folder(name), list(name), reviewer(name)] {
                let query = Query::parse(&term).unwrap();
                assert!(query.matches(&named(name)), "{term}");
                assert!(!query.matches(&named(&format!("{name}x"))), "{term}");
                assert!(!query.matches(&named(&format!("x{name}"))), "{term}");
            }
        }
    }
}
