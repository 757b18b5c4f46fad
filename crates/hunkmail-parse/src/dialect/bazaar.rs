//! `bzr log` output, as Launchpad and bzr-email send it, newest first.
//!
//! ```text
//! Subject: [Branch ~harbour/lamp/trunk] Rev 42: Turn more slowly
//!
//! ------------------------------------------------------------
//! revno: 42
//! committer: Ada Lind <ada@example.org>
//! timestamp: Mon 2024-06-03 09:00:00 +0200
//! message:
//!   Turn more slowly
//! modified:
//!   src/lamp.c
//!
//! === modified file 'src/lamp.c'
//! ```

use super::common::fields;
use super::common::push::{self, CommitOrder};
use crate::budget::Budget;
use crate::diff::{self, Style};
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::{File, Record, Revision, Status};
use crate::text::{self, TextLine};

const INDENT: &str = "  ";

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let start = text::first(lines, 40)
        .iter()
        .position(|line| !is_preface(line))?;
    if !opens_revision(&lines[start..]) {
        return None;
    }
    let mut records = Vec::new();
    for section in text::sections(lines, opens_revision) {
        records.push(read_revision(section, budget));
    }
    push::name_project_and_branch(&mut records, launchpad_project(envelope), None, budget);
    push::number_commits(&mut records, CommitOrder::NewestFirst);
    Some(records)
}

/// bzr-email's `At https://example.org/lamp/trunk`, or Launchpad's `Merge authors:` and
/// `Related merge proposals:` with their entries.
fn is_preface(line: &TextLine) -> bool {
    line.is_blank() || text::starts_with_any(line, &["At ", "Merge ", "Related merge", INDENT])
}

fn opens_revision(lines: &[TextLine]) -> bool {
    let [rule, number, ..] = lines else {
        return false;
    };
    rule.is_rule('-', 60) && number.starts_with("revno: ")
}

/// The `lamp` of `[Branch ~harbour/lamp/trunk]`.
fn launchpad_project(envelope: &Envelope) -> Option<&str> {
    let subject = envelope.subject();
    let branch = subject.tags().find_map(|tag| tag.strip_prefix("Branch "))?;
    branch.split('/').nth(1)
}

fn read_revision(lines: &[TextLine], budget: &Budget) -> Record {
    let diff = diff::parse(lines, Style::Plain, budget);
    let above_diff = footer::above_signature(&lines[..diff.start]);
    let (header, rest) = text::split_before(above_diff, |line| line.starts_with("message:"));
    let (message, lists) = text::split_before(text::skip(rest, 1), |line| {
        !line.is_blank() && !line.starts_with(INDENT)
    });

    let mut record = fields::commit(revision(header));
    record.committer = fields::person(text::field(header, "committer"));
    record.author = fields::person(fields::any_of(header, &["author", "committer"]));
    record.date = fields::date(&mut record, text::field(header, "timestamp"));
    record.committed = record.date;
    record.branch = text::field(header, "branch nick").and_then(fields::branch);
    record.message = text::unindent(message, INDENT);
    diff.into_record(&mut record, listed_files(lists, budget));
    record
}

/// `revno: 42`, or `revno: 42 [merge]`.
fn revision(header: &[TextLine]) -> Option<Revision> {
    let number = fields::first_word(text::field(header, "revno")?);
    number.parse().ok().map(Revision::Number)
}

fn listed_files(lines: &[TextLine], budget: &Budget) -> Vec<File> {
    let mut files = Vec::new();
    let mut status = None;
    for line in lines {
        match (line.after(INDENT), status) {
            (Some(entry), Some(status)) => budget.list(&mut files, listed_file(entry, status)),
            _ => status = status_under(line),
        }
    }
    files
}

fn status_under(heading: &str) -> Option<Status> {
    match heading.trim_end() {
        "added:" => Some(Status::Added),
        "removed:" => Some(Status::Deleted),
        "renamed:" => Some(Status::Renamed),
        "modified:" => Some(Status::Modified),
        _ => None,
    }
}

/// `wick.c => lens.c`, or `run*` for a changed mode. With `--show-ids`, an id follows after a gap.
fn listed_file(entry: &str, status: Status) -> File {
    let entry = fields::before(entry, "   ").trim_end_matches('*');
    if status == Status::Renamed
        && let Some((old, new)) = entry.rsplit_once(" => ")
    {
        return File::listed(new, status).with_old_path(old.trim_end_matches('/'));
    }
    File::listed(entry, status)
}
