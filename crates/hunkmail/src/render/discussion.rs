//! A thread to read: each mail with its text, in the order of the tree.

use std::io::{self, Write};

use hunkmail_parse::{Kind, Record};
use hunkmail_review::Thread;
use hunkmail_view::{Voice, label, passages};
use hunkmail_words::count;

use crate::render::diffstat::diffstat;
use crate::terminal::text::Text;
use crate::terminal::theme::{Look, Theme};

const INDENT: &str = "    ";

pub fn write(sink: &mut dyn Write, theme: Theme, thread: &Thread) -> io::Result<()> {
    // For each depth, the mail that the next entry below it answers.
    let mut ancestors: Vec<Option<&Record>> = Vec::new();
    for entry in &thread.entries {
        ancestors.truncate(entry.depth);
        let record = entry.record.map(|position| &thread.records[position]);
        if let Some(record) = record {
            let parent = ancestors.last().copied().flatten();
            write_mail(sink, theme, record, parent)?;
        }
        ancestors.push(record);
    }
    Ok(())
}

fn write_mail(
    sink: &mut dyn Write,
    theme: Theme,
    record: &Record,
    parent: Option<&Record>,
) -> io::Result<()> {
    let mut out = Text::new(theme);
    out.end_line();
    push_heading(&mut out, record, parent);

    // A change's message opens with its title.
    let mut message = record.message.as_str();
    if record.kind != Kind::Mail {
        message = message
            .strip_prefix(label::title(record))
            .unwrap_or(message);
    }
    write_prose(sink, &mut out, message.trim_start_matches('\n'))?;
    write_prose(sink, &mut out, &record.notes)?;
    if record.has_reply_subject() {
        write_suggested_diff(sink, &mut out, record)?;
    } else {
        out.append(&diffstat(theme, record));
    }
    out.write_to(sink)
}

fn push_heading(out: &mut Text, record: &Record, parent: Option<&Record>) {
    out.push(Look::Id, format!("{} ", record.id));
    if let Some(date) = record.sent.or(record.date) {
        out.push(Look::Date, format!("{} ", label::moment(date)));
    }
    out.push(Look::Person, label::author(record));
    if let Some(parent) = parent {
        let answered = format!(", to {} ({})", label::author(parent), parent.id);
        out.push(Look::Faint, answered);
    }
    out.end_line();
    let subject = record.subject.as_deref().unwrap_or(label::title(record));
    out.push_line(Look::Title, subject);
}

fn write_prose(sink: &mut dyn Write, out: &mut Text, text: &str) -> io::Result<()> {
    if !text.is_empty() {
        out.end_line();
    }
    for passage in passages(text) {
        let look = match passage.voice {
            Voice::Own => Look::Plain,
            Voice::Quoted => Look::Faint,
            Voice::Folded => {
                let lines = count(passage.text.lines().count(), "quoted line");
                push_indented(out, Look::Faint, &format!("[{lines}]"));
                continue;
            }
        };
        for line in passage.text.lines() {
            push_indented(out, look, line);
            out.spill(sink)?;
        }
    }
    Ok(())
}

/// A diff in a reply is part of what its writer says. A patch's own is for `show`.
fn write_suggested_diff(sink: &mut dyn Write, out: &mut Text, reply: &Record) -> io::Result<()> {
    for file in &reply.files {
        out.end_line();
        push_indented(out, Look::Path, &file.path);
        for hunk in &file.hunks {
            push_indented(out, Look::Faint, &hunk.range());
            for line in hunk.lines() {
                let text = format!("{}{}", line.marker, line.text);
                push_indented(out, Look::of_marker(line.marker), &text);
                out.spill(sink)?;
            }
        }
    }
    Ok(())
}

fn push_indented(out: &mut Text, look: Look, line: &str) {
    if !line.is_empty() {
        out.push(Look::Plain, INDENT);
        out.push(look, line);
    }
    out.end_line();
}
