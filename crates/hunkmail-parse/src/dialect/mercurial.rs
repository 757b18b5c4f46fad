//! Mercurial: the notify extension's templates, `hg log`, and `hg export`.

use super::common;
use crate::diff::{self, Style, stat};
use crate::mail::Envelope;
use crate::text::{self, Line};
use crate::{Date, File, Kind, Person, Record, Revision, Status, Warning};

/// `changeset 1b9645e71bb4 in /repo`, or `changeset:   12:1b9645e71bb4`.
fn changeset(line: &Line) -> Option<Revision> {
    let value = line
        .after("changeset")?
        .trim_start_matches([':', ' '])
        .split(' ')
        .next()?;
    Revision::hash(value.rsplit(':').next()?)
        .filter(|_| line.starts_with("changeset:") || line.contains(" in "))
}

pub fn read_notification(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let is_link = |line: &Line| {
        line.is_blank()
            || line.value("details").is_some()
            || line.starts_with("http")
            || line.value("branches").is_some()
    };
    changeset(lines.iter().take(5).find(|line| !is_link(line))?)?;
    let is_diffs = |line: &Line| line.starts_with("diffs (") || line.trim_end() == "diffstat:";
    let sections = text::sections(lines, |rest| changeset(&rest[0]).is_some());
    let mut records = Vec::new();
    for section in &sections {
        let diff = diff::parse(section, Style::Plain);
        let (text, details) = text::split_before(&section[..diff.start], is_diffs);
        let mut record = read_fields(envelope, text);
        // Without --git, each file's header names the parent.
        let parent = section
            .get(diff.start)
            .and_then(|line| line.after("diff -r ")?.split(' ').next());
        record
            .parents
            .extend(parent.and_then(Revision::hash).map(|hash| hash.to_string()));
        let mut listed = stat::listed_files(details, &diff.files);
        listed.extend(
            text::field(text, "files")
                .into_iter()
                .flat_map(str::split_whitespace)
                .map(|path| File::listed(path, Status::Modified)),
        );
        diff.into_record(&mut record, listed);
        if details
            .iter()
            .any(|line| line.starts_with("diffs (truncated"))
        {
            record.warn(Warning::Truncated);
            record
                .files
                .iter_mut()
                .rfind(|file| !file.hunks.is_empty())
                .into_iter()
                .for_each(|file| file.incomplete = true);
        }
        records.push(record);
    }
    if let [earlier @ .., newest] = &mut records[..]
        && !earlier.is_empty()
        && earlier.iter().all(|record| record.files.is_empty())
    {
        newest.warn(Warning::SharedDiff);
    }
    // The default template names nobody, but a mail about one changeset is sent in its author's name.
    if let [only] = &mut records[..]
        && only.author.label().is_none()
    {
        only.author = envelope.writer();
        only.date = envelope.sent();
    }
    common::number_commits(records.iter_mut());
    Some(records)
}

fn read_fields(envelope: &Envelope, lines: &[Line]) -> Record {
    let mut record = common::commit(lines.first().and_then(changeset));
    let (header, description) = text::split_before(lines, |line| {
        line.value("description")
            .or(line.value("summary"))
            .is_some()
    });
    record.author = text::field(header, "user")
        .map(Person::parse)
        .unwrap_or_default();
    record.date = common::date(&mut record, text::field(header, "date"));
    record.url = common::web_address(text::field(header, "details"));
    let repository = header.first().and_then(|line| {
        line.split_once(" in ")?
            .1
            .trim_end_matches('/')
            .rsplit('/')
            .next()
    });
    record.project = repository
        .map(String::from)
        .or(envelope.subject().project(envelope.list.as_deref()));
    let on_first_line = description
        .first()
        .and_then(|line| line.text.split_once(':'))
        .map(|(_, text)| text.trim());
    let below = text::skip(description, 1)
        .iter()
        .take_while(|line| line.value("details").is_none() && line.value("files").is_none());
    record.message = text::join(
        on_first_line
            .into_iter()
            .chain(below.map(|line| line.after("\t").unwrap_or(line.text))),
    );
    record
}

pub fn read_export(_: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let opens = |rest: &[Line]| rest[0].trim_end() == "# HG changeset patch";
    let start = text::first(lines, 100)
        .iter()
        .position(|line| opens(&[*line]))?;
    let mut records: Vec<_> = text::sections(lines, opens)
        .into_iter()
        .map(read_changeset)
        .collect();
    records.first_mut()?.add_note(&text::join(
        lines[..start]
            .iter()
            .filter(|line| !stat::is_stat_line(line))
            .map(|line| line.text),
    ));
    common::number_commits(records.iter_mut());
    Some(records)
}

fn read_changeset(lines: &[Line]) -> Record {
    let (header, rest) = text::split_before(lines, |line| !line.starts_with("# "));
    let value = |key| {
        header
            .iter()
            .find_map(|line| line.after("# ")?.strip_prefix(key))
            .map(str::trim)
    };
    let mut record = Record {
        kind: Kind::Patch,
        revision: value("Node ID").and_then(Revision::hash),
        ..Record::default()
    };
    record.author = value("User").map(Person::parse).unwrap_or_default();
    // Seconds since 1970, and the zone in seconds west.
    let date = value("Date").and_then(|date| date.split_once(' '));
    record.date = date.and_then(|(seconds, west)| {
        Date::from_timestamp(
            seconds.parse().ok()?,
            west.parse::<i32>().ok()?.checked_neg()?,
        )
    });
    record.parents = value("Parent")
        .and_then(Revision::hash)
        .iter()
        .map(ToString::to_string)
        .collect();
    common::read_message_and_diff(&mut record, rest);
    record
}
