//! One record: its header, message, links, place in its thread, and diff.

use askama::Template;
use hunkmail_commits::resolve;
use hunkmail_parse::{File, Kind, Record};
use hunkmail_query::Query;
use hunkmail_review::Posting;
use hunkmail_review::{Evidence, Link, Thread, links};
use hunkmail_view::{
    LineSpan, OutlineRow, PaintLimits, Painter, label, marked_prose, outline, row_of,
};

use super::parts::diff::{self, DiffCursor, DiffSide, Section};
use super::parts::links::Linker;
use super::parts::markup::{MAX_INDENT, html};
use super::parts::prose::{self, Prose};
use super::parts::words;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::parameters::Parameters;
use crate::links::site_url::SiteUrl;
use crate::request::{HandlerResult, SiteRequest};

const MAX_LINKS: usize = 300;
/// Of the thread's mails, so many on either side of the record.
const NEIGHBOURS: usize = 30;
/// A longer thread is folded at first.
const MAX_OPEN_THREAD: usize = 12;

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
    links: Vec<Link>,
    evidence: Vec<Evidence>,
    prose: Vec<Prose<'a>>,
    outline: Vec<OutlineRow<'a>>,
    /// The record's position in the outline.
    own_row: usize,
    /// The version that the record is part of, or replies to.
    version: Option<&'a Posting>,
    sections: Vec<Section<'a>>,
    cursor: Option<DiffCursor>,
    layout: DiffView,
    /// Why there is no patch to download.
    refusal: Option<String>,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let records = request.records;
    let layout = DiffView::asked(request.parameters)?;
    let record = resolve(records, request.reference)?;
    let cursor = cursor(request.parameters, &record)?;
    let query = request.archive.marking_query(&request.frame.q)?;
    let thread = Thread::around(records, &record)?;
    let outline = outline(&thread);
    let evidence = match thread.records.iter().position(|own| own.id == record.id) {
        Some(position) => thread.evidence(records, &[position])?.remove(0),
        None => Vec::new(),
    };
    html(&RecordPage {
        frame: request.frame,
        record: &record,
        title: marked_prose(label::title(&record), query.as_ref()),
        links: links(records, &record)?,
        evidence,
        prose: prose::of(&record, query.as_ref(), &mut Linker::new(request))?,
        own_row: row_of(record.id, &outline),
        outline,
        version: thread.own_version.map(|index| &thread.versions[index]),
        sections: sections(&record, cursor, query.as_ref()),
        cursor,
        layout,
        refusal: refusal(&record),
    })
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
    cursor: Option<DiffCursor>,
    query: Option<&'a Query>,
) -> Vec<Section<'a>> {
    let mut painter = Painter::new(record, query, PaintLimits::of_a_page());
    let mut sections = Vec::new();
    for extent in diff::extents(record, cursor) {
        sections.push(extent.section(record, &mut painter));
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
