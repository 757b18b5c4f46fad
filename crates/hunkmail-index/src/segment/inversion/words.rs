//! A field of words or keys, while its segment is built.

use std::io;

use rustc_hash::FxHashMap;
use tantivy::fieldnorm::FieldNormsWriter;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::Field;

use super::lists::{DocLists, TermLists};
use crate::segment::wide::first_u128;

/// What a distinct word takes besides its text, in the table and then in the sort.
const BYTES_A_WORD: usize = 96;

/// A word with its newline, and zeros after that. Nearly all words fit, and so are cut out, hashed
/// and compared without a loop over their bytes, and without a pointer to follow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ShortWord(u64, u64);

impl ShortWord {
    const BYTES: usize = size_of::<u128>();

    /// The word on the first line, with its length. `None` if it is longer.
    #[inline]
    fn at_start_of(lines: &[u8]) -> Option<(ShortWord, usize)> {
        const EACH_BYTE: u128 = u128::MAX / 0xff;
        let start = first_u128(lines);
        // A newline becomes zero, and the first zero is the lowest byte that has to borrow.
        let unlike = start ^ (EACH_BYTE * u128::from(b'\n'));
        let borrows = unlike.wrapping_sub(EACH_BYTE) & !unlike & (EACH_BYTE << 7);
        let length = borrows.trailing_zeros() as usize / 8;
        if length == ShortWord::BYTES {
            return None;
        }
        let word = start & (borrows ^ (borrows - 1));
        Some((ShortWord(word as u64, (word >> 64) as u64), length))
    }

    /// It sorts as the text does, since a newline is less than any letter.
    fn rank(self) -> [u64; 2] {
        [self.0, self.1].map(u64::swap_bytes)
    }

    fn text(self) -> Box<[u8]> {
        first_line([self.0, self.1].map(u64::to_le_bytes).as_flattened()).into()
    }
}

fn first_line(lines: &[u8]) -> &[u8] {
    &lines[..memchr::memchr(b'\n', lines).unwrap_or(lines.len())]
}

pub struct WordCollector {
    field: Field,
    /// The number of each word's list.
    short: FxHashMap<ShortWord, u32>,
    long: FxHashMap<Box<[u8]>, u32>,
    word_bytes: usize,
    by_doc: TermLists<u32>,
}

impl WordCollector {
    pub fn new(field: Field) -> WordCollector {
        WordCollector {
            field,
            short: FxHashMap::default(),
            long: FxHashMap::default(),
            word_bytes: 0,
            by_doc: TermLists::default(),
        }
    }

    /// Takes the next document's words, one on each line.
    pub fn add(&mut self, lines: &str) {
        let mut numbers = Vec::with_capacity(lines.len() / 4);
        let mut rest = lines.as_bytes();
        while !rest.is_empty() {
            let unused = (self.short.len() + self.long.len()) as u32;
            let (number, length) = match ShortWord::at_start_of(rest) {
                Some((word, length)) => (*self.short.entry(word).or_insert(unused), length),
                None => {
                    let word = first_line(rest);
                    (*self.long.entry(word.into()).or_insert(unused), word.len())
                }
            };
            if number == unused {
                self.word_bytes += length + BYTES_A_WORD;
            }
            numbers.push(number);
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        self.by_doc.push(&numbers);
    }

    pub fn bytes(&self) -> usize {
        self.word_bytes + self.by_doc.bytes()
    }

    pub fn record_lengths(&self, lengths: &mut FieldNormsWriter) {
        for (doc, words) in (0..).zip(self.by_doc.lengths()) {
            lengths.record(doc, self.field, *words);
        }
    }

    pub fn invert(self) -> InvertedWords {
        // Sorting short words as numbers leaves two ordered runs, which the last sort only merges.
        let mut short = Vec::from_iter(self.short);
        short.sort_unstable_by_key(|(word, _)| word.rank());
        let mut words = Vec::with_capacity(short.len() + self.long.len());
        words.extend(self.long);
        words.sort_unstable();
        words.extend(
            short
                .into_iter()
                .map(|(word, number)| (word.text(), number)),
        );
        words.sort();
        InvertedWords {
            field: self.field,
            by_word: self.by_doc.invert(words.len()),
            words,
        }
    }
}

pub struct InvertedWords {
    field: Field,
    /// In order, each with the number of its list.
    words: Vec<(Box<[u8]>, u32)>,
    by_word: DocLists,
}

impl InvertedWords {
    /// tantivy keeps how often a document has a word only where the schema asks for that.
    pub fn write(self, serializer: &mut InvertedIndexSerializer) -> io::Result<()> {
        let word_count = self.by_word.total() as u64;
        let mut out = serializer.new_field(self.field, word_count, None)?;
        for (word, number) in &self.words {
            let docs = self.by_word.of(*number).chunk_by(u16::eq);
            out.new_term(word, docs.clone().count() as u32, true)?;
            for same in docs {
                out.write_doc(same[0].into(), same.len() as u32, &[]);
            }
            out.close_term()?;
        }
        out.close()
    }
}

#[cfg(test)]
mod tests {
    use super::{Field, WordCollector};

    #[test]
    fn a_word_of_any_length_is_the_same_wherever_it_stands() {
        let mut words = Vec::new();
        for length in 0..40 {
            // The vertical tab is one above the newline, and so borrows in turn.
            words.extend(["a", "ö", "\u{b}"].map(|letter| letter.repeat(length)));
        }
        words.sort_unstable();
        words.dedup();
        let mut collector = WordCollector::new(Field::from_field_id(0));
        collector.add(&(words.join("\n") + "\n"));
        for word in &words {
            collector.add(&format!("{word}\n"));
        }
        let inverted = collector.invert();
        assert_eq!(inverted.words.len(), words.len());
        for (doc, (word, (text, number))) in (1..).zip(words.iter().zip(&inverted.words)) {
            assert_eq!(**text, *word.as_bytes());
            assert_eq!(inverted.by_word.of(*number), [0, doc]);
        }
    }
}
