//! What makes two records the same: the fields that go into an id.
//!
//! Copies of one mail must share an id whichever list or archive they came through, and different
//! mails that share a Message-ID must not.

use crate::mail::footer;
use crate::record::{Hunk, Id, Kind, Record};

/// Names a record that is fresh from its dialect.
pub fn assign_id(record: &mut Record) {
    record.id = id(record);
    // The mark is not stored, and a stored record must equal the one that was read.
    for file in &mut record.files {
        file.is_listed_half = false;
    }
}

fn id(record: &Record) -> Id {
    let revision = record.revision.as_ref().map(ToString::to_string);
    let mut fields = IdFields::new();
    fields.push(record.message_id.as_deref().unwrap_or_default());
    fields.push(revision.unwrap_or_default());
    fields.push(record.title.as_deref().unwrap_or_default());
    if record.message_id.is_none() {
        let timestamp = record.date.map_or(0, |date| date.timestamp());
        fields.push(record.author.to_string());
        fields.push(timestamp.to_be_bytes());
        // Each update of a pull request has its earlier commits again.
        if record.is_from_review_tool() {
            fields.push(record.sent.map_or(0, |sent| sent.timestamp()).to_be_bytes());
            fields.push(record.series.map_or(0, |series| series.total).to_be_bytes());
        }
    }
    // A saved log of the same commit may lack its committer and its parents.
    if record.is_from_repository() {
        fields.push(&record.dialect);
    }
    if record.kind == Kind::Mail {
        // Each list appends its own footer, and archives change white space.
        for word in footer::without_footer(&record.message).split_whitespace() {
            fields.push(word);
        }
    }
    for file in record.files.iter().filter(|file| !file.is_listed_half) {
        fields.push(&file.path);
        fields.push(file.binary_patch.as_deref().unwrap_or_default());
        for hunk in &file.hunks {
            fields.push_changed_lines(hunk);
        }
    }
    fields.into_id()
}

/// Collects fields for one hash.
struct IdFields {
    bytes: Vec<u8>,
}

impl IdFields {
    /// Never part of UTF-8.
    const END: u8 = 0xff;

    fn new() -> IdFields {
        IdFields {
            bytes: Vec::with_capacity(8 << 10),
        }
    }

    fn push(&mut self, field: impl AsRef<[u8]>) {
        self.bytes.extend(field.as_ref());
        self.bytes.push(IdFields::END);
    }

    fn push_changed_lines(&mut self, hunk: &Hunk) {
        let text = hunk.text.as_bytes();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text) {
            if matches!(text[start], b'+' | b'-') {
                self.push(&text[start..end]);
            }
            start = end + 1;
        }
    }

    /// The hash is cryptographic, so that nobody can write a mail that hides another by sharing
    /// its id.
    fn into_id(self) -> Id {
        let mut first_bytes = [0; 8];
        first_bytes.copy_from_slice(&blake3::hash(&self.bytes).as_bytes()[..8]);
        Id(u64::from_be_bytes(first_bytes))
    }
}
