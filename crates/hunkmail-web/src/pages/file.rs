//! A file as it was at a commit, alone or with the commit that last changed each line.

use std::borrow::Cow;

use askama::Template;
use hunkmail_recover::{BlameOrigin, Certainty, Passage, RecoveredFile};
use hunkmail_view::{LineSpan, PaintLimits, blame, label, paint_file};

use super::parts::markup::html;
use super::parts::pager::{Pager, Window};
use crate::links::frame::Frame;
use crate::lookup::files;
use crate::request::{HandlerResult, SiteRequest};

const PAGE_LINES: usize = 5000;
const MAX_LINE_BYTES: usize = 4000;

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
    pager: Pager,
}

/// Neighbouring lines that one commit brought, or lines that no mail shows.
enum LineRun<'a> {
    Lines(BlameOrigin, Vec<FileLine<'a>>),
    Gap(String),
}

struct FileLine<'a> {
    number: u64,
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
    let texts: Vec<_> = passages.iter().map(|own| text_of(&file, own)).collect();
    let painted = paint_file(&file.path, &texts, PaintLimits::of_a_page());
    html(&FilePage {
        frame: request.frame,
        request,
        view,
        file: &file,
        is_binary,
        runs: runs(passages, painted),
        pager: window.pager(files::address(request, view.route())),
    })
}

fn text_of<'a>(file: &'a RecoveredFile, passage: &Passage) -> Option<Cow<'a, str>> {
    let Passage::Line(line) = passage else {
        return None;
    };
    let text = blame::text(file, line);
    if text.len() <= MAX_LINE_BYTES {
        return Some(text);
    }
    Some(format!("{}…", &text[..text.floor_char_boundary(MAX_LINE_BYTES)]).into())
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
        let number = recovered.number;
        let line = FileLine { number, spans };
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
