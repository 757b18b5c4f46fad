//! The values that notices of any version control system give: dates, people, hashes and links.

use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record, Revision, Warning};
use crate::subject::Subject;
use crate::text::{self, TextLine};

/// A commit's record, still to be filled in.
pub fn commit(revision: Option<Revision>) -> Record {
    Record {
        kind: Kind::Commit,
        revision,
        ..Record::default()
    }
}

/// The value of the first of the keys that the lines have.
pub fn any_of<'a>(lines: &[TextLine<'a>], keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| text::field(lines, key))
}

/// Whether the line is `Key: value` with one of the keys.
pub fn has_key(line: &TextLine, keys: &[&str]) -> bool {
    keys.iter().any(|key| line.value(key).is_some())
}

/// Reads a date, and flags the record if there is one that cannot be read.
pub fn date(record: &mut Record, text: Option<&str>) -> Option<Date> {
    let date = Date::parse(text?);
    if date.is_none() {
        record.warn(Warning::BadDate);
    }
    date
}

/// Nobody, if there is no text.
pub fn person(text: Option<&str>) -> Person {
    text.map(Person::parse).unwrap_or_default()
}

/// A hash as a record lists it among its parents.
pub fn parent(text: &str) -> Option<String> {
    Some(Revision::hash(text)?.to_string())
}

/// A branch's name, from `main`, `'main'` or `refs/heads/main`. Other refs are no branches.
pub fn branch(text: &str) -> Option<String> {
    let text = text.trim().trim_matches(['\'', '"']);
    let name = text.strip_prefix("refs/heads/").unwrap_or(text);
    if name.is_empty() || name.starts_with("refs/") {
        return None;
    }
    Some(name.into())
}

/// People post a commit of their own under `[PATCH]`. A notice has that tag only if the commit's
/// title does, as was the kernel's habit.
pub fn kind_of_pasted_commit(envelope: &Envelope, message: &str) -> Kind {
    if envelope.subject().is_patch() && !Subject::parse(before(message, "\n")).is_patch() {
        Kind::Patch
    } else {
        Kind::Commit
    }
}

pub fn web_address(text: &str) -> Option<String> {
    let text = text.trim();
    if !text::starts_with_any(text, &["https://", "http://"]) {
        return None;
    }
    Some(text.into())
}

/// The `lamp` of `[lamp] Turn more slowly`.
pub fn project_in_subject(envelope: &Envelope) -> Option<String> {
    envelope.subject().project(envelope.list.as_deref())
}

/// The list that a notice came through. Where no header names it, the first tag may: Mailman
/// makes `[Lamp-watch]` of the list `lamp-watch`, while a hook writes `[lamp-tools]`.
pub fn list_of_notice(envelope: &Envelope) -> Option<String> {
    if envelope.list.is_some() {
        return envelope.list.clone();
    }
    let tag = envelope.subject().tags().next()?;
    is_tag_of_commit_list(tag).then(|| tag.to_lowercase())
}

fn is_tag_of_commit_list(tag: &str) -> bool {
    const PARTS_OF_NAMES: &[&str] = &["commit", "checkin", "svn", "cvs"];
    let Some((project, rest)) = tag.split_once('-') else {
        return false;
    };
    let is_mailmans = project.starts_with(char::is_uppercase)
        && !tag.chars().skip(1).any(char::is_uppercase)
        && rest.starts_with(char::is_alphabetic);
    let rest = rest.to_lowercase();
    !tag.contains(' ') && (is_mailmans || PARTS_OF_NAMES.iter().any(|part| rest.contains(part)))
}

/// Up to the first space.
pub fn first_word(text: &str) -> &str {
    before(text, " ")
}

/// Up to the first `mark`, or all of the text.
pub fn before<'a>(text: &'a str, mark: &str) -> &'a str {
    match text.split_once(mark) {
        Some((before, _)) => before,
        None => text,
    }
}

/// The `lamp` of `/srv/git/lamp`.
pub fn last_component(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some((_, last)) => last,
        None => path,
    }
}

/// Where the fields of a Subversion mailer begin, or of LLVM's git mailer, which imitates one.
/// Only a link, or a saved page's title, may stand above them:
///
/// ```text
/// Details: https://example.org/lamp/changeset/42
///
/// Author: ada
/// ```
pub fn subversion_header_start(envelope: &Envelope, lines: &[TextLine]) -> Option<usize> {
    let start = text::first(lines, 8)
        .iter()
        .position(|line| has_key(line, &["Author", "Revision"]))?;
    let has_prose_above = lines[..start]
        .iter()
        .any(|line| !line.is_blank() && line.value("Details").is_none());
    if has_prose_above && !envelope.is_page {
        return None;
    }
    Some(start)
}
