//! A field of words or keys, while its segment is built.

use std::io;

use rustc_hash::FxHashMap;
use tantivy::fieldnorm::FieldNormsWriter;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::Field;

use super::lists::{DocLists, TermLists};

/// What a distinct word takes besides its text, in the table and then in the sort.
const BYTES_A_WORD: usize = 56;

pub struct WordCollector {
    field: Field,
    numbers: FxHashMap<Box<[u8]>, u32>,
    word_bytes: usize,
    by_doc: TermLists<u32>,
}

impl WordCollector {
    pub fn new(field: Field) -> WordCollector {
        WordCollector {
            field,
            numbers: FxHashMap::default(),
            word_bytes: 0,
            by_doc: TermLists::default(),
        }
    }

    /// Takes the next document's words, one on each line.
    pub fn add(&mut self, lines: &str) {
        let mut numbers = Vec::with_capacity(lines.len() / 4);
        let mut rest = lines.as_bytes();
        while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
            numbers.push(self.number_of(&rest[..end]));
            rest = &rest[end + 1..];
        }
        self.by_doc.push(&numbers);
    }

    #[inline]
    fn number_of(&mut self, word: &[u8]) -> u32 {
        if let Some(number) = self.numbers.get(word) {
            return *number;
        }
        let number = self.numbers.len() as u32;
        self.numbers.insert(word.into(), number);
        self.word_bytes += word.len() + BYTES_A_WORD;
        number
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
        let mut words = Vec::from_iter(self.numbers);
        words.sort_unstable();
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
