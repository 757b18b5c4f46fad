//! The CVS hook cvslog.pl, as PLD Linux ran it. It sends one mail for all folders of a commit.
//!
//! ```text
//! Author: ada                          Date: Mon Jun  3 07:00:00 2024 GMT
//! Module: lamp                          Tag: HEAD
//! ---- Log message:
//! Turn more slowly
//!
//! ---- Files affected:
//! lamp/src:
//!    lamp.c (1.1 -> 1.2) , lens.c (NONE -> 1.1)  (NEW)
//!
//! ---- Diffs:
//! ```
//!
//! The original has a line for each field and for each file, and may have a greeting above them.

use super::common::{cvs, fields};
use crate::budget::Budget;
use crate::diff::{self, Style, path};
use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Status};
use crate::text::{self, TextLine};

const LOG: &str = "---- Log message:";
const LISTS: &str = "---- Files affected:";
const LINKS: &str = "---- CVS-web:";
const MOST_HEADER_LINES: usize = 16;

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let log_heading = text::first(lines, MOST_HEADER_LINES)
        .iter()
        .position(|line| line.trim_end() == LOG)?;
    let (header, rest) = (&lines[..log_heading], &lines[log_heading + 1..]);
    if envelope.subject().is_reply {
        return None;
    }
    let login = fields::first_word(text::field(header, "Author")?);
    let module = fields::first_word(value_in_any_column(header, "Module:")?);
    let (log, rest) = text::split_before(rest, |line| line.starts_with(LISTS));
    let (lists, rest) = text::split_before(text::skip(rest, 1), |line| line.starts_with("---- "));
    let (changes, _) = text::split_before(rest, |line| line.starts_with(LINKS));

    let mut record = fields::commit(None);
    record.author = Person::from_login(login, &envelope.from);
    let date = fields::date(&mut record, value_in_any_column(header, "Date:"));
    record.date = date.map(Date::or_utc);
    record.committed = record.date;
    record.project = Some(module.into());
    record.list = fields::list_of_notice(envelope);
    record.branch = cvs::branch(header).filter(|tag| tag != "HEAD");
    record.message = text::prose(log);
    diff::parse(changes, Style::Cvs, budget).into_record(&mut record, listed_files(lists, budget));
    Some(vec![record])
}

fn value_in_any_column<'a>(header: &[TextLine<'a>], label: &str) -> Option<&'a str> {
    let (_, value) = header.iter().find_map(|line| line.text.split_once(label))?;
    Some(value.trim_start())
}

fn listed_files(lines: &[TextLine], budget: &Budget) -> Vec<File> {
    let mut files = Vec::new();
    let mut folder = "";
    for line in lines {
        if budget.is_spent() {
            break;
        }
        if let Some(name) = line.text.trim().strip_suffix(':') {
            folder = name;
        } else if line.trim() == "New directory" {
            budget.list(
                &mut files,
                File::listed(&format!("{folder}/"), Status::Added),
            );
        } else {
            let mut rest = line.text;
            // A page that lost its line breaks has the folder in front of the names.
            if let Some((name, entries)) = rest.split_once(": ") {
                (folder, rest) = (name.trim(), entries);
            }
            while let Some((file, following)) = first_file(folder, rest)
                && budget.charge_file(&file)
            {
                files.push(file);
                rest = following;
            }
        }
    }
    files
}

/// The first file of `lens.c (NONE -> 1.1)  (NEW), lamp.c (1.1 -> 1.2)`, and the text of the others.
fn first_file<'a>(folder: &str, entries: &'a str) -> Option<(File, &'a str)> {
    let (before, after) = entries.split_once(" -> ")?;
    let (name, old) = before.rsplit_once(" (")?;
    let (new, rest) = after.split_once(')')?;
    let status = match (old, new) {
        ("NONE", _) => Status::Added,
        (_, "NONE") => Status::Deleted,
        _ => Status::Modified,
    };
    let file = File {
        old_revision: path::cvs_revision(old),
        new_revision: path::cvs_revision(new),
        ..File::listed(&cvs::join(folder, name.trim_start()), status)
    };
    let (_remark, following) = rest.split_once(',').unwrap_or_default();
    Some((file, following))
}
