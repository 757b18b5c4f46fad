//! One person: what they have sent, and what they have reviewed.

use std::sync::Arc;

use askama::Template;
use hunkmail_view::label;

use super::parts::markup::html;
use super::parts::{chart, words};
use crate::counting::{Facets, terms};
use crate::frame::Frame;
use crate::lookup::person::Profile;
use crate::visit::{Answer, Visit};

#[derive(Template)]
#[template(path = "person.html")]
struct PersonPage<'a> {
    frame: &'a Frame,
    profile: Profile,
    /// The query for all their records.
    q: String,
    facets: Arc<Facets>,
}

pub fn page(visit: &Visit) -> Answer {
    let profile = Profile::find(visit)?;
    let q = terms::person(&profile.name);
    html(&PersonPage {
        frame: visit.frame,
        facets: visit.snapshot.counts.facets(visit.turn, &q)?,
        profile,
        q,
    })
}
