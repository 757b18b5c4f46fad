//! A saved `git log --oneline` or `--pretty=reference` with diffs or lists of files. Neither form
//! has an author, and only the second has a date.
//!
//! ```text
//! 1f3a5c7 (HEAD -> main, tag: v1) Turn more slowly
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use super::common::fields;
use super::common::git_entry::{self, LoggedCommit};
use super::common::push::{self, CommitOrder};
use crate::budget::Budget;
use crate::diff::second_change;
use crate::field::date::Date;
use crate::mail::envelope::Envelope;
use crate::record::{Record, Revision};
use crate::text::{self, TextLine};

/// How the lines begin that `--show-signature` puts between the hash and the title.
const SIGNATURE_OPENINGS: &[&str] = &[
    "gpg: ",
    "gpgsm: ",
    "Primary key fingerprint: ",
    "     Subkey fingerprint: ",
    "Good \"git\" signature ",
    "No signature",
    "No principal matched",
    "Could not verify signature",
    "Signature verification failed",
    "merged tag '",
    "parent #",
];

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    if !push::is_saved_log(envelope) || !opens_entry(lines) {
        return None;
    }
    let sections = text::sections(lines, opens_entry);
    let is_decorated = sections.iter().any(|section| names_ref(&section[0]));
    let mut entries = Vec::new();
    for section in sections {
        entries.push(read_entry(section, is_decorated, budget)?);
    }
    if !is_oneline_log(&entries) {
        return None;
    }
    let mut records = git_entry::records_of_saved_log(entries, budget);
    let order = CommitOrder::of_log(&records);
    push::number_commits(&mut records, order);
    Some(records)
}

fn opens_entry(lines: &[TextLine]) -> bool {
    let first_word = lines[0].split_once(' ');
    first_word.is_some_and(|(hash, _)| Revision::hash(hash).is_some())
}

/// A list of checksums and a `--format` of the user's own begin their lines with a hash too.
fn is_oneline_log(entries: &[LoggedCommit]) -> bool {
    let mut has_files = false;
    let mut has_hash = false;
    let mut has_plain_title = false;
    for LoggedCommit {
        record,
        other_lines,
        ..
    } in entries
    {
        if !other_lines.is_empty() {
            return false;
        }
        let revision = record.revision.as_ref().map(ToString::to_string);
        has_files |= !record.files.is_empty();
        has_hash |= revision.is_some_and(|hash| hash.contains(char::is_alphabetic));
        has_plain_title |= !has_other_fields(&record.message);
    }
    has_files && has_hash && has_plain_title
}

/// `- Turn more slowly (2 days ago) <Ada Lind>`, or `Ada Lind 2024-06-03 Turn more slowly`.
fn has_other_fields(title: &str) -> bool {
    text::starts_with_any(title, &["- ", " "])
        || title.contains(['|', '@'])
        || title.contains(" ago")
        || second_change::has_date(title)
}

fn read_entry<'a>(
    lines: &[TextLine<'a>],
    is_decorated: bool,
    budget: &Budget,
) -> Option<LoggedCommit<'a>> {
    let (hash, mut title) = lines[0].text.split_once(' ')?;
    let mut entry = LoggedCommit::new(fields::commit(Revision::hash(hash)), &lines[0]);
    let record = &mut entry.record;

    // `--parents`
    while let Some((word, rest)) = title.split_once(' ')
        && word.len() == hash.len()
        && let Some(parent) = fields::parent(word)
    {
        record.parents.push(parent);
        title = rest;
    }
    if entry.compared_with.is_some()
        && let Some((_, rest)) = in_brackets(title)
    {
        title = rest;
    }
    if is_decorated && let Some((refs, rest)) = refs_in(title) {
        // A title may open with a word in brackets too, so it stays findable.
        record.add_note(refs);
        title = rest;
    }
    let mut below = &lines[1..];
    while text::starts_with_any(title, SIGNATURE_OPENINGS)
        && let [next, rest @ ..] = below
        && !next.starts_with("diff ")
    {
        title = next.text;
        below = rest;
    }
    if let Some((own_title, day)) = reference(title) {
        record.date = Some(day);
        title = own_title;
    }
    record.message = title.trim_end().into();
    entry.read_notes_and_diff(below, budget);
    Some(entry)
}

/// Whether the line has a decoration that no title would have.
fn names_ref(line: &TextLine) -> bool {
    let Some((_, from_bracket)) = line.split_once(" (") else {
        return false;
    };
    let refs = fields::before(from_bracket, ")");
    refs.split(", ")
        .any(|name| text::starts_with_any(name, &["HEAD", "tag: ", "origin/", "refs/"]))
}

/// The `HEAD -> main, tag: v1` that opens the text, and the rest.
fn refs_in(text: &str) -> Option<(&str, &str)> {
    let (refs, rest) = in_brackets(text)?;
    for name in refs.split(", ") {
        let name = name
            .trim_start_matches("HEAD -> ")
            .trim_start_matches("tag: ");
        if name.contains(' ') {
            return None;
        }
    }
    Some((refs, rest))
}

fn in_brackets(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('(')?.split_once(") ")
}

/// `(Turn more slowly, 2024-06-03)`
fn reference(text: &str) -> Option<(&str, Date)> {
    let (title, day) = text
        .strip_prefix('(')?
        .strip_suffix(')')?
        .rsplit_once(", ")?;
    Some((title, Date::parse(day)?))
}
