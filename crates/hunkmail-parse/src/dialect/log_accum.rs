//! The log_accum of Apache's and FreeBSD's CVS years, and the hooks derived from it: login and
//! time, columns of folders and names, `Log:`, and a table of revisions with each diff below its row.

use super::{common, cvs};
use crate::diff::{self, Diff, Style};
use crate::mail::{Envelope, footer};
use crate::text::{self, Line};
use crate::{Date, File, Person, Record, Status};

const INDENT: &str = "  ";
/// The width of the table's `Changes` column, which is blank for a new file.
const CHANGES_WIDTH: usize = 12;

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let (login, date) = read_stamp(lines)?;
    let lines = unindented(lines);
    // Folders that were committed together but with different logs follow each other.
    let groups = text::sections(&lines, opens_group)
        .into_iter()
        .map(|group| read_group(envelope, &group[1..]));
    let new_folder = lines.iter().take(4).find_map(read_new_folder);
    let mut records: Vec<_> = groups
        .chain(new_folder)
        .chain(read_import(envelope, &lines))
        .collect();
    for record in &mut records {
        record.author = Person::from_login(login, &envelope.from);
        record.date = Some(date.with_zone_implied_by(envelope.sent()));
        record.committed = record.date;
    }
    common::number_commits(records.iter_mut());
    Some(records)
}

fn read_stamp<'a>(lines: &[Line<'a>]) -> Option<(&'a str, Date)> {
    let (login, when) = match lines[0].value("User") {
        Some(login) => (login, lines.get(1)?.value("Date")?),
        None => lines[0].text.trim().split_once(' ')?,
    };
    let (year, rest) = when.trim().split_once(['/', '-'])?;
    // The year comes first however short it is, and may count from 1900.
    let year = match year.parse::<u16>().ok()? {
        year @ 0..70 => year + 2000,
        year @ 70..200 => year + 1900,
        year => year,
    };
    Some((
        login,
        Date::parse(&format!("{year}-{}", rest.replacen('/', "-", 1)))?,
    ))
}

/// The hook indents all that it writes. Its stamp becomes the blank line above the first group.
fn unindented<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let body = text::skip(
        lines,
        if lines[0].value("User").is_some() {
            2
        } else {
            1
        },
    );
    let has_indented_diff = body.iter().any(|line| line.starts_with("  Index: "));
    let (indented, rest) = text::split_before(body, |line| {
        !has_indented_diff && !line.is_blank() && !line.starts_with(INDENT)
    });
    let is_indented = body
        .iter()
        .find(|line| is_log_heading(line))
        .is_some_and(|line| line.starts_with(INDENT));
    let strip = |line: &Line<'a>| {
        if is_indented && line.starts_with(INDENT) {
            line.skip(INDENT.len())
        } else {
            *line
        }
    };
    [Line::new("")]
        .into_iter()
        .chain(indented.iter().map(strip))
        .chain(rest.iter().copied())
        .collect()
}

fn is_log_heading(line: &Line) -> bool {
    line.trim() == "Log:"
}

fn is_list_heading(line: &Line) -> bool {
    line.split_once(':')
        .is_some_and(|(key, _)| key == "Branch" || cvs::status_under(key).is_some())
}

/// A blank line, the lists, and `Log:`.
fn opens_group(lines: &[Line]) -> bool {
    let [above, first, rest @ ..] = lines else {
        return false;
    };
    let is_in_list =
        |line: &&Line| !line.is_blank() && (line.starts_with(' ') || is_list_heading(line));
    above.is_blank()
        && is_list_heading(first)
        && rest
            .iter()
            .find(|line| !is_in_list(line))
            .is_some_and(is_log_heading)
}

fn read_new_folder(line: &Line) -> Option<Record> {
    let path = line.trim().strip_suffix(" - New directory")?;
    Some(Record {
        message: line.trim().into(),
        project: path.split('/').next().map(String::from),
        files: vec![File::listed(&format!("{path}/"), Status::Added)],
        ..common::commit(None)
    })
}

/// An import has no lists above its log.
fn read_import(envelope: &Envelope, lines: &[Line]) -> Option<Record> {
    let group = text::skip_blank(lines);
    is_log_heading(group.first()?).then(|| read_group(envelope, group))
}

