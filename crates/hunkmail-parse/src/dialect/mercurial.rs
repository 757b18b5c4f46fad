//! Mercurial's notify extension in its common templates, and `hg log`.
//!
//! ```text
//! details:   https://example.org/lamp/rev/1f3a5c7e9b2d
//! changeset: 42:1f3a5c7e9b2d
//! user:      Ada Lind <ada@example.org>
//! date:      Mon Jun 03 09:00:00 2024 +0200
//! description:
//! Turn more slowly
//!
//! diffs (8 lines):
//!
//! diff -r 2b4d6f8a0c1e -r 1f3a5c7e9b2d src/lamp.c
//! ```

use std::collections::HashSet;

use super::common::fields;
use super::common::push::{self, CommitOrder};
use crate::budget::Budget;
use crate::diff::{self, Style, stat};
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Revision, Status, Warning};
use crate::text::{self, TextLine};

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let start = text::first(lines, 5)
        .iter()
        .position(|line| !is_preface(line))?;
    if !opens_changeset(&lines[start..]) {
        return None;
    }
    let is_saved_log = push::is_saved_log(envelope);
    let sections = text::sections(lines, opens_changeset);
    let order = order(&sections);
    let mut records: Vec<Record> = sections
        .into_iter()
        .map(|section| read_changeset(envelope, section, budget))
        .collect();
    if let [only] = &mut records[..] {
        read_preface(only, &lines[..start]);
    }
    match &mut records[..] {
        // The default template names nobody, but a mail about one changeset is sent in its
        // author's name.
        [only] if only.author.label().is_none() => {
            only.author = envelope.writer();
            only.date = envelope.sent();
        }
        [] | [_] => {}
        // A mail about a group of changesets ends with one diff for them all.
        [earlier @ .., newest] => {
            if !is_saved_log && earlier.iter().all(|record| record.files.is_empty()) {
                newest.warn(Warning::SharedDiff);
            }
        }
    }
    push::number_commits(&mut records, order);
    Some(records)
}

/// A notice goes from the oldest changeset up, and `hg log` from the newest down.
fn order(sections: &[&[TextLine]]) -> CommitOrder {
    if let [first, .., last] = sections
        && local_number(&first[0]) > local_number(&last[0])
    {
        return CommitOrder::NewestFirst;
    }
    CommitOrder::OldestFirst
}

/// The `42` of `changeset:   42:1f3a5c7e9b2d`.
fn local_number(line: &TextLine) -> Option<u64> {
    fields::before(line.value("changeset")?, ":").parse().ok()
}

fn is_preface(line: &TextLine) -> bool {
    line.is_blank() || line.starts_with("http") || fields::has_key(line, &["details", "branches"])
}

/// Python's hook opens with the changeset's link, and other templates with `details:` and `branches:`.
fn read_preface(record: &mut Record, preface: &[TextLine]) {
    for line in preface {
        if let Some(branch) = line.value("branches") {
            record.branch = fields::branch(branch);
        } else if let Some(url) = fields::web_address(line.value("details").unwrap_or(line)) {
            if record.project.is_none()
                && let Some((repository, _)) = url.split_once("/rev/")
            {
                record.project = Some(fields::last_component(repository).into());
            }
            record.url.get_or_insert(url);
        }
    }
}

fn opens_changeset(lines: &[TextLine]) -> bool {
    revision(&lines[0]).is_some()
}

/// `changeset 1f3a5c7e9b2d in /srv/hg/lamp`, or `changeset:   42:1f3a5c7e9b2d`.
fn revision(line: &TextLine) -> Option<Revision> {
    let rest = line.after("changeset")?;
    if !rest.starts_with(':') && !rest.contains(" in ") {
        return None;
    }
    let name = fields::first_word(rest.trim_start_matches([':', ' ']));
    Revision::hash(name.rsplit(':').next()?)
}

fn read_changeset(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Record {
    let diff = diff::parse(lines, Style::Plain, budget);
    let above_diff = &lines[..diff.start];
    let (summary, _) = text::split_before(above_diff, |line| {
        line.starts_with("diffs (") || matches!(line.trim_end(), "diffstat:" | "files:")
    });
    // `hg log --stat` gives its diffstat no heading.
    let (summary, about_diff) = above_diff.split_at(stat::start(summary).unwrap_or(summary.len()));
    let mut record = read_summary(envelope, summary);
    if record.parents.is_empty()
        && let Some(parent) = lines.get(diff.start).and_then(parent_in_file_header)
    {
        record.parents.push(parent);
    }

    let mut listed = stat::listed_files(about_diff, &diff.files, budget);
    let paths = text::field(summary, "files").unwrap_or_default();
    // Spaces part the names, so only the diff knows a name that has one.
    let mut shown_words = HashSet::new();
    for file in &diff.files {
        shown_words.extend(file.path.split_whitespace());
        shown_words.extend(
            file.old_path
                .as_deref()
                .unwrap_or_default()
                .split_whitespace(),
        );
    }
    let unshown = paths
        .split_whitespace()
        .filter(|path| !shown_words.contains(path));
    listed.extend(budget.files(unshown.map(|path| File::listed(path, Status::Modified))));
    diff.into_record(&mut record, listed);

    // `diffs (truncated from 900 to 300 lines):` stands above the diff, and nothing marks the cut.
    if about_diff
        .iter()
        .any(|line| line.starts_with("diffs (truncated"))
    {
        record.warn(Warning::Truncated);
        if let Some(last_shown) = record.files.iter_mut().rfind(|file| !file.hunks.is_empty()) {
            last_shown.incomplete = true;
        }
    }
    record
}

/// Without `--git`, each file's header names the parent: `diff -r PARENT -r CHANGESET lamp.c`.
fn parent_in_file_header(line: &TextLine) -> Option<String> {
    fields::parent(fields::first_word(line.after("diff -r ")?))
}

fn read_summary(envelope: &Envelope, lines: &[TextLine]) -> Record {
    let mut record = fields::commit(lines.first().and_then(revision));
    let (header, description) = text::split_before(lines, |line| {
        fields::has_key(line, &["description", "summary"])
    });
    record.author = fields::person(text::field(header, "user"));
    record.date = fields::date(&mut record, text::field(header, "date"));
    record.url = text::field(header, "details").and_then(fields::web_address);
    record.branch = text::field(header, "branch").and_then(fields::branch);
    for line in header {
        if let Some((_number, hash)) = line.value("parent").and_then(|name| name.split_once(':')) {
            record.parents.extend(fields::parent(hash));
        }
    }
    record.project = match header.first().and_then(repository) {
        Some(name) => Some(name.into()),
        None => fields::project_in_subject(envelope),
    };
    record.message = read_description(description);
    record
}

/// The `lamp` of `changeset 1f3a5c7e9b2d in /srv/hg/lamp`.
fn repository<'a>(line: &TextLine<'a>) -> Option<&'a str> {
    let (_, path) = line.text.split_once(" in ")?;
    Some(fields::last_component(path.trim_end_matches('/')))
}

/// The message begins after its key or below it, perhaps indented by a tab. A list of files or the
/// next changeset's link ends it.
fn read_description(lines: &[TextLine]) -> String {
    let Some((heading, below)) = lines.split_first() else {
        return String::new();
    };
    let mut message = Vec::new();
    if let Some((_key, first_line)) = heading.split_once(':') {
        message.push(first_line.trim());
    }
    for line in below {
        if fields::has_key(line, &["details", "files"]) {
            break;
        }
        message.push(line.after("\t").unwrap_or(line.text));
    }
    // Python's hook indents the first line alone.
    text::join(message).trim_start().into()
}
