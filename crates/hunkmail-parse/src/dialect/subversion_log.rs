//! The output of `svn log`, with or without `--verbose` and `--diff`. Its words are in the user's
//! language, so only its shape is read.
//!
//! ```text
//! ------------------------------------------------------------------------
//! r42 | ada | 2024-06-03 09:00:00 +0200 (Mon, 03 Jun 2024) | 1 line
//! Changed paths:
//!    M /trunk/lamp.c
//!
//! Turn more slowly
//!
//! Index: trunk/lamp.c
//! ```

use std::collections::{HashMap, HashSet};

use super::common::{fields, push};
use crate::budget::{Budget, MAX_COMMITS};
use crate::diff::{self, Style, path};
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Revision, Status};
use crate::text::{self, TextLine};

const RULE_BYTES: usize = 72;
/// So many folders are tried as the one in which the command ran.
const MAX_TARGETS: usize = 8;

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    RevisionLine::parse(lines)?;
    // In a mail, a log is most often cited, or tells what a merge brings in.
    if envelope.subject().is_reply || envelope.subject().is_patch() {
        return None;
    }
    let mut records = Vec::new();
    let mut rest = lines;
    while let Some(header) = RevisionLine::parse(rest)
        && records.len() <= MAX_COMMITS
    {
        let (paths, below) =
            text::split_before(&rest[2..], |line| line.is_blank() || is_rule(line));
        // The count bounds the message, which may itself hold a log.
        let below = text::skip(below, usize::from(header.message_lines > 0));
        let message = text::first(below, header.message_lines);
        let below = &below[message.len()..];
        let end = (0..below.len()).find(|&at| ends_entry(&below[at..]));
        let (changes, next) = below.split_at(end.unwrap_or(below.len()));

        let mut record = header.record(envelope);
        record.message = text::prose(message);
        read_changes(&mut record, paths, changes, budget);
        records.push(record);
        // Two logs that were joined have two rules between them.
        rest = match next {
            [_, second, ..] if is_rule(second) => &next[1..],
            _ => next,
        };
    }
    let has_diff = records
        .iter()
        .flat_map(|record| &record.files)
        .any(|file| !file.hunks.is_empty());
    (push::is_saved_log(envelope) || has_diff).then_some(records)
}

fn is_rule(line: &TextLine) -> bool {
    line.trim_end().len() == RULE_BYTES && line.is_rule('-', RULE_BYTES)
}

/// Within a diff, such a rule is a removed line.
fn ends_entry(lines: &[TextLine]) -> bool {
    match lines {
        [last] => is_rule(last),
        [first, second, ..] if is_rule(first) && is_rule(second) => {
            RevisionLine::parse(&lines[1..]).is_some()
        }
        _ => RevisionLine::parse(lines).is_some(),
    }
}

struct RevisionLine<'a> {
    number: u64,
    login: &'a str,
    date: &'a str,
    /// With `--quiet` there are none.
    message_lines: usize,
}

