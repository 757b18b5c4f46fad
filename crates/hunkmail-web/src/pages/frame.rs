//! What every page has: the search box, links to the other pages, and a way to fail.

use std::sync::Arc;

use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use hunkmail_parse::Record;
use hunkmail_view::{harmless_markup, label};

use crate::address::Address;
use crate::failure::Failure;
use crate::site::{Site, Turn};

/// Of the records or paths that an ambiguous name may mean.
const MAX_CHOICES: usize = 200;

#[derive(Clone)]
pub struct Frame {
    /// What every link begins with.
    pub root: String,
    /// The text in the search box.
    pub q: String,
}

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage<'a> {
    frame: &'a Frame,
    failure: &'a Failure,
}

impl Frame {
    pub fn new(site: &Site, q: &str) -> Frame {
        Frame {
            root: site.root().into(),
            q: q.into(),
        }
    }

    pub fn address(&self, path: &str) -> Address {
        Address::new(format!("{}{path}", self.root))
    }

    pub fn search(&self, q: &str) -> String {
        self.address("/").with("q", q).finish()
    }

    pub fn feed(&self) -> String {
        self.address("/feed").with("q", &self.q).finish()
    }

    pub fn record(&self, record: &Record) -> String {
        self.record_address(record).finish()
    }

    /// The query goes along, so that its terms are marked there.
    pub fn record_address(&self, record: &Record) -> Address {
        let path = format!("/r/{}", record.id);
        self.address(&path).with("q", &self.q)
    }

    pub fn log(&self, path: &str) -> String {
        self.address("/log").with("path", path).finish()
    }

    /// Builds a page from the index, once it is this request's turn.
    pub async fn respond_in_turn(
        self,
        site: &Arc<Site>,
        build: impl Fn(&Frame, &Turn) -> Result<String, Failure> + Send + Sync + 'static,
    ) -> Response {
        let frame = self.clone();
        let page = site.run(move |turn| build(&frame, turn)).await;
        self.respond(page)
    }

    /// The page, or else the failure as a page.
    pub fn respond(&self, page: Result<String, Failure>) -> Response {
        let failure = match page {
            Ok(page) => return Html(page).into_response(),
            Err(failure) => failure,
        };
        let page = render(&FailurePage {
            frame: self,
            failure: &failure,
        });
        (failure.status(), page.map(Html)).into_response()
    }
}

/// Templates escape all text, and this spells out the control characters that escaping lets
/// through.
pub fn render(page: &impl Template) -> Result<String, Failure> {
    let markup = page.render().map_err(Failure::internal)?;
    Ok(harmless_markup(markup))
}
