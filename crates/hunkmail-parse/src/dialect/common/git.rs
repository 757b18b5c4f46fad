//! One git commit, in the two layouts that hooks copy: `git log`'s, and a block of fields.

use super::git_entry::LoggedCommit;
use super::{body, fields};
use crate::budget::Budget;
use crate::field::date::Date;
use crate::record::{Record, Revision};
use crate::text::{self, TextLine};

/// `--show-signature` puts a few lines above the author, for the commit and for each merged tag.
const MAX_LINES_ABOVE_AUTHOR: usize = 40;

/// Author, committer, their dates and the parents, under any of the names that git's tools use.
pub fn read_header(record: &mut Record, header: &[TextLine]) {
    record.author = fields::person(text::field(header, "Author"));
    record.committer = fields::person(committer(header));

    let authored = fields::any_of(header, &["AuthorDate", "Authored", "Date"]);
    let committed = fields::any_of(header, &["CommitterDate", "CommitDate", "Committed"]);
    record.date = read_date(record, authored);
    record.committed = read_date(record, committed);

    let parents = fields::any_of(header, &["Parents", "Parent", "Merge"]).unwrap_or_default();
    record.parents = parents
        .split([' ', ','])
        .filter_map(fields::parent)
        .collect();
}

fn read_date(record: &mut Record, text: Option<&str>) -> Option<Date> {
    parse_seconds(text?).or_else(|| fields::date(record, text))
}

/// Seconds since 1970 and the zone, as in a commit object: `1717398000 +0200`. `--date=unix` leaves
/// the zone out.
pub fn parse_seconds(text: &str) -> Option<Date> {
    let Some((seconds, zone)) = text.split_once(' ') else {
        if text.len() <= "20240603".len() {
            return None;
        }
        return Date::new(text.parse().ok()?, None, true);
    };
    let zone: chrono::FixedOffset = zone.parse().ok()?;
    Date::from_timestamp(seconds.parse().ok()?, zone.local_minus_utc())
}

fn committer<'a>(header: &[TextLine<'a>]) -> Option<&'a str> {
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
/// gpg: Good signature from "Ada Lind <ada@example.org>"
/// Merge: 2b4d6f8 3c5e7a9
/// Author: Ada Lind <ada@example.org>
/// ```
pub fn opens_log_entry(lines: &[TextLine]) -> bool {
    if lines.first().and_then(logged_hash).is_none() {
        return false;
    }
    let below = &lines[1..];
    // A mail program may have wrapped or spaced the first lines.
    text::first(below, 3).iter().any(is_author) || header(below).iter().any(is_author)
}

fn is_author(line: &TextLine) -> bool {
    line.starts_with("Author:")
}

/// The top of the header, given the lines below `commit`.
pub fn header<'l, 'a>(below: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let top = text::first(below, MAX_LINES_ABOVE_AUTHOR);
    text::split_before(top, |line| line.is_blank() || line.starts_with("commit ")).0
}

/// The words behind `commit`. Options such as `--left-right` put a mark before them.
fn logged_words<'a>(line: &TextLine<'a>) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let words = line.after("commit ")?;
    let words = words.trim_start_matches(['<', '>', '=', '+', '-']);
    Some(words.split_whitespace())
}

pub fn logged_hash(line: &TextLine) -> Option<Revision> {
    let name = logged_words(line)?.next()?;
    // GCC names a commit as `git describe` does: `r14-123-g1f3a5c7e`.
    Revision::hash(name.rsplit("-g").next()?)
}

/// Reads a commit at which [`opens_log_entry`] holds.
pub fn read_log_entry<'a>(lines: &[TextLine<'a>], budget: &Budget) -> LoggedCommit<'a> {
    let (header, rest) = text::paragraph(lines);
    let mut record = fields::commit(logged_hash(&lines[0]));
    read_header(&mut record, header);
    // `--parents`
    if record.parents.is_empty()
        && let Some(words) = logged_words(&lines[0])
    {
        record.parents = words.skip(1).map_while(fields::parent).collect();
    }
    let mut entry = LoggedCommit::new(record, &lines[0]);
    entry.read_message_and_diff(rest, budget);
    entry
}

/// A block of fields with the hash under `hash_key`, then the message and the diff.
pub fn read_field_block(lines: &[TextLine], hash_key: &str, budget: &Budget) -> Option<Record> {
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
    body::read_message_and_diff(&mut record, rest, budget);
    Some(record)
}

pub fn names_author(header: &[TextLine]) -> bool {
    text::field(header, "Author").is_some()
}
