//! The text of a cgit or gitweb commit page, whole or in part. Here `|` stands for a tab too.
//!
//! ```text
//! author    | Ada Lind <ada@example.org> | 2024-06-03 09:00:00 +0200
//! committer | Bo Berg <bo@example.org>   | 2024-06-04 10:00:00 +0200
//! commit    | 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e (patch)
//! parent    | 2b4d6f8a0c1e3a5c7e9b2b4d6f8a0c1e3a5c7e9b (diff)
//! Turn more slowly
//! Diffstat
//! -rw-r--r-- | src/lamp.c | 2
//! 1 files changed, 1 insertions, 1 deletions
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use chrono::FixedOffset;

use super::common::cgit_diffstat::{self, Diffstat};
use super::common::fields;
use crate::budget::Budget;
use crate::diff::{self, Style, stat};
use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Revision, Status, Warning};
use crate::text::{self, TextLine};

const TABLE_KEYS: &[&str] = &[
    "author",
    "committer",
    "commit",
    "tree",
    "parent",
    "download",
    "snapshot",
];

/// The labels of cgit's form, which stands between the table and the message.
const OPTION_LABELS: &[&str] = &["diff options", "context:", "space:", "mode:"];

/// A cell this long is prose, even if it opens with a date.
const TOO_LONG_FOR_DATE: usize = 50;

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    // A page with a sender shows a mail.
    if !envelope.is_page || envelope.from.label().is_some() {
        return None;
    }
    // A diff above the list of files is part of the message.
    let list = lines.iter().position(is_in_list_of_files).unwrap_or(0);
    let mut diff = diff::parse(&lines[list..], Style::Plain, budget);
    diff.start += list;
    let above_diff = &lines[..diff.start];
    let (menus, from_table) = text::split_before(above_diff, opens_table);
    let (table, below_table) = text::split_before(from_table, |line| !is_in_table(line));

    let mut record = read_table(table);
    let rest = if record.revision.is_some() || record.committed.is_some() {
        below_table
    } else if table.is_empty() && above_diff.iter().any(is_sign_of_page) {
        // The copy begins below the table.
        above_diff
    } else {
        return None;
    };
    let (_, rest) = text::split_before(rest, |line| !line.is_blank() && !is_menu(line));
    let (message, file_rows) =
        text::split_before(rest, |line| is_furniture(line) || is_file_row(line));
    record.message = without_branch_labels(&text::prose(message));
    if record.revision.is_none()
        && let Some(title) = gitweb_title(menus)
    {
        record.message = format!("{title}\n\n{}", record.message).trim_end().into();
    }

    let mut listed = budget.files(file_rows.iter().filter_map(gitweb_file));
    if listed.len() <= diff.files.len() {
        listed.clear();
    }
    let diffstat = Diffstat::read(file_rows, budget);
    if diffstat.has_more_than(&diff.files) {
        record.warn(Warning::CutPage);
        listed.extend(diffstat.mark_missing(&mut diff.files));
    }
    diff.into_record(&mut record, listed);
    Some(vec![record])
}

fn is_in_list_of_files(line: &TextLine) -> bool {
    !line.starts_with([' ', '+', '-'])
        && (is_furniture(line) && stat::is_totals(line) || gitweb_file(line).is_some())
}

fn is_menu(line: &TextLine) -> bool {
    let words = line.trim_matches([' ', '\t', '|']);
    OPTION_LABELS.contains(&words) || words.contains("logtreecommitdiff")
}

/// As text, the labels of the newest commit are glued to its title: `Turn more slowlyHEADmain`.
fn without_branch_labels(message: &str) -> String {
    let (title, below) = message.split_at(message.find('\n').unwrap_or(message.len()));
    match title.rsplit_once("HEAD") {
        Some((title, labels))
            if !labels.contains(' ')
                && (labels.ends_with("master") || labels.ends_with("main"))
                && !labels.starts_with([':', '.']) =>
        {
            format!("{title}{below}")
        }
        _ => message.into(),
    }
}