impl<'a> RevisionLine<'a> {
    fn parse(lines: &[TextLine<'a>]) -> Option<RevisionLine<'a>> {
        let [rule, line, ..] = lines else {
            return None;
        };
        if !is_rule(rule) {
            return None;
        }
        let mut columns = line.after("r")?.split(" | ");
        Some(RevisionLine {
            number: columns.next()?.parse().ok()?,
            login: columns.next()?,
            date: columns.next()?,
            message_lines: match columns.next() {
                Some(count) => fields::first_word(count).parse().ok()?,
                None => 0,
            },
        })
    }

    fn record(&self, envelope: &Envelope) -> Record {
        let mut record = fields::commit(Some(Revision::Number(self.number)));
        record.svn_revision = Some(self.number);
        // `(no author)` and `(no date)`
        if !self.login.starts_with('(') {
            record.author = Person::from_login(self.login, &envelope.from);
        }
        if !self.date.starts_with('(') {
            record.date = fields::date(&mut record, Some(self.date));
            record.committed = record.date;
        }
        record
    }
}

fn read_changes(record: &mut Record, paths: &[TextLine], changes: &[TextLine], budget: &Budget) {
    let mut listed = budget.files(paths.iter().filter_map(listed_file));
    let mut diff = diff::parse(changes, Style::Subversion, budget);
    record.add_note(&text::prose(&changes[..diff.start]));
    if let Some(target) = target(&diff.files, &listed) {
        for file in &mut diff.files {
            file.path = path_in(&budget.copy(&target), &file.path);
        }
        settle_files_without_hunks(&mut diff.files, &mut listed, &target);
    }
    mark_folders(&mut listed, &diff.files, budget);
    diff.into_record(record, listed);
}

/// The diff has an `Index:` for each new file in its target, even for an empty one, and none for a
/// new folder. What only the diff names came with a folder that was copied.
fn settle_files_without_hunks(shown: &mut [File], listed: &mut [File], target: &str) {
    let mut unshown = HashMap::new();
    for file in listed {
        unshown.insert(file.path.clone(), file);
    }
    for file in shown {
        let entry = unshown.remove(&file.path);
        let is_new = match &entry {
            Some(entry) => matches!(entry.status, Status::Added | Status::Copied),
            None => file.status == Status::Modified && file.properties.is_none(),
        };
        if is_new && file.hunks.is_empty() {
            file.status = Status::Added;
            file.incomplete = false;
        }
        if let Some(entry) = entry {
            entry.incomplete = false;
        }
    }
    for (path, file) in unshown {
        let is_in_target =
            target.is_empty() || path::with_folders(&path).any(|above| above == target);
        file.directory |= is_in_target && file.status == Status::Added;
    }
}

/// `   A /trunk/lens.c (from /trunk/wick.c:41)`
fn listed_file(line: &TextLine) -> Option<File> {
    let (action, path) = line.after("   ")?.split_once(" /")?;
    let status = match action {
        "A" => Status::Added,
        "D" => Status::Deleted,
        "M" | "R" => Status::Modified,
        _ => return None,
    };
    copied_file(path).or_else(|| Some(File::listed(path, status)))
}

fn copied_file(entry: &str) -> Option<File> {
    let (entry, revision) = entry.strip_suffix(')')?.rsplit_once(':')?;
    let (entry, origin) = entry.split_once(" /")?;
    let (path, _from) = entry.rsplit_once(" (")?;
    Some(File {
        from_revision: Some(revision.parse().ok()?),
        ..File::listed(path, Status::Copied).with_old_path(origin)
    })
}

/// The folder in which the command ran. The diff's paths begin there, and the list's at the root.
fn target(shown: &[File], listed: &[File]) -> Option<String> {
    let first = &shown.first()?.path;
    let mut candidates = vec![""];
    for own_or_folder in path::with_folders(first) {
        for file in listed {
            if let Some(above) = file.path.strip_suffix(own_or_folder) {
                candidates.extend(above.strip_suffix('/'));
            }
        }
    }
    // The commit may have made that very folder, or changed its properties.
    for file in listed {
        if file.status == Status::Copied || first == "." {
            candidates.push(&file.path);
        }
    }

    let mut changed = HashSet::new();
    let mut with_content = HashSet::new();
    for file in listed {
        changed.insert(file.path.as_str());
        if matches!(file.status, Status::Copied | Status::Deleted) {
            with_content.insert(file.path.as_str());
        }
    }
    let is_listed = |path: &str| {
        changed.contains(path) || path::with_folders(path).any(|above| with_content.contains(above))
    };
    for target in candidates.into_iter().take(MAX_TARGETS) {
        if shown
            .iter()
            .all(|file| is_listed(&path_in(target, &file.path)))
        {
            return Some(target.into());
        }
    }
    None
}

fn path_in(folder: &str, path: &str) -> String {
    match (folder, path) {
        ("", _) => path.into(),
        (_, ".") => folder.into(),
        _ => format!("{folder}/{path}"),
    }
}

/// The list does not say which paths are folders.
fn mark_folders(listed: &mut [File], shown: &[File], budget: &Budget) {
    let mut folders = HashSet::new();
    for file in listed.iter().chain(shown) {
        for folder in path::with_folders(&file.path).skip(1) {
            if folders.contains(folder) {
                break;
            }
            folders.insert(budget.copy(folder));
        }
    }
    for file in listed {
        file.directory |= folders.contains(&file.path);
        file.incomplete &= !file.directory;
    }
}
