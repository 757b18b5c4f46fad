//! The page that says why there is no other, and offers what could have been meant.

use askama::Template;
use axum::response::{IntoResponse, Response};
use hunkmail_view::label;

use super::parts::markup::html;
use super::parts::words;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::parameters::Parameters;
use crate::lookup::files;

/// Of the records or paths that an ambiguous name may mean.
const MAX_CHOICES: usize = 200;

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage<'a> {
    frame: &'a Frame,
    route: &'a str,
    parameters: &'a Parameters,
    failure: &'a Failure,
}

pub fn page(frame: &Frame, route: &str, parameters: &Parameters, failure: &Failure) -> Response {
    let page = html(&FailurePage {
        frame,
        route,
        parameters,
        failure,
    });
    (failure.status(), page).into_response()
}

impl FailurePage<'_> {
    /// The page that was asked for, with one parameter changed.
    fn same_page(&self, name: &str, value: &str) -> String {
        let mut address = self.frame.address(self.route);
        for kept in files::PARAMETERS {
            if kept != name {
                address = address.with(kept, self.parameters.text(kept));
            }
        }
        address.with(name, value).finish()
    }
}
