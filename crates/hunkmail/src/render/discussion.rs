//! A thread to read: each mail with its text, in the order of the tree.

use std::io;

use hunkmail_parse::Record;
use hunkmail_review::Thread;
use hunkmail_view::{Voice, below_title, label, outline, passages};
use hunkmail_words::count;

use crate::render::diffstat::diffstat;
use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

const INDENT: &str = "    ";

pub fn write(out: &mut Printer, thread: &Thread) -> io::Result<()> {
    let rows = outline(thread);
    for row in &rows {
        write_mail(out, row.mail, row.parent.map(|parent| rows[parent].mail))?;
    }
    Ok(())
}

fn write_mail(out: &mut Printer, record: &Record, parent: Option<&Record>) -> io::Result<()> {
    out.end_line()?;
    push_heading(out, record, parent)?;

    write_prose(out, below_title(&record.message, label::title(record)))?;
    write_prose(out, &record.notes)?;
    if record.has_reply_subject() {
        write_suggested_diff(out, record)
    } else {
        diffstat(out, record)
    }
}

fn push_heading(out: &mut Printer, record: &Record, parent: Option<&Record>) -> io::Result<()> {
    out.push(Look::Id, format!("{} ", record.id));
    if let Some(date) = record.sent.or(record.date) {
        out.push(Look::Date, format!("{} ", label::moment(date)));
    }
    out.push(Look::Person, label::author(record));
    if let Some(parent) = parent {
        let answered = format!(", to {} ({})", label::author(parent), parent.id);
        out.push(Look::Faint, answered);
    }
    out.end_line()?;
    out.push_line(Look::Title, label::subject(record))
}

fn write_prose(out: &mut Printer, text: &str) -> io::Result<()> {
    if !text.is_empty() {
        out.end_line()?;
    }
    for passage in passages(text) {
        let look = match passage.voice {
            Voice::Own => Look::Plain,
            Voice::Quoted => Look::Faint,
            Voice::Folded => {
                let lines = count(passage.text.lines().count(), "quoted line");
                push_indented(out, Look::Faint, &format!("[{lines}]"))?;
                continue;
            }
        };
        for line in passage.text.lines() {
            push_indented(out, look, line)?;
        }
    }
    Ok(())
}

/// A diff in a reply is part of what its writer says. A patch's own is for `show`.
fn write_suggested_diff(out: &mut Printer, reply: &Record) -> io::Result<()> {
    for file in &reply.files {
        out.end_line()?;
        push_indented(out, Look::Path, &file.path)?;
        for hunk in &file.hunks {
            push_indented(out, Look::Faint, &hunk.range())?;
            for line in hunk.lines() {
                let text = format!("{}{}", line.marker, line.text);
                push_indented(out, Look::of_marker(line.marker), &text)?;
            }
        }
    }
    Ok(())
}

fn push_indented(out: &mut Printer, look: Look, line: &str) -> io::Result<()> {
    if !line.is_empty() {
        out.push(Look::Plain, INDENT);
        out.push(look, line);
    }
    out.end_line()
}
