//! KDE's hooks. All have a sentence, the message, a row for each file, and the diff if it is small.
//!
//! ```text
//! Git commit 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e by Chen Wei, on behalf of Ada Lind.
//! Committed on 03/06/2024 at 07:00.
//! Pushed by chen into branch 'main'.
//!
//! Turn more slowly
//!
//! M  +1    -1    src/lamp.c
//!
//! https://example.org/lamp/1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//!
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```
//!
//! Before git, the sentence was `SVN commit 42 by ada:` or `CVS commit by ada:`. The rows have
//! names within one folder, and a file's diff has one line of header:
//!
//! ```text
//!  M  +1 -1      lamp.c
//!
//! --- trunk/src/lamp.c #41:42
//! @@ -1,3 +1,3 @@
//! ```

use super::common::fields;
use crate::budget::Budget;
use crate::diff::{self, Diff, Style};
use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::{File, Record, Revision, Status, Warning};
use crate::text::{self, TextLine};

/// What stands between the letter and the name in a row without counts, at the least.
const COUNTS_LEFT_BLANK: &str = "     ";

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let (system, sentence) = lines[0].trim_end().split_at_checked("Git commit ".len())?;
    let record = match system {
        "Git commit " => read_git(envelope, sentence, lines, budget)?,
        "SVN commit " | "CVS commit " => read_before_git(envelope, sentence, &lines[1..], budget)?,
        _ => return None,
    };
    if envelope.subject().is_reply {
        return None;
    }
    Some(vec![record])
}

fn read_git(
    envelope: &Envelope,
    sentence: &str,
    lines: &[TextLine],
    budget: &Budget,
) -> Option<Record> {
    let (hash, names) = sentence.split_once(" by ")?;
    let (header, rest) = text::paragraph(lines);
    let pushed = header.iter().find_map(|line| line.after("Pushed by "))?;
    let mut record = fields::commit(Some(Revision::hash(hash)?));

    let names = names.strip_suffix('.').unwrap_or(names);
    let (committer, author) = names.split_once(" on behalf of ").unwrap_or((names, names));
    record.committer = person(envelope, committer.trim_end_matches(','));
    record.author = person(envelope, author);
    if let Some(when) = header.iter().find_map(|line| line.after("Committed on ")) {
        record.committed = parse_date(when);
        record.date = record.committed;
        if record.date.is_none() {
            record.warn(Warning::BadDate);
        }
    }
    if let Some((_pusher, branch)) = pushed.split_once(" into branch ") {
        record.branch = fields::branch(branch.trim_end_matches('.'));
    }
    record.project = project(envelope, record.branch.as_deref());

    let is_link = |line: &TextLine| line.starts_with("http") && line.ends_with(hash);
    let (above_link, from_link) = text::split_before(footer::above_list_footer(rest), is_link);
    let (message, rows) = above_link.split_at(rows_start(above_link));
    record.message = text::prose(message);
    record.url = from_link.first().and_then(|line| fields::web_address(line));
    let diff = diff::parse(&rest[message.len()..], Style::Plain, budget);
    let listed = budget.files(rows.iter().map_while(listed_file));
    diff.into_record(&mut record, listed);
    Some(record)
}

/// The text has only names. The committer's address is in `Reply-To`, or before that in `From`.
fn person(envelope: &Envelope, name: &str) -> Person {
    let reply_to = Person::parse(&envelope.traces.reply_to);
    for known in [&reply_to, &envelope.from] {
        if known.name.as_deref() == Some(name) && known.local_part() != Some("null") {
            return known.clone();
        }
    }
    Person::parse(name)
}

/// `03/06/2024 at 07:00.`, by the server's clock. The year once had two digits.
fn parse_date(text: &str) -> Option<Date> {
    let (date, time) = text.trim_end_matches(['.', ' ']).split_once(" at ")?;
    let (day, rest) = date.split_once('/')?;
    let (month, year) = rest.split_once('/')?;
    let century = if year.len() == 2 { "20" } else { "" };
    Date::parse(&format!("{century}{year}-{month}-{day} {time}"))
}

/// The `lamp` of `[harbour/lamp]`, or of `[harbour/lamp/winter]` for the branch `winter`.
fn project(envelope: &Envelope, branch: Option<&str>) -> Option<String> {
    let tag = envelope.subject().tags().next_back()?;
    if envelope.list.as_deref() == Some(&tag.to_lowercase()) {
        return None;
    }
    let without_branch = branch.and_then(|branch| tag.strip_suffix(branch)?.strip_suffix('/'));
    Some(fields::last_component(without_branch.unwrap_or(tag)).into())
}

