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

use super::common::git_entry::{self, LoggedCommit};
use super::common::push::{self, CommitOrder};
use super::common::{body, fields, git};
use crate::budget::Budget;
use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{Record, Revision, Warning};
use crate::text::{self, TextLine};

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let sections = if opens_named_object(lines) {
        text::sections(lines, opens_named_object)
    } else if names_tree(&lines[0]) {
        vec![lines]
    } else {
        return None;
    };
    if envelope.subject().is_reply {
        return None;
    }
    if push::is_saved_log(envelope) {
        return read_saved_log(&sections, budget);
    }
    let mut records = Vec::new();
    for section in sections {
        let (mut record, rest) = read_header(section)?;
        body::read_message_and_diff(&mut record, rest, budget);
        record.kind = fields::kind_of_pasted_commit(envelope, &record.message);
        records.push(record);
    }
    push::number_commits(&mut records, CommitOrder::NewestFirst);
    Some(records)
}

fn read_saved_log(sections: &[&[TextLine]], budget: &Budget) -> Option<Vec<Record>> {
    let mut entries = Vec::new();
    for section in sections {
        entries.push(read_entry(section, budget)?);
    }
    let mut records = git_entry::records_of_saved_log(entries, budget);
    let order = CommitOrder::of_log(&records);
    push::number_commits(&mut records, order);
    Some(records)
}

/// One commit of a log.
pub fn read_entry<'a>(lines: &[TextLine<'a>], budget: &Budget) -> Option<LoggedCommit<'a>> {
    let (record, rest) = read_header(lines)?;
    let mut entry = LoggedCommit::new(record, &lines[0]);
    entry.read_message_and_diff(rest, budget);
    Some(entry)
}

/// The report on a signature may stand between `commit` and `tree`.
fn opens_named_object(lines: &[TextLine]) -> bool {
    git::logged_hash(&lines[0]).is_some() && git::header(&lines[1..]).iter().any(names_tree)
}

fn names_tree(line: &TextLine) -> bool {
    let tree = line.after("tree ");
    tree.is_some_and(|hash| Revision::hash(hash.trim()).is_some())
}

/// The record, and the lines from the message on.
fn read_header<'l, 'a>(lines: &'l [TextLine<'a>]) -> Option<(Record, &'l [TextLine<'a>])> {
    // A signature's empty line has a space.
    let (header, rest) = text::split_before(lines, |line| line.is_empty());
    let author = Ident::find(header, "author ")?;
    let committer = Ident::find(header, "committer ")?;

    let mut record = fields::commit(git::logged_hash(&lines[0]));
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
    Some((record, rest))
}

/// Who, and when.
struct Ident {
    person: Person,
    date: Option<Date>,
}

impl Ident {
    fn find(header: &[TextLine], key: &str) -> Option<Ident> {
        let value = header.iter().find_map(|line| line.after(key))?;
        let (who, when) = value.split_at(value.rfind('>')? + 1);
        Some(Ident {
            person: Person::parse(who),
            date: git::parse_seconds(when.trim()).or_else(|| Date::parse(when)),
        })
    }
}
