//! The trigram index, which tantivy writes and merges as one more file of each segment.
//!
//! A record has about 2,000 distinct trigrams. As ordinary terms they cost half of all indexing
//! time in hash-table misses. Hashed into a fixed number of slots, they are inverted by one
//! counting sort. Two trigrams that share a slot only add candidates.

mod file;
mod plugin;
mod rice;

use std::cell::RefCell;

use hunkmail_parse::Record;
use hunkmail_query::{Text, words};

pub use file::{GramFile, List};
pub use plugin::GramPlugin;

/// The texts that are indexed under each tag.
const TAGS: [(u8, &[Text]); 13] = [
    (b'a', &[Text::Added]),
    (b'r', &[Text::Removed]),
    (b'c', &[Text::Context]),
    (b'h', &[Text::Function]),
    (b'p', &[Text::Path]),
    (b'w', &[Text::Author]),
    (b'k', &[Text::Committer]),
    (b't', &[Text::Title, Text::Subject]),
    (b'm', &[Text::Message]),
    (b'f', &[Text::From]),
    (b'o', &[Text::Recipient]),
    (b'i', &[Text::MessageId]),
    (b'l', &[Text::List, Text::Project, Text::Branch]),
];
const SLOTS_PER_TAG: usize = 1 << u16::BITS;

/// The tags of the trigrams that cover a text.
pub fn tags(text: Text) -> &'static [u8] {
    match text {
        Text::Added => b"a",
        Text::Removed => b"r",
        Text::Changed => b"ar",
        Text::Context => b"c",
        Text::Function => b"h",
        Text::Path => b"p",
        Text::Author => b"w",
        Text::Committer => b"k",
        Text::Title | Text::Subject => b"t",
        Text::Message | Text::Trailer | Text::Quoted => b"m",
        Text::Body | Text::Unquoted => b"marc",
        Text::From => b"f",
        Text::To | Text::Cc | Text::Recipient => b"o",
        Text::Address => b"fo",
        Text::MessageId => b"i",
        Text::List | Text::Project | Text::Branch => b"l",
    }
}

/// Three bytes of case-folded text, under a tag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gram {
    pub tag: u8,
    pub bytes: u32,
}

impl Gram {
    fn slot(self) -> usize {
        TAGS.iter()
            .position(|(tag, _)| *tag == self.tag)
            .unwrap_or_default()
            * SLOTS_PER_TAG
            + usize::from(hash(self.bytes))
    }
}

#[inline]
fn hash(bytes: u32) -> u16 {
    (bytes.wrapping_mul(0x9e37_79b1) >> 16) as u16
}

/// Calls `each` with every three bytes of the case-folded line.
#[inline]
pub fn for_each(line: &str, mut each: impl FnMut(u32)) {
    let folded;
    let bytes = if line.is_ascii() {
        line.as_bytes()
    } else {
        folded = line.chars().map(words::fold).collect::<String>();
        folded.as_bytes()
    };
    let Some(([first, second], rest)) = bytes.split_first_chunk() else {
        return;
    };
    let mut gram = u32::from_be_bytes([
        0,
        0,
        first.to_ascii_lowercase(),
        second.to_ascii_lowercase(),
    ]);
    for byte in rest {
        gram = (gram << 8 | u32::from(byte.to_ascii_lowercase())) & 0xff_ffff;
        each(gram);
    }
}

/// The slots that a record fills, each once, tag after tag.
#[derive(Clone, Default)]
pub struct RecordGrams {
    hashes: Box<[u16]>,
    ends: [u32; TAGS.len()],
}

impl RecordGrams {
    pub fn of(record: &Record) -> RecordGrams {
        thread_local! {
            /// Which slots have been seen, all false between uses, and room for a list of them.
            static SCRATCH: RefCell<(Vec<bool>, Vec<u16>)> = (vec![false; SLOTS_PER_TAG], vec![0; SLOTS_PER_TAG + 1]).into();
        }
        let (mut hashes, mut ends) = (Vec::with_capacity(4096), [0; TAGS.len()]);
        SCRATCH.with_borrow_mut(|(seen, found)| {
            for ((_, texts), end) in TAGS.iter().zip(&mut ends) {
                let mut count = 0;
                let mut add = |line: &str| {
                    count = add_line(line, seen, found, count);
                    false
                };
                texts
                    .iter()
                    .for_each(|text| _ = text.any_line(record, &mut add));
                if *texts == [Text::Message] {
                    record.notes.lines().for_each(|line| _ = add(line));
                }
                found[..count]
                    .iter()
                    .for_each(|hash| seen[usize::from(*hash)] = false);
                hashes.extend_from_slice(&found[..count]);
                *end = hashes.len() as u32;
            }
        });
        RecordGrams {
            hashes: hashes[..].into(),
            ends,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<RecordGrams>() + size_of_val(&*self.hashes)
    }

    fn under(&self, tag: usize) -> &[u16] {
        &self.hashes[tag
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] as usize)
            ..self.ends[tag] as usize]
    }
}

/// Whether a gram is new is a coin toss to the processor, so this does not branch on it.
fn add_line(line: &str, seen: &mut [bool], found: &mut [u16], mut count: usize) -> usize {
    for_each(line, |gram| {
        found[count] = hash(gram);
        count += usize::from(!std::mem::replace(&mut seen[usize::from(hash(gram))], true));
    });
    count
}
