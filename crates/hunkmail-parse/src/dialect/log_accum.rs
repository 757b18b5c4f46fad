//! The log_accum of Apache's and FreeBSD's CVS years, and the hooks derived from it: login and
//! time, columns of folders and names, `Log:`, and a table of revisions with each diff below its
//! row.
//!
//! ```text
//! ada         24/06/03 00:00:00
//!
//!   Modified:    src      lamp.c motor.c
//!   Log:
//!   Turn more slowly
//!
//!   Revision  Changes    Path
//!   1.2       +1 -1      lamp/src/lamp.c
//!
//!   Index: lamp.c
//! ```

use std::collections::{HashMap, HashSet};

use super::common::cvs_names::KnownNames;
use super::common::push::{self, CommitOrder};
use super::common::{cvs, fields};
use crate::budget::Budget;
use crate::diff::{self, Diff, Style, path};
use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::{File, Record, Status};
use crate::text::{self, TextLine};

const INDENT: &str = "  ";
/// The table's `Changes` column, which is blank for a new file.
const NO_CHANGES: &str = "           ";

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let stamp = LoginAndTime::read(lines)?;
    budget.charge(size_of_val(lines));
    let body = unindented(&lines[stamp.lines..]);

    // Folders that were committed together but with different logs follow each other.
    let mut records = Vec::new();
    for section in text::sections(&body, opens_group) {
        records.push(read_group(envelope, &section[1..], budget));
    }
    if let Some(record) = text::first(&body, 4).iter().find_map(read_new_folder) {
        records.push(record);
    }
    // An import has no lists above its log.
    let top = text::skip_blank(&body);
    if top.first().is_some_and(is_log_heading) {
        records.push(read_group(envelope, top, budget));
    }

    for record in &mut records {
        record.author = Person::from_login(&budget.copy(stamp.login), &envelope.from);
        record.date = Some(stamp.date.with_zone_implied_by(envelope.sent()));
        record.committed = record.date;
    }
    push::number_commits(&mut records, CommitOrder::OldestFirst);
    Some(records)
}

/// Who committed, and when: `ada 24/06/03 00:00:00`, or a `User:` and a `Date:` line.
struct LoginAndTime<'a> {
    login: &'a str,
    date: Date,
    lines: usize,
}

impl<'a> LoginAndTime<'a> {
    fn read(lines: &[TextLine<'a>]) -> Option<Self> {
        if let Some(login) = lines[0].value("User") {
            let date = cvs::parse_date(lines.get(1)?.value("Date")?)?;
            return Some(LoginAndTime {
                login,
                date,
                lines: 2,
            });
        }
        let (login, when) = lines[0].text.trim().split_once(' ')?;
        let date = cvs::parse_date(when)?;
        Some(LoginAndTime {
            login,
            date,
            lines: 1,
        })
    }
}

/// The lines without the hook's indent, below a blank line that lets the first group open as
/// the others do.
fn unindented<'a>(body: &[TextLine<'a>]) -> Vec<TextLine<'a>> {
    let mut lines = Vec::with_capacity(1 + body.len());
    lines.push(TextLine::new(""));
    let (indented, rest) = body.split_at(indented_lines(body));
    for line in indented {
        if line.starts_with(INDENT) {
            lines.push(line.skip(INDENT.len()));
        } else {
            lines.push(*line);
        }
    }
    lines.extend_from_slice(rest);
    lines
}

/// How far down the hook indents: not at all, to the end, or as FreeBSD's, down to the diff.
fn indented_lines(body: &[TextLine]) -> usize {
    let log_heading = body.iter().find(|line| is_log_heading(line));
    if !log_heading.is_some_and(|line| line.starts_with(INDENT)) {
        return 0;
    }
    if body.iter().any(|line| line.starts_with("  Index: ")) {
        return body.len();
    }
    body.iter()
        .position(|line| !line.is_blank() && !line.starts_with(INDENT))
        .unwrap_or(body.len())
}

fn is_log_heading(line: &TextLine) -> bool {
    line.trim() == "Log:"
}

/// A line that opens a list, such as `Added:  doc  README`.
struct ListHeading<'a> {
    /// `None` for `Branch:`, which lists no files.
    status: Option<Status>,
    entry: &'a str,
}

