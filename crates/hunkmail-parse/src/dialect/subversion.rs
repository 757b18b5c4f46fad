//! Subversion's mailers: commit-email.pl, mailer.py, svnmailer and SVN::Notify, as run by
//! LLVM, Apache, FreeBSD and SourceForge.
//!
//! All have a block of fields, then the log and the lists of paths in either order, then the diff.
//!
//! ```text
//! Author: ada
//! Date: 2024-06-03 09:00:00 +0200 (Mon, 03 Jun 2024)
//! New Revision: 42
//!
//! URL: https://example.org/viewvc?rev=42&view=rev
//! Log:
//! Turn more slowly
//!
//! Modified:
//!     trunk/lamp.c
//!
//! Modified: trunk/lamp.c
//! ===================================================================
//! ```

use std::collections::{HashMap, HashSet};

use super::common::fields;
use crate::budget::Budget;
use crate::diff::{self, Style, path, remark};
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::{File, Record, Revision, Status, Warning};
use crate::text::{self, TextLine};

/// SVN::Notify underlines its headings, and none is shorter than this.
const SHORTEST_UNDERLINE: usize = 5;
const CONTENT_AND_PROPERTIES: &str = "(contents, props changed)";

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let record = match fields::subversion_header_start(envelope, lines) {
        Some(start) => read_commit(envelope, lines, start, budget)?,
        None => read_continuation(envelope, lines, budget)?,
    };
    Some(vec![record])
}

fn read_commit(
    envelope: &Envelope,
    lines: &[TextLine],
    header_start: usize,
    budget: &Budget,
) -> Option<Record> {
    // SVN::Notify leaves no blank line above the log.
    let (header, rest) = text::split_before(&lines[header_start..], |line| {
        line.is_blank() || opens_log(line)
    });
    let mut record = read_header(envelope, header)?;

    let diff_start = (0..rest.len()).find(|&at| diff::subversion::opens_file(&rest[at..]));
    let (mut summary, changes) = rest.split_at(diff_start.unwrap_or(rest.len()));
    if changes.is_empty() {
        summary = above_signature(summary);
    }
    let (above_log, from_heading) = text::split_before(summary, opens_log);
    let mut log = below_log_heading(from_heading);
    let mut listed = listed_files(above_log, budget);
    if listed.is_empty() {
        let start = lists_start(log);
        listed = listed_files(&log[start..], budget);
        log = &log[..start];
    }
    record.message = text::prose(without_bare_headers(log, &listed));

    let through_header = &lines[..header_start + header.len()];
    record.url = first_link(through_header).or(first_link(above_log));
    let mut diff = diff::parse(changes, Style::Subversion, budget);
    move_deletions_into_copies(&mut diff.files, &listed);
    settle_property_changes(&mut listed, &diff.files, summary);
    let replacements = replacements(&listed);
    diff.into_record(&mut record, listed);
    complete_replacements(&mut record.files, replacements);
    Some(record)
}

/// For each path that is listed both as deleted and as new, those two entries.
fn replacements(listed: &[File]) -> HashMap<String, [File; 2]> {
    let deleted = listed.iter().filter(|file| file.status == Status::Deleted);
    let deleted: HashMap<&String, &File> = deleted.map(|file| (&file.path, file)).collect();
    let mut replacements = HashMap::new();
    for new in listed {
        if matches!(new.status, Status::Added | Status::Copied)
            && let Some(&old) = deleted.get(&new.path)
        {
            let halves = [old, new].map(|half| File {
                is_listed_half: true,
                ..half.clone()
            });
            replacements.insert(new.path.clone(), halves);
        }
    }
    replacements
}

/// A replaced path is two files, the old and then the new. The diff may show only one, which by
/// itself would say that the path is new, or gone.
fn complete_replacements(files: &mut Vec<File>, mut replacements: HashMap<String, [File; 2]>) {
    if replacements.is_empty() {
        return;
    }
    let mut seen = HashSet::new();
    for file in &*files {
        if !seen.insert(&file.path) {
            replacements.remove(&file.path);
        }
    }
    for file in std::mem::take(files) {
        match replacements.remove(&file.path) {
            Some([_, new]) if file.status == Status::Deleted => files.extend([file, new]),
            Some([old, _]) => files.extend([old, file]),
            None => files.push(file),
        }
    }
}

/// A mark with the lists below it is a line of the log.
fn above_signature<'l, 'a>(summary: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let summary = footer::above_list_footer(summary);
    let last_list = summary.iter().rposition(opens_list).unwrap_or(0);
    let own = footer::above_exact_signature(&summary[last_list..]);
    &summary[..last_list + own.len()]
}

