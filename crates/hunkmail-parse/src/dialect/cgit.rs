//! The text of a cgit or gitweb commit page, whole or in part.

use super::common;
use crate::diff::{self, Style, stat};
use crate::mail::Envelope;
use crate::text::{self, Line};
use crate::{Date, File, Person, Record, Revision, Status};

const TABLE_KEYS: [&str; 7] = [
    "author",
    "committer",
    "commit",
    "tree",
    "parent",
    "download",
    "snapshot",
];

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    if !envelope.is_page {
        return None;
    }
    let diff = diff::parse(lines, Style::Plain);
    let above = &lines[..diff.start];
    let rows: Vec<_> = above.iter().map(|line| cells(line)).collect();
    let table_start = rows
        .iter()
        .position(|cells| cells.first() == Some(&"author") && cells.len() > 1);
    // Unlike git's, cgit's summary has no "(+)".
    let is_summary = |line: &Line| stat::totals(line).is_some() && line.contains("insertions, ");
    let is_widget = |line: &Line| line.starts_with("Diffstat") || line.trim() == "diff options";
    if table_start.is_none()
        && !above
            .iter()
            .any(|line| is_summary(line) || is_widget(line) || line.starts_with("git-svn-id: "))
    {
        return None;
    }
    let is_table_row = |cells: &&Vec<&str>| {
        cells.first().is_none_or(|key| {
            TABLE_KEYS.contains(key) && cells.len() > 1
                || Date::parse(key).is_some() && key.len() < 50
        })
    };
    let table = table_start.map_or(0..0, |start| {
        start..start + rows[start..].iter().take_while(is_table_row).count()
    });
    let mut record = read_table(&rows[table.clone()]);
    if table_start.is_some() && record.revision.is_none() {
        return None;
    }
    let is_file_row = |line: &Line| {
        line.starts_with("-rw")
            || line.starts_with("| -rw")
            || (line.contains("\t")
                && line.contains("blob")
                && (line.contains(" | ") || line.ends_with("\tblob")))
    };
    let is_option =
        |line: &Line| ["diff options", "context:", "space:", "mode:"].contains(&line.trim());
    let (_, text) = text::split_before(&above[table.end..], |line| {
        !is_option(line) && !line.is_blank()
    });
    let (message, rows) = text::split_before(text, |line| {
        is_summary(line) || is_widget(line) || is_file_row(line)
    });
    record.message = text::prose(message);
    let listed = rows
        .iter()
        .filter(|_| diff.files.is_empty())
        .filter_map(|row| gitweb_file(row))
        .collect();
    diff.into_record(&mut record, listed);
    Some(vec![record])
}

/// gitweb's commit page lists the files, and has no diff.
fn gitweb_file(row: &str) -> Option<File> {
    let (path, rest) = row
        .split_once('\t')
        .filter(|(path, rest)| !path.starts_with("-rw") && rest.contains("blob"))?;
    let remarks = [("[new ", Status::Added), ("[deleted ", Status::Deleted)];
    let status = remarks
        .iter()
        .find(|(remark, _)| rest.contains(remark))
        .map_or(Status::Modified, |(_, status)| *status);
    Some(File::listed(path.trim(), status))
}

/// A row's cells, as a browser copies them (tabs) or a converter draws them (bars).
fn cells(line: &str) -> Vec<&str> {
    let cells = line
        .split(['\t', '|'])
        .map(str::trim)
        .filter(|cell| !cell.is_empty() && !cell.bytes().all(|b| b == b'-'));
    cells.take(4).collect()
}

fn read_table(rows: &[Vec<&str>]) -> Record {
    let mut record = common::commit(None);
    for (at, row) in rows.iter().enumerate() {
        let [key, value, ..] = row[..] else { continue };
        let hash = || Revision::hash(value.split(' ').next()?);
        // cgit has the date in a third cell, gitweb in a row of its own.
        let date = || {
            row.get(2)
                .or(rows.get(at + 1)?.first())
                .and_then(|text| page_date(text))
        };
        match key {
            "author" => (record.author, record.date) = (Person::parse(value), date()),
            "committer" => (record.committer, record.committed) = (Person::parse(value), date()),
            "commit" => record.revision = hash(),
            "parent" => record.parents.extend(hash().map(|hash| hash.to_string())),
            _ => {}
        }
    }
    record
}

/// gitweb gives UTC, then the author's clock and zone in brackets: `… +0000 (11:00 +0200)`.
fn page_date(text: &str) -> Option<Date> {
    let date = Date::parse(text)?;
    let zone = text
        .trim_end_matches(')')
        .rsplit(' ')
        .next()
        .filter(|_| text.ends_with(')') && date.offset().is_some());
    let zone = zone.and_then(|zone| zone.parse::<chrono::FixedOffset>().ok());
    zone.map_or(Some(date), |zone| {
        Date::from_timestamp(date.timestamp(), zone.local_minus_utc())
    })
}
