//! The pages that are the same for every archive, and so need not wait for the scheduler.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use hunkmail_query::{FIELDS, FieldInfo};

use super::failure::FailurePage;
use super::parts::markup::html;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::parameters::Parameters;
use crate::request::HandlerResult;
use crate::site::Site;

#[derive(Template)]
#[template(path = "syntax.html")]
struct SyntaxPage<'a> {
    frame: &'a Frame,
    fields: &'a [FieldInfo],
}

pub async fn syntax(State(site): State<Arc<Site>>) -> HandlerResult {
    html(&SyntaxPage {
        frame: &Frame::new(site.root(), &Parameters::default()),
        fields: FIELDS,
    })
}

pub async fn not_found(State(site): State<Arc<Site>>) -> Response {
    let parameters = Parameters::default();
    let page = FailurePage {
        frame: &Frame::new(site.root(), &parameters),
        route: "/",
        reference: "",
        parameters: &parameters,
        failure: &Failure::NotFound("there is no such page".into()),
    };
    page.respond()
}

pub async fn style_sheet() -> Response {
    let headers = [
        (CONTENT_TYPE, "text/css; charset=utf-8"),
        (CACHE_CONTROL, "max-age=3600"),
    ];
    (headers, include_str!("../../templates/style.css")).into_response()
}
