//! A series: its versions, the patches of one with their states and reviews, and how to apply them.

use std::collections::HashSet;
use std::time::Duration;

use askama::Template;
use hunkmail_commits::resolve;
use hunkmail_facts::trailers::Verdict;
use hunkmail_parse::Record;
use hunkmail_review::{Patch, Posting, Series};
use hunkmail_sources::SeriesBase;
use hunkmail_view::label;
use hunkmail_view::series::{added_trailers, overall_verdict, shown_trailers, title};

use super::parts::links::Linker;
use super::parts::markup::html;
use super::parts::prose::{self, Prose};
use super::parts::trailer::TrailerView;
use super::parts::words;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::site_url::SiteUrl;
use crate::lookup::versions;
use crate::request::{HandlerResult, SiteRequest};

/// After this long the page comes without the base, and offers to look further.
const BASE_TIME: Duration = Duration::from_secs(1);

#[derive(Template)]
#[template(path = "series.html")]
struct SeriesPage<'a> {
    frame: &'a Frame,
    origin: &'a str,
    title: &'a str,
    versions: Vec<VersionView<'a>>,
    /// The position among the versions.
    shown: usize,
    cover_letter: Option<CoverLetterView<'a>>,
    parts: Vec<PatchView<'a>>,
    /// Diffs in the thread that are in no version.
    beside: Vec<&'a Record>,
    /// Why there is nothing to download.
    refusal: Option<String>,
    base: BaseView,
}

struct VersionView<'a> {
    posting: &'a Posting,
    opening: &'a Record,
    replies: usize,
}

struct CoverLetterView<'a> {
    record: &'a Record,
    prose: Vec<Prose<'a>>,
    replies: Vec<&'a Record>,
}

struct PatchView<'a> {
    patch: &'a Patch,
    record: &'a Record,
    trailers: Vec<TrailerView>,
    replies: Vec<&'a Record>,
}

enum BaseView {
    /// With the link to its commit, if the archive has that.
    Found(SeriesBase, Option<String>),
    Unknown,
    TimedOut,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let discussion = versions::thread(request)?;
    let series = discussion.series()?;
    let shown = versions::shown(request, &series)?;
    let posting = &series.versions()[shown];
    let patches = series.patches(request.records, shown)?;
    let mut cover_letter = None;
    if let Some(position) = posting.cover_letter() {
        let record = &series.thread.records[position];
        cover_letter = Some(CoverLetterView {
            record,
            prose: prose::of(record, None, &mut Linker::new(request))?,
            replies: series.thread.replies_to(position).collect(),
        });
    }
    let mut refusal = versions::mailbox(&patches, "").err();
    if patches.is_empty() {
        refusal = Some("the archive has none of its patches".into());
    }
    let version = |posting| VersionView::of(&series, posting);
    let part = |patch| PatchView::of(request.frame, &series, patch);
    html(&SeriesPage {
        frame: request.frame,
        origin: request.origin,
        title: title(&series, posting),
        versions: series.versions().iter().map(version).collect(),
        shown,
        cover_letter,
        parts: patches.iter().map(part).collect(),
        beside: series.diffs_beside(shown),
        base: match refusal {
            None => base(request, &series, shown)?,
            Some(_) => BaseView::Unknown,
        },
        refusal,
    })
}

fn base(request: &SiteRequest, series: &Series, version: usize) -> Result<BaseView, Failure> {
    let is_asked_for = request.parameters.flag("base")?;
    let archive = match is_asked_for {
        true => request.archive.sparing(),
        false => request.archive.sparing_within(BASE_TIME),
    };
    match versions::base(&archive, series, version) {
        Ok(Some(base)) => {
            let commit = resolve(request.records, &base.commit).ok();
            let href = commit.map(|commit| request.frame.record(&commit));
            Ok(BaseView::Found(base, href))
        }
        Ok(None) => Ok(BaseView::Unknown),
        Err(failure) if is_asked_for && !archive.is_longest() => Err(failure),
        Err(_) => Ok(BaseView::TimedOut),
    }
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
        let added: HashSet<&str> = added_trailers(series, patch).into_iter().collect();
        let trailer = |line| TrailerView::new(frame, line, added.contains(line));
        PatchView {
            patch,
            record: &series.thread.records[patch.position],
            trailers: shown_trailers(series, patch)
                .into_iter()
                .map(trailer)
                .collect(),
            replies: series.thread.replies_to(patch.position).collect(),
        }
    }
}

impl<'a> SeriesPage<'a> {
    fn own(&self) -> &VersionView<'a> {
        &self.versions[self.shown]
    }

    fn later(&self) -> Option<&VersionView<'a>> {
        self.versions[self.shown + 1..].last()
    }

    fn download(&self) -> String {
        let VersionView {
            posting, opening, ..
        } = self.own();
        (self.frame.address(&format!("/patches/{}", opening.id)))
            .with("version", &posting.name().to_string())
            .with("partial", if posting.is_complete() { "" } else { "1" })
            .finish()
    }

    fn with_base(&self) -> String {
        let VersionView {
            posting, opening, ..
        } = self.own();
        SiteUrl(self.frame.series(opening, posting))
            .with("base", "1")
            .finish()
    }

    /// For a shell in a clone of the project.
    fn commands(&self) -> String {
        let VersionView {
            posting, opening, ..
        } = self.own();
        let mut checkout = format!("git checkout -b review/{}-{}", opening.id, posting.name());
        if let BaseView::Found(base, _) = &self.base {
            checkout += &format!(" {}", base.commit);
        }
        let (origin, download) = (self.origin, self.download());
        format!("{checkout}\ncurl -fsS '{origin}{download}' | git am --3way")
    }

    /// `3 of 5 reviewed, 1 nacked, 2 applied`.
    fn progress(&self) -> String {
        let (mut reviewed, mut nacked, mut applied) = (0, 0, 0);
        for part in &self.parts {
            match overall_verdict(part.patch) {
                Some(Verdict::For) => reviewed += 1,
                Some(Verdict::Against) => nacked += 1,
                None => {}
            }
            applied += usize::from(part.record.standing.is_some_and(|own| own.is_applied));
        }
        let mut progress = format!("{reviewed} of {} reviewed", self.own().posting.total);
        if nacked > 0 {
            progress += &format!(", {nacked} nacked");
        }
        progress + &format!(", {applied} applied")
    }
}
