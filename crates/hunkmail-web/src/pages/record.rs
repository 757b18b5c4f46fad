//! One record: its header, message, links, place in its thread, and diff, with the review's
//! comments at their lines.

use askama::Template;
use hunkmail_commits::resolve;
use hunkmail_parse::{File, Kind, Record};
use hunkmail_query::{LinePosition, Query};
use hunkmail_review::{CommentPlace, Comments, LineIndex, Posting, Thread};
use hunkmail_view::{
    LineSpan, OutlineRow, PaintLimits, PaintedLine, Painter, label, marked_prose, row_of,
};

use super::parts::comments::{ConversationView, PageComments};
use super::parts::diff::{self, AskedPlace, DiffCursor, DiffSide, FileExtent, HunkPart, Section};
use super::parts::links::Linker;
use super::parts::long_lines::LongLines;
use super::parts::markup::html;
use super::parts::prose::{self, Prose, ProseBlock};
use super::parts::relations::RelatedRecords;
use super::parts::{outline, words};
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::parameters::Parameters;
use crate::links::site_url::SiteUrl;
use crate::request::{HandlerResult, SiteRequest};

const MAX_LINKS: usize = 300;
/// Of the thread's mails, so many on either side of the record.
const NEIGHBOURS: usize = 30;
/// A longer list of comments, or a longer thread, is folded at first.
const MAX_OPEN_ROWS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum DiffView {
    Unified,
    Split,
}

#[derive(Template)]
#[template(path = "record.html")]
struct RecordPage<'a> {
    frame: &'a Frame,
    record: &'a Record,
    title: Vec<LineSpan<'a>>,
    relations: RelatedRecords,
    prose: Vec<Prose<'a>>,
    outline: Vec<OutlineRow<'a>>,
    /// The record's position in the outline.
    own_row: usize,
    /// The version that the record is part of, or replies to.
    version: Option<&'a Posting>,
    sections: Vec<Section<'a>>,
    /// In the order of their places.
    conversations: Vec<ConversationView<'a>>,
    comments_left_out: usize,
    /// The part of the diff that this page has.
    extents: Vec<FileExtent>,
    cursor: Option<DiffCursor>,
    asked: Option<AskedPlace>,
    layout: DiffView,
    /// Why there is no patch to download.
    refusal: Option<String>,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let records = request.records;
    let layout = DiffView::asked(request.parameters)?;
    let record = resolve(records, request.reference)?;
    let asked = AskedPlace::find(
        &record,
        request.parameters.text("path"),
        request.parameters.number("n")?,
    );
    let mut cursor = cursor(request.parameters, &record)?;
    if let (None, Some(place)) = (cursor, asked) {
        let first_page = diff::extents(&record, None);
        cursor = DiffCursor::needed_for(&first_page, &record, place.file, place.position);
    }
    let query = request.archive.marking_query(&request.frame.q)?;
    let thread = Thread::around(records, &record)?;
    let outline = hunkmail_view::outline(&thread);

    let comments = match is_under_review(&record) {
        true => Comments::on(&thread, record.id),
        false => Comments::default(),
    };
    let mut page_comments = PageComments::new(request);
    let mut conversations = Vec::new();
    for conversation in &comments.conversations {
        conversations.extend(page_comments.view(conversation, &record)?);
    }
    let mut prose = prose::of(&record, query.as_ref(), &mut Linker::new(request))?;
    for text in &mut prose {
        text.break_below(|number| !comments.at(CommentPlace::Message(number - 1)).is_empty());
    }
    let extents = diff::extents(&record, cursor);
    html(&RecordPage {
        frame: request.frame,
        record: &record,
        title: marked_prose(label::title(&record), query.as_ref()),
        relations: RelatedRecords::of(request, &record, &thread)?,
        prose,
        own_row: row_of(record.id, &outline),
        outline,
        version: thread.own_version.map(|index| &thread.versions[index]),
        sections: sections(&record, &extents, query.as_ref()),
        conversations,
        comments_left_out: page_comments.left_out,
        extents,
        cursor,
        asked,
        layout,
        refusal: refusal(&record),
    })
}

/// The answers to a plain mail are read in its discussion.
fn is_under_review(record: &Record) -> bool {
    !record.files.is_empty() || record.series.is_some_and(|part| part.number == 0)
}

fn cursor(parameters: &Parameters, record: &Record) -> Result<Option<DiffCursor>, Failure> {
    let line = parameters.number("line")?.unwrap_or(0);
    match parameters.number("file")? {
        Some(file) if file >= record.files.len() => Err(Failure::NotFound(format!(
            "the address has file={file}, but the record has {}, counted from 0",
            words::count(record.files.len(), "file")
        ))),
        Some(file) => Ok(Some(DiffCursor { file, line })),
        None => Ok(None),
    }
}

fn sections<'a>(
    record: &'a Record,
    extents: &[FileExtent],
    query: Option<&'a Query>,
) -> Vec<Section<'a>> {
    let mut painter = Painter::new(record, query, PaintLimits::of_a_page());
    let mut long_lines = LongLines::default();
    let mut sections = Vec::new();
    for extent in extents {
        sections.push(extent.section(record, &mut painter, &mut long_lines));
    }
    sections
}

