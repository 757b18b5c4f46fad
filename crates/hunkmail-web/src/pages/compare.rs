//! What changed between two versions of a series, patch by patch, and what became of the lines
//! that reviewers commented on.

use askama::Template;
use hunkmail_parse::Record;
use hunkmail_review::range_diff::{DifferenceLine, Pair, PairStatus, range_diff};
use hunkmail_review::{FollowedConversation, PlacedLine, Posting, VersionComments};
use hunkmail_view::series::title;
use hunkmail_view::{comments, label};

use super::parts::comments::{ConversationView, PageComments};
use super::parts::diff::marker_class;
use super::parts::markup::html;
use super::parts::words;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::lookup::versions;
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
    /// Of the comments on the old version.
    comment_summary: String,
    on_cover_letter: Vec<FollowedView<'a>>,
    comments_left_out: usize,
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
    comments: Vec<FollowedView<'a>>,
}

struct FollowedView<'a> {
    followed: &'a FollowedConversation<'a>,
    view: ConversationView<'a>,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let discussion = versions::thread(request)?;
    let series = discussion.series()?;
    let compared = versions::compared(request, &series)?;
    let pairs = range_diff(&series, compared, request.records.deadline())?;
    let side = |name, index: usize| {
        let posting = &series.versions()[index];
        ComparedSide {
            name,
            posting,
            opening: &series.thread.records[posting.opening()],
        }
    };
    let comments = VersionComments::of(&series, compared, &pairs);
    let mut page_comments = PageComments::new(request);
    let on_cover_letter = followed_views(&comments.on_cover_letter, &mut page_comments)?;
    let mut rows = rows(&pairs);
    for (row, followed) in rows.iter_mut().zip(&comments.on_pairs) {
        row.comments = followed_views(followed, &mut page_comments)?;
    }
    html(&ComparePage {
        frame: request.frame,
        request,
        record: &discussion.record,
        title: title(&series, &series.versions()[compared.new]),
        sides: [side("old", compared.old), side("new", compared.new)],
        versions: series.versions(),
        rows,
        comment_summary: comments::summary(&comments),
        on_cover_letter,
        comments_left_out: page_comments.left_out,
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
        rows.push(PairView {
            pair,
            folded_lines,
            comments: Vec::new(),
        });
    }
    rows
}

fn followed_views<'a>(
    all: &'a [FollowedConversation<'a>],
    page: &mut PageComments,
) -> Result<Vec<FollowedView<'a>>, Failure> {
    let mut views = Vec::new();
    for followed in all {
        let conversation = &followed.conversation;
        if let Some(view) = page.view(conversation, conversation.subject)? {
            views.push(FollowedView { followed, view });
        }
    }
    Ok(views)
}

impl FollowedView<'_> {
    /// Its last line as the new version has it, if that differs.
    fn line_now(&self) -> Option<String> {
        let (then, now) = (self.followed.conversation.line?, self.followed.later_line?);
        (then.text != now.text).then(|| now.with_marker())
    }

    /// Its class in the style sheet.
    fn class(&self, line: &PlacedLine) -> &'static str {
        marker_class(line.in_diff.map_or(' ', |line| line.marker))
    }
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

    /// Those whose lines are the same, and that the author has not answered.
    fn untouched(&self) -> Vec<&FollowedView<'_>> {
        let on_patches = self.rows.iter().flat_map(|row| &row.comments);
        let all = self.on_cover_letter.iter().chain(on_patches);
        all.filter(|own| comments::is_untouched(own.followed))
            .collect()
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
