//! What makes two records the same: the id, the key that pairs a web page with its mail,
//! and git's patch id.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use crate::{File, Kind, Record};

/// A record's name: 64 bits of a hash of its content, shown as 16 hexadecimal digits.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Id(pub u64);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Collects fields for one hash. The hash is cryptographic, so that nobody can write a mail
/// that hides another by sharing its id.
struct Fields(Vec<u8>);

impl Fields {
    fn new() -> Fields {
        Fields(Vec::with_capacity(8 << 10))
    }

    fn push(&mut self, field: impl AsRef<[u8]>) {
        self.0.extend(field.as_ref());
        // Never part of UTF-8.
        self.0.push(0xff);
    }

    fn hash(&self) -> u64 {
        blake3::hash(&self.0)
            .as_bytes()
            .first_chunk()
            .map_or(0, |bytes| u64::from_be_bytes(*bytes))
    }
}

pub fn id(record: &Record) -> Id {
    let mut fields = Fields::new();
    fields.push(record.message_id.as_deref().unwrap_or_default());
    fields.push(
        record
            .revision
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default(),
    );
    fields.push(record.title.as_deref().unwrap_or_default());
    if record.message_id.is_none() {
        fields.push(record.author.to_string());
        fields.push(record.date.map_or(0, |date| date.timestamp()).to_be_bytes());
    }
    if record.kind == Kind::Mail {
        let text = crate::mail::footer::without_footer(&record.message);
        text.split_whitespace().for_each(|word| fields.push(word));
    }
    for file in &record.files {
        fields.push(&file.path);
        fields.push(file.binary_patch.as_deref().unwrap_or_default());
        for hunk in &file.hunks {
            let mut start = 0;
            let lines = memchr::memchr_iter(b'\n', hunk.text.as_bytes())
                .map(|end| &hunk.text[std::mem::replace(&mut start, end + 1)..end]);
            lines
                .filter(|line| line.starts_with(['+', '-']))
                .for_each(|line| fields.push(line));
        }
    }
    Id(fields.hash())
}

impl Record {
    /// What `git patch-id --stable` prints for the change.
    ///
    /// `None` without files, and where a file's diff is incomplete or a merge's combined diff.
    pub fn patch_id(&self) -> Option<String> {
        patch_id(self)
    }
}

fn patch_id(record: &Record) -> Option<String> {
    let whole = |file: &File| !file.incomplete && !file.combined;
    if record.files.is_empty() || !record.files.iter().all(whole) {
        return None;
    }
    let mut sum = [0u8; 20];
    let mut text = Vec::with_capacity(8 << 10);
    let mut files = record.files.iter().peekable();
    let mut follows_binary = false;
    while let Some(file) = files.next() {
        crate::export::diff::write_header(&mut text, file, false);
        // git takes the `diff --git` line for the end of the binary content, and does not hash it.
        if std::mem::replace(&mut follows_binary, file.binary) {
            text.drain(..memchr::memchr(b'\n', &text).unwrap_or(0));
        }
        if file.binary {
            text.extend(
                [&file.old_blob, &file.new_blob]
                    .into_iter()
                    .flatten()
                    .flat_map(|blob| blob.bytes()),
            );
        }
        for hunk in &file.hunks {
            let lines = hunk.original.as_deref().unwrap_or(hunk.text.as_bytes());
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', lines) {
                if lines[start] != b'\\' {
                    text.extend_from_slice(&lines[start..end]);
                }
                start = end + 1;
            }
        }
        // git closes a file's hash only after a hunk or a binary marker.
        if file.binary || !file.hunks.is_empty() || files.peek().is_none() {
            add_hash(&mut sum, &mut text);
        }
        // After a binary marker it also closes the next hash, still empty, at the end of input.
        if file.binary && files.peek().is_none() {
            add_hash(&mut sum, &mut text);
        }
    }
    Some(sum.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn add_hash(sum: &mut [u8; 20], text: &mut Vec<u8>) {
    let mut kept = 0;
    let bytes = &mut text[..];
    for at in 0..bytes.len() {
        let byte = bytes[at];
        bytes[kept] = byte;
        kept += usize::from(!matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
    }
    let mut carry = 0;
    for (total, byte) in sum.iter_mut().zip(Sha1::digest(&text[..kept])) {
        carry += u16::from(*total) + u16::from(byte);
        *total = carry as u8;
        carry >>= 8;
    }
    text.clear();
}
