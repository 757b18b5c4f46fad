//! `git log` output: bare, or wrapped by post-receive-email, git-multimail, Gerrit and the
//! many hooks derived from them.

use std::collections::HashMap;

use super::common;
use crate::diff::stat;
use crate::mail::{Envelope, footer};
use crate::text::{self, Line};
use crate::{File, Kind, Record, Revision, Status, Warning};

/// What hooks say above the commits. Without one of these, a commit further down a mail is only quoted.
const HOOK_PHRASES: [&str; 9] = [
    "This is an automated email from",
    "The branch, ",
    "The annotated tag, ",
    "The tag, ",
    "New commits:",
    "The following commit(s) were added",
    "Repository : ",
    "The branch ",
    "- Log ---",
];

fn is_from_hook(envelope: &Envelope, lines: &[Line]) -> bool {
    let has_phrase = |line: &Line| HOOK_PHRASES.iter().any(|phrase| line.starts_with(phrase));
    let opens_with_link = lines[0].starts_with("http") && lines[0].contains("git");
    envelope.repository.is_some()
        || has_phrase(&lines[0])
        || (!envelope.subject().is_reply && (opens_with_link || stat::is_stat_line(&lines[0])))
}

pub fn opens_commit(lines: &[Line]) -> bool {
    let hash = lines
        .first()
        .and_then(|line| line.after("commit ")?.split(' ').next());
    hash.and_then(Revision::hash).is_some()
        && text::first(&lines[1..], 3)
            .iter()
            .any(|line| line.starts_with("Author:"))
}

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let subject = envelope.subject();
    if !envelope.is_page
        && !is_from_hook(envelope, lines)
        && (subject.is_reply || !opens_commit(lines))
    {
        return None;
    }
    let first = (0..lines.len()).find(|at| opens_commit(&lines[*at..]))?;
    let (preamble, log) = lines.split_at(first);
    if is_multimail_summary(preamble) {
        return None;
    }
    let (log, summary) = text::split_before(log, |line| line.starts_with("Summary of changes:"));
    let mut records: Vec<_> = text::sections(log, opens_commit)
        .into_iter()
        .map(read_commit)
        .collect();
    add_summary(&mut records, preamble, summary);

    let is_review = subject.is_patch()
        || preamble
            .iter()
            .any(|line| line.contains("uploaded a new patch set"));
    for record in &mut records {
        record.kind = if is_review { Kind::Patch } else { Kind::Commit };
        record.project = project(envelope, preamble);
        record.url = common::web_address(preamble.first().map(|line| line.text));
        record.push_position = common::push_position(envelope.subject.as_deref());
    }
    let is_post_receive =
        !summary.is_empty() || preamble.iter().any(|line| line.starts_with("- Log ---"));
    if !is_post_receive && is_oldest_first(&records) {
        common::number_commits(records.iter_mut());
    } else {
        common::number_commits(records.iter_mut().rev());
    }
    Some(records)
}

/// git log goes from the newest down, unless it was asked not to. Blob ids tell best, since dates can be rewritten.
fn is_oldest_first(records: &[Record]) -> bool {
    let mut last_seen = HashMap::new();
    let mut votes = 0;
    for file in records
        .iter()
        .flat_map(|record| &record.files)
        .filter(|file| file.new_blob.is_some())
    {
        if let Some(above) = last_seen.insert(&file.path, file) {
            let builds_on = |later: &File, earlier: &File| {
                later.status == Status::Modified && later.old_blob == earlier.new_blob
            };
            votes += i64::from(builds_on(file, above)) - i64::from(builds_on(above, file));
        }
    }
    let landed = |record: Option<&Record>| {
        record
            .and_then(|record| record.committed.or(record.date))
            .map(|date| date.timestamp())
    };
    votes > 0 || (votes == 0 && landed(records.first()) < landed(records.last()))
}

/// git-multimail's mail about the branch repeats commits that have mails of their own.
fn is_multimail_summary(preamble: &[Line]) -> bool {
    preamble
        .iter()
        .any(|line| line.starts_with("Detailed log of new commits:"))
}

pub fn read_commit(lines: &[Line]) -> Record {
    let (header, rest) = text::paragraph(lines);
    let mut record = common::commit(lines[0].split(' ').nth(1).and_then(Revision::hash));
    common::read_people(&mut record, header);
    let (message, rest) =
        text::split_before(rest, |line| !line.is_blank() && !line.starts_with("    "));
    if message.iter().all(Line::is_blank)
        && rest
            .first()
            .is_some_and(|line| !line.starts_with(['-', ' ']) && !line.starts_with("diff "))
    {
        // The indent was lost.
        common::read_message_and_diff(&mut record, rest);
    } else {
        record.message = text::unindent(message, "    ");
        common::read_stat_and_diff(&mut record, rest);
    }
    record
}

/// post-receive-email ends with one diffstat, and perhaps one diff, for the whole push.
fn add_summary(records: &mut [Record], preamble: &[Line], summary: &[Line]) {
    if records.iter().any(|record| !record.files.is_empty()) {
        return;
    }
    let pushed = preamble
        .iter()
        .filter(|line| matches!(line.split_whitespace().next(), Some("via" | "discards")))
        .count();
    let is_shared = records.len().max(pushed) > 1;
    let Some(newest) = records.first_mut() else {
        return;
    };
    common::read_stat_and_diff(
        newest,
        if summary.is_empty() {
            preamble
        } else {
            summary
        },
    );
    if is_shared && !newest.files.is_empty() {
        newest.warn(Warning::SharedDiff);
    }
}

fn project(envelope: &Envelope, preamble: &[Line]) -> Option<String> {
    let subject = envelope.subject();
    let in_text = text::first(preamble, 12).iter().find_map(|line| {
        let multimail = line
            .after("in repository ")
            .map(|name| name.trim_end_matches('.'));
        multimail.or(line
            .after("the project \"")
            .and_then(|name| name.strip_suffix("\".")))
    });
    let in_subject = subject
        .untagged()
        .split(' ')
        .next()
        .filter(|word| word.ends_with(".git"));
    let name = envelope
        .repository
        .as_deref()
        .or(in_subject)
        .or(in_text)
        .map(|name| {
            name.rsplit('/')
                .next()
                .unwrap_or(name)
                .trim_end_matches(".git")
                .into()
        });
    name.or(subject.project(envelope.list.as_deref()))
}

/// A branch or tag moved to commits that are announced elsewhere. The mail has no change of its
/// own and no author, but its diff stays searchable.
pub fn read_ref_update(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let moved = |line: &Line| {
        [
            " has been updated",
            " has been created",
            " has been deleted",
            " pushed a change to ",
        ]
        .iter()
        .any(|phrase| line.contains(phrase))
    };
    let is_github =
        lines[0].value("Branch").is_some() && text::field(text::first(lines, 3), "Home").is_some();
    if !is_github && (!is_from_hook(envelope, lines) || !text::first(lines, 8).iter().any(moved)) {
        return None;
    }
    let diff = crate::diff::parse(lines, crate::diff::Style::Plain);
    let mut record = Record {
        title: Some(envelope.subject().title(envelope.list.as_deref()).into()),
        message: text::prose(footer::above_list_footer(&lines[..diff.start])),
        date: envelope.sent(),
        project: project(envelope, lines),
        ..Record::default()
    };
    diff.into_record(&mut record, Vec::new());
    Some(vec![record])
}
