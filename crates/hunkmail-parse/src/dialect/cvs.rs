//! CVS hooks: loginfo and syncmail (`Update of`), those of sourceware and OpenBSD (`CVSROOT:`),
//! NetBSD (`Module Name:`) and FreshCVS.
//!
//! CVS has no revision for a commit as a whole. Where the text gives no author or date, the
//! hook's mail does: it is sent by the committer's account as the commit is made.

use super::common;
use crate::diff::{self, Style};
use crate::mail::{Envelope, footer};
use crate::text::{self, Line};
use crate::{Date, File, Person, Record, Status};

/// What the hooks put between the log and the diff.
const LOG_ENDINGS: [&str; 4] = [
    "Patches:",
    "ViewCVS links:",
    "CVSWeb URLs:",
    "To generate a diff",
];

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let directory = lines[0].after("Update of ").map(str::trim);
    if directory.is_none()
        && !["CVSROOT", "Module Name", "Modified files"]
            .iter()
            .any(|key| lines[0].value(key).is_some())
    {
        return None;
    }
    let (header, rest) = text::split_before(lines, |line| {
        line.value("Log Message").or(line.value("Log")).is_some()
    });
    let rest = rest.get(1..)?;
    let mut record = common::commit(None);
    read_author_and_date(&mut record, envelope, header);

    let mut diff = diff::parse(rest, Style::Cvs);
    let above = if diff.files.is_empty() {
        footer::above_signature(rest)
    } else {
        &rest[..diff.start]
    };
    let (log, _) = text::split_before(above, |line| {
        LOG_ENDINGS.iter().any(|ending| line.starts_with(ending))
    });
    record.message = text::unindent(log, "\t");

    let root = directory.map_or_else(
        || text::field(header, "CVSROOT").unwrap_or_default(),
        |directory| repository_root(directory, envelope),
    );
    let module = text::field(header, "Module name");
    // NetBSD's lists have the module in every folder.
    let prefix = module.filter(|_| text::field(header, "Committed By").is_none());
    let folder = directory
        .map(|directory| directory[root.len()..].trim_matches('/'))
        .or(prefix)
        .unwrap_or_default();
    record.project = root
        .rsplit('/')
        .next()
        .filter(|name| !name.is_empty() && !name.contains("cvs"))
        .or(module)
        .map(String::from);
    for file in &mut diff.files {
        file.path = match (file.path.starts_with('/'), directory) {
            (true, None) => file
                .path
                .find(&format!("/{folder}/"))
                .map_or(&*file.path, |at| &file.path[at + 1..])
                .into(),
            (true, Some(_)) => join(folder, file.path.rsplit('/').next().unwrap_or_default()),
            (false, _) if !file.path.contains('/') => join(folder, &file.path),
            _ => continue,
        };
    }
    let mut listed = listed_files(header, folder);
    if record.message.starts_with("Directory ")
        && record.message.contains(" added to the repository")
    {
        let path = listed.first().map_or(folder, |file| &file.path);
        listed = vec![File::listed(&format!("{path}/"), Status::Added)];
    }
    listed.extend(imported_files(log));
    diff.into_record(&mut record, listed);
    Some(vec![record])
}

fn read_author_and_date(record: &mut Record, envelope: &Envelope, header: &[Line]) {
    let changes_by =
        text::field(header, "Changes by").and_then(|value| value.split_once(char::is_whitespace));
    let from = &envelope.from;
    // Hosts send as `nobody (login)`, `login at Host` or `login CVS`.
    let in_name = from
        .name
        .as_deref()
        .map(|name| {
            name.trim_end_matches(" CVS")
                .split(" at ")
                .next()
                .unwrap_or(name)
        })
        .filter(|name| !name.contains(' '));
    let login = text::field(header, "Committed By")
        .or(changes_by.map(|(who, _)| who))
        .or(in_name)
        .or(from.local_part());
    record.author = login
        .map(|login| Person::from_login(login, from))
        .unwrap_or_default();
    let stated = text::field(header, "Date")
        .or(changes_by.map(|(_, when)| when))
        .and_then(Date::parse);
    record.date = stated
        .map(|date| date.with_zone_implied_by(envelope.sent()))
        .or(envelope.sent());
    record.committed = record.date;
}

/// The part of the server's directory that is not in the module. The subject usually repeats the rest.
fn repository_root<'a>(directory: &'a str, envelope: &Envelope) -> &'a str {
    let in_subject = envelope
        .subject()
        .untagged()
        .split_whitespace()
        .take(2)
        .find_map(|word| directory.strip_suffix(word)?.strip_suffix('/'));
    let hosted =
        || Some(&directory[.."/cvsroot/".len() + directory.strip_prefix("/cvsroot/")?.find('/')?]);
    let named = || {
        Some(
            &directory[..directory
                .find("cvs")
                .and_then(|at| Some(at + directory[at..].find('/')?))?],
        )
    };
    in_subject.or_else(hosted).or_else(named).unwrap_or("")
}

/// `cvs import` lists the new files below the log.
pub fn imported_files(log: &[Line]) -> Vec<File> {
    let (_, report) = text::split_before(log, |line| line.value("Vendor Tag").is_some());
    report
        .iter()
        .filter_map(|line| Some(File::listed(line.after("N ")?, Status::Added)))
        .collect()
}

pub fn join(folder: &str, name: &str) -> String {
    match (folder, name) {
        ("" | ".", only) | (only, ".") => only.into(),
        _ => format!("{folder}/{name}"),
    }
}

/// The status of the files under a heading such as `Added Files`.
pub fn status_under(heading: &str) -> Option<Status> {
    match heading.to_ascii_lowercase().trim_end_matches(" files") {
        "modified" => Some(Status::Modified),
        "added" => Some(Status::Added),
        "removed" => Some(Status::Deleted),
        _ => None,
    }
}

fn listed_files(header: &[Line], module_folder: &str) -> Vec<File> {
    let mut files = Vec::new();
    let mut status = None;
    let mut folder = String::from(module_folder);
    for line in header {
        let mut names = line.text;
        if let Some((key, rest)) = line
            .text
            .split_once(':')
            .filter(|_| !line.starts_with([' ', '\t']))
        {
            status = status_under(key);
            names = rest;
        }
        let Some(mut status) =
            status.filter(|_| line.value("Tag").is_none() && line.trim() != "No tag")
        else {
            continue;
        };
        // A long folder leaves no room for names on its line, and NetBSD puts the branch after it.
        if let Some((inner, rest)) = names
            .split_once(": ")
            .or(names.trim_end().strip_suffix(':').zip(Some("")))
        {
            (folder, names) = (
                join(
                    module_folder,
                    inner.split(" [").next().unwrap_or(inner).trim(),
                ),
                rest,
            );
        }
        let mut names: Vec<_> = names.split_whitespace().collect();
        // FreshCVS gives one path a line, with its old and new revision.
        if let [_, old, new] = names[..]
            && [old, new]
                .iter()
                .all(|revision| *revision == "None" || revision.starts_with("1."))
        {
            status = if old == "None" {
                Status::Added
            } else if new == "None" {
                Status::Deleted
            } else {
                status
            };
            names.truncate(1);
        }
        files.extend(
            names
                .iter()
                .map(|name| File::listed(&join(&folder, name), status)),
        );
    }
    files
}
