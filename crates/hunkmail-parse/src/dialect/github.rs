//! GitHub's push mail: for each commit its fields, changed paths and message, and no diff.
//!
//! ```text
//!   Branch: refs/heads/main
//!   Home:   https://example.org/harbour/lamp
//!   Commit: 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//!       https://example.org/harbour/lamp/commit/1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//!   Author: Ada Lind <ada@example.org>
//!   Date:   2024-06-03 (Mon, 03 Jun 2024)
//!
//!   Changed paths:
//!     M src/lamp.c
//!
//!   Log Message:
//!   -----------
//!   Turn more slowly
//! ```

use super::common::push::{self, CommitOrder};
use super::common::{fields, git, hook};
use crate::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::{File, Record, Revision, Status};
use crate::text::{self, TextLine};

/// What follows the last commit's message.
const LOG_ENDINGS: &[&str] = &["Compare: http", "To unsubscribe from these"];

pub fn read(_: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let project = fields::last_component(hook::github_home(lines)?);
    let branch = lines[0].value("Branch").and_then(fields::branch);
    let mut records = Vec::new();
    for section in text::sections(footer::above_list_footer(lines), opens_commit) {
        records.push(read_commit(section, budget));
    }
    push::name_project_and_branch(&mut records, Some(project), branch.as_deref(), budget);
    push::number_commits(&mut records, CommitOrder::OldestFirst);
    Some(records)
}

fn opens_commit(lines: &[TextLine]) -> bool {
    revision(&lines[0]).is_some() && git::names_author(text::first(lines, 3))
}

fn revision(line: &TextLine) -> Option<Revision> {
    Revision::hash(line.value("Commit")?)
}

fn read_commit(lines: &[TextLine], budget: &Budget) -> Record {
    let (header, rest) = text::paragraph(lines);
    let mut record = fields::commit(revision(&lines[0]));
    git::read_header(&mut record, header);
    record.url = header.get(1).and_then(|line| fields::web_address(line));

    let (paths, from_heading) =
        text::split_before(rest, |line| line.value("Log Message").is_some());
    let below_underline = text::skip(from_heading, 2);
    let (log, _) = text::split_before(below_underline, |line| {
        text::starts_with_any(line, LOG_ENDINGS)
    });
    // Only the message's first line is indented.
    record.message = text::prose(log).trim_start().into();
    record.files = budget.files(paths.iter().filter_map(listed_file));
    record
}

fn listed_file(line: &TextLine) -> Option<File> {
    let (letter, path) = line.trim().split_once(' ')?;
    let status = match letter {
        "A" => Status::Added,
        "M" => Status::Modified,
        "R" => Status::Deleted,
        _ => return None,
    };
    Some(File::listed(path, status))
}
