//! An address as it may be printed: without its login, and without any secret in its query.
//!
//! A token can have any name, so a parameter is shown only if it is one that an archive is known
//! to take.

use std::fmt;

use url::Url;

use crate::month::Month;

const LEFT_OUT: &str = "…";

/// The only form in which an address leaves this crate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redacted(String);

impl Redacted {
    /// Of any text that was given as an address.
    pub fn text(text: &str) -> Redacted {
        match Url::parse(text) {
            Ok(url) if url.has_host() && !may_have_login(&url) => Redacted::from(&url),
            _ => Redacted(from_last_host(text)),
        }
    }
}

impl From<&Url> for Redacted {
    fn from(url: &Url) -> Redacted {
        if may_have_login(url) {
            return Redacted(from_last_host(url.as_str()));
        }
        Redacted(without_secret_query(url))
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub fn has_login(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

/// The password of `http://ada:12/34@example.org/` reads as a port and a path on the host `ada`.
fn may_have_login(url: &Url) -> bool {
    let is_user_name = |host: &str| !host.contains('.') && host != "localhost";
    has_login(url)
        || (url.domain().is_some_and(is_user_name)
            && url.port().is_some()
            && url.as_str().contains('@'))
}

/// A password may have any character, so all before the last `@` may be part of it.
fn from_last_host(text: &str) -> String {
    let (scheme, rest) = match text.split_once("://") {
        Some((scheme, rest)) if !scheme.contains([':', '@', '?']) => (format!("{scheme}://"), rest),
        _ => (String::new(), text),
    };
    let query_start = rest.find(['?', '#']).unwrap_or(rest.len());
    let (before_query, query) = rest.split_at(query_start);
    // Either the password has a `?`, or the query has an `@`.
    if query.contains('@') {
        return scheme + LEFT_OUT;
    }
    let mut shown = match before_query.rsplit_once('@') {
        Some((_, host)) => format!("{scheme}{LEFT_OUT}@{host}"),
        None => scheme + before_query,
    };
    if !query.is_empty() {
        shown = format!("{shown}?{LEFT_OUT}");
    }
    shown
}

pub fn has_secret_query(url: &Url) -> bool {
    parameters(url).any(|parameter| !is_public(url, parameter))
}

/// Also without the fragment.
pub fn without_secret_query(url: &Url) -> String {
    let above_query = &url[..url::Position::AfterPath];
    match public_query(url).as_str() {
        "" => above_query.into(),
        query => format!("{above_query}?{query}"),
    }
}

pub fn public_query(url: &Url) -> String {
    let mut shown = Vec::new();
    for parameter in parameters(url) {
        if is_public(url, parameter) {
            shown.push(parameter);
        } else {
            shown.push(LEFT_OUT);
        }
    }
    shown.join("&")
}

fn parameters(url: &Url) -> impl Iterator<Item = &str> {
    let query = url.query().unwrap_or_default();
    query.split(['&', ';']).filter(|text| !text.is_empty())
}

fn is_public(url: &Url, parameter: &str) -> bool {
    let path = url.path();
    match parameter.split_once('=') {
        Some(("start" | "end" | "date" | "d" | "e", value)) => value.parse::<Month>().is_ok(),
        // public-inbox
        Some(("q", _)) => path.ends_with('/'),
        Some(("x" | "t", value)) => value.len() == 1,
        // HyperKitty
        Some(("thread" | "message", _)) => path.contains("/export/"),
        // Pony Mail
        Some(("list" | "domain" | "quick", _)) => path.ends_with(".lua"),
        None => path.ends_with("/list") || path.ends_with("/list.html"),
        Some(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::Redacted;

    #[test]
    fn a_login_or_an_unknown_parameter_is_left_out() {
        for (text, expected) in [
            ("http://ada:secret@a.org/l/", "http://…@a.org/l/"),
            ("http://secret@a.org/l/", "http://…@a.org/l/"),
            ("http://ada:se/cr@et@a.org/l/", "http://…@a.org/l/"),
            ("http://ada:12/34@a.org/l/", "http://…@a.org/l/"),
            ("http://ada:se#cret@a.org/l/", "http://…"),
            ("http://ada:12#34@a.org/l/", "http://…"),
            ("ftp://ada:se cret@a.org/l?key=1", "ftp://…@a.org/l?…"),
            ("ada:se://cret@a.org/l/", "…@a.org/l/"),
            ("a.org/l?key=a@secret", "…"),
            ("a.org/l?key=secret", "a.org/l?…"),
            ("http://a.org/l?key=secret#secret", "http://a.org/l?…"),
            ("http://a.org/l?secret==", "http://a.org/l?…"),
            ("http://a.org/l?secret", "http://a.org/l?…"),
            ("http://a.org/?q=a;t=secret", "http://a.org/?q=a&…"),
            ("http://a.org/l?d=secret&e=2024", "http://a.org/l?…&e=2024"),
        ] {
            assert_eq!(Redacted::text(text).to_string(), expected, "{text}");
        }
    }

    #[test]
    fn the_addresses_of_archives_stay_whole() {
        for text in [
            "https://a.org/all/1@b.org/T/",
            "https://a.org/all/?q=dfn:lamp.c&t=1",
            "http://localhost:8000/list/dev@b.org/export/dev.mbox.gz?start=2024-06-01",
            "https://a.org/list.html?dev@b.org",
            "https://a.org/api/mbox.lua?list=dev@b.org&date=2024-06",
            "a.org/lamp",
        ] {
            assert_eq!(Redacted::text(text).to_string(), text);
        }
    }
}
