//! A series: its versions, and the patches of one with their states and reviews.

use askama::Template;
use hunkmail_facts::trailers::{Trailer, Verdict};
use hunkmail_parse::Record;
use hunkmail_review::{Patch, Posting, Series};
use hunkmail_view::label;
use hunkmail_view::series::{reviews, title};

use super::parts::links::Linker;
use super::parts::markup::html;
use super::parts::prose::{self, Prose};
use super::parts::words;
use crate::frame::Frame;
use crate::lookup::versions::{self, Discussion};
use crate::visit::{Answer, Visit};

#[derive(Template)]
#[template(path = "series.html")]
struct SeriesPage<'a> {
    frame: &'a Frame,
    title: &'a str,
    versions: Vec<Version<'a>>,
    /// The position among the versions.
    shown: usize,
    cover_letter: Vec<Prose<'a>>,
    parts: Vec<Part<'a>>,
    /// Diffs in the thread that are in no version.
    beside: Vec<&'a Record>,
    /// Why there is nothing to download.
    refusal: Option<String>,
}

struct Version<'a> {
    posting: &'a Posting,
    opening: &'a Record,
    replies: usize,
}

struct Part<'a> {
    patch: &'a Patch,
    record: &'a Record,
    reviews: Vec<Review<'a>>,
    replies: Vec<&'a Record>,
}

struct Review<'a> {
    line: &'a str,
    is_objection: bool,
    /// The reviewer's page.
    href: Option<String>,
}

pub fn page(visit: &Visit) -> Answer {
    let discussion = Discussion::find(visit)?;
    let series = discussion.series(visit)?;
    let shown = versions::shown(visit, &series)?;
    let posting = &series.versions()[shown];
    let patches = series.patches(&visit.turn.records, shown)?;
    let mut cover_letter = Vec::new();
    if let Some(position) = posting.cover_letter() {
        let mail = &series.thread.records[position];
        cover_letter = prose::of(mail, None, &mut Linker::new(visit))?;
    }
    let version = |posting| Version::of(&series, posting);
    let part = |patch| Part::of(visit.frame, &series, patch);
    html(&SeriesPage {
        frame: visit.frame,
        title: title(&series, posting),
        versions: series.versions().iter().map(version).collect(),
        shown,
        cover_letter,
        parts: patches.iter().map(part).collect(),
        beside: series.diffs_beside(shown),
        refusal: versions::mailbox(posting, &patches).err(),
    })
}

impl<'a> Version<'a> {
    fn of(series: &Series<'a>, posting: &'a Posting) -> Version<'a> {
        let replies_to = |part: &usize| series.thread.replies_to(*part).count();
        Version {
            posting,
            opening: &series.thread.records[posting.opening()],
            replies: posting.parts.values().map(replies_to).sum(),
        }
    }
}

impl<'a> Part<'a> {
    fn of(frame: &Frame, series: &Series<'a>, patch: &'a Patch) -> Part<'a> {
        let review = |line| Review::of(frame, line);
        Part {
            patch,
            record: &series.thread.records[patch.position],
            reviews: reviews(patch).into_iter().filter_map(review).collect(),
            replies: series.thread.replies_to(patch.position).collect(),
        }
    }
}

impl<'a> Review<'a> {
    fn of(frame: &Frame, line: &'a str) -> Option<Review<'a>> {
        let trailer = Trailer::parse(line)?;
        Some(Review {
            line,
            is_objection: trailer.verdict() == Some(Verdict::Against),
            href: trailer.person.and_then(|person| frame.person(&person)),
        })
    }
}

impl<'a> SeriesPage<'a> {
    fn own(&self) -> &Version<'a> {
        &self.versions[self.shown]
    }

    fn later(&self) -> Option<&Version<'a>> {
        self.versions[self.shown + 1..].last()
    }

    /// `3 of 5 reviewed, 2 applied`.
    fn progress(&self) -> String {
        let is_approved = |part: &&Part| part.reviews.iter().any(|review| !review.is_objection);
        let is_applied = |part: &&Part| part.record.standing.is_some_and(|own| own.is_applied);
        format!(
            "{} of {} reviewed, {} applied",
            self.parts.iter().filter(is_approved).count(),
            self.own().posting.total,
            self.parts.iter().filter(is_applied).count()
        )
    }
}
