//! What `git log` prints below a commit's header in any of its forms, and what only the whole of a
//! saved log shows.
//!
//! ```text
//!     Turn more slowly
//!
//! Notes:
//!     Tried in fog.
//! ---
//!  src/lamp.c | 2 +-
//!
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use super::{body, fields, git_listing};
use crate::budget::Budget;
use crate::diff::{self, Style, path, second_change, stat};
use crate::record::{File, Record, Status, Warning};
use crate::text::{self, TextLine};

/// One commit of a log.
pub struct LoggedCommit<'a> {
    pub record: Record,
    /// With `-m`, a merge has an entry for each parent, which it names: `(from 2b4d6f8)`.
    pub compared_with: Option<&'a str>,
    /// The lines below the message that are no notes, listing or diff.
    pub other_lines: Vec<&'a str>,
}

impl<'a> LoggedCommit<'a> {
    pub fn new(record: Record, first_line: &TextLine<'a>) -> LoggedCommit<'a> {
        let from_parent = first_line.text.split_once(" (from ");
        let parent = from_parent.map(|(_, rest)| fields::before(rest, ")"));
        LoggedCommit {
            record,
            compared_with: parent.filter(|parent| fields::parent(parent).is_some()),
            other_lines: Vec::new(),
        }
    }

    /// Reads the indented message, and all that is below it.
    pub fn read_message_and_diff(&mut self, lines: &[TextLine<'a>], budget: &Budget) {
        let (message, rest) = text::split_before(lines, |line| !body::is_in_indented_log(line));
        let has_lost_indent =
            message.iter().all(TextLine::is_blank) && rest.first().is_some_and(is_prose);
        if has_lost_indent {
            body::read_message_and_diff(&mut self.record, rest, budget);
        } else {
            self.record.message = text::unindent(message, body::LOG_INDENT);
            self.read_notes_and_diff(rest, budget);
        }
    }

    pub fn read_notes_and_diff(&mut self, mut lines: &[TextLine<'a>], budget: &Budget) {
        while let [heading, below @ ..] = lines
            && opens_notes(heading)
        {
            let (notes, rest) = text::split_before(below, |line| !body::is_in_indented_log(line));
            self.record
                .add_note(&text::unindent(notes, body::LOG_INDENT));
            lines = rest;
        }

        let diff = diff::parse(lines, Style::Plain, budget);
        let above_diff = &lines[..diff.start];
        let mut listed = Vec::new();
        for line in above_diff {
            if let Some(file) = git_listing::listed_file(line) {
                budget.list(&mut listed, file);
            } else if !line.is_blank() && !line.is_rule('-', 3) && !stat::is_stat_line(line) {
                self.other_lines.push(line.text);
            }
        }
        if listed.is_empty() {
            listed = stat::listed_files(above_diff, &diff.files, budget);
        } else if listed.len() <= diff.files.len() {
            listed.clear();
        }
        diff.into_record(&mut self.record, listed);
    }
}

/// It opens nothing that git prints below a message.
fn is_prose(line: &TextLine) -> bool {
    !text::starts_with_any(line, &["-", " ", "diff "])
        && !opens_notes(line)
        && git_listing::listed_file(line).is_none()
}

/// `Notes:`, or `Notes (review):`
fn opens_notes(line: &TextLine) -> bool {
    line.text == "Notes:" || (line.starts_with("Notes (") && line.ends_with("):"))
}

/// The records of a log that stands alone, so that no line in it is a hook's or a list's.
pub fn records_of_saved_log(entries: Vec<LoggedCommit>, budget: &Budget) -> Vec<Record> {
    let is_name_only = is_name_only(&entries);
    let mut records: Vec<Record> = Vec::new();
    for mut entry in entries {
        let record = &mut entry.record;
        if is_name_only {
            let paths = entry.other_lines.into_iter().map(path::unquote);
            record.files = budget.files(paths.map(|path| File::listed(&path, Status::Modified)));
        } else {
            let other_text = text::join(entry.other_lines);
            if second_change::has_heading(&other_text) {
                record.warn(Warning::SecondChange);
            }
            record.add_note(&other_text);
        }
        // A merge is read against its first parent. git leaves that entry out if it has no diff.
        if let Some(parent) = entry.compared_with {
            if records
                .last()
                .is_some_and(|last| last.revision == record.revision)
            {
                continue;
            }
            if record
                .parents
                .first()
                .is_some_and(|first| !parent.starts_with(first))
            {
                record.files.clear();
            }
        }
        records.push(entry.record);
    }
    records
}

/// `--name-only` gives bare paths in place of any other listing. Text below one commit alone may
/// as well be a shell's prompt.
fn is_name_only(entries: &[LoggedCommit]) -> bool {
    let with_text = entries.iter().filter(|entry| !entry.other_lines.is_empty());
    with_text.count() > 1 && entries.iter().all(|entry| entry.record.files.is_empty())
}
