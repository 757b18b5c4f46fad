//! The page that says why there is no other, and offers what could have been meant.

use askama::Template;
use axum::response::{IntoResponse, Response};
use hunkmail_parse::Record;
use hunkmail_view::label;
use percent_encoding::utf8_percent_encode;

use super::parts::markup::html;
use super::parts::words;
use crate::counting::terms;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::parameters::Parameters;
use crate::links::site_url::{ESCAPED, SiteUrl};

/// Of the records or paths that an ambiguous name may mean.
const MAX_CHOICES: usize = 200;
/// The parameters that say what a page is about. The others are its options.
const SUBJECTS: [&str; 3] = ["q", "path", "name"];

/// What the visitor asked for, and why they do not get it.
#[derive(Template)]
#[template(path = "failure.html")]
pub struct FailurePage<'a> {
    pub frame: &'a Frame,
    /// Without the name of a record.
    pub route: &'a str,
    /// The name of a record, where the route ends in one.
    pub reference: &'a str,
    pub parameters: &'a Parameters,
    pub failure: &'a Failure,
}

/// A link to something near what was asked for.
struct WayOn {
    text: String,
    href: String,
}

impl FailurePage<'_> {
    pub fn respond(&self) -> Response {
        (self.failure.status(), html(self)).into_response()
    }

    fn heading(&self) -> &'static str {
        match self.failure {
            Failure::Query(_) => "This query cannot be run",
            Failure::Parameter(_) => "This address has a fault",
            Failure::NoRecord(_) | Failure::NotFound(_) => "Not found",
            Failure::Ambiguous(_) | Failure::AmbiguousPath(_) | Failure::SeveralRepositories(_) => {
                "Which one?"
            }
            Failure::Refused(_) => "This cannot be shown",
            Failure::TimedOut | Failure::Busy | Failure::Internal => "No answer",
        }
    }

    /// The route that was asked for, about this record and with the parameters that `keeps`.
    fn address(&self, reference: &str, keeps: impl Fn(&str) -> bool) -> SiteUrl {
        let reference = utf8_percent_encode(reference, ESCAPED);
        let mut address = self.frame.address(&format!("{}{reference}", self.route));
        for name in self.parameters.names().filter(|name| keeps(name)) {
            address = address.with(name, self.parameters.text(name));
        }
        address
    }

    /// The page that was asked for, with one parameter changed.
    fn same_page(&self, name: &str, value: &str) -> String {
        let address = self.address(self.reference, |kept| kept != name);
        address.with(name, value).finish()
    }

    /// The page that was asked for, with this record in the place of the ambiguous name.
    fn choice(&self, record: &Record) -> String {
        let id = record.id.to_string();
        if !self.reference.is_empty() {
            return self.address(&id, |_| true).finish();
        }
        match ["of", "at"]
            .into_iter()
            .find(|name| self.parameters.get(name).is_some())
        {
            Some(name) => self.same_page(name, &id),
            None => self.frame.record(record),
        }
    }

    fn ways_on(&self) -> Vec<WayOn> {
        let frame = self.frame;
        let mut ways = Vec::new();
        let mut add = |text: String, href: String| ways.push(WayOn { text, href });
        let is_unnamed = matches!(self.failure, Failure::NoRecord(_));
        let has_options = self
            .parameters
            .names()
            .any(|name| !SUBJECTS.contains(&name));
        if has_options && (!is_unnamed || self.reference.is_empty()) {
            let plain = self.address(self.reference, |name| SUBJECTS.contains(&name));
            add("The same page without its options".into(), plain.finish());
        }
        if !self.reference.is_empty() {
            let name = self.reference;
            add(
                format!("Search for {name}"),
                frame.search(&terms::value(name)),
            );
            if !is_unnamed && self.route != "/r/" {
                let page = format!("/r/{}", utf8_percent_encode(name, ESCAPED));
                add(format!("The record {name}"), frame.address(&page).finish());
            }
        }
        if let Some(path) = self.parameters.get("path") {
            if self.route != "/log" {
                let log = frame.address("/log").with("path", path);
                add(format!("History of {path}"), log.finish());
            }
            let name = path
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or(path);
            let q = format!("path:{}", terms::value(name));
            add(format!("Changes to any path with {name}"), frame.search(&q));
        }
        if let Some(name) = self.parameters.get("name") {
            let q = format!("author:{0} OR reviewer:{0}", terms::value(name));
            add(format!("Anyone whose name has {name}"), frame.search(&q));
        }
        add("What the archive holds".into(), frame.search(""));
        ways
    }
}
