//! Subversion's mailers: commit-email.pl, mailer.py, svnmailer and SVN::Notify, as run by
//! LLVM, Apache, FreeBSD and SourceForge.
//!
//! All have a block of fields, then the log and the lists of paths in either order, then the diff.

use super::common;
use crate::diff::{self, Style};
use crate::mail::{Envelope, footer};
use crate::text::{self, Line};
use crate::{File, Person, Record, Revision, Status};

/// Where the block of fields begins. Only a link, or a saved page's title, may stand above it.
pub fn header_start(envelope: &Envelope, lines: &[Line]) -> Option<usize> {
    let top = text::first(lines, 8);
    let start = top
        .iter()
        .position(|line| line.value("Author").or(line.value("Revision")).is_some())?;
    (envelope.is_page
        || top[..start]
            .iter()
            .all(|line| line.is_blank() || line.value("Details").is_some()))
    .then_some(start)
}

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let Some(start) = header_start(envelope, lines) else {
        return read_continuation(envelope, lines);
    };
    // SVN::Notify leaves no blank line above the log.
    let (header, rest) =
        text::split_before(&lines[start..], |line| line.is_blank() || opens_log(line));
    let number = text::field(header, "New Revision")
        .or(text::field(header, "Revision"))?
        .trim_start_matches('r')
        .parse()
        .ok()?;
    // FreeBSD adds the committer's role in brackets.
    let login = text::field(header, "Author")?.split(" (").next()?;
    let mut record = new_commit(envelope, number, login);
    record.date = common::date(&mut record, text::field(header, "Date"))
        .map(|date| date.with_zone_implied_by(envelope.sent()));
    record.committed = record.date;

    let diff_start = (0..rest.len()).find(|at| diff::opens_subversion_file(&rest[*at..]));
    let (summary, changes) = rest.split_at(diff_start.unwrap_or(rest.len()));
    let summary = if changes.is_empty() {
        footer::above_signature(summary)
    } else {
        summary
    };
    let (above_log, below_log) = text::split_before(summary, opens_log);
    let below_log = text::skip(
        below_log,
        1 + usize::from(below_log.get(1).is_some_and(|line| line.is_rule('-', 11))),
    );
    let mut listed = listed_files(above_log);
    let (log, lists) = below_log.split_at(if listed.is_empty() {
        lists_start(below_log)
    } else {
        below_log.len()
    });
    listed.extend(listed_files(lists));
    record.message = text::prose(log);
    let links = text::first(lines, start + header.len())
        .iter()
        .chain(above_log);
    record.url = links
        .flat_map(|line| line.split_whitespace())
        .find_map(|word| common::web_address(Some(word)));
    diff::parse(changes, Style::Subversion).into_record(&mut record, listed);
    Some(vec![record])
}

fn opens_log(line: &Line) -> bool {
    line.value("Log")
        .or(line.value("Log Message"))
        .is_some_and(str::is_empty)
}

/// svnmailer splits a large commit into `svn commit: r123 [2/3]` mails, the later ones without fields.
fn read_continuation(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let subject = envelope.subject();
    let number = subject
        .untagged()
        .strip_prefix("svn commit: r")?
        .split(' ')
        .next()?
        .parse()
        .ok()?;
    if subject.is_reply || !diff::opens_subversion_file(lines) {
        return None;
    }
    let mut record = new_commit(envelope, number, envelope.from.local_part()?);
    record.title = Some(subject.untagged().into());
    record.date = envelope.sent();
    diff::parse(lines, Style::Subversion).into_record(&mut record, Vec::new());
    record.warn(crate::Warning::Truncated);
    Some(vec![record])
}

fn new_commit(envelope: &Envelope, number: u64, login: &str) -> Record {
    let mut record = common::commit(Some(Revision::Number(number)));
    record.svn_revision = Some(number);
    if !login.is_empty() {
        record.author = Person::from_login(login, &envelope.from);
    }
    let subject = envelope.subject();
    let on_sourceforge = subject
        .untagged()
        .strip_prefix("SF.net SVN: ")
        .and_then(|rest| rest.split_once(':'));
    record.project = on_sourceforge
        .map(|(project, _)| project.into())
        .or(subject.project(envelope.list.as_deref()));
    record
}

/// The status of the paths under a heading, and whether their content changed.
fn list_heading(line: &str) -> Option<(Status, bool)> {
    Some(
        match line
            .trim_end()
            .strip_suffix(':')?
            .trim_end_matches(" Paths")
        {
            "Added" => (Status::Added, true),
            "Modified" | "Replaced" => (Status::Modified, true),
            "Removed" | "Deleted" => (Status::Deleted, true),
            "Property Changed" | "Directory Properties" => (Status::Modified, false),
            _ => return None,
        },
    )
}

/// Where the lists begin below the log. They run to the end, which a list in the log does not.
fn lists_start(lines: &[Line]) -> usize {
    let is_links = |line: &Line| matches!(line.trim_end(), "Revision Links:" | "Ticket Links:");
    let is_listing = |line: &&Line| {
        line.is_blank()
            || line.starts_with("  ")
            || line.is_rule('-', 5)
            || list_heading(line).is_some()
            || is_links(line)
    };
    let end = lines
        .iter()
        .position(|line| {
            line.starts_with("This was sent by the SourceForge")
                || diff::is_truncation_mark(line) && line.starts_with(['*', '@'])
        })
        .unwrap_or(lines.len());
    let tail = end - lines[..end].iter().rev().take_while(is_listing).count();
    let heading = |from: usize| {
        (from..end).find(|at| list_heading(&lines[*at]).is_some() || is_links(&lines[*at]))
    };
    heading(tail).or_else(|| heading(0)).unwrap_or(end)
}

fn listed_files(lines: &[Line]) -> Vec<File> {
    let mut files: Vec<File> = Vec::new();
    let mut heading = None;
    for line in lines.iter().filter(|line| !line.is_rule('-', 5)) {
        let entry = line.trim();
        if entry.is_empty() || (entry.ends_with(':') && !line.starts_with(' ')) {
            heading = list_heading(line);
        } else if let (Some(origin), Some(file)) =
            (entry.strip_prefix("- copied"), files.last_mut())
        {
            file.old_path = origin
                .split_once("from r")
                .and_then(|(_, from)| from.split_once(", "))
                .map(|(_, path)| path.trim_matches('/').into());
            file.status = Status::Copied;
            file.incomplete &= origin.starts_with(", changed");
        } else if let Some((status, content_changed)) = heading {
            let remarks = [
                "(props changed)",
                "(contents, props changed)",
                "(with props)",
            ];
            let path = remarks
                .iter()
                .find_map(|remark| entry.strip_suffix(remark))
                .unwrap_or(entry)
                .trim_end();
            let mut file = File::listed(path, status);
            file.incomplete &= content_changed
                && !(status == Status::Modified && entry.ends_with(" (props changed)"));
            files.push(file);
        }
    }
    files
}
