//! The comment in which llvmbot sums up a pull request for those who watch a part of the code.
//!
//! ```text
//! <!--LLVM PR SUMMARY COMMENT-->
//! Author: Ada Lind (ada)
//! <summary>Changes</summary>
//! Ships took it for the next lighthouse.
//! ---
//! Full diff: https://example.org/harbour/lamp/pull/123.diff
//! 1 Files Affected:
//! - (modified) src/lamp.c (+1-1)
//! ```
//!
//! The diff follows between two fences. It is the whole branch as one patch, cut off at 20 KiB.
//! It only repeats an upload, so its record has no place in a series.

use std::collections::HashMap;

use super::event;
use crate::budget::Budget;
use crate::diff::{self, Style};
use crate::field::person::{Person, is_bot};
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Status, Warning};
use crate::subject::review_number::is_number;
use crate::text::{self, TextLine};

const FENCE: &str = "``````````";
const DESCRIPTION_MARK: &str = "<summary>Changes</summary>";

pub fn read(
    envelope: &Envelope,
    title: Option<&str>,
    lines: &[TextLine],
    budget: &Budget,
) -> Option<Record> {
    let mark = lines
        .iter()
        .position(|line| line.trim() == DESCRIPTION_MARK)?;
    let (head, rest) = (&lines[..mark], &lines[mark + 1..]);
    let (above_list, rest) = text::split_before(rest, |line| stated_count(line).is_some());
    let link_start = above_list.iter().rposition(opens_link);
    let (description, link) = above_list.split_at(link_start.unwrap_or(above_list.len()));
    let link = text::prose(link);
    let author = text::field(head, "Author").map(author).unwrap_or_default();
    // A page may be cut above the list.
    let Some(count) = rest.first().and_then(stated_count) else {
        return Some(event::comment(envelope, author, above_list));
    };

    let mut record = event::upload(envelope, author, 1);
    record.series = None;
    let mut words = link.split_whitespace();
    record.url = words.find_map(|word| word.strip_suffix(".diff").map(String::from));
    event::describe(&mut record, title, &unescaped(description));

    let (list, rest) = text::split_before(rest, |line| {
        line.starts_with(FENCE) || line.starts_with("<pre>")
    });
    let rows: Vec<AffectedFile> = list
        .iter()
        .filter_map(|line| AffectedFile::parse(line.text))
        .collect();
    let listed = budget.files(rows.iter().map(AffectedFile::file));
    let diff = fenced_diff(&mut record, rest);
    diff::parse(diff, Style::Plain, budget).into_record_without_origins(&mut record, listed);
    flag_cut_files(&mut record.files, &rows);
    if link.starts_with("Patch is ") || count > rows.len() {
        record.warn(Warning::Truncated);
    }
    Some(record)
}

/// `Ada Lind (ada)`, or `None (ada)` for an account without a name.
fn author(value: &str) -> Person {
    let unclosed = value.strip_suffix(')').unwrap_or_default();
    match unclosed.rsplit_once(" (") {
        Some((name, login)) if !is_bot(login) => Person {
            name: (name != "None").then(|| name.into()),
            email: None,
            login: Some(login.into()),
        },
        _ => Person::default(),
    }
}

/// ```text
/// Full diff: ADDRESS.diff
/// Patch is 25.35 KiB, truncated to 20.00 KiB below, full version: ADDRESS.diff
/// ```
fn opens_link(line: &TextLine) -> bool {
    text::starts_with_any(line, &["Full diff:", "Patch is "])
}

/// The bot escapes the description, and breaks up `@ada` and `#123` so that GitHub tells nobody.
fn unescaped(description: &[TextLine]) -> String {
    let description = text::prose(description);
    let mut description = description.trim_end_matches('-').trim_end().to_string();
    for (escape, text) in [
        ("<!-- -->", ""),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
    ] {
        description = description.replace(escape, text);
    }
    description
}

/// The whole lines between the fences. What else there is goes to the notes: the line that the bot
/// cut in two, and the diff of the first weeks, which was HTML.
fn fenced_diff<'l, 'a>(record: &mut Record, lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    if !lines.first().is_some_and(|line| line.starts_with(FENCE)) {
        record.add_note(&text::prose(lines));
        return &[];
    }
    let (diff, _) = text::split_before(&lines[1..], |line| line.trim_end() == FENCE);
    match text::without_trailing_empty(diff) {
        // On a page without line breaks, the last line is the whole diff.
        [whole @ .., half, mark] if mark.trim_end() == "[truncated]" && !is_flat(half) => {
            record.add_note(half);
            whole
        }
        whole => whole,
    }
}

fn is_flat(line: &TextLine) -> bool {
    line.starts_with("diff --git ") && line.contains(" @@ -")
}

/// The `12` of `12 Files Affected:`. The list is cut off at 20 KiB too.
fn stated_count(line: &TextLine) -> Option<usize> {
    let count = line.trim_end().strip_suffix(" Files Affected:")?;
    count.parse().ok()
}

/// A cut between two hunks shows only in the list's counts.
fn flag_cut_files(files: &mut [File], rows: &[AffectedFile]) {
    let counts: HashMap<&str, u64> = rows.iter().map(|row| (row.path, row.lines)).collect();
    for file in files {
        if let Some(&lines) = counts.get(file.path.as_str()) {
            file.incomplete |= file.added + file.removed < lines;
        }
    }
}

/// `- (modified) src/lamp.c (+15-4)`
struct AffectedFile<'a> {
    status: Status,
    path: &'a str,
    /// Added and removed.
    lines: u64,
}

impl<'a> AffectedFile<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (status, rest) = line.strip_prefix("- (")?.split_once(") ")?;
        let (path, counts) = rest.trim_end().strip_suffix(')')?.rsplit_once(" (")?;
        let mut lines: u64 = 0;
        for count in counts.split(['+', '-']).filter(|count| is_number(count)) {
            lines = lines.saturating_add(count.parse().ok()?);
        }
        let status = match status {
            "added" => Status::Added,
            "removed" => Status::Deleted,
            "renamed" => Status::Renamed,
            "copied" => Status::Copied,
            _ => Status::Modified,
        };
        Some(AffectedFile {
            status,
            path,
            lines,
        })
    }

    fn file(&self) -> File {
        File::listed(self.path, self.status)
    }
}
