//! One file's history, followed across renames.

use askama::Template;
use hunkmail_commits::repository;
use hunkmail_parse::Record;
use hunkmail_view::label;

use super::parts::markup::html;
use super::parts::pager::{Pager, Window};
use super::parts::words;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::lookup::files;
use crate::request::{HandlerResult, SiteRequest};

const PAGE_SIZE: usize = 100;
/// In a folder's history, a commit names this many of its files.
const MAX_FILES: usize = 3;

#[derive(Template)]
#[template(path = "log.html")]
struct LogPage<'a> {
    frame: &'a Frame,
    path: &'a str,
    /// `None` where the entries are proposed patches.
    repository: Option<String>,
    /// The same path in any repository, if the page was asked for a patch's.
    elsewhere: Option<String>,
    total: usize,
    entries: &'a [Record],
    pager: Pager,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let path = request.parameters.required("path")?;
    let offset = request.parameters.offset()?;
    let log = files::log(request)?;
    let Some(latest) = log.entries.first() else {
        let repository = request.parameters.get("repository");
        return Err(Failure::NotFound(label::no_history(path, repository)));
    };
    let window = Window::at(offset, PAGE_SIZE, log.entries.len())?;
    let mut elsewhere = None;
    if log.is_proposals && request.parameters.get("of").is_some() {
        elsewhere = Some(request.frame.address("/log").with("path", path).finish());
    }
    html(&LogPage {
        frame: request.frame,
        path,
        repository: (!log.is_proposals).then(|| files::public_name(&repository(latest))),
        elsewhere,
        total: log.entries.len(),
        entries: &log.entries[window.shown.clone()],
        pager: window.pager(files::address(request, "/log")),
    })
}

impl LogPage<'_> {
    /// The record's page, at the first of its files that the history is about.
    fn change(&self, record: &Record) -> String {
        match record.files.first() {
            Some(file) => self.frame.line(record, &file.path, None),
            None => self.frame.record(record),
        }
    }
}
