//! What changed between two versions of a series, patch by patch.

use askama::Template;
use hunkmail_parse::Record;
use hunkmail_review::Posting;
use hunkmail_review::range_diff::{DifferenceLine, Pair, PairStatus, range_diff};
use hunkmail_view::label;
use hunkmail_view::series::title;

use super::parts::diff::marker_class;
use super::parts::markup::html;
use super::parts::words;
use crate::links::frame::Frame;
use crate::lookup::versions::{self, NamedThread};
use crate::request::{HandlerResult, SiteRequest};

const PAGE_LINES: usize = 10_000;

#[derive(Template)]
#[template(path = "compare.html")]
struct ComparePage<'a> {
    frame: &'a Frame,
    request: &'a SiteRequest<'a>,
    record: &'a Record,
    title: &'a str,
    /// The old one and the new one.
    sides: [ComparedSide<'a>; 2],
    versions: &'a [Posting],
    rows: Vec<PairView<'a>>,
}

struct ComparedSide<'a> {
    /// As the address and the form have it.
    name: &'static str,
    posting: &'a Posting,
    opening: &'a Record,
}

struct PairView<'a> {
    pair: &'a Pair<'a>,
    /// `None` if there is room for its lines.
    folded_lines: Option<usize>,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let discussion = NamedThread::find(request)?;
    let series = discussion.series()?;
    let compared = versions::compared(request, &series)?;
    let pairs = range_diff(&series, compared, Some(request.archive.deadline))?;
    let side = |name, index: usize| {
        let posting = &series.versions()[index];
        ComparedSide {
            name,
            posting,
            opening: &series.thread.records[posting.opening()],
        }
    };
    html(&ComparePage {
        frame: request.frame,
        request,
        record: &discussion.record,
        title: title(&series, &series.versions()[compared.new]),
        sides: [side("old", compared.old), side("new", compared.new)],
        versions: series.versions(),
        rows: rows(&pairs),
    })
}

fn rows<'a>(pairs: &'a [Pair<'a>]) -> Vec<PairView<'a>> {
    let mut room = PAGE_LINES;
    let mut rows = Vec::new();
    for pair in pairs {
        let lines: usize = pair.hunks.iter().map(|hunk| hunk.lines.len()).sum();
        let mut folded_lines = None;
        match room.checked_sub(lines) {
            Some(left) => room = left,
            None => folded_lines = Some(lines),
        }
        rows.push(PairView { pair, folded_lines });
    }
    rows
}

impl PairView<'_> {
    fn fate(&self) -> &'static str {
        match self.pair.status {
            PairStatus::Added => "new",
            other => other.name(),
        }
    }

    fn title(&self) -> &str {
        let patch = match self.pair.status {
            PairStatus::Squashed => self.pair.old,
            _ => self.pair.new.or(self.pair.old),
        };
        patch.map_or("", |patch| label::title(patch.record))
    }
}

impl ComparePage<'_> {
    /// `2 changed, 1 new`.
    fn summary(&self) -> String {
        let mut parts = Vec::new();
        for fate in ["changed", "new", "squashed", "dropped", "unchanged"] {
            let count = self.rows.iter().filter(|row| row.fate() == fate).count();
            if count > 0 {
                parts.push(format!("{count} {fate}"));
            }
        }
        parts.join(", ")
    }

    fn as_json(&self) -> String {
        (self.frame.about("/api/compare/", self.record))
            .with("old", self.request.parameters.text("old"))
            .with("new", self.request.parameters.text("new"))
            .with("partial", "1")
            .finish()
    }

    fn line_class(&self, line: &DifferenceLine) -> &'static str {
        marker_class(line.marker)
    }
}
