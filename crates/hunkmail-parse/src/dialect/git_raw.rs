//! git's commit object, as the kernel's git-commits-head list had it in 2005 and 2006, and as
//! `git log --pretty=raw` prints it.
//!
//! ```text
//! commit 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! tree 3c5e7a9b1d2f4a6c8e0b3c5e7a9b1d2f4a6c8e0b
//! parent 2b4d6f8a0c1e3a5c7e9b2b4d6f8a0c1e3a5c7e9b
//! author Ada Lind <ada@example.org> Mon, 03 Jun 2024 09:00:00 +0200
//! committer Chen Wei <chen@example.org> 1717484400 +0200
//!
//! Turn more slowly
//!
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```
//!
//! The list's earliest mails lack the `commit` line, and so have no revision.

use super::common::push::{self, Order};
use super::common::{body, fields};
use crate::date::Date;
use crate::mail::envelope::Envelope;
use crate::person::Person;
use crate::record::{Record, Revision, Warning};
use crate::text::{self, Line};

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let sections = if opens_named_object(lines) {
        text::sections(lines, opens_named_object)
    } else if opens_object(lines) {
        vec![lines]
    } else {
        return None;
    };
    if envelope.subject().is_reply {
        return None;
    }
    let mut records = Vec::new();
    for section in sections {
        records.push(read_object(envelope, section)?);
    }
    push::number_commits(&mut records, Order::NewestFirst);
    Some(records)
}

fn opens_named_object(lines: &[Line]) -> bool {
    revision(&lines[0]).is_some() && opens_object(&lines[1..])
}

fn opens_object(lines: &[Line]) -> bool {
    let tree = lines.first().and_then(|line| line.after("tree "));
    tree.is_some_and(|hash| Revision::hash(hash.trim()).is_some())
}

fn revision(line: &Line) -> Option<Revision> {
    Revision::hash(fields::first_word(line.after("commit ")?))
}

fn read_object(envelope: &Envelope, lines: &[Line]) -> Option<Record> {
    // A signature's empty line has a space.
    let (header, rest) = text::split_before(lines, |line| line.is_empty());
    let author = Stamp::find(header, "author ")?;
    let committer = Stamp::find(header, "committer ")?;

    let mut record = fields::commit(revision(&lines[0]));
    record.author = author.person;
    record.date = author.date;
    record.committer = committer.person;
    record.committed = committer.date;
    if record.date.is_none() || record.committed.is_none() {
        record.warn(Warning::BadDate);
    }
    record.parents = header
        .iter()
        .filter_map(|line| fields::parent(line.after("parent ")?.trim()))
        .collect();
    body::read_message_and_diff(&mut record, rest);
    record.kind = fields::kind_of_pasted_commit(envelope, &record.message);
    Some(record)
}

/// Who, and when.
struct Stamp {
    person: Person,
    date: Option<Date>,
}

impl Stamp {
    fn find(header: &[Line], key: &str) -> Option<Stamp> {
        let value = header.iter().find_map(|line| line.after(key))?;
        let (who, when) = value.split_at(value.rfind('>')? + 1);
        Some(Stamp {
            person: Person::parse(who),
            date: parse_seconds(when.trim()).or_else(|| Date::parse(when)),
        })
    }
}

/// Seconds since 1970, and the zone: `1717398000 +0200`.
fn parse_seconds(text: &str) -> Option<Date> {
    let (seconds, zone) = text.split_once(' ')?;
    let zone: chrono::FixedOffset = zone.parse().ok()?;
    Date::from_timestamp(seconds.parse().ok()?, zone.local_minus_utc())
}
