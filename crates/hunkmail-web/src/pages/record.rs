//! One record: its header, message, links, thread and diff.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query as Parameters, State};
use axum::response::Response;
use hunkmail_history::{Link, Thread, links, resolve};
use hunkmail_index::Index;
use hunkmail_parse::{Kind, Record};
use hunkmail_query::{Query, quote};
use hunkmail_view::{Marks, Painter, Span, label, marked_spans};
use serde::Deserialize;

use crate::address::Address;
use crate::failure::Failure;
use crate::pages::diff::{self, Column, Cursor, Section};
use crate::pages::frame::{Frame, render};
use crate::site::Site;

const MAX_PROSE_BYTES: usize = 256 << 10;
/// Of the links, and of the thread's mails.
const MAX_LISTED: usize = 300;
/// A longer thread is folded at first.
const MAX_OPEN_THREAD: usize = 12;
const MAX_INDENT: usize = 12;
/// The value of `view` that asks for two columns.
const SPLIT_VIEW: &str = "split";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RecordParameters {
    q: String,
    view: String,
    file: Option<usize>,
    line: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Unified,
    Split,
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
    layout: Layout,
    /// Why there is no patch to download.
    refusal: Option<String>,
}

/// The message or the notes.
struct Prose<'a> {
    /// In the style sheet.
    class: &'static str,
    text: &'a str,
    is_cut: bool,
}

/// One line of the thread.
struct ThreadRow<'a> {
    depth: usize,
    /// `None` for a mail that the archive lacks.
    mail: Option<&'a Record>,
}

pub async fn page(
    State(site): State<Arc<Site>>,
    Path(reference): Path<String>,
    Parameters(parameters): Parameters<RecordParameters>,
) -> Response {
    Frame::new(&site, &parameters.q)
        .respond_in_turn(&site, move |frame, turn| {
            build(frame, turn.index(), &reference, &parameters)
        })
        .await
}

fn build(
    frame: &Frame,
    index: &Index,
    reference: &str,
    parameters: &RecordParameters,
) -> Result<String, Failure> {
    let record = resolve(index, reference)?;
    // The query only marks text here, so a bad one need not hide the record.
    let query = Query::parse(&parameters.q).ok();
    let has_syntax = true;
    let mut painter = Painter::new(Marks::of(query.as_ref(), &record), has_syntax);
    render(&RecordPage {
        frame,
        record: &record,
        query: query.as_ref(),
        links: links(index, &record)?,
        thread: Thread::around(index, &record)?,
        sections: diff::sections(&record, parameters.cursor(), &mut painter),
        layout: parameters.layout(),
        refusal: refusal(&record),
    })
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

impl RecordParameters {
    fn cursor(&self) -> Option<Cursor> {
        Some(Cursor {
            file: self.file?,
            line: self.line,
        })
    }

    fn layout(&self) -> Layout {
        if self.view == SPLIT_VIEW {
            Layout::Split
        } else {
            Layout::Unified
        }
    }
}

impl<'a> Prose<'a> {
    fn new(class: &'static str, whole: &'a str) -> Prose<'a> {
        Prose {
            class,
            text: &whole[..whole.floor_char_boundary(MAX_PROSE_BYTES)],
            is_cut: whole.len() > MAX_PROSE_BYTES,
        }
    }
}

impl<'a> RecordPage<'a> {
    fn marked(&self, text: &'a str) -> Vec<Span<'a>> {
        match self.query {
            Some(query) => marked_spans(text, &query.marks_in_prose(text)),
            None => marked_spans(text, &[]),
        }
    }

    /// The message below its title, and the notes, where there are any.
    fn prose(&self) -> Vec<Prose<'a>> {
        let message = below_title(&self.record.message, label::title(self.record));
        let mut all = vec![
            Prose::new("message", message),
            Prose::new("notes", &self.record.notes),
        ];
        all.retain(|prose| !prose.text.is_empty());
        all
    }

    fn by_author(&self) -> String {
        let author = quote(label::author(self.record));
        self.frame.search(&format!("author:{author}"))
    }

    /// This page in another layout, at the start of the diff.
    fn layout_link(&self, layout: Layout) -> String {
        self.address(layout).finish() + "#files"
    }

    /// The page that goes on at `cursor`.
    fn cursor_link(&self, cursor: &Cursor) -> String {
        let mut address = self.address(self.layout).with_number("file", cursor.file);
        if cursor.line > 0 {
            address = address.with_number("line", cursor.line);
        }
        format!("{}#f{}", address.finish(), cursor.file)
    }

    fn address(&self, layout: Layout) -> Address {
        let address = self.frame.record_address(self.record);
        match layout {
            Layout::Unified => address,
            Layout::Split => address.with("view", SPLIT_VIEW),
        }
    }

    /// The first file that this page has no room for.
    fn next_files(&self) -> Option<Cursor> {
        let file = self.sections.last()?.position + 1;
        if file >= self.record.files.len() {
            return None;
        }
        Some(Cursor { file, line: 0 })
    }

    /// In a huge thread, the part around this record.
    fn thread_rows(&self) -> Vec<ThreadRow<'_>> {
        let mut rows = Vec::new();
        for entry in &self.thread.entries {
            rows.push(ThreadRow {
                depth: entry.depth,
                mail: entry.record.map(|position| &self.thread.records[position]),
            });
        }
        let is_own = |row: &ThreadRow| row.mail.is_some_and(|mail| mail.id == self.record.id);
        let own = rows.iter().position(is_own).unwrap_or(0);
        let first = own.saturating_sub(MAX_LISTED / 2);
        rows.into_iter().skip(first).take(MAX_LISTED).collect()
    }
}

/// The page's heading is the title, so a first line that repeats it is left out.
fn below_title<'a>(message: &'a str, title: &str) -> &'a str {
    let body = match message.strip_prefix(title) {
        Some(rest) if rest.is_empty() || rest.starts_with('\n') => rest,
        _ => message,
    };
    body.trim_start_matches('\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_line_repeats_the_title() {
        for (message, expected) in [
            ("Dim it", ""),
            ("Dim it\n\nIt glares.", "It glares."),
            ("Dim it at night", "Dim it at night"),
            ("\nIt glares.", "It glares."),
        ] {
            assert_eq!(below_title(message, "Dim it"), expected);
        }
    }
}