/// gitweb's page of a diff has the title only between its menu and the table.
fn gitweb_title<'a>(above_table: &[TextLine<'a>]) -> Option<&'a str> {
    let mut upwards = above_table.iter().rev().filter(|line| !line.is_blank());
    let title = upwards.next()?.text.trim();
    // On one line, the menu ends with `side by side (parent: 2b4d6f8)`.
    if let Some((_, from_parent)) = title.split_once("side by side (") {
        return Some(from_parent.split_once(") ")?.1);
    }
    upwards.next()?.starts_with("raw | patch").then_some(title)
}

fn is_sign_of_page(line: &TextLine) -> bool {
    is_furniture(line) || line.starts_with("git-svn-id: ")
}

/// What cgit writes around the list of files.
fn is_furniture(line: &TextLine) -> bool {
    // Unlike git's, cgit's totals have no "(+)".
    let is_totals = stat::is_totals(line) && line.contains("insertions, ");
    is_totals || line.starts_with("Diffstat") || line.trim() == "diff options"
}

fn is_file_row(line: &TextLine) -> bool {
    cgit_diffstat::is_row(line) || gitweb_file(line).is_some()
}

/// gitweb lists the files with links, and its commit page has no diff:
///
/// ```text
/// src/horn.c | [new file with mode: 0644] | blob
/// ```
fn gitweb_file(row: &TextLine) -> Option<File> {
    let row = row.trim_matches([' ', '|']);
    if !row.ends_with("blob") && !row.ends_with("history") || !row.contains("blob") {
        return None;
    }
    let (path, rest) = row.split_once(['\t', '|'])?;
    // Without the tab, the first link stands in the path's cell.
    let path = path
        .trim_end()
        .trim_end_matches(" diff")
        .trim_end_matches(" patch");
    let status = if rest.contains("[new ") {
        Status::Added
    } else if rest.contains("[deleted ") {
        Status::Deleted
    } else {
        Status::Modified
    };
    Some(File::listed(path.trim(), status))
}

/// A row's first cells, as a browser copies them (tabs) or a converter draws them (bars and rules).
fn cells<'a>(line: &TextLine<'a>) -> Vec<&'a str> {
    line.text
        .split(['\t', '|'])
        .map(str::trim)
        .filter(|cell| cell.bytes().any(|byte| byte != b'-'))
        .take(3)
        .collect()
}

fn opens_table(line: &TextLine) -> bool {
    matches!(cells(line)[..], ["author", _, ..])
}

fn is_in_table(line: &TextLine) -> bool {
    match cells(line)[..] {
        [] => true,
        [key, _, ..] if TABLE_KEYS.contains(&key) => true,
        [first, ..] => first.len() < TOO_LONG_FOR_DATE && Date::parse(first).is_some(),
    }
}

fn read_table(table: &[TextLine]) -> Record {
    let mut record = fields::commit(None);
    for (at, line) in table.iter().enumerate() {
        let [key, value, ..] = cells(line)[..] else {
            continue;
        };
        match key {
            "author" => {
                record.author = Person::parse(value);
                record.date = date_of_person(&table[at..]);
            }
            "committer" => {
                record.committer = Person::parse(value);
                record.committed = date_of_person(&table[at..]);
            }
            "commit" => record.revision = Revision::hash(fields::first_word(value)),
            "parent" => record
                .parents
                .extend(fields::parent(fields::first_word(value))),
            _ => {}
        }
    }
    record
}

/// cgit has the date in a third cell, and gitweb in a row of its own.
fn date_of_person(from_row: &[TextLine]) -> Option<Date> {
    let (row, below) = from_row.split_first()?;
    match cells(row)[..] {
        [_key, _person, date] => parse_date(date),
        _ => parse_date(cells(below.first()?).first()?),
    }
}

/// gitweb gives UTC, then the person's clock and zone in brackets: `… +0000 (11:00 +0200)`.
fn parse_date(text: &str) -> Option<Date> {
    let date = Date::parse(text)?;
    if date.offset().is_some()
        && let Some(zone) = zone_in_brackets(text)
    {
        return Date::from_timestamp(date.timestamp(), zone.local_minus_utc());
    }
    Some(date)
}

fn zone_in_brackets(text: &str) -> Option<FixedOffset> {
    let inside = text.strip_suffix(')')?.trim_end_matches(')');
    inside.rsplit(' ').next()?.parse().ok()
}
