//! A whole discussion to read: each mail with its text, in the order of the tree.

use askama::Template;
use hunkmail_parse::Record;
use hunkmail_view::label;

use super::parts::diff::marker_class;
use super::parts::links::Linker;
use super::parts::markup::html;
use super::parts::outline::{Outline, Row};
use super::parts::pager::{Pager, Window};
use super::parts::prose::{self, Prose};
use super::parts::words;
use crate::address::Address;
use crate::frame::Frame;
use crate::lookup::versions::Discussion;
use crate::visit::{Answer, Visit};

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
    has_series: bool,
    outline: &'a Outline<'a>,
    window: Window,
    mails: Vec<Mail<'a>>,
    pager: Pager,
}

struct Mail<'a> {
    row: &'a Row<'a>,
    prose: Vec<Prose<'a>>,
    shows_diff: bool,
    parent: Option<Neighbour<'a>>,
    next: Option<Neighbour<'a>>,
}

struct Neighbour<'a> {
    mail: &'a Record,
    href: String,
}

pub fn page(visit: &Visit) -> Answer {
    let asked_offset = visit.parameters.number("offset")?;
    let Discussion { record, thread } = Discussion::find(visit)?;
    let query = visit.turn.marking_query(&visit.frame.q)?;
    let outline = Outline::of(&thread);
    let offset = asked_offset.unwrap_or(page_start(outline.position_of(record.id)));
    let window = Window::at(offset, PAGE_MAILS, outline.rows.len())?;
    let address = visit.frame.about("/thread/", &record);

    let neighbour = |position| Neighbour::at(position, &outline, &window, &address);
    let mut linker = Linker::new(visit);
    let mut mails = Vec::new();
    for position in window.shown.clone() {
        visit.turn.records.check_deadline()?;
        let row = &outline.rows[position];
        mails.push(Mail {
            row,
            prose: prose::of(row.mail, query.as_ref(), &mut linker)?,
            shows_diff: is_short_suggestion(row.mail),
            parent: row.parent.and_then(neighbour),
            next: neighbour(position + 1),
        });
    }
    html(&ThreadPage {
        frame: visit.frame,
        record: &record,
        has_series: thread.own_version.is_some() && visit.turn.records.require_standings().is_ok(),
        outline: &outline,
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

impl<'a> Neighbour<'a> {
    fn at(
        position: usize,
        outline: &Outline<'a>,
        window: &Window,
        address: &Address,
    ) -> Option<Neighbour<'a>> {
        let mail = outline.rows.get(position)?.mail;
        let mut page = String::new();
        if !window.shown.contains(&position) {
            let offset = page_start(position);
            page = address.clone().with_number("offset", offset).finish();
        }
        let href = format!("{page}#m{}", mail.id);
        Some(Neighbour { mail, href })
    }
}

impl ThreadPage<'_> {
    fn title(&self) -> &str {
        words::subject(
            self.outline
                .rows
                .first()
                .map_or(self.record, |row| row.mail),
        )
    }

    fn rows(&self) -> &[Row<'_>] {
        &self.outline.rows[self.window.shown.clone()]
    }

    fn line_class(&self, marker: &char) -> &'static str {
        marker_class(*marker)
    }
}
