//! The slots that one record fills. Any thread can work them out.

use std::cell::RefCell;

use hunkmail_parse::Record;
use hunkmail_query::TextField;

use super::fields::{GramField, SLOTS_A_FIELD, for_each_hash};

/// The hashes of a record's trigrams, each once in its field, field after field.
pub struct RecordGrams {
    hashes: Box<[u16]>,
    ends: [u32; GramField::ALL.len()],
}

/// Gathers the distinct hashes of one field.
struct Sieve {
    /// All false between uses.
    seen: Box<[bool; SLOTS_A_FIELD]>,
    found: Box<[u16; SLOTS_A_FIELD + 1]>,
    count: usize,
}

thread_local! {
    static SIEVE: RefCell<Sieve> = RefCell::new(Sieve {
        seen: Box::new([false; _]),
        found: Box::new([0; _]),
        count: 0,
    });
}

impl RecordGrams {
    /// The record must be whole.
    pub fn of(record: &Record) -> RecordGrams {
        let mut hashes = Vec::with_capacity(4096);
        let mut ends = [0; _];
        SIEVE.with_borrow_mut(|sieve| {
            for field in GramField::ALL {
                sieve.add_field(record, field);
                sieve.drain_into(&mut hashes);
                ends[field as usize] = hashes.len() as u32;
            }
        });
        RecordGrams {
            hashes: hashes.as_slice().into(),
            ends,
        }
    }

    /// In any order.
    #[inline]
    pub fn hashes(&self, field: GramField) -> &[u16] {
        let start = match field as usize {
            0 => 0,
            number => self.ends[number - 1],
        };
        &self.hashes[start as usize..self.ends[field as usize] as usize]
    }
}

impl Sieve {
    fn add_field(&mut self, record: &Record, field: GramField) {
        let texts: &[TextField] = match field {
            GramField::Added => &[TextField::Added],
            GramField::Removed => &[TextField::Removed],
            GramField::Context => &[TextField::Context],
            GramField::Function => &[TextField::Function],
            GramField::Path => &[TextField::Path],
            GramField::Author => &[TextField::Author],
            GramField::Committer => &[TextField::Committer],
            GramField::Title => &[TextField::Title, TextField::Subject],
            GramField::Prose => &[TextField::Message],
            GramField::Sender => &[TextField::From],
            GramField::Recipients => &[TextField::Recipient],
            GramField::MessageId => &[TextField::MessageId, TextField::Attachment],
        };
        for text in texts {
            text.any_line(record, &mut |line| {
                self.add_line(line);
                false
            });
        }
        if field == GramField::Prose {
            for line in record.notes.lines() {
                self.add_line(line);
            }
        }
    }

    /// Whether a hash is new is a coin toss to the processor, so this does not branch on it.
    fn add_line(&mut self, line: &str) {
        let (seen, found) = (&mut *self.seen, &mut *self.found);
        let mut count = self.count;
        for_each_hash(line, |hash| {
            found[count] = hash;
            let was_seen = std::mem::replace(&mut seen[usize::from(hash)], true);
            count += usize::from(!was_seen);
        });
        self.count = count;
    }

    fn drain_into(&mut self, hashes: &mut Vec<u16>) {
        let found = &self.found[..std::mem::take(&mut self.count)];
        for hash in found {
            self.seen[usize::from(*hash)] = false;
        }
        hashes.extend_from_slice(found);
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_facts::samples::{commit, file, person};
    use hunkmail_query::{FIELDS, Meaning};

    use super::*;

    #[test]
    fn the_fields_that_cover_a_text_have_all_its_trigrams() {
        let mut lamp = file("lamp.c", &[" kept\n-Öld\n+new"]);
        lamp.hunks[0].heading = "turn()".into();
        let mut record = commit("Dim it\n> why?\n\nAcked-by: Di", vec![lamp]);
        record.notes = "Untested.".into();
        record.author = person("Bo Søndergaard", "bo@example.org");
        record.sender = person("Hook", "hook@example.org");
        record.cc = "Zoë <z@example.org>".into();
        record.attachments.push("lens.png".into());
        let grams = RecordGrams::of(&record);
        for field in FIELDS {
            let Meaning::Text(text) = field.meaning else {
                continue;
            };
            let covering = GramField::covering(text);
            text.any_line(&record, &mut |line| {
                for_each_hash(&line.to_uppercase(), |hash| {
                    let is_there = covering.iter().any(|it| grams.hashes(*it).contains(&hash));
                    assert!(is_there || covering.is_empty(), "{text:?}: {line}");
                });
                false
            });
        }
    }
}
