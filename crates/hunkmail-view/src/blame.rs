//! A recovered file's lines as JSON, and the words for those that no mail shows.
//!
//! As in [`json`](crate::json), the fields are a contract.

use std::borrow::Cow;

use hunkmail_facts::people::Mailmap;
use hunkmail_recover::{BlameOrigin, Certainty, Passage, RecoveredFile, RecoveredLine};
use serde::Serialize;

/// One line of a file, or one gap in it.
#[derive(Serialize)]
pub struct PassageJson<'a> {
    line: u64,
    lines: Option<u64>,
    text: Option<Cow<'a, str>>,
    id: Option<String>,
    revision: Option<String>,
    path: Option<&'a str>,
    author_name: Option<&'a str>,
    author_email: Option<&'a str>,
    date: Option<String>,
    title: Option<&'a str>,
    older_than_mail: bool,
    masked: bool,
    certainty: &'static str,
}

impl<'a> PassageJson<'a> {
    /// The passage must be one of the file's.
    pub fn new(file: &'a RecoveredFile, passage: &Passage, mailmap: &'a Mailmap) -> Self {
        let (number, count, line) = match passage {
            Passage::Line(line) => (line.number, Some(1), Some(line)),
            Passage::Gap { first, count } => (*first, *count, None),
        };
        let origin = line.map(|line| line.origin);
        let change = match origin {
            Some(BlameOrigin::Commit(position)) => file.changes.get(position),
            _ => None,
        };
        let record = change.map(|change| &change.record);
        let indexed = change.filter(|change| change.is_indexed);
        PassageJson {
            line: number,
            lines: count,
            text: line.map(|line| text(file, line)),
            id: indexed.map(|change| change.record.id.to_string()),
            revision: record.and_then(|record| Some(record.revision.as_ref()?.to_string())),
            path: change.map(|change| change.path.as_str()),
            author_name: record.and_then(|record| mailmap.name(&record.author)),
            author_email: record.and_then(|record| mailmap.address(&record.author)),
            date: record.and_then(|record| Some(record.date?.to_string())),
            title: record.and_then(|record| record.title.as_deref()),
            older_than_mail: origin == Some(BlameOrigin::OlderThanMail),
            masked: line.is_some_and(|line| line.is_masked),
            certainty: match file.certainty {
                Certainty::Known => "known",
                Certainty::Unproven(_) => "unproven",
                Certainty::Unknown(_) => "unknown",
            },
        }
    }
}

/// The line without its end. Bytes that are not UTF-8 show as U+FFFD.
pub fn text<'a>(file: &'a RecoveredFile, line: &RecoveredLine) -> Cow<'a, str> {
    let bytes = &file.bytes[line.bytes.clone()];
    let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    String::from_utf8_lossy(bytes.strip_suffix(b"\r").unwrap_or(bytes))
}

/// What stands in the place of lines that no mail shows.
pub fn gap(count: Option<u64>) -> String {
    match count {
        Some(count) => format!("[... {} ...]", hunkmail_words::count(count, "unknown line")),
        None => "[... any further lines are unknown ...]".into(),
    }
}

/// The file's bytes, with a line in the place of each gap.
pub fn with_gaps_marked(file: &RecoveredFile) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(file.bytes.len());
    for passage in &file.passages {
        match passage {
            Passage::Line(line) => bytes.extend(&file.bytes[line.bytes.clone()]),
            Passage::Gap { count, .. } => bytes.extend(format!("{}\n", gap(*count)).bytes()),
        }
    }
    bytes
}