/// svnlook's `--no-diff-deleted` leaves only `Deleted: trunk/wick.c`, right below the log.
fn without_bare_headers<'l, 'a>(log: &'l [TextLine<'a>], listed: &[File]) -> &'l [TextLine<'a>] {
    let paths: HashSet<&str> = listed.iter().map(|file| file.path.trim_end()).collect();
    // The files of a deleted folder are not listed.
    let is_listed = |path: &str| path::with_folders(path).any(|above| paths.contains(above));
    let mut end = log.len();
    for at in (1..log.len()).rev() {
        if diff::subversion::path_in_bare_header(&log[at]).is_some_and(is_listed) {
            // The mailer leaves a blank line below the log, which may itself end in such a line.
            if log[at - 1].is_blank() {
                end = at;
            }
        } else if !log[at].is_blank() {
            break;
        }
    }
    &log[..end]
}

/// Where a commit copies a folder and deletes a file in the copy, mailer.py heads the diff with the
/// original, which stays:
///
/// ```text
/// Added:
///    branches/fog/
///       - copied from r4, trunk/
/// Deleted:
///    branches/fog/wick.c
///
/// Deleted: trunk/wick.c
/// ```
fn move_deletions_into_copies(shown: &mut [File], listed: &[File]) {
    let mut copies = HashMap::new();
    let mut deleted = HashSet::new();
    for file in listed {
        if let Some(origin) = &file.old_path {
            copies.insert(origin.as_str(), file.path.as_str());
        } else if file.status == Status::Deleted {
            deleted.insert(file.path.as_str());
        }
    }
    for file in shown {
        if file.status != Status::Deleted || deleted.contains(file.path.as_str()) {
            continue;
        }
        let in_copy = |folder: &str| {
            let path = format!("{}{}", copies.get(folder)?, &file.path[folder.len()..]);
            deleted.contains(path.as_str()).then_some(path)
        };
        let moved = path::with_folders(&file.path)
            .skip(1)
            .filter_map(in_copy)
            .last();
        if let Some(path) = moved {
            file.path = path;
        }
    }
}

/// Most mailers list a file as modified even if only its properties are. They show its content
/// before its properties, so where only those are shown, no diff is missing.
fn settle_property_changes(listed: &mut [File], shown: &[File], summary: &[TextLine]) {
    let with_properties: HashSet<&str> = shown
        .iter()
        .filter(|file| file.properties.is_some())
        .map(|file| file.path.as_str())
        .collect();
    let with_content: HashSet<&str> = summary
        .iter()
        .filter_map(|line| Some(line.trim_end().strip_suffix(CONTENT_AND_PROPERTIES)?.trim()))
        .collect();
    for file in listed {
        let path = file.path.as_str();
        if file.status == Status::Modified
            && with_properties.contains(path)
            && !with_content.contains(path)
        {
            file.incomplete = false;
        }
    }
}

fn read_header(envelope: &Envelope, header: &[TextLine]) -> Option<Record> {
    let revision = fields::any_of(header, &["New Revision", "Revision"])?;
    let number = revision.trim_start_matches('r').parse().ok()?;
    // FreeBSD adds the committer's role: `Author: ada (ports committer)`.
    let login = fields::before(text::field(header, "Author")?, " (");
    let mut record = new_commit(envelope, number, login);
    if let Some(date) = fields::date(&mut record, text::field(header, "Date")) {
        record.date = Some(date.with_zone_implied_by(envelope.sent()));
        record.committed = record.date;
    }
    Some(record)
}

/// svnmailer splits a large commit into mails such as `svn commit: r42 [2/3] - /trunk`. The later
/// ones have nothing but the diff.
fn read_continuation(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Record> {
    let subject = envelope.subject();
    let from_number = subject.untagged().strip_prefix("svn commit: r")?;
    let number = fields::first_word(from_number).parse().ok()?;
    if subject.is_reply || !diff::subversion::opens_file(lines) {
        return None;
    }
    let mut record = new_commit(envelope, number, envelope.from.local_part()?);
    record.title = Some(subject.untagged().into());
    record.date = envelope.sent();
    diff::parse(lines, Style::Subversion, budget).into_record(&mut record, Vec::new());
    record.warn(Warning::Truncated);
    Some(record)
}

fn new_commit(envelope: &Envelope, number: u64, login: &str) -> Record {
    let mut record = fields::commit(Some(Revision::Number(number)));
    record.svn_revision = Some(number);
    if !login.is_empty() {
        record.author = Person::from_login(login, &envelope.from);
    }
    record.list = fields::list_of_notice(envelope);
    record.project = match sourceforge_project(envelope) {
        Some(project) => Some(project.into()),
        None => envelope.subject().project(record.list.as_deref()),
    };
    record
}

/// The `lamp` of `SF.net SVN: lamp:[42] trunk`.
fn sourceforge_project(envelope: &Envelope) -> Option<&str> {
    let rest = envelope.subject().untagged().strip_prefix("SF.net SVN: ")?;
    let (project, _) = rest.split_once(':')?;
    Some(project)
}

fn first_link(lines: &[TextLine]) -> Option<String> {
    lines
        .iter()
        .flat_map(|line| line.split_whitespace())
        .find_map(fields::web_address)
}

fn opens_log(line: &TextLine) -> bool {
    line.value("Log").or(line.value("Log Message")) == Some("")
}

/// SVN::Notify underlines `Log Message:`.
fn below_log_heading<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    match lines {
        [_, underline, below @ ..] if underline.is_rule('-', "Log Message".len()) => below,
        _ => text::skip(lines, 1),
    }
}

