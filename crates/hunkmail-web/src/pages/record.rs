//! One record: its header, message, links, thread and diff.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query as Parameters, State};
use axum::response::Response;
use hunkmail_history::{Entry, Link, Thread, links, resolve};
use hunkmail_index::Index;
use hunkmail_parse::{Kind, Record};
use hunkmail_query::{Query, quote};
use hunkmail_view::{Marks, Painter, Span, label, marked_spans};
use serde::Deserialize;

use super::diff::{self, Cursor, Section};
use super::{Frame, render};
use crate::Site;
use crate::failure::Failure;

const MAX_MESSAGE_BYTES: usize = 256 << 10;
const MAX_LISTED: usize = 300;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RecordParameters {
    q: String,
    view: String,
    file: Option<usize>,
    line: usize,
}

#[derive(Template)]
#[template(path = "record.html")]
struct RecordPage<'a> {
    frame: &'a Frame,
    record: &'a Record,
    query: Option<&'a Query>,
    links: Vec<Link>,
    thread: Thread,
    sections: Vec<Section<'a>>,
    is_split: bool,
    /// Why there is no patch to download.
    refusal: Option<String>,
}

pub async fn page(
    State(site): State<Arc<Site>>,
    Path(reference): Path<String>,
    Parameters(parameters): Parameters<RecordParameters>,
) -> Response {
    let frame = Frame::new(&site, &parameters.q);
    let own = frame.clone();
    frame.respond(
        site.run(move |snapshot, _| build(&own, &snapshot.index, &reference, &parameters))
            .await,
    )
}

fn build(
    frame: &Frame,
    index: &Index,
    reference: &str,
    parameters: &RecordParameters,
) -> Result<String, Failure> {
    let record = resolve(index, reference)?;
    let query = Query::parse(&parameters.q).ok();
    let cursor = parameters.file.map(|file| Cursor {
        file,
        line: parameters.line,
    });
    render(&RecordPage {
        frame,
        record: &record,
        query: query.as_ref(),
        links: links(index, &record)?,
        thread: Thread::around(index, &record)?,
        sections: diff::sections(
            &record,
            cursor,
            &mut Painter::new(Marks::of(query.as_ref(), &record), true),
        ),
        is_split: parameters.view == "split",
        refusal: record
            .to_patch()
            .err()
            .filter(|_| record.kind != Kind::Mail)
            .map(|reason| reason.to_string()),
    })
}

impl<'a> RecordPage<'a> {
    fn marked(&self, text: &'a str) -> Vec<Span<'a>> {
        marked_spans(
            text,
            &self
                .query
                .map(|query| query.marks_in_prose(text))
                .unwrap_or_default(),
        )
    }

    /// The message below its title, and the notes, where there are any.
    fn texts(&self) -> impl Iterator<Item = (&'static str, &'a str, bool)> {
        let message = self
            .record
            .message
            .strip_prefix(label::title(self.record))
            .filter(|rest| rest.is_empty() || rest.starts_with('\n'));
        let texts = [
            (
                "message",
                message
                    .unwrap_or(&self.record.message)
                    .trim_start_matches('\n'),
            ),
            ("notes", &self.record.notes),
        ];
        let cut = |(class, text): (_, &'a str)| {
            (
                class,
                &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)],
                text.len() > MAX_MESSAGE_BYTES,
            )
        };
        texts
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(cut)
    }

    fn by_author(&self) -> String {
        self.frame
            .search(&format!("author:{}", quote(label::author(self.record))))
    }

    fn view(&self, is_split: bool, cursor: Option<Cursor>) -> String {
        let (file, line) = cursor
            .map(|cursor| (cursor.file.to_string(), cursor.line.to_string()))
            .unwrap_or_default();
        let parameters = [
            ("q", &*self.frame.q),
            ("view", if is_split { "split" } else { "" }),
            ("file", &file),
            ("line", line.trim_start_matches('0')),
        ];
        self.frame
            .link(&format!("/r/{}", self.record.id), &parameters)
            + &cursor.map_or("#files".into(), |cursor| format!("#f{}", cursor.file))
    }

    /// The first file that this page has no room for.
    fn next_files(&self) -> Option<Cursor> {
        Some(Cursor {
            file: self.sections.last()?.position + 1,
            line: 0,
        })
        .filter(|next| next.file < self.record.files.len())
    }

    /// In a huge thread, the part around this record.
    fn entries(&self) -> impl Iterator<Item = (&Entry, Option<&Record>)> {
        let all = || {
            self.thread
                .entries
                .iter()
                .map(|entry| (entry, entry.record.map(|at| &self.thread.records[at])))
        };
        let own = all()
            .position(|(_, record)| record.is_some_and(|record| record.id == self.record.id))
            .unwrap_or(0);
        all()
            .skip(own.saturating_sub(MAX_LISTED / 2))
            .take(MAX_LISTED)
    }
}
