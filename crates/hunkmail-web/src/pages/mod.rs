//! The pages. Templates escape all text, and [`render`] spells out what escaping lets through.

mod diff;
pub mod facets;
pub mod feed;
pub mod log;
pub mod record;
pub mod search;

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use hunkmail_parse::Record;
use hunkmail_query::{FIELDS, FieldInfo};
use hunkmail_view::{harmless_markup, label};

use crate::Site;
use crate::address::with_parameters;
use crate::failure::Failure;

/// What the frame of every page needs.
#[derive(Clone)]
pub struct Frame {
    pub root: String,
    /// The text in the search box.
    pub q: String,
}

impl Frame {
    fn new(site: &Site, q: &str) -> Frame {
        Frame {
            root: site.root(),
            q: q.into(),
        }
    }

    fn link(&self, path: &str, parameters: &[(&str, &str)]) -> String {
        with_parameters(&format!("{}{path}", self.root), parameters)
    }

    fn search(&self, q: &str) -> String {
        self.link("/", &[("q", q)])
    }

    fn feed(&self) -> String {
        self.link("/feed", &[("q", &self.q)])
    }

    /// The query goes along, so that its terms are marked there.
    fn record(&self, record: &Record) -> String {
        self.link(&format!("/r/{}", record.id), &[("q", &self.q)])
    }

    fn log(&self, path: &str) -> String {
        self.link("/log", &[("path", path)])
    }

    /// The page, or else the failure as a page.
    fn respond(&self, page: Result<String, Failure>) -> Response {
        match page {
            Ok(page) => Html(page).into_response(),
            Err(failure) => (
                failure.status(),
                render(&FailurePage {
                    frame: self,
                    failure: &failure,
                })
                .map(Html),
            )
                .into_response(),
        }
    }
}

fn render(page: &impl Template) -> Result<String, Failure> {
    page.render()
        .map(harmless_markup)
        .map_err(Failure::internal)
}

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage<'a> {
    frame: &'a Frame,
    failure: &'a Failure,
}

#[derive(Template)]
#[template(path = "syntax.html")]
struct SyntaxPage<'a> {
    frame: &'a Frame,
    fields: &'a [FieldInfo],
}

pub async fn syntax(State(site): State<Arc<Site>>) -> Response {
    let frame = Frame::new(&site, "");
    frame.respond(render(&SyntaxPage {
        frame: &frame,
        fields: FIELDS,
    }))
}

pub async fn not_found(State(site): State<Arc<Site>>) -> Response {
    Frame::new(&site, "").respond(Err(Failure::NotFound("there is no such page".into())))
}

pub async fn style_sheet() -> impl IntoResponse {
    (
        [
            (header::CONTENT_TYPE, "text/css; charset=utf-8"),
            (header::CACHE_CONTROL, "max-age=3600"),
        ],
        include_str!("../../templates/style.css"),
    )
}