impl<'a> ListHeading<'a> {
    fn parse(line: &TextLine<'a>) -> Option<Self> {
        let (key, entry) = line.text.split_once(':')?;
        let status = cvs::status_under(key);
        if status.is_none() && key != "Branch" {
            return None;
        }
        Some(ListHeading { status, entry })
    }
}

/// A blank line, the lists, and `Log:`.
fn opens_group(lines: &[TextLine]) -> bool {
    let [above, first, rest @ ..] = lines else {
        return false;
    };
    if !above.is_blank() || ListHeading::parse(first).is_none() {
        return false;
    }
    let (_, below_lists) = text::split_before(rest, |line| !is_in_list(line));
    below_lists.first().is_some_and(is_log_heading)
}

fn is_in_list(line: &TextLine) -> bool {
    !line.is_blank() && (line.starts_with(' ') || ListHeading::parse(line).is_some())
}

/// `lamp/doc - New directory`
fn read_new_folder(line: &TextLine) -> Option<Record> {
    let path = line.trim().strip_suffix(" - New directory")?;
    Some(Record {
        message: line.trim().into(),
        project: Some(module_of(path).into()),
        files: vec![File::listed(&format!("{path}/"), Status::Added)],
        ..fields::commit(None)
    })
}

fn module_of(path: &str) -> &str {
    fields::before(path, "/")
}

fn read_group(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Record {
    let (lists, rest) = text::split_before(footer::above_list_footer(lines), is_log_heading);
    let (log, table) = text::split_before(text::skip(rest, 1), |line| {
        line.starts_with("Revision  Changes")
    });
    let rows: Vec<RevisionRow> =
        text::file_sections(table, |rest| RevisionRow::parse(rest).is_some())
            .into_iter()
            .filter_map(RevisionRow::parse)
            .collect();
    let module = match rows.first() {
        Some(row) => Some(module_of(row.path)),
        None => folder_in_subject(envelope).map(module_of),
    };

    let mut record = fields::commit(None);
    record.project = module.map(|name| budget.copy(name));
    record.branch = cvs::branch(lists);
    record.message = if table.is_empty() {
        text::prose(footer::above_exact_signature(log))
    } else {
        text::prose(log)
    };

    let mut diff = Diff::default();
    let in_table = budget.files(rows.iter().map(|row| File::listed(row.path, row.status)));
    for row in &rows[..in_table.len()] {
        diff.append(row.read_diff(budget));
    }
    let names = KnownNames::new("", &in_table);
    let mut listed = listed_files(lists, module.unwrap_or_default(), &names, budget);
    listed.extend(in_table);
    listed.extend(cvs::imported_files(log, budget));
    // The lists come first and know more, so a row only adds a file that they leave out.
    let mut seen = HashSet::new();
    listed.retain(|file| seen.insert(file.path.clone()));
    diff.into_record(&mut record, listed);

    let revisions: HashMap<&str, &str> = rows.iter().map(|row| (row.path, row.revision)).collect();
    for file in &mut record.files {
        if let Some(&revision) = revisions.get(file.path.as_str()) {
            file.new_revision = Some(budget.copy(revision));
        }
    }
    record
}

/// The `lamp/src` of `cvs commit: lamp/src lamp.c`.
fn folder_in_subject(envelope: &Envelope) -> Option<&str> {
    let (_, folders_and_names) = envelope.subject().untagged().split_once(':')?;
    folders_and_names.split_whitespace().next()
}

/// One file in the table:
///
/// ```text
/// 1.24      +10 -3     lamp/src/lamp.c
/// 1.1                  lamp/src/lens.c
/// 1.9       +0 -12     lamp/src/wick.c (dead)
/// ```
struct RevisionRow<'l, 'a> {
    revision: &'a str,
    path: &'a str,
    status: Status,
    /// Where the file's diff is, if it is shown.
    below: &'l [TextLine<'a>],
}