/// What a heading says of the paths below it.
#[derive(Clone, Copy)]
enum PathsHeading {
    Content(Status),
    Replaced,
    PropertiesOnly,
}

impl PathsHeading {
    /// `Added:`, or SVN::Notify's `Added Paths:`.
    fn parse(line: &str) -> Option<PathsHeading> {
        match line
            .trim_end()
            .strip_suffix(':')?
            .trim_end_matches(" Paths")
        {
            "Added" => Some(PathsHeading::Content(Status::Added)),
            "Modified" => Some(PathsHeading::Content(Status::Modified)),
            "Replaced" => Some(PathsHeading::Replaced),
            "Removed" | "Deleted" => Some(PathsHeading::Content(Status::Deleted)),
            "Property Changed" | "Directory Properties" => Some(PathsHeading::PropertiesOnly),
            _ => None,
        }
    }
}

/// Where the lists begin below the log. They run to the end, which a list in the log does not.
fn lists_start(lines: &[TextLine]) -> usize {
    let (lines, _) = text::split_before(lines, ends_summary);
    let last_prose = lines.iter().rposition(|line| !may_be_in_list(line));
    let below_prose = last_prose.map_or(0, |at| at + 1);
    if let Some(at) = lines[below_prose..].iter().position(opens_list) {
        return below_prose + at;
    }
    // Some unknown footer follows the lists, or there are none.
    lines.iter().position(opens_list).unwrap_or(lines.len())
}

/// What stands below the lists when the diff is left out.
fn ends_summary(line: &TextLine) -> bool {
    line.starts_with("This was sent by the SourceForge")
        || (line.starts_with(['*', '@']) && remark::is_truncation_mark(line))
}

fn opens_list(line: &TextLine) -> bool {
    PathsHeading::parse(line).is_some()
        || matches!(line.trim_end(), "Revision Links:" | "Ticket Links:")
}

fn may_be_in_list(line: &TextLine) -> bool {
    line.is_blank()
        || line.starts_with("  ")
        || line.is_rule('-', SHORTEST_UNDERLINE)
        || opens_list(line)
}

/// ```text
/// Added:
///     trunk/doc/
///     trunk/lens.c
///       - copied unchanged from r41, trunk/wick.c
/// Modified:
///     trunk/run   (props changed)
/// ```
fn listed_files(lines: &[TextLine], budget: &Budget) -> Vec<File> {
    let mut files: Vec<File> = Vec::new();
    let mut heading = None;
    let mut heading_line = "";
    for line in lines {
        if line.is_rule('-', SHORTEST_UNDERLINE) {
            continue;
        }
        let entry = path::as_written(line, heading_line);
        if entry.is_empty() || (line.trim_end().ends_with(':') && !line.starts_with(' ')) {
            heading = PathsHeading::parse(line);
            heading_line = line.text;
        } else if let Some(remark) = entry.strip_prefix("- copied")
            && let Some(file) = files.last_mut()
        {
            mark_as_copy(file, remark);
        } else if let Some(heading) = heading {
            budget.list(&mut files, listed_file(entry, heading));
        }
    }
    files
}

/// The remark is ` unchanged from r41, trunk/wick.c`, or `, changed from r41, trunk/wick.c`.
fn mark_as_copy(file: &mut File, remark: &str) {
    file.status = Status::Copied;
    if let Some((_, origin)) = remark.split_once("from r") {
        diff::subversion::read_origin(file, origin);
    }
    // An unchanged copy has no diff to miss.
    if !remark.starts_with(", changed") {
        file.incomplete = false;
    }
}

fn listed_file(entry: &str, heading: PathsHeading) -> File {
    const REMARKS: &[&str] = &["(props changed)", CONTENT_AND_PROPERTIES, "(with props)"];
    let path = REMARKS.iter().find_map(|remark| entry.strip_suffix(remark));
    // Three spaces stand before a remark.
    let path = match path {
        Some(path) => path.strip_suffix("   ").unwrap_or(path.trim_end()),
        None => entry,
    };
    match heading {
        PathsHeading::PropertiesOnly => with_same_content(path),
        PathsHeading::Content(Status::Modified) if entry.ends_with(" (props changed)") => {
            with_same_content(path)
        }
        // Nothing of the old folder is left in the new one.
        PathsHeading::Replaced if path.ends_with('/') => File::listed(path, Status::Added),
        PathsHeading::Replaced => File::listed(path, Status::Modified),
        PathsHeading::Content(status) => File::listed(path, status),
    }
}

/// Where only properties changed, there is no diff to miss.
fn with_same_content(path: &str) -> File {
    File {
        incomplete: false,
        ..File::listed(path, Status::Modified)
    }
}
