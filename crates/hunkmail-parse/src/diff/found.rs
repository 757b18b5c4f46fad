//! The diff that was found in a mail, and how it joins the files that the mail only lists.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::second_change;
use crate::record::{File, Kind, Record, Status, Warning};

/// The diff found in some lines.
#[derive(Debug, Default)]
pub struct Diff {
    pub files: Vec<File>,
    /// The first line of the diff; past the end if there is none.
    pub start: usize,
    /// Text from `start` on that belongs to no file.
    pub stray: String,
    /// The part of that text that has more of the diff below it.
    pub stray_within: String,
    /// The text below a signature's mark. A reply that pastes a patch may go on there.
    pub signature: String,
    pub warnings: Vec<Warning>,
}

impl Diff {
    pub fn of_files(files: Vec<File>) -> Diff {
        Diff {
            files,
            ..Diff::default()
        }
    }

    pub fn append(&mut self, other: Diff) {
        self.files.extend(other.files);
        self.stray.push_str(&other.stray);
        self.warnings.extend(other.warnings);
    }

    /// Moves the diff into the record, with the files that the mail lists but does not show.
    pub fn into_record(self, record: &mut Record, listed: Vec<File>) {
        self.leave_remarks(record);
        record.files = merge(self.files, listed);
    }

    /// As [`Diff::into_record`], for a list that names the origin of a rename or copy as a file too.
    pub fn into_record_without_origins(self, record: &mut Record, mut listed: Vec<File>) {
        let origins: HashSet<&String> = self.files.iter().flat_map(|file| &file.old_path).collect();
        listed.retain(|file| !origins.contains(&file.path));
        self.into_record(record, listed);
    }

    /// Gives the record the diff's warnings and stray text.
    pub fn leave_remarks(&self, record: &mut Record) {
        // In a whole diff from a mailer, what is left over is only the mailer's own boilerplate.
        let is_boilerplate = record.kind == Kind::Commit && self.warnings.is_empty();
        let has_second_change = self.has_second_change(record);
        if !is_boilerplate || has_second_change {
            record.add_note(&self.stray);
        }
        if has_second_change {
            record.warn(Warning::SecondChange);
        }
        for &warning in &self.warnings {
            record.warn(warning);
        }
    }

    fn has_second_change(&self, record: &Record) -> bool {
        if record.kind == Kind::Commit {
            return second_change::has_heading(&self.stray);
        }
        // A person may cite a commit below a diff, and write between two. A program does neither.
        let is_unsigned = record.author.label().is_none() && self.warnings.is_empty();
        second_change::has_heading(&self.stray_within)
            || (is_unsigned
                && second_change::is_more_than_one_diff(&self.files, &self.stray_within))
    }
}

impl File {
    /// A file that a mail names; its diff may follow, or not. A folder's path ends in `/`.
    pub(crate) fn listed(path: &str, status: Status) -> File {
        let directory = path.ends_with('/');
        let path = match path.trim_matches('/') {
            "" => ".",
            path => path,
        };
        File {
            directory,
            incomplete: !directory,
            ..File::new(path, status)
        }
    }

    /// This file, as one that was renamed or copied from `old_path`.
    pub(crate) fn with_old_path(self, old_path: impl Into<String>) -> File {
        File {
            old_path: Some(old_path.into()),
            ..self
        }
    }
}

/// The shown files, and after them those that are only listed.
fn merge(shown: Vec<File>, listed: Vec<File>) -> Vec<File> {
    let mut files = shown;
    if listed.is_empty() {
        return files;
    }
    let mut positions = HashMap::with_capacity(files.len().max(listed.len()));
    files.reserve_exact(listed.len().saturating_sub(files.len()));
    for (at, file) in files.iter().enumerate() {
        positions.insert(file.path.clone(), at);
    }
    // A diffstat, or a list of CVS's, cannot show that a name ends in a space.
    let mut with_space: BTreeMap<&str, usize> = BTreeMap::new();
    for (at, file) in files.iter().enumerate() {
        if file.path.ends_with(' ') {
            with_space.insert(&file.path, at);
        }
    }
    for entry in &listed {
        with_space.remove(entry.path.as_str());
    }
    for (path, at) in with_space {
        positions.entry(path.trim_end().into()).or_insert(at);
    }
    for entry in listed {
        if let Some(&at) = positions.get(&entry.path) {
            learn_from_list(&mut files[at], entry);
        } else {
            // A diffstat may shorten the paths of different files to the same `.../lamp.c`.
            if !entry.path.starts_with("...") {
                positions.insert(entry.path.clone(), files.len());
            }
            files.push(entry);
        }
    }
    files
}

/// A list often knows better what happened to a file: a diff may show a new file as a changed
/// one, and a copy as a new one.
fn learn_from_list(file: &mut File, entry: File) {
    file.directory |= entry.directory;
    file.old_revision = file.old_revision.take().or(entry.old_revision);
    file.new_revision = file.new_revision.take().or(entry.new_revision);
    file.from_revision = file.from_revision.or(entry.from_revision);
    match file.status {
        Status::Modified => {
            // Property changes alone say nothing about content that the list says has changed.
            let shows_change = !file.hunks.is_empty() || file.binary || file.old_mode.is_some();
            if entry.incomplete && !shows_change {
                file.incomplete = true;
            }
        }
        Status::Added if entry.old_path.is_some() => {}
        _ => return,
    }
    file.status = entry.status;
    file.old_path = entry.old_path;
}
