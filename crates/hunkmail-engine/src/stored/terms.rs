//! The words and exact values under which a record is found.

use hunkmail_parse::{Record, Status};
use hunkmail_query::{Key, TextField, words};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Each key's values are stored after a letter of its own. `blob:` asks for both blob keys.
const KEY_LETTERS: [(Key, char); 9] = [
    (Key::Revision, 'r'),
    (Key::Fixes, 'f'),
    (Key::Reverts, 'v'),
    (Key::OldBlob, 'o'),
    (Key::NewBlob, 'n'),
    (Key::PatchId, 'p'),
    (Key::Kind, 'k'),
    (Key::Is, 'i'),
    (Key::Dialect, 'd'),
];
const STATUS_LETTER: char = 's';

/// The term of the records that have this value for the key.
pub fn key_term(key: Key, value: &str) -> String {
    let mut text = String::new();
    for (indexed, letter) in KEY_LETTERS {
        if indexed == key {
            text.push(letter);
        }
    }
    text + value
}

/// The term of the records in which a file has this status.
pub fn status_term(status: Status) -> String {
    format!("{STATUS_LETTER}{}", status.name())
}

/// A record's terms, one on each line.
pub struct Terms {
    /// Exact values, each after the letter of its key.
    pub keys: String,
    /// The words of the title.
    pub title: String,
    /// Those of the message and the notes.
    pub message: String,
    /// Those of the author, the paths and the changed lines.
    pub code: String,
}

impl Terms {
    /// The record must be whole.
    pub fn of(record: &Record, patch_id: Option<&str>) -> Terms {
        let mut title = String::new();
        push_words(&mut title, record.title.as_deref().unwrap_or_default());
        let mut message = String::with_capacity(record.message.len() + record.notes.len());
        push_words(&mut message, &record.message);
        push_words(&mut message, &record.notes);
        Terms {
            keys: keys(record, patch_id),
            title,
            message,
            code: code_words(record),
        }
    }
}

fn keys(record: &Record, patch_id: Option<&str>) -> String {
    let mut terms = String::with_capacity(256);
    let mut push = |letter: char, value: &str| {
        terms.push(letter);
        terms.push_str(value);
        terms.push('\n');
    };
    for (key, letter) in KEY_LETTERS {
        let values = match key {
            Key::PatchId => Vec::from_iter(patch_id.map(String::from)),
            _ => hunkmail_query::keys::values(record, key),
        };
        for value in values {
            push(letter, hunkmail_query::keys::indexed_value(key, &value));
        }
    }
    for file in &record.files {
        push(STATUS_LETTER, file.status.name());
    }
    terms
}

/// Each word as often as it occurs.
fn push_words(terms: &mut String, text: &str) {
    for token in words::tokens(text) {
        push_forms(terms, token);
    }
}

#[inline]
fn push_forms(terms: &mut String, token: &str) {
    // Most tokens are their own only form, and one look at their bytes shows it.
    let is_plain = |byte: u8| byte.is_ascii() && !byte.is_ascii_uppercase();
    if token.len() <= words::MAX_WORD_CHARS && token.bytes().all(is_plain) {
        terms.push_str(token);
        terms.push('\n');
        return;
    }
    words::for_each_form(token, |form| {
        words::push_folded(terms, form);
        terms.push('\n');
    });
}

/// The words of the author, and once each those of the paths and the changed lines.
fn code_words(record: &Record) -> String {
    let mut code = DistinctWords {
        terms: String::with_capacity(2048),
        seen: FxHashSet::default(),
    };
    TextField::Author.any_line(record, &mut |name| {
        push_words(&mut code.terms, name);
        false
    });
    if !record.files.is_empty() {
        code.seen = FxHashSet::with_capacity_and_hasher(400, FxBuildHasher);
    }
    for file in &record.files {
        for hunk in &file.hunks {
            for line in hunk.lines() {
                if matches!(line.marker, '+' | '-') {
                    code.add(line.text);
                }
            }
        }
        code.add(&file.path);
        code.add(file.old_path.as_deref().unwrap_or_default());
    }
    code.terms
}

struct DistinctWords<'a> {
    terms: String,
    seen: FxHashSet<&'a str>,
}

impl<'a> DistinctWords<'a> {
    fn add(&mut self, text: &'a str) {
        for token in words::tokens(text) {
            if self.seen.insert(token) {
                push_forms(&mut self.terms, token);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_facts::samples::{commit, file};
    use hunkmail_query::{FIELDS, Meaning};

    use super::*;

    #[test]
    fn every_key_of_a_field_is_stored() {
        for field in FIELDS {
            if let Meaning::Key(key) = field.meaning {
                let is_stored = KEY_LETTERS.iter().any(|(stored, _)| *stored == key);
                assert!(is_stored || key == Key::Blob, "KEY_LETTERS lacks {key:?}");
            }
        }
    }

    #[test]
    fn code_has_each_word_of_its_changed_lines_once() {
        let files = vec![file("a.c", &[" kept\n-turnLamp(a)\n+turnLamp(b)"])];
        let terms = Terms::of(&commit("Revert it, IT", files), None);
        assert_eq!(terms.title, "revert\nit\nit\n");
        assert_eq!(terms.code, "turn\nturnlamp\nlamp\na\nb\nc\n");
        let keys = Vec::from_iter(terms.keys.lines());
        assert!(keys.contains(&&*key_term(Key::Is, "revert")));
        assert!(keys.contains(&&*status_term(Status::Modified)));
    }
}
