//! GitHub's push mail: for each commit its fields, changed paths and message, and no diff.

use super::common;
use crate::mail::{Envelope, footer};
use crate::text::{self, Line};
use crate::{File, Record, Revision, Status};

pub fn read(_: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    lines[0].value("Branch")?;
    let home = text::field(text::first(lines, 3), "Home")?;
    let opens = |rest: &[Line]| {
        rest[0].value("Commit").and_then(Revision::hash).is_some()
            && text::field(text::first(rest, 3), "Author").is_some()
    };
    let mut records: Vec<_> = text::sections(footer::above_list_footer(lines), opens)
        .into_iter()
        .map(read_commit)
        .collect();
    records
        .iter_mut()
        .for_each(|record| record.project = home.rsplit('/').next().map(String::from));
    common::number_commits(records.iter_mut());
    Some(records)
}

fn read_commit(lines: &[Line]) -> Record {
    let (header, rest) = text::paragraph(lines);
    let mut record = common::commit(lines[0].value("Commit").and_then(Revision::hash));
    common::read_people(&mut record, header);
    record.url = common::web_address(header.get(1).map(|line| line.text));
    let (paths, log) = text::split_before(rest, |line| line.value("Log Message").is_some());
    let (log, _) = text::split_before(text::skip(log, 2), |line| {
        line.starts_with("Compare: http") || line.starts_with("To unsubscribe from these")
    });
    record.message = text::prose(log).trim_start().into();
    for line in paths {
        let (status, path) = match line.text.trim().split_once(' ') {
            Some(("A", path)) => (Status::Added, path),
            Some(("M", path)) => (Status::Modified, path),
            Some(("R", path)) => (Status::Deleted, path),
            _ => continue,
        };
        record.files.push(File::listed(path, status));
    }
    record
}
