//! One git commit, in the two layouts that hooks copy: `git log`'s, and a block of fields.

use super::{body, fields};
use crate::record::{Record, Revision};
use crate::text::{self, Line};

/// Author, committer, their dates and the parents, under any of the names that git's tools use.
pub fn read_header(record: &mut Record, header: &[Line]) {
    record.author = fields::person(text::field(header, "Author"));
    record.committer = fields::person(committer(header));

    let authored = fields::any_of(header, &["AuthorDate", "Authored", "Date"]);
    let committed = fields::any_of(header, &["CommitterDate", "CommitDate", "Committed"]);
    record.date = fields::date(record, authored);
    record.committed = fields::date(record, committed);

    let parents = fields::any_of(header, &["Parents", "Parent", "Merge"]).unwrap_or_default();
    record.parents = parents
        .split([' ', ','])
        .filter_map(fields::parent)
        .collect();
}

fn committer<'a>(header: &[Line<'a>]) -> Option<&'a str> {
    if let Some(committer) = text::field(header, "Committer") {
        return Some(committer);
    }
    // `Commit:` is a person in `git log --format=fuller`, and the hash in most hooks.
    text::field(header, "Commit").filter(|value| value.contains('<'))
}

/// Whether a commit begins here as `git log` prints it:
///
/// ```text
/// commit 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
/// Merge: 2b4d6f8 3c5e7a9
/// Author: Ada Lind <ada@example.org>
/// ```
pub fn opens_log_entry(lines: &[Line]) -> bool {
    let Some((first, below)) = lines.split_first() else {
        return false;
    };
    logged_hash(first).is_some()
        && text::first(below, 3)
            .iter()
            .any(|line| line.starts_with("Author:"))
}

fn logged_hash(line: &Line) -> Option<Revision> {
    let name = fields::first_word(line.after("commit ")?);
    // GCC names a commit as `git describe` does: `r14-123-g1f3a5c7e`.
    Revision::hash(name.rsplit("-g").next()?)
}

/// Reads a commit at which [`opens_log_entry`] holds.
pub fn read_log_entry(lines: &[Line]) -> Record {
    let (header, rest) = text::paragraph(lines);
    let mut record = fields::commit(logged_hash(&lines[0]));
    read_header(&mut record, header);

    let (message, rest) = text::split_before(rest, |line| !body::is_in_indented_log(line));
    let has_lost_indent = message.iter().all(Line::is_blank) && rest.first().is_some_and(is_prose);
    if has_lost_indent {
        body::read_message_and_diff(&mut record, rest);
    } else {
        record.message = text::unindent(message, body::LOG_INDENT);
        body::read_stat_and_diff(&mut record, rest);
    }
    record
}

/// It opens neither the diffstat nor the diff.
fn is_prose(line: &Line) -> bool {
    !text::starts_with_any(line, &["-", " ", "diff "])
}

/// A block of fields with the hash under `hash_key`, then the message and the diff.
pub fn read_field_block(lines: &[Line], hash_key: &str) -> Option<Record> {
    let (mut header, mut rest) = text::paragraph(lines);
    let revision = Revision::hash(text::field(header, hash_key)?)?;
    let mut record = fields::commit(Some(revision));
    record.url = fields::any_of(header, &["Gitweb", "Web", "URL"]).and_then(fields::web_address);
    record.branch = fields::any_of(header, &["Branch", "Refname"]).and_then(fields::branch);

    // freedesktop.org's hook puts the author in a block of its own.
    if !names_author(header) {
        (header, rest) = text::paragraph(rest);
    }
    if !names_author(header) {
        return None;
    }
    read_header(&mut record, header);
    body::read_message_and_diff(&mut record, rest);
    Some(record)
}

pub fn names_author(header: &[Line]) -> bool {
    text::field(header, "Author").is_some()
}