fn refusal(record: &Record) -> Option<String> {
    // Nobody looks for a patch in a plain mail.
    if record.kind == Kind::Mail {
        return None;
    }
    match record.to_patch() {
        Ok(_) => None,
        Err(reason) => Some(reason.to_string()),
    }
}

impl DiffView {
    fn asked(parameters: &Parameters) -> Result<DiffView, Failure> {
        match parameters.text("view") {
            "" | "unified" => Ok(DiffView::Unified),
            "split" => Ok(DiffView::Split),
            other => Err(Failure::bad_value("view", other, "unified or split")),
        }
    }

    fn other(self) -> DiffView {
        match self {
            DiffView::Unified => DiffView::Split,
            DiffView::Split => DiffView::Unified,
        }
    }

    fn name(self) -> &'static str {
        match self {
            DiffView::Unified => "unified",
            DiffView::Split => "side by side",
        }
    }
}

impl<'a> RecordPage<'a> {
    /// The same part of the diff in this layout.
    fn layout_link(&self, layout: DiffView) -> String {
        match self.cursor {
            Some(cursor) => cursor.add_to(self.address(layout)).finish(),
            None => self.address(layout).finish(),
        }
    }

    /// The page that goes on at `cursor`.
    fn cursor_link(&self, cursor: &DiffCursor) -> String {
        let address = cursor.add_to(self.address(self.layout));
        format!("{}#f{}", address.finish(), cursor.file)
    }

    fn first_page(&self) -> String {
        self.address(self.layout).finish() + "#files"
    }

    fn address(&self, layout: DiffView) -> SiteUrl {
        let address = self.frame.about("/r/", self.record);
        match layout {
            DiffView::Unified => address,
            DiffView::Split => address.with("view", "split"),
        }
    }

    /// The first file that this page has no room for.
    fn next_files(&self) -> Option<DiffCursor> {
        let file = self.sections.last()?.position + 1;
        if file >= self.record.files.len() {
            return None;
        }
        Some(DiffCursor { file, line: 0 })
    }

    fn blame(&self, file: &File) -> Option<String> {
        self.frame.changed_file("/blame", file, self.record)
    }

    fn comments_at(&self, place: CommentPlace) -> &[ConversationView<'a>] {
        let all = &self.conversations;
        let start = all.partition_point(|view| view.conversation.place < place);
        &all[start..all.partition_point(|view| view.conversation.place <= place)]
    }

    fn below_block(&self, block: &ProseBlock) -> &[ConversationView<'a>] {
        match block.lines.last() {
            Some(line) => self.comments_at(CommentPlace::Message(line.number - 1)),
            None => &[],
        }
    }

    fn below_line(
        &self,
        section: &Section,
        part: &HunkPart,
        index: &usize,
    ) -> &[ConversationView<'a>] {
        self.comments_at(CommentPlace::at_line(
            section.position,
            part.position,
            *index,
        ))
    }

    fn on_file(&self, section: &Section) -> &[ConversationView<'a>] {
        self.comments_at(CommentPlace::at_file(section.position))
    }

    /// Those on the title, and on any other line of the message that is not shown below it.
    fn on_title(&self) -> Vec<&ConversationView<'a>> {
        let is_unshown = |view: &&ConversationView| match view.conversation.place {
            CommentPlace::Message(index) => !prose::has_line(self.record, index + 1),
            _ => false,
        };
        self.conversations.iter().filter(is_unshown).collect()
    }

    /// To this page, or to one that has its line unfolded.
    fn comment_link(&self, view: &ConversationView) -> String {
        let mut page = String::new();
        if let CommentPlace::Diff { file, line } = view.conversation.place {
            let LineIndex { hunk, line } = line.unwrap_or(LineIndex { hunk: 0, line: 0 });
            let position = LinePosition { hunk, line };
            if let Some(cursor) = DiffCursor::needed_for(&self.extents, self.record, file, position)
            {
                page = cursor.add_to(self.address(self.layout)).finish();
            }
        }
        format!("{page}#c{}", view.number)
    }

    fn is_asked_file(&self, section: &Section) -> bool {
        self.asked.is_some_and(|place| place.is_file(section))
    }

    fn is_asked_line(&self, section: &Section, painted: &PaintedLine) -> bool {
        self.asked
            .is_some_and(|place| place.is_line(section, painted))
    }

    fn nearby_rows(&self) -> &[OutlineRow<'a>] {
        let rows = &self.outline;
        &rows
            [self.own_row.saturating_sub(NEIGHBOURS)..rows.len().min(self.own_row + NEIGHBOURS + 1)]
    }

    fn parent(&self) -> Option<&'a Record> {
        let rows = &self.outline;
        Some(rows[rows.get(self.own_row)?.parent?].mail)
    }

    fn previous(&self) -> Option<&'a Record> {
        Some(self.outline[self.own_row.checked_sub(1)?].mail)
    }

    fn next(&self) -> Option<&'a Record> {
        Some(self.outline.get(self.own_row + 1)?.mail)
    }
}
