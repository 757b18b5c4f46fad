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
use crate::links::frame::Frame;
use crate::lookup::versions::{self, NamedThread};
use crate::request::{HandlerResult, SiteRequest};

#[derive(Template)]
#[template(path = "series.html")]
struct SeriesPage<'a> {
    frame: &'a Frame,
    title: &'a str,
    versions: Vec<VersionView<'a>>,
    /// The position among the versions.
    shown: usize,
    cover_letter: Vec<Prose<'a>>,
    parts: Vec<PatchView<'a>>,
    /// Diffs in the thread that are in no version.
    beside: Vec<&'a Record>,
    /// Why there is nothing to download.
    refusal: Option<String>,
}

struct VersionView<'a> {
    posting: &'a Posting,
    opening: &'a Record,
    replies: usize,
}

struct PatchView<'a> {
    patch: &'a Patch,
    record: &'a Record,
    reviews: Vec<ReviewLine<'a>>,
    replies: Vec<&'a Record>,
}

struct ReviewLine<'a> {
    line: &'a str,
    is_objection: bool,
    /// The reviewer's page.
    href: Option<String>,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let discussion = NamedThread::find(request)?;
    let series = discussion.series()?;
    let shown = versions::shown(request, &series)?;
    let posting = &series.versions()[shown];
    let patches = series.patches(request.records, shown)?;
    let mut cover_letter = Vec::new();
    if let Some(position) = posting.cover_letter() {
        let mail = &series.thread.records[position];
        cover_letter = prose::of(mail, None, &mut Linker::new(request))?;
    }
    let version = |posting| VersionView::of(&series, posting);
    let part = |patch| PatchView::of(request.frame, &series, patch);
    html(&SeriesPage {
        frame: request.frame,
        title: title(&series, posting),
        versions: series.versions().iter().map(version).collect(),
        shown,
        cover_letter,
        parts: patches.iter().map(part).collect(),
        beside: series.diffs_beside(shown),
        refusal: versions::mailbox(posting, &patches, "").err(),
    })
}

impl<'a> VersionView<'a> {
    fn of(series: &Series<'a>, posting: &'a Posting) -> VersionView<'a> {
        let replies_to = |part: &usize| series.thread.replies_to(*part).count();
        VersionView {
            posting,
            opening: &series.thread.records[posting.opening()],
            replies: posting.parts.values().map(replies_to).sum(),
        }
    }
}

impl<'a> PatchView<'a> {
    fn of(frame: &Frame, series: &Series<'a>, patch: &'a Patch) -> PatchView<'a> {
        let review = |line| ReviewLine::of(frame, line);
        PatchView {
            patch,
            record: &series.thread.records[patch.position],
            reviews: reviews(patch).into_iter().filter_map(review).collect(),
            replies: series.thread.replies_to(patch.position).collect(),
        }
    }
}

impl<'a> ReviewLine<'a> {
    fn of(frame: &Frame, line: &'a str) -> Option<ReviewLine<'a>> {
        let trailer = Trailer::parse(line)?;
        Some(ReviewLine {
            line,
            is_objection: trailer.verdict() == Some(Verdict::Against),
            href: trailer.person.and_then(|person| frame.person(&person)),
        })
    }
}

impl<'a> SeriesPage<'a> {
    fn own(&self) -> &VersionView<'a> {
        &self.versions[self.shown]
    }

    fn later(&self) -> Option<&VersionView<'a>> {
        self.versions[self.shown + 1..].last()
    }

    /// `3 of 5 reviewed, 2 applied`.
    fn progress(&self) -> String {
        let is_approved =
            |part: &&PatchView| part.reviews.iter().any(|review| !review.is_objection);
        let is_applied = |part: &&PatchView| part.record.standing.is_some_and(|own| own.is_applied);
        format!(
            "{} of {} reviewed, {} applied",
            self.parts.iter().filter(is_approved).count(),
            self.own().posting.total,
            self.parts.iter().filter(is_applied).count()
        )
    }
}
