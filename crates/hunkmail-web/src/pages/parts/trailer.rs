//! A trailer in a list of a change's reviews.

use hunkmail_facts::trailers::{Trailer, Verdict};

use crate::links::frame::Frame;

pub struct TrailerView {
    pub text: String,
    /// In the style sheet.
    pub class: &'static str,
    /// The reviewer's page.
    pub href: Option<String>,
    /// The change's own message does not have it.
    pub is_added: bool,
}

impl TrailerView {
    pub fn new(frame: &Frame, line: &str, is_added: bool) -> TrailerView {
        let trailer = Trailer::parse(line);
        let verdict = trailer.as_ref().and_then(Trailer::verdict);
        let reviewer = verdict.and(trailer.and_then(|trailer| trailer.person));
        TrailerView {
            text: line.into(),
            class: match verdict {
                Some(Verdict::For) => "for",
                Some(Verdict::Against) => "against",
                None => "other",
            },
            href: reviewer.and_then(|person| frame.reviewer(&person)),
            is_added,
        }
    }
}
