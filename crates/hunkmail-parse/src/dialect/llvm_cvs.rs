//! LLVM's CVS hook. The mail is sent by the committer as the commit is made.
//!
//! ```text
//! Changes in directory lamp/src:
//!
//! lamp.c updated: 1.1 -> 1.2
//! lens.c added (r1.1)
//! wick.c (r1.3) removed
//! ---
//! Log message:
//!
//! Replace the wick
//!
//! ---
//! Diffs of the changes:  (+2 -1)
//! ```

use super::common::{cvs, fields};
use crate::budget::Budget;
use crate::diff::{self, Style, path};
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::{File, Record, Status};
use crate::text::{self, TextLine};

const BEFORE_FOLDER: &str = "Changes in directory ";

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let first_folder = lines[0].after(BEFORE_FOLDER)?;
    let (lists, rest) = text::split_before(lines, |line| line.value("Log message").is_some());
    let (_heading, rest) = rest.split_first()?;
    let (log, changes) =
        text::split_before(rest, |line| line.value("Diffs of the changes").is_some());
    let log = match footer::above_list_footer(log) {
        [above @ .., last] if last.trim_end() == "---" => above,
        log => log,
    };

    let mut record = fields::commit(None);
    record.author = envelope.writer();
    record.date = envelope.sent();
    record.committed = envelope.sent();
    record.project = first_folder.split(['/', ':']).next().map(String::from);
    record.message = text::prose(log);
    diff::parse(changes, Style::Cvs, budget).into_record(&mut record, listed_files(lists, budget));
    Some(vec![record])
}

fn listed_files(lines: &[TextLine], budget: &Budget) -> Vec<File> {
    let mut files = Vec::new();
    let mut folder = "";
    for line in lines {
        if let Some(name) = line.after(BEFORE_FOLDER) {
            folder = name.trim_end().trim_end_matches(':');
        } else if let Some(file) = listed_file(folder, line) {
            if !budget.charge_file(&file) {
                break;
            }
            files.push(file);
        }
    }
    files
}

fn listed_file(folder: &str, line: &str) -> Option<File> {
    let file = |name: &str, status: Status, old: &str, new: &str| File {
        old_revision: path::cvs_revision(old),
        new_revision: path::cvs_revision(new.trim_end()),
        ..File::listed(&cvs::join(folder, name), status)
    };
    if let Some((name, revisions)) = line.split_once(" updated: ") {
        let (old, new) = revisions.split_once(" -> ").unwrap_or_default();
        Some(file(name, Status::Modified, old, new))
    } else if let Some((name, rest)) = line.split_once(" added (r") {
        Some(file(name, Status::Added, "", fields::before(rest, ")")))
    } else {
        let (name, rest) = line.split_once(" (r")?;
        Some(file(name, Status::Deleted, fields::before(rest, ")"), ""))
    }
}
