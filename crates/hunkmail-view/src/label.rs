//! Short descriptions of records and files.

use hunkmail_parse::{Date, File, Kind, Record, Revision, Status};
use hunkmail_query::Side;

/// The title, or the subject in its place.
pub fn title(record: &Record) -> &str {
    record
        .title
        .as_deref()
        .or(record.subject.as_deref())
        .unwrap_or("(no title)")
}

/// The author's shortest name.
pub fn author(record: &Record) -> &str {
    record.author.label().unwrap_or("(unknown)")
}

/// The day of the author's date, on the author's clock.
pub fn day(record: &Record) -> String {
    record.date.map_or("(no date)".into(), |date| {
        date.to_string().chars().take(10).collect()
    })
}

/// A date for people: `2024-06-03 09:05:07 +02:00`.
pub fn moment(date: Date) -> String {
    let text = date.to_string().replace('T', " ");
    text.split_at_checked(19)
        .map_or(text.clone(), |(clock, zone)| {
            format!("{clock} {zone}").trim_end().into()
        })
}

/// `r303052`, or a hash cut to `digits`.
pub fn revision(record: &Record, digits: usize) -> Option<String> {
    match &record.revision {
        Some(Revision::Number(number)) => Some(format!("r{number}")),
        Some(hash) => Some(hash.to_string().chars().take(digits).collect()),
        None => record.svn_revision.map(|number| format!("r{number}")),
    }
}

/// What the record is: `polly r303052`, `patch v2 3/7`, `mail`.
pub fn nature(record: &Record) -> String {
    let mut words = Vec::new();
    if record.kind == Kind::Commit {
        words.extend(record.project.clone());
        words.push(revision(record, 12).unwrap_or("commit".into()));
    } else {
        let series = record
            .series
            .filter(|series| record.kind == Kind::Patch || series.number == 0);
        words.push(
            if series.is_some_and(|series| series.number == 0) {
                "cover"
            } else {
                record.kind.name()
            }
            .into(),
        );
        words.extend(
            series
                .filter(|series| series.version > 1)
                .map(|series| format!("v{}", series.version)),
        );
        words.extend(
            series
                .filter(|series| series.total > 1)
                .map(|series| format!("{}/{}", series.number, series.total)),
        );
    }
    words.join(" ")
}

/// What there is to say about a file besides its lines.
pub fn file_remarks(file: &File) -> Vec<String> {
    let mut remarks = Vec::new();
    match &file.old_path {
        Some(old) => remarks.push(format!("{} from {old}", file.status.name())),
        None if file.status != Status::Modified => remarks.push(file.status.name().into()),
        None => {}
    }
    let modes = file
        .old_mode
        .zip(file.new_mode)
        .filter(|(old, new)| old != new);
    remarks.extend(modes.map(|(old, new)| format!("mode {old:o} to {new:o}")));
    let flags = [
        (file.directory, "directory"),
        (file.binary, "binary"),
        (file.properties.is_some(), "properties changed"),
        (file.combined, "merge, against the first parent"),
        (
            file.incomplete && file.hunks.is_empty(),
            "diff not in the mail",
        ),
        (file.incomplete && !file.hunks.is_empty(), "incomplete"),
        (file.reconstructed, "reconstructed"),
    ];
    remarks.extend(
        flags
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, remark)| remark.into()),
    );
    remarks
}

/// `1 file` or `2 files`.
pub fn count(number: impl ToString, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// git's last line of a diffstat.
pub fn totals(record: &Record) -> String {
    let (added, removed) = record.line_counts();
    format!(
        "{} changed, {}(+), {}(-)",
        count(record.files.len(), "file"),
        count(added, "insertion"),
        count(removed, "deletion")
    )
}

/// `v2: 3 patches with a cover letter, missing 2/3`.
pub fn posting(posting: &hunkmail_history::Posting) -> String {
    const MAX_NAMED: usize = 20;
    let missing = posting.missing();
    let named: Vec<_> = missing
        .iter()
        .take(MAX_NAMED)
        .map(|number| format!("{number}/{}", posting.total))
        .collect();
    let state = match missing.len() {
        0 => "complete".into(),
        1..=MAX_NAMED => format!("missing {}", named.join(", ")),
        all => format!("missing {} and {} more", named.join(", "), all - MAX_NAMED),
    };
    let noun = if posting.total == 1 {
        "patch"
    } else {
        "patches"
    };
    let cover = if posting.parts.contains_key(&0) {
        " with a cover letter"
    } else {
        ""
    };
    format!(
        "v{}: {} {noun}{cover}, {state}",
        posting.version, posting.total
    )
}

/// What stands before a matching line, as in a diff.
pub fn marker(side: Side) -> char {
    match side {
        Side::Added => '+',
        Side::Removed => '-',
        Side::Function => '@',
        Side::Context | Side::Message => ' ',
    }
}