/// The sentence is `42 by ada:`, or `by ada:`.
fn read_before_git(
    envelope: &Envelope,
    sentence: &str,
    lines: &[TextLine],
    budget: &Budget,
) -> Option<Record> {
    let (number, login) = sentence.strip_suffix(':')?.split_once("by ")?;
    if login.is_empty() || login.contains(' ') {
        return None;
    }
    let mut record = fields::commit(None);
    if !number.is_empty() {
        let number = number.trim_end().parse().ok()?;
        record.revision = Some(Revision::Number(number));
        record.svn_revision = Some(number);
    }
    record.author = Person::from_login(login, &envelope.from);
    record.date = envelope.sent();
    record.committed = envelope.sent();

    let diff_start = (0..lines.len()).find(|&at| KdeFileHeader::parse(&lines[at..]).is_some());
    let (summary, changes) = lines.split_at(diff_start.unwrap_or(lines.len()));
    let summary = footer::above_list_footer(summary);
    let (message, rows) = summary.split_at(rows_start(summary));
    let mut diff = Diff::default();
    for section in text::file_sections(changes, |rest| KdeFileHeader::parse(rest).is_some()) {
        diff.append(read_file(section, budget)?);
    }
    if changes.is_empty() {
        diff = diff::parse(lines, Style::Plain, budget);
    }
    record.message = text::prose(text::first(message, diff_start.unwrap_or(diff.start)));
    let mut listed = budget.files(rows.iter().map_while(listed_file));
    put_in_folder(&mut listed, &diff.files, budget);
    diff.into_record(&mut record, listed);
    Some(record)
}

/// `--- trunk/src/lamp.c #41:42`, with CVS's or Subversion's revisions, above a hunk.
struct KdeFileHeader<'a> {
    path: &'a str,
    old: &'a str,
    new: &'a str,
}

impl<'a> KdeFileHeader<'a> {
    fn parse(lines: &[TextLine<'a>]) -> Option<Self> {
        let (path, revisions) = lines[0].after("--- ")?.rsplit_once(" #")?;
        let (old, new) = revisions.trim_end().split_once(':')?;
        if !lines.get(1)?.starts_with("@@ -") {
            return None;
        }
        let path = path.trim_end();
        Some(KdeFileHeader { path, old, new })
    }
}

fn read_file(lines: &[TextLine], budget: &Budget) -> Option<Diff> {
    let header = KdeFileHeader::parse(lines)?;
    let mut with_usual_header = vec![TextLine::new("--- file"), TextLine::new("+++ file")];
    with_usual_header.extend_from_slice(&lines[1..]);
    let mut diff = diff::parse(&with_usual_header, Style::Plain, budget);
    let file = diff.files.first_mut()?;
    file.path = header.path.into();
    if diff::path::is_cvs_revision(header.new) {
        file.old_revision = Some(header.old.into());
        file.new_revision = Some(header.new.into());
    }
    Some(diff)
}

/// The rows leave out the folder that all files share. A file that has a diff shows it.
fn put_in_folder(listed: &mut [File], shown: &[File], budget: &Budget) {
    let Some(first_shown) = shown.first() else {
        return;
    };
    let folder = listed
        .iter()
        .filter_map(|file| first_shown.path.strip_suffix(&file.path))
        .filter(|folder| folder.is_empty() || folder.ends_with('/'))
        .min_by_key(|folder| folder.len());
    let folder = folder.unwrap_or_default();
    for file in listed {
        file.path.insert_str(0, &budget.copy(folder));
    }
}

/// The rows are the last paragraph that opens with one, since a message may quote such rows.
fn rows_start(lines: &[TextLine]) -> usize {
    let (lines, _) = text::split_before(lines, |line| line.starts_with("diff --"));
    (1..lines.len())
        .rfind(|&at| lines[at - 1].is_blank() && listed_file(&lines[at]).is_some())
        .unwrap_or(lines.len())
}

/// ```text
/// R  +1    -1    src/lens.c [from: src/wick.c - 95% similarity]
/// A  +-    --    doc/lens.png
/// A  +9    -0    src/horn.c     [License: GPL (v2+)]
///   M +1 -1      lamp.c   1.6
///  D             bell.c
/// ```
fn listed_file(line: &TextLine) -> Option<File> {
    let (letters, rest) = line.text.trim().split_once(' ')?;
    let status = match letters {
        "A" | "AM" => Status::Added,
        "D" => Status::Deleted,
        "M" | "MM" | "_M" | "T" | "R" | "C" => Status::Modified,
        _ => return None,
    };
    let entry = match after_counts(rest) {
        Some(entry) => entry,
        None => rest.strip_prefix(COUNTS_LEFT_BLANK)?.trim_start(),
    };
    let name = fields::before(fields::before(entry, "   "), " [");
    let mut file = match name.strip_suffix(" (directory)") {
        Some(folder) => File::listed(&format!("{folder}/"), status),
        None => File::listed(name, status),
    };
    file.binary = rest.trim_start().starts_with("+- ");
    if let Some((_, remark)) = entry.split_once(" [from: ")
        && let Some((origin, _similarity)) =
            fields::before(remark, "% similarity").rsplit_once(" - ")
    {
        file.old_path = Some(origin.into());
        file.status = match letters {
            "C" => Status::Copied,
            _ => Status::Renamed,
        };
    }
    Some(file)
}

/// What follows `+1 -1`. git counts a binary file's lines as `-`.
fn after_counts(text: &str) -> Option<&str> {
    let is_count = |count: &str| count == "-" || count.parse::<u32>().is_ok();
    let (added, rest) = text.trim_start().strip_prefix('+')?.split_once(' ')?;
    let (removed, entry) = rest.trim_start().strip_prefix('-')?.split_once(' ')?;
    (is_count(added) && is_count(removed)).then(|| entry.trim_start())
}
