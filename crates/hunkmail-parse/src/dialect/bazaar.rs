//! `bzr log` output, as Launchpad and bzr-email send it.

use super::common;
use crate::diff::{self, Style};
use crate::mail::{Envelope, footer};
use crate::text::{self, Line};
use crate::{File, Person, Record, Revision, Status};

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let opens = |rest: &[Line]| {
        rest[0].is_rule('-', 60) && rest.get(1).is_some_and(|line| line.starts_with("revno: "))
    };
    let is_preface = |line: &Line| {
        line.is_blank()
            || line.starts_with("At ")
            || line.starts_with("Merge ")
            || line.starts_with("  ")
            || line.starts_with("Related merge")
    };
    let start = (0..lines.len().min(40)).find(|at| !is_preface(&lines[*at]))?;
    if !opens(&lines[start..]) {
        return None;
    }
    let subject = envelope.subject();
    let branch = subject
        .tags()
        .find_map(|tag| tag.strip_prefix("Branch "))
        .and_then(|branch| branch.split('/').nth(1));
    let mut records: Vec<_> = text::sections(lines, opens)
        .into_iter()
        .map(read_revision)
        .collect();
    records
        .iter_mut()
        .for_each(|record| record.project = branch.map(String::from));
    common::number_commits(records.iter_mut().rev());
    Some(records)
}

fn read_revision(lines: &[Line]) -> Record {
    let diff = diff::parse(lines, Style::Plain);
    let (header, rest) =
        text::split_before(footer::above_signature(&lines[..diff.start]), |line| {
            line.starts_with("message:")
        });
    let number =
        text::field(header, "revno").and_then(|value| value.split(' ').next()?.parse().ok());
    let mut record = common::commit(number.map(Revision::Number));
    record.committer = text::field(header, "committer")
        .map(Person::parse)
        .unwrap_or_default();
    record.author = text::field(header, "author").map_or(record.committer.clone(), Person::parse);
    record.date = common::date(&mut record, text::field(header, "timestamp"));
    record.committed = record.date;
    let (message, paths) = text::split_before(text::skip(rest, 1), |line| {
        !line.is_blank() && !line.starts_with("  ")
    });
    record.message = text::unindent(message, "  ");

    let mut listed = Vec::new();
    let mut status = None;
    for line in paths {
        match (line.after("  "), status) {
            (Some(entry), Some(status)) => listed.push(listed_file(entry, status)),
            _ => {
                let headings = [
                    ("added:", Status::Added),
                    ("removed:", Status::Deleted),
                    ("renamed:", Status::Renamed),
                    ("modified:", Status::Modified),
                ];
                status = headings
                    .iter()
                    .find(|(heading, _)| line.trim_end() == *heading)
                    .map(|(_, status)| *status);
            }
        }
    }
    diff.into_record(&mut record, listed);
    record
}

fn listed_file(entry: &str, status: Status) -> File {
    // With --show-ids, the file's id follows after a gap.
    let entry = entry
        .split("   ")
        .next()
        .unwrap_or(entry)
        .trim_end_matches('*');
    match entry
        .rsplit_once(" => ")
        .filter(|_| status == Status::Renamed)
    {
        Some((old, new)) => File {
            old_path: Some(old.trim_end_matches('/').into()),
            ..File::listed(new, status)
        },
        None => File::listed(entry, status),
    }
}
