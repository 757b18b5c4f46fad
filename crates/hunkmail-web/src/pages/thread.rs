//! A whole discussion to read: each mail with its text, in the order of the tree.

use askama::Template;
use hunkmail_answers::thread::NamedThread;
use hunkmail_parse::Record;
use hunkmail_review::Posting;
use hunkmail_view::{OutlineRow, label, row_of};

use super::parts::diff::marker_class;
use super::parts::links::Linker;
use super::parts::markup::html;
use super::parts::pager::{Pager, Window};
use super::parts::prose::{self, Prose};
use super::parts::{outline, words};
use crate::links::frame::Frame;
use crate::links::site_url::SiteUrl;
use crate::lookup::versions;
use crate::request::{HandlerResult, SiteRequest};

const PAGE_MAILS: usize = 1000;
/// A longer outline is folded at first.
const MAX_OPEN_OUTLINE: usize = 30;
/// A diff in a reply is part of what its writer says, unless it is longer than this.
const MAX_SUGGESTION_BYTES: usize = 16 << 10;

#[derive(Template)]
#[template(path = "thread.html")]
struct ThreadPage<'a> {
    frame: &'a Frame,
    /// The record that was asked for.
    record: &'a Record,
    /// The version that the record is part of, or replies to.
    version: Option<&'a Posting>,
    outline: &'a [OutlineRow<'a>],
    window: Window,
    deepest: usize,
    mails: Vec<MailView<'a>>,
    pager: Pager,
}

struct MailView<'a> {
    row: &'a OutlineRow<'a>,
    prose: Vec<Prose<'a>>,
    shows_diff: bool,
    parent: Option<MailLink<'a>>,
    next: Option<MailLink<'a>>,
}

struct MailLink<'a> {
    mail: &'a Record,
    href: String,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let asked_offset = request.parameters.number("offset")?;
    let NamedThread { record, thread } = versions::thread(request)?;
    let query = request.archive.marking_query(&request.frame.q)?;
    let outline = hunkmail_view::outline(&thread);
    let offset = asked_offset.unwrap_or(page_start(row_of(record.id, &outline)));
    let window = Window::at(offset, PAGE_MAILS, outline.len())?;
    let address = request.frame.about("/thread/", &record);

    let neighbour = |position| MailLink::at(position, &outline, &window, &address);
    let mut linker = Linker::new(request);
    let mut mails = Vec::new();
    for position in window.shown.clone() {
        request.records.check_deadline()?;
        let row = &outline[position];
        mails.push(MailView {
            row,
            prose: prose::of(row.mail, query.as_ref(), &mut linker)?,
            shows_diff: is_short_suggestion(row.mail),
            parent: row.parent.and_then(neighbour),
            next: neighbour(position + 1),
        });
    }
    html(&ThreadPage {
        frame: request.frame,
        record: &record,
        version: thread.own_version.map(|index| &thread.versions[index]),
        outline: &outline,
        deepest: outline::deepest(&outline[window.shown.clone()]),
        mails,
        pager: window.pager(address.clone()),
        window,
    })
}

fn page_start(position: usize) -> usize {
    position - position % PAGE_MAILS
}

fn is_short_suggestion(mail: &Record) -> bool {
    let hunks = mail.files.iter().flat_map(|file| &file.hunks);
    mail.has_reply_subject()
        && hunks.map(|hunk| hunk.text.len()).sum::<usize>() <= MAX_SUGGESTION_BYTES
}

impl<'a> MailLink<'a> {
    fn at(
        position: usize,
        outline: &[OutlineRow<'a>],
        window: &Window,
        address: &SiteUrl,
    ) -> Option<MailLink<'a>> {
        let mail = outline.get(position)?.mail;
        let mut page = String::new();
        if !window.shown.contains(&position) {
            let offset = page_start(position);
            page = address.clone().with_number("offset", offset).finish();
        }
        let href = format!("{page}#m{}", mail.id);
        Some(MailLink { mail, href })
    }
}

impl ThreadPage<'_> {
    fn title(&self) -> &str {
        label::subject(self.outline.first().map_or(self.record, |row| row.mail))
    }

    fn rows(&self) -> &[OutlineRow<'_>] {
        &self.outline[self.window.shown.clone()]
    }

    fn line_class(&self, marker: &char) -> &'static str {
        marker_class(*marker)
    }
}