fn read_group(envelope: &Envelope, lines: &[Line]) -> Record {
    let (lists, rest) = text::split_before(footer::above_list_footer(lines), is_log_heading);
    let (log, table) = text::split_before(text::skip(rest, 1), |line| {
        line.starts_with("Revision  Changes")
    });
    let mut record = common::commit(None);
    record.message = text::prose(if table.is_empty() {
        footer::above_signature(log)
    } else {
        log
    });

    let sections = text::sections(table, |lines| Row::of(&lines[0]).is_some());
    let rows: Vec<_> = sections
        .iter()
        .filter_map(|section| Some((Row::of(&section[0])?, &section[1..])))
        .collect();
    let in_subject = || {
        envelope
            .subject()
            .untagged()
            .split_once(':')?
            .1
            .split_whitespace()
            .next()
    };
    let module = rows
        .first()
        .map(|(row, _)| row.path)
        .or_else(in_subject)
        .and_then(|path| path.split('/').next());
    record.project = module.map(String::from);

    let mut whole = Diff::default();
    rows.iter()
        .for_each(|(row, below)| whole.append(row.read_diff(below)));
    let mut listed = listed_files(lists, module.unwrap_or_default());
    listed.extend(
        rows.iter()
            .map(|(row, _)| File::listed(row.path, row.status)),
    );
    listed.extend(cvs::imported_files(log));
    // The lists come first and know more, so a row only adds a file that they leave out.
    let mut seen = std::collections::HashSet::new();
    listed.retain(|file| seen.insert(file.path.clone()));
    whole.into_record(&mut record, listed);
    record
}

/// `1.24      +10 -3     lamp/src/lamp.c`
struct Row<'a> {
    path: &'a str,
    status: Status,
}

impl<'a> Row<'a> {
    fn of(line: &Line<'a>) -> Option<Row<'a>> {
        let (revision, rest) = line.text.split_once(' ')?;
        if !revision.contains('.')
            || !revision
                .split('.')
                .all(|number| number.parse::<u32>().is_ok())
        {
            return None;
        }
        let path = match rest
            .trim_start()
            .strip_prefix('+')
            .and_then(|changes| changes.split_once(" -"))
        {
            Some((_, rest)) => rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim(),
            None => rest.strip_prefix(&" ".repeat(CHANGES_WIDTH - 1))?.trim(),
        };
        let (path, status) = match path.rsplit_once(' ') {
            Some((path, "(new)")) => (path, Status::Added),
            Some((path, "(dead)")) => (path, Status::Deleted),
            _ => (
                path,
                if revision == "1.1" {
                    Status::Added
                } else {
                    Status::Modified
                },
            ),
        };
        path.contains('/').then_some(Row { path, status })
    }

    fn read_diff(&self, lines: &[Line]) -> Diff {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        let (above, from_index) = text::split_before(lines, |line| line.starts_with("Index: "));
        let only = |file| Diff {
            files: vec![file],
            ..Diff::default()
        };
        match from_index {
            [] if above.iter().any(|line| line.trim() == "<<Binary file>>") => only(File {
                binary: true,
                ..File::new(self.path, self.status)
            }),
            // A first revision is shown as it is, not as a diff.
            [_, rule, content @ ..]
                if self.status == Status::Added
                    && rule.is_rule('=', 60)
                    && !content
                        .first()
                        .is_some_and(|line| line.starts_with("RCS file: ")) =>
            {
                only(diff::new_cvs_file(self.path, content))
            }
            _ => {
                let mut diff = diff::parse(lines, Style::Cvs);
                if let [file] = &mut diff.files[..]
                    && file.path.rsplit('/').next() == Some(name)
                {
                    file.path = self.path.into();
                }
                diff
            }
        }
    }
}

/// Each line has a folder and names in it, or, further to the right, more names.
fn listed_files(lines: &[Line], module: &str) -> Vec<File> {
    let mut files = Vec::new();
    let (mut status, mut folder, mut folder_column) = (None, String::new(), usize::MAX);
    for line in lines {
        let mut entry = line.text;
        if let Some((key, rest)) = line.text.split_once(':').filter(|_| is_list_heading(line)) {
            let heading_status = cvs::status_under(key);
            // Some hooks repeat the heading in front of further names.
            if status != heading_status {
                folder_column = usize::MAX;
            }
            (status, entry) = (heading_status, rest);
        }
        let column = line.len() - entry.trim_start().len();
        let mut words = entry
            .split_whitespace()
            .take_while(|word| *word != "(Branch:");
        if column <= folder_column
            && let Some(inner) = words.next()
        {
            (folder, folder_column) = (cvs::join(module, inner), column);
        }
        while let (Some(word), Some(status)) = (words.next(), status) {
            match word {
                // CVS's `Tag: NAME` and `No tag` lines end up among the names.
                "Tag:" | "No" => _ = words.next(),
                name => files.push(File::listed(&cvs::join(&folder, name), status)),
            }
        }
    }
    files
}