impl<'l, 'a> RevisionRow<'l, 'a> {
    fn parse(lines: &'l [TextLine<'a>]) -> Option<Self> {
        let (line, below) = lines.split_first()?;
        let (revision, rest) = line.text.split_once(' ')?;
        if !path::is_cvs_revision(revision) {
            return None;
        }
        let entry = after_changes(rest)?.trim();
        let (path, status) = match entry.rsplit_once(' ') {
            Some((path, "(new)")) => (path, Status::Added),
            Some((path, "(dead)")) => (path, Status::Deleted),
            _ if revision == "1.1" => (entry, Status::Added),
            _ => (entry, Status::Modified),
        };
        // Every path begins with its module.
        if !path.contains('/') {
            return None;
        }
        Some(RevisionRow {
            revision,
            path,
            status,
            below,
        })
    }

    fn read_diff(&self, budget: &Budget) -> Diff {
        let (_, from_index) = text::split_before(self.below, |line| line.starts_with("Index: "));
        if from_index.is_empty()
            && self
                .below
                .iter()
                .any(|line| line.trim() == "<<Binary file>>")
        {
            let mut file = File::new(self.path, self.status);
            file.binary = true;
            return Diff::of_files(budget.files([file]));
        }
        if self.status == Status::Added
            && let Some(content) = bare_content(from_index)
        {
            return Diff::of_files(budget.files([diff::cvs::new_file(self.path, content)]));
        }
        let mut diff = diff::parse(self.below, Style::Cvs, budget);
        // The diff has the bare name or the path on the server.
        if let [file] = &mut diff.files[..]
            && fields::last_component(&file.path) == fields::last_component(self.path)
        {
            file.path = self.path.into();
        }
        diff
    }
}

/// What follows the column of `+10 -3`.
fn after_changes(text: &str) -> Option<&str> {
    if let Some(counts) = text.trim_start().strip_prefix('+')
        && let Some((_added, from_removed)) = counts.split_once(" -")
    {
        return Some(from_removed.trim_start_matches(|c: char| c.is_ascii_digit()));
    }
    text.strip_prefix(NO_CHANGES)
}

/// A first revision is shown as it is, not as a diff:
///
/// ```text
/// Index: lens.c
/// ===================================================================
/// int focus;
/// ```
fn bare_content<'l, 'a>(from_index: &'l [TextLine<'a>]) -> Option<&'l [TextLine<'a>]> {
    let [_index, rule, content @ ..] = from_index else {
        return None;
    };
    let is_diff = content
        .first()
        .is_some_and(|line| line.starts_with("RCS file: "));
    if is_diff || !rule.is_rule('=', 60) {
        return None;
    }
    Some(content)
}

/// Each line has a folder and names in it, or, further to the right, more names:
///
/// ```text
/// Added:       doc      README
///                       lens.png
///              src/light Tag: STABLE lens.c
/// ```
fn listed_files(
    lines: &[TextLine],
    module: &str,
    known: &KnownNames,
    budget: &Budget,
) -> Vec<File> {
    let mut files = Vec::new();
    let mut status = None;
    let mut folder = String::new();
    let mut folder_column = None;
    for line in lines {
        if budget.is_spent() {
            break;
        }
        let mut entry = line.text;
        if let Some(heading) = ListHeading::parse(line) {
            // Some hooks repeat the heading in front of further names.
            if heading.status != status {
                folder_column = None;
            }
            status = heading.status;
            entry = heading.entry;
        }
        let column = line.len() - entry.trim_start().len();
        // FreeBSD ends a heading with `(Branch: RELENG_7)`.
        let mut words = entry
            .split_whitespace()
            .take_while(|word| *word != "(Branch:");
        if folder_column.is_none_or(|folder_column| column <= folder_column)
            && let Some(word) = words.next()
        {
            folder = cvs::join(module, word);
            folder_column = Some(column);
        }
        let Some(status) = status else {
            continue;
        };
        let mut names = Vec::new();
        while let Some(word) = words.next()
            && budget.charge(size_of::<&str>())
        {
            // CVS's `Tag: NAME` and `No tag` lines end up among the names.
            if word == "Tag:" || word == "No" {
                words.next();
            } else {
                names.push(word);
            }
        }
        files.extend(known.files(&folder, &names, status, budget));
    }
    files
}
