//! GitLab's "emails on push": the commits, oldest first, then one diff for the whole push.

use super::common;
use crate::diff::{self, Style};
use crate::mail::Envelope;
use crate::text::{self, Line};
use crate::{Date, File, Person, Record, Revision, Status, Warning};

pub fn read(_: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let (_, place) = lines[0]
        .text
        .split_once(" pushed ")
        .filter(|_| !lines[0].starts_with('>'))?;
    let start = text::first(lines, 8)
        .iter()
        .position(|line| line.trim_end() == "Commits:")?;
    let end = lines
        .iter()
        .rposition(|line| line.trim_end() == "- - - - -")
        .filter(|end| *end > start)?;
    let mut records: Vec<_> = lines[start + 1..end]
        .split(|line| line.trim_end() == "- - - - -")
        .filter_map(read_commit)
        .collect();
    for record in &mut records {
        record.project = place
            .rsplit_once(" / ")
            .map(|(_, project)| project.trim().into());
    }
    common::number_commits(records.iter_mut());

    let is_shared = records.len() > 1;
    let newest = records.last_mut()?;
    let (paths, changes) =
        text::split_before(&lines[end + 1..], |line| line.trim_end() == "Changes:");
    diff::parse(changes, Style::Plain).into_record(
        newest,
        paths.iter().filter_map(|line| listed_file(line)).collect(),
    );
    if is_shared {
        newest.warn(Warning::SharedDiff);
    }
    newest.url = common::web_address(
        lines
            .iter()
            .rev()
            .find_map(|line| line.value("View it on GitLab")),
    );
    // The text abbreviates the hash; the link has it in full.
    let linked = newest
        .url
        .as_deref()
        .and_then(|url| Revision::hash(url.rsplit(['/', '.']).next()?));
    let abbreviated = newest
        .revision
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default();
    newest.revision = linked
        .filter(|hash| hash.to_string().starts_with(&abbreviated))
        .or(newest.revision.take());
    Some(records)
}

/// `25a87ea1 by Ada Lind at 2024-06-03T09:00:00+02:00`, then the message.
fn read_commit(lines: &[Line]) -> Option<Record> {
    let (heading, message) = text::skip_blank(lines).split_first()?;
    let (hash, rest) = heading.split_once(" by ")?;
    let (name, date) = rest.rsplit_once(" at ")?;
    let mut record = common::commit(Some(Revision::hash(hash)?));
    record.author = Person::parse(name);
    record.date = Date::parse(date);
    // GitLab escapes the message for HTML even in the text part.
    let entities = [
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
    ];
    record.message = entities
        .iter()
        .fold(text::prose(message), |message, (entity, plain)| {
            message.replace(entity, plain)
        });
    Some(record)
}

fn listed_file(line: &str) -> Option<File> {
    let entry = line.strip_prefix("- ")?.trim();
    Some(match (entry.split_once(' '), entry.split_once(" → ")) {
        (Some(("+", path)), _) => File::listed(path, Status::Added),
        (Some(("−", path)), _) => File::listed(path, Status::Deleted),
        (_, Some((old, new))) => File {
            old_path: Some(old.into()),
            ..File::listed(new, Status::Renamed)
        },
        _ => File::listed(entry, Status::Modified),
    })
}
