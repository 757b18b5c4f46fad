//! Steps that several dialects share.

use crate::diff::{self, Style, stat};
use crate::text::{self, Line};
use crate::{Date, Kind, Person, Record, Revision, Warning};

pub fn commit(revision: Option<Revision>) -> Record {
    Record {
        kind: Kind::Commit,
        revision,
        ..Record::default()
    }
}

/// Reads a date, and flags the record if there is one that cannot be read.
pub fn date(record: &mut Record, text: Option<&str>) -> Option<Date> {
    let date = Date::parse(text?);
    if date.is_none() {
        record.warn(Warning::BadDate);
    }
    date
}

/// Author, committer, their dates and the parents, under any of the names that git's tools use.
pub fn read_people(record: &mut Record, header: &[Line]) {
    let any = |keys: &[&str]| keys.iter().find_map(|key| text::field(header, key));
    record.author = any(&["Author"]).map(Person::parse).unwrap_or_default();
    let committer = any(&["Committer"]).or(any(&["Commit"]).filter(|value| value.contains('<')));
    record.committer = committer.map(Person::parse).unwrap_or_default();
    record.date = date(record, any(&["AuthorDate", "Authored", "Date"]));
    record.committed = date(record, any(&["CommitterDate", "CommitDate", "Committed"]));
    let parents = any(&["Parents", "Parent", "Merge"])
        .unwrap_or_default()
        .split([' ', ',']);
    record.parents = parents
        .filter_map(Revision::hash)
        .map(|hash| hash.to_string())
        .collect();
}

/// The text of a patch, cut into its three parts.
pub struct PatchText<'l, 'a> {
    pub message: &'l [Line<'a>],
    /// From `---` to the diff.
    pub remarks: &'l [Line<'a>],
    pub diff: diff::Diff,
}

impl<'l, 'a> PatchText<'l, 'a> {
    pub fn split(lines: &'l [Line<'a>]) -> Self {
        let is_cut = |line: &Line| line.trim_end() == "---";
        // A diff above the diffstat is an example in the message, or the change since the last version.
        let stat = lines
            .iter()
            .position(|line| stat::totals(line).is_some())
            .filter(|at| lines[..*at].iter().any(is_cut));
        let below_stat = stat
            .map(|at| (at, diff::parse(&lines[at..], Style::Plain)))
            .filter(|(_, diff)| !diff.files.is_empty());
        let (offset, diff) = below_stat.unwrap_or_else(|| (0, diff::parse(lines, Style::Plain)));
        let above = &lines[..offset + diff.start];
        let (message, remarks) = above.split_at(
            above
                .iter()
                .position(is_cut)
                .into_iter()
                .chain(stat::start(above))
                .min()
                .unwrap_or(above.len()),
        );
        PatchText {
            message,
            remarks,
            diff,
        }
    }

    /// Moves the remarks and the diff into the record. A commit's diffstat stands in for a missing diff.
    pub fn finish(self, record: &mut Record) {
        let is_remark = |line: &&Line| !stat::is_stat_line(line) && !line.is_rule('-', 3);
        record.add_note(&text::join(
            crate::mail::footer::above_signature(self.remarks)
                .iter()
                .filter(is_remark)
                .map(|line| line.text),
        ));
        let listed = if record.kind == Kind::Commit {
            stat::listed_files(self.remarks, &self.diff.files)
        } else {
            Vec::new()
        };
        self.diff.into_record(record, listed);
    }
}

/// A message that runs down to `---`, then a diffstat and a diff.
pub fn read_message_and_diff(record: &mut Record, lines: &[Line]) {
    let patch = PatchText::split(lines);
    let is_indented = patch
        .message
        .iter()
        .all(|line| line.is_blank() || line.starts_with("    "));
    record.message = text::unindent(patch.message, if is_indented { "    " } else { "" });
    patch.finish(record);
}

/// A diff with its diffstat above it, and no message.
pub fn read_stat_and_diff(record: &mut Record, lines: &[Line]) {
    let diff = diff::parse(lines, Style::Plain);
    let listed = stat::listed_files(&lines[..diff.start], &diff.files);
    diff.into_record(record, listed);
}

/// Numbers the commits of one mail, which lists them from the oldest on.
pub fn number_commits<'a>(records: impl ExactSizeIterator<Item = &'a mut Record>) {
    if records.len() > 1 {
        records
            .zip(1..)
            .for_each(|(record, position)| record.push_position = Some(position));
    }
}

/// The place in a push, from `02/05:` or `[2/5]` in the subject.
pub fn push_position(subject: Option<&str>) -> Option<u32> {
    subject?.split_whitespace().take(5).find_map(|word| {
        let (position, total) = word.trim_matches(['[', ']', ':']).split_once('/')?;
        total.parse::<u32>().and(position.parse()).ok()
    })
}

pub fn web_address(text: Option<&str>) -> Option<String> {
    text.map(str::trim)
        .filter(|url| url.starts_with("https://") || url.starts_with("http://"))
        .map(String::from)
}
