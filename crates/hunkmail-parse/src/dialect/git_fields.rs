//! A block of `Commit:`, `Author:` and `AuthorDate:` fields above the message, as the kernel's
//! tip bot and git-commits-head list, sourceware and Fedora's hooks write it.

use super::common;
use crate::mail::Envelope;
use crate::text::{self, Line};
use crate::{Date, Record, Revision};

pub fn read_tip_bot(_: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let start = text::first(lines, 20)
        .iter()
        .position(|line| line.starts_with("Commit-ID:"))?;
    let mut record = read_block(&lines[start..], "Commit-ID")?;
    // The bot leaves the zone blank when it is UTC.
    (record.date, record.committed) = (
        record.date.map(Date::or_utc),
        record.committed.map(Date::or_utc),
    );
    record.project = Some("tip".into());
    let is_greeting = |line: &&Line| line.starts_with("The following commit has been merged");
    record.add_note(&text::join(
        lines[..start]
            .iter()
            .filter(|line| !is_greeting(line))
            .map(|line| line.text),
    ));
    Some(vec![record])
}

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let opens = ["Gitweb:", "Web:", "Commit:", "Module:", "Repository"]
        .iter()
        .any(|key| lines[0].starts_with(key));
    let mut record = read_block(lines, "Commit").filter(|_| opens)?;
    let from_url = record
        .url
        .as_deref()
        .and_then(|url| url.split_once("?p=")?.1.split(".git").next());
    record.project = text::field(text::first(lines, 3), "Module")
        .or(from_url)
        .map(String::from)
        .or(envelope.repository.clone());
    Some(vec![record])
}

fn read_block(lines: &[Line], hash_key: &str) -> Option<Record> {
    let (mut header, mut rest) = text::paragraph(lines);
    let mut record = common::commit(Some(Revision::hash(text::field(header, hash_key)?)?));
    record.url = common::web_address(
        ["Gitweb", "Web", "URL"]
            .iter()
            .find_map(|key| text::field(header, key)),
    );
    // freedesktop.org's hook puts the author in a block of its own.
    if text::field(header, "Author").is_none() {
        (header, rest) = text::paragraph(rest);
    }
    text::field(header, "Author")?;
    common::read_people(&mut record, header);
    common::read_message_and_diff(&mut record, rest);
    Some(record)
}
