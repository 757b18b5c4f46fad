//! One person: what they have sent, and what they have reviewed.

use std::sync::Arc;

use askama::Template;
use hunkmail_view::label;

use super::parts::markup::html;
use super::parts::{chart, words};
use crate::counting::{Facets, Figure, terms};
use crate::links::frame::Frame;
use crate::lookup::person::Profile;
use crate::request::{HandlerResult, SiteRequest};

#[derive(Template)]
#[template(path = "person.html")]
struct PersonPage<'a> {
    frame: &'a Frame,
    profile: Profile,
    /// The query for all their records.
    q: String,
    facets: Arc<Facets>,
}

/// What a figure counts as one, where that is not a change.
fn unit(figure: &Figure) -> &'static str {
    match figure.name {
        "commits" => "each announcement",
        "patches" | "applied" => "each version",
        "reviewed" => "each version and commit",
        _ => "",
    }
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let profile = Profile::find(request)?;
    let q = terms::person(&profile.name);
    html(&PersonPage {
        frame: request.frame,
        facets: request.cached.counts.facets(request.archive, &q)?,
        profile,
        q,
    })
}
