//! Finds the rows of one segment that have a word or a key, or that may have a substring.

use std::ops::Range;

use hunkmail_engine::stored::grams::{GramField, for_each_hash};
use hunkmail_engine::stored::terms::{key_term, status_term};
use hunkmail_parse::Status;
use hunkmail_query::Key;
use hunkmail_query::plan::Extent;
use tantivy::postings::TermInfo;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, InvertedIndexReader};

use super::reader::Segment;
use super::schema::{CODE_WORDS, KEYS, MESSAGE_WORDS, TITLE_WORDS, trigram_field};
use super::trigram_terms::{ROWS_A_GROUP, Slot, is_grouped, place_of};
use crate::error::{AtPath, Result};
use crate::stored::rows::{RowNumber, RowSet};

/// More trigrams of one string than this rule out hardly anything more.
const MAX_TRIGRAMS: usize = 24;
/// Once this many trigrams in a row have ruled out nothing, the commoner ones will not either.
const IDLE_TRIGRAMS: usize = 4;

/// What to look for. A row that has it in any of the fields is found.
pub enum Lookup {
    /// A term, or the start of terms.
    Term(&'static [Field], String, Extent),
    /// All these trigrams, of which there is at least one.
    Trigrams(&'static [GramField], Vec<u16>),
}

impl Lookup {
    pub fn word(word: &str, extent: Extent) -> Lookup {
        let fields = &[TITLE_WORDS, MESSAGE_WORDS, CODE_WORDS];
        Lookup::Term(fields, word.into(), extent)
    }

    pub fn key(key: Key, value: &str, extent: Extent) -> Lookup {
        Lookup::Term(&[KEYS], key_term(key, value), extent)
    }

    pub fn status(status: Status) -> Lookup {
        Lookup::Term(&[KEYS], status_term(status), Extent::Whole)
    }

    /// For a case-folded string. `None` if no trigram can narrow the search for it.
    pub fn substring(fields: &'static [GramField], string: &str) -> Option<Lookup> {
        let mut hashes = Vec::new();
        for_each_hash(string, |hash| hashes.push(hash));
        if fields.is_empty() || hashes.is_empty() {
            return None;
        }
        let step = hashes.len().div_ceil(MAX_TRIGRAMS);
        let spread = hashes.into_iter().step_by(step);
        Some(Lookup::Trigrams(fields, spread.collect()))
    }

    pub fn rows_in(&self, segment: &Segment) -> Result<RowSet> {
        let reader = segment.reader()?;
        self.find(reader, segment.rows()).in_index(&segment.path)
    }

    fn find(
        &self,
        reader: &tantivy::SegmentReader,
        rows: &Range<RowNumber>,
    ) -> tantivy::Result<RowSet> {
        let mut found = RowSet::within(rows);
        match self {
            Lookup::Term(fields, text, extent) => {
                for field in *fields {
                    let index = reader.inverted_index(*field)?;
                    for info in term_infos(&index, text, *extent)? {
                        for_each_doc(&index, &info, |doc| found.insert(rows.start + doc))?;
                    }
                }
            }
            Lookup::Trigrams(fields, hashes) => {
                for &field in *fields {
                    let index = reader.inverted_index(trigram_field(field))?;
                    let trigrams = TrigramIndex {
                        index: &index,
                        rows,
                        field,
                    };
                    found.add_all(&trigrams.rows_with_all(hashes)?);
                }
            }
        }
        Ok(found)
    }
}

/// Where the documents of the term are, or those of each term that begins with it.
pub fn term_infos(
    index: &InvertedIndexReader,
    text: &str,
    extent: Extent,
) -> tantivy::Result<Vec<TermInfo>> {
    if extent == Extent::Whole {
        return Ok(Vec::from_iter(index.terms().get(text)?));
    }
    // No UTF-8 text has the byte 0xff.
    let past_the_last = [text.as_bytes(), &[0xff]].concat();
    let range = index.terms().range().ge(text).lt(past_the_last);
    let mut terms = range.into_stream()?;
    let mut infos = Vec::new();
    while let Some((_, info)) = terms.next() {
        infos.push(info.clone());
    }
    Ok(infos)
}

fn for_each_doc(
    index: &InvertedIndexReader,
    info: &TermInfo,
    mut each: impl FnMut(DocId),
) -> tantivy::Result<()> {
    let mut blocks = index.read_block_postings_from_terminfo(info, IndexRecordOption::Basic)?;
    while !blocks.docs().is_empty() {
        for doc in blocks.docs() {
            each(*doc);
        }
        blocks.advance();
    }
    Ok(())
}

/// One field of trigrams in the segment of these rows.
struct TrigramIndex<'a> {
    index: &'a InvertedIndexReader,
    rows: &'a Range<RowNumber>,
    field: GramField,
}

/// The terms of a trigram. A merged segment may have all three, from different parts.
struct TrigramTerms {
    slot: Slot,
    common: Option<TermInfo>,
    groups: Option<TermInfo>,
    rows: Option<TermInfo>,
}

impl TrigramTerms {
    /// The rarer trigram has the smaller one.
    fn commonness(&self) -> [u32; 3] {
        let infos = [&self.common, &self.groups, &self.rows];
        infos.map(|info| info.as_ref().map_or(0, |info| info.doc_freq))
    }
}

impl TrigramIndex<'_> {
    /// Begins with the rarest, so that the longest lists are mostly left unread.
    fn rows_with_all(&self, hashes: &[u16]) -> tantivy::Result<RowSet> {
        let mut trigrams = Vec::new();
        // Each pass decodes a block of over a thousand terms, and a grouped field has only a few.
        let in_one_pass = if is_grouped(self.field) {
            hashes.len()
        } else {
            1
        };
        for some in hashes.chunks(in_one_pass) {
            for terms in self.terms_of(some)? {
                if terms.commonness() == [0; 3] {
                    return Ok(RowSet::within(self.rows));
                }
                trigrams.push(terms);
            }
        }
        trigrams.sort_by_key(TrigramTerms::commonness);

        let mut found = RowSet::within(self.rows);
        found.insert_range(self.rows.clone());
        let mut count = self.rows.len();
        let mut idle = 0;
        for terms in &trigrams {
            found.keep_only(&self.rows_with(terms)?);
            let left = found.count();
            idle = if left == count { idle + 1 } else { 0 };
            count = left;
            if count == 0 || idle == IDLE_TRIGRAMS {
                break;
            }
        }
        Ok(found)
    }

