//! GitLab's "emails on push": the commits, oldest first, then one diff for the whole push.
//!
//! ```text
//! Bo Berg pushed to branch main at harbour / lamp
//!
//! Commits:
//! 1f3a5c7e by Ada Lind at 2024-06-03T09:00:00+02:00
//! Turn more slowly
//!
//! - - - - -
//!
//! 1 changed file:
//!
//! - src/lamp.c
//!
//! Changes:
//! …
//! View it on GitLab: https://example.org/harbour/lamp/commit/1f3a5c7e9b2d4f6a8c0e
//! ```

use super::common::fields;
use super::common::push::{self, CommitOrder};
use crate::budget::{Budget, MAX_COMMITS};
use crate::diff::{self, Style};
use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Revision, Status, Warning};
use crate::text::{self, TextLine};

pub fn read(_: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    if lines[0].starts_with('>') {
        return None;
    }
    let (_pusher, place) = lines[0].split_once(" pushed ")?;
    let heading = text::first(lines, 8)
        .iter()
        .position(|line| line.trim_end() == "Commits:")?;
    let below_heading = &lines[heading + 1..];
    let last_end = below_heading.iter().rposition(ends_commit)?;
    let (commits, changes) = (&below_heading[..last_end], &below_heading[last_end + 1..]);

    let mut records: Vec<Record> = commits
        .split(ends_commit)
        .filter_map(read_commit)
        .take(MAX_COMMITS + 1)
        .collect();
    let project = place.rsplit_once(" / ").map(|(_group, name)| name.trim());
    let from_branch = place
        .strip_prefix("to branch ")
        .or(place.strip_prefix("new branch "));
    let branch = from_branch.and_then(|rest| fields::branch(fields::first_word(rest)));
    push::name_project_and_branch(&mut records, project, branch.as_deref(), budget);
    push::number_commits(&mut records, CommitOrder::OldestFirst);

    let (newest, earlier) = records.split_last_mut()?;
    read_changes(newest, changes, budget);
    if !earlier.is_empty() {
        newest.warn(Warning::SharedDiff);
    }
    read_link(newest, lines);
    Some(records)
}

fn ends_commit(line: &TextLine) -> bool {
    line.trim_end() == "- - - - -"
}

fn read_commit(lines: &[TextLine]) -> Option<Record> {
    let (heading, message) = text::skip_blank(lines).split_first()?;
    let (hash, rest) = heading.split_once(" by ")?;
    let (name, date) = rest.rsplit_once(" at ")?;
    let mut record = fields::commit(Some(Revision::hash(hash)?));
    record.author = Person::parse(name);
    record.date = Date::parse(date);
    record.message = unescape(&text::prose(message));
    Some(record)
}

/// GitLab escapes these five for HTML even in the text part. Any other entity is the author's.
fn unescape(message: &str) -> String {
    message
        .replace("&quot;", "\"")
        .replace("&#39;", "'")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

fn read_changes(record: &mut Record, lines: &[TextLine], budget: &Budget) {
    let (paths, changes) = text::split_before(lines, |line| line.trim_end() == "Changes:");
    let listed = budget.files(paths.iter().filter_map(listed_file));
    diff::parse(changes, Style::Plain, budget).into_record(record, listed);
}

/// ```text
/// - + src/horn.c
/// - − src/bell.c
/// - src/wick.c → src/lens.c
/// - src/lamp.c
/// ```
fn listed_file(line: &TextLine) -> Option<File> {
    let entry = line.after("- ")?.trim();
    let file = if let Some(path) = entry.strip_prefix("+ ") {
        File::listed(path, Status::Added)
    } else if let Some(path) = entry.strip_prefix("− ") {
        File::listed(path, Status::Deleted)
    } else if let Some((old, new)) = entry.split_once(" → ") {
        File::listed(new, Status::Renamed).with_old_path(old)
    } else {
        File::listed(entry, Status::Modified)
    };
    Some(file)
}

/// The text abbreviates the newest hash. The link ends with it in full, be it `…/commit/NEW` or
/// `…/compare/OLD...NEW`.
fn read_link(newest: &mut Record, lines: &[TextLine]) {
    let link = lines
        .iter()
        .rev()
        .find_map(|line| line.value("View it on GitLab"));
    newest.url = link.and_then(fields::web_address);
    if let Some(url) = &newest.url
        && let Some(linked) = url.rsplit(['/', '.']).next().and_then(Revision::hash)
        && let Some(abbreviated) = &newest.revision
        && linked.to_string().starts_with(&abbreviated.to_string())
    {
        newest.revision = Some(linked);
    }
}
