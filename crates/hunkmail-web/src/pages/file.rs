//! A file as it was at a commit, alone or with the commit that last changed each line.
//! On request, a blame also has what reviewers said of each line before it was committed.

use std::borrow::Cow;

use askama::Template;
use hunkmail_recover::{BlameOrigin, Certainty, Passage, RecoveredFile};
use hunkmail_view::{LineSpan, PaintLimits, blame, label, paint_file};

use super::parts::blame_comments::{BlameComments, comments_on_lines, reviews};
use super::parts::comments::ConversationView;
use super::parts::long_lines::LongLines;
use super::parts::markup::html;
use super::parts::pager::{Pager, Window};
use super::parts::words;
use crate::links::frame::Frame;
use crate::links::site_url::SiteUrl;
use crate::lookup::files;
use crate::request::{HandlerResult, SiteRequest};

const PAGE_LINES: usize = 5000;
/// What is kept of a line that the page has no room for.
const CUT_LINE_BYTES: usize = 300;

#[derive(Clone, Copy, PartialEq)]
enum FileView {
    Plain,
    Blame,
}

#[derive(Template)]
#[template(path = "file.html")]
struct FilePage<'a> {
    frame: &'a Frame,
    request: &'a SiteRequest<'a>,
    view: FileView,
    file: &'a RecoveredFile,
    is_binary: bool,
    runs: Vec<LineRun<'a>>,
    /// `None` unless they were asked for.
    comments: Option<BlameComments<'a>>,
    pager: Pager,
}

/// Neighbouring lines that one commit brought, or lines that no mail shows.
enum LineRun<'a> {
    Lines(BlameOrigin, Vec<FileLine<'a>>),
    Gap(String),
}

struct FileLine<'a> {
    number: u64,
    /// In the commit that brought it.
    first_number: Option<u32>,
    spans: Vec<LineSpan<'a>>,
}

pub fn plain(request: &SiteRequest) -> HandlerResult {
    page(request, FileView::Plain)
}

pub fn blame(request: &SiteRequest) -> HandlerResult {
    page(request, FileView::Blame)
}

fn page(request: &SiteRequest, view: FileView) -> HandlerResult {
    let offset = request.parameters.offset()?;
    let file = files::content(request, view == FileView::Blame)?;
    let is_binary = file.bytes.contains(&0);
    let total = if is_binary { 0 } else { file.passages.len() };
    let window = Window::at(offset, PAGE_LINES, total)?;
    let passages = &file.passages[window.shown.clone()];
    let mut long_lines = LongLines::default();
    let mut texts = Vec::new();
    for passage in passages {
        texts.push(text_of(&file, passage, &mut long_lines));
    }
    let painted = paint_file(&file.path, &texts, PaintLimits::of_a_page());
    let has_comments = view == FileView::Blame && request.parameters.flag("comments")?;
    let reviews = reviews(request, &file, if has_comments { passages } else { &[] })?;
    let on_commit = |review| comments_on_lines(review, &file, passages);
    let on_commits = Vec::from_iter(reviews.iter().map(on_commit));
    let mut address = files::address(request, view.route());
    let mut comments = None;
    if has_comments {
        address = address.with("comments", "1");
        comments = Some(BlameComments::of(request, &reviews, &on_commits)?);
    }
    html(&FilePage {
        frame: request.frame,
        request,
        view,
        file: &file,
        is_binary,
        runs: runs(passages, painted),
        comments,
        pager: window.pager(address),
    })
}

fn text_of<'a>(
    file: &'a RecoveredFile,
    passage: &Passage,
    long_lines: &mut LongLines,
) -> Option<Cow<'a, str>> {
    let Passage::Line(line) = passage else {
        return None;
    };
    let text = blame::text(file, line);
    if long_lines.admit(&text) {
        return Some(text);
    }
    Some(format!("{}…", &text[..text.floor_char_boundary(CUT_LINE_BYTES)]).into())
}

fn runs<'a>(passages: &[Passage], painted: Vec<Vec<LineSpan<'a>>>) -> Vec<LineRun<'a>> {
    let mut runs = Vec::new();
    for (passage, spans) in passages.iter().zip(painted) {
        let recovered = match passage {
            Passage::Line(line) => line,
            Passage::Gap { count, .. } => {
                runs.push(LineRun::Gap(blame::gap(*count)));
                continue;
            }
        };
        let line = FileLine {
            number: recovered.number,
            first_number: recovered.first_number,
            spans,
        };
        let origin = recovered.origin;
        match runs.last_mut() {
            Some(LineRun::Lines(latest, lines)) if *latest == origin => lines.push(line),
            _ => runs.push(LineRun::Lines(origin, vec![line])),
        }
    }
    runs
}

impl FileView {
    fn route(self) -> &'static str {
        match self {
            FileView::Plain => "/file",
            FileView::Blame => "/blame",
        }
    }
}

impl FilePage<'_> {
    /// The same lines in the other view.
    fn same_lines(&self, route: &str) -> String {
        let offset = self.request.parameters.text("offset");
        let address = files::address(self.request, route);
        address.with("offset", offset).finish()
    }

    /// In a blame, the line in its commit, where the comments of its review stand below it.
    fn in_its_commit(&self, origin: &BlameOrigin, line: &FileLine) -> Option<String> {
        let (FileView::Blame, BlameOrigin::Commit(position)) = (self.view, origin) else {
            return None;
        };
        let change = &self.file.changes[*position];
        let href = self
            .frame
            .line(&change.record, &change.path, line.first_number);
        change.is_indexed.then_some(href)
    }

    fn below(&self, origin: &BlameOrigin, line: &FileLine) -> &[ConversationView<'_>] {
        match (&self.comments, origin, line.first_number) {
            (Some(comments), BlameOrigin::Commit(change), Some(number)) => {
                comments.on(*change, number)
            }
            _ => &[],
        }
    }

    fn with_comments(&self) -> String {
        SiteUrl(self.same_lines("/blame"))
            .with("comments", "1")
            .finish()
    }

    fn guess(&self) -> String {
        let address = files::address(self.request, self.view.route());
        address.with("guess", "1").finish()
    }

    fn download(&self) -> Option<String> {
        let is_known = self.file.certainty == Certainty::Known;
        is_known.then(|| files::address(self.request, "/api/file").finish())
    }

    fn history(&self) -> String {
        let parameters = self.request.parameters;
        (self.frame.address("/log"))
            .with("path", &self.file.path)
            .with("of", parameters.get("at").unwrap_or(parameters.text("of")))
            .with("repository", parameters.text("repository"))
            .finish()
    }
}