    /// Reads all terms from the first of these trigrams to the last. There must be at least one.
    fn terms_of(&self, hashes: &[u16]) -> tantivy::Result<Vec<TrigramTerms>> {
        let mut all = Vec::from_iter(hashes.iter().map(|hash| TrigramTerms {
            slot: Slot::of(self.field, *hash),
            common: None,
            groups: None,
            rows: None,
        }));
        all.sort_unstable_by_key(|terms| terms.slot.0);
        let (first, last) = (all[0].slot, all[all.len() - 1].slot);
        let range = self.index.terms().range().ge(first.rows_term());
        let mut stream = range.le(last.groups_term()).into_stream()?;
        while let Some((term, info)) = stream.next() {
            // A slot's terms all begin with its high byte.
            for terms in all
                .iter_mut()
                .filter(|it| term.first() == it.slot.rows_term().first())
            {
                if term == terms.slot.rows_term() {
                    terms.rows = Some(info.clone());
                } else if term == terms.slot.common_term() {
                    terms.common = Some(info.clone());
                } else if term == terms.slot.groups_term() {
                    terms.groups = Some(info.clone());
                }
            }
        }
        Ok(all)
    }

    fn rows_with(&self, terms: &TrigramTerms) -> tantivy::Result<RowSet> {
        let start = self.rows.start;
        let mut found = RowSet::within(self.rows);
        if let Some(info) = &terms.common {
            let mut borders = Vec::new();
            for_each_doc(self.index, info, |doc| borders.push(start + doc))?;
            for &[first, last] in borders.as_chunks().0 {
                found.insert_range(first..last + 1);
            }
        }
        if let Some(info) = &terms.groups {
            let place = terms.slot.place();
            for_each_doc(self.index, info, |doc| {
                if place_of(start + doc) == place {
                    let first = start + doc - place as u32;
                    found.insert_range(first..first + u32::from(ROWS_A_GROUP));
                }
            })?;
        }
        if let Some(info) = &terms.rows {
            for_each_doc(self.index, info, |doc| found.insert(start + doc))?;
        }
        Ok(found)
    }
}
