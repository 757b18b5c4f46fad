//! `git log` output: bare, or wrapped by post-receive-email, git-multimail and the
//! many hooks derived from them.
//!
//! ```text
//! The branch, main has been updated
//!        via  1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e (commit)
//!
//! - Log -----------------------------------------------------------------
//! commit 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! Author: Ada Lind <ada@example.org>
//! Date:   Mon Jun 3 09:00:00 2024 +0200
//!
//!     Turn more slowly
//!
//! Summary of changes:
//!  src/lamp.c | 2 +-
//! ```

use super::common::push::{self, CommitOrder};
use super::common::{body, fields, git, git_entry, hook};
use crate::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record, Warning};
use crate::text::{self, TextLine};

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let subject = envelope.subject();
    let is_bare_log = !subject.is_reply && git::opens_log_entry(lines);
    if !envelope.is_page && !is_bare_log && !hook::sent_the_mail(envelope, lines) {
        return None;
    }
    let first_entry = (0..lines.len()).find(|&at| git::opens_log_entry(&lines[at..]))?;
    let (preamble, log) = lines.split_at(first_entry);
    // git-multimail's mail about the branch repeats commits that have mails of their own.
    if has_line(preamble, "Detailed log of new commits:") {
        return None;
    }
    let (log, summary) = text::split_before(log, |line| line.starts_with("Summary of changes:"));
    let sections = text::sections(log, git::opens_log_entry);
    let entries = sections
        .into_iter()
        .map(|section| git::read_log_entry(section, budget));
    let mut records = if push::is_saved_log(envelope) {
        git_entry::records_of_saved_log(entries.collect(), budget)
    } else {
        entries.map(|entry| entry.record).collect()
    };
    if records.iter().all(|record| record.files.is_empty()) {
        read_diff_of_push(&mut records, preamble, summary, budget);
    }

    let project = hook::project(envelope, preamble);
    let branch = hook::branch(envelope, preamble);
    push::name_project_and_branch(&mut records, project.as_deref(), branch.as_deref(), budget);
    let url = link(preamble);
    let push_position = push::position_in_subject(envelope);
    let is_patch = subject.is_patch();
    for record in &mut records {
        if is_patch {
            record.kind = Kind::Patch;
        }
        record.url = url.as_deref().map(|url| budget.copy(url));
        record.push_position = push_position;
    }
    let is_post_receive_email = !summary.is_empty() || has_line(preamble, "- Log ---");
    let order = if is_post_receive_email {
        CommitOrder::NewestFirst
    } else {
        CommitOrder::of_log(&records)
    };
    push::number_commits(&mut records, order);
    Some(records)
}

/// The first line, or FreeBSD's `URL:` below its first line.
fn link(preamble: &[TextLine]) -> Option<String> {
    let first = preamble.first()?;
    fields::web_address(text::field(text::first(preamble, 3), "URL").unwrap_or(first))
}

fn has_line(lines: &[TextLine], opening: &str) -> bool {
    lines.iter().any(|line| line.starts_with(opening))
}

/// post-receive-email ends with one diffstat, and perhaps one diff, for the whole push. Other
/// hooks put them first. They go to the newest commit.
fn read_diff_of_push(
    records: &mut [Record],
    preamble: &[TextLine],
    summary: &[TextLine],
    budget: &Budget,
) {
    let pushed = preamble
        .iter()
        .filter(|line| lists_pushed_commit(line))
        .count();
    let is_shared = records.len() > 1 || pushed > 1;
    let Some(newest) = records.first_mut() else {
        return;
    };
    let lines = if summary.is_empty() {
        preamble
    } else {
        summary
    };
    body::read_stat_and_diff(newest, lines, budget);
    if is_shared && !newest.files.is_empty() {
        newest.warn(Warning::SharedDiff);
    }
}

/// `via  1f3a5c7e (commit)`. The log leaves out those that another branch already had.
fn lists_pushed_commit(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("via" | "discards"))
}
