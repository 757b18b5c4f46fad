//! Patches as `hg export` and `hg email` write them.
//!
//! ```text
//! # HG changeset patch
//! # User Ada Lind <ada@example.org>
//! # Date 1717398000 -7200
//! # Node ID 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! # Parent  2b4d6f8a0c1e3a5c7e9b2b4d6f8a0c1e3a5c7e9b
//! Turn more slowly
//!
//! diff -r 2b4d6f8a0c1e -r 1f3a5c7e9b2d src/lamp.c
//! ```

use super::common::push::{self, CommitOrder};
use super::common::{body, fields};
use crate::budget::Budget;
use crate::diff::stat;
use crate::field::date::Date;
use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record, Revision};
use crate::text::{self, TextLine};

pub fn read(_: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let start = text::first(lines, 100).iter().position(opens_patch)?;
    let mut records: Vec<Record> = text::sections(lines, |rest| opens_patch(&rest[0]))
        .into_iter()
        .map(|section| read_patch(section, budget))
        .collect();
    // `hg email --diffstat` puts the diffstat first, among what the sender wrote.
    let written = lines[..start]
        .iter()
        .filter(|line| !stat::is_stat_line(line));
    records
        .first_mut()?
        .add_note(&text::join(written.map(|line| line.text)));
    push::number_commits(&mut records, CommitOrder::OldestFirst);
    Some(records)
}

fn opens_patch(line: &TextLine) -> bool {
    line.trim_end() == "# HG changeset patch"
}

fn read_patch(lines: &[TextLine], budget: &Budget) -> Record {
    let (header, rest) = text::split_before(lines, |line| !line.starts_with("# "));
    let mut record = Record {
        kind: Kind::Patch,
        revision: value(header, "# Node ID").and_then(Revision::hash),
        author: fields::person(value(header, "# User")),
        date: value(header, "# Date").and_then(parse_date),
        branch: value(header, "# Branch").and_then(fields::branch),
        ..Record::default()
    };
    if let Some(parent) = value(header, "# Parent").and_then(fields::parent) {
        record.parents.push(parent);
    }
    body::read_message_and_diff(&mut record, rest, budget);
    record
}

fn value<'a>(header: &[TextLine<'a>], key: &str) -> Option<&'a str> {
    header
        .iter()
        .find_map(|line| line.after(key))
        .map(str::trim)
}

/// Seconds since 1970, and the zone in seconds west.
fn parse_date(text: &str) -> Option<Date> {
    let (timestamp, west) = text.split_once(' ')?;
    let east = west.parse::<i32>().ok()?.checked_neg()?;
    Date::from_timestamp(timestamp.parse().ok()?, east)
}
