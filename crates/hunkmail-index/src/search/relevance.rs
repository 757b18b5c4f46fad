//! BM25 over the query's words, with the title above the message above the code.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hunkmail_engine::stored::order::SortRank;
use hunkmail_engine::stored::relevance::{RankingWord, ranking_words};
use hunkmail_engine::{CandidateStream, Error, Handle};
use hunkmail_query::Query;
use tantivy::postings::Postings;
use tantivy::query::Bm25Weight;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, SegmentReader, TERMINATED};

use crate::segment::lookup::term_infos;
use crate::segment::schema::{CODE_WORDS, MESSAGE_WORDS, TITLE_WORDS};

const BOOSTS: [(Field, f32); 3] = [(TITLE_WORDS, 4.0), (MESSAGE_WORDS, 2.0), (CODE_WORDS, 0.5)];

/// Scores documents for one query.
pub struct Relevance {
    weights: Vec<Weight>,
}

/// One word in one field.
struct Weight {
    field: Field,
    word: RankingWord,
    bm25: Bm25Weight,
}

/// What all segments together know of a word in one field.
#[derive(Default)]
struct Statistics {
    docs_with_word: u64,
    tokens: u64,
}

impl Relevance {
    pub fn new(query: &Query, segments: &[&SegmentReader]) -> tantivy::Result<Relevance> {
        let docs: u64 = segments.iter().map(|s| u64::from(s.max_doc())).sum();
        let mut weights = Vec::new();
        for word in ranking_words(query) {
            let mut by_field = Vec::new();
            for (field, _) in BOOSTS {
                by_field.push(Statistics::gather(segments, field, &word)?);
            }
            // One rarity for all fields, so that being rare in code does not lift code above titles.
            let commonest = by_field.iter().map(|field| field.docs_with_word).max();
            let docs_with_word = commonest.unwrap_or(0).min(docs);
            for ((field, boost), statistics) in BOOSTS.into_iter().zip(by_field) {
                let average_length = (statistics.tokens as f32 / docs as f32).max(1.0);
                let bm25 =
                    Bm25Weight::for_one_term_without_explain(docs_with_word, docs, average_length);
                weights.push(Weight {
                    field,
                    word: word.clone(),
                    bm25: bm25.boost_by(boost),
                });
            }
        }
        Ok(Relevance { weights })
    }

    /// The score of each document. They must ascend.
    pub fn scores(&self, segment: &SegmentReader, docs: &[DocId]) -> tantivy::Result<Vec<f32>> {
        let mut scores = vec![0.0; docs.len()];
        for Weight { field, word, bm25 } in &self.weights {
            let index = segment.inverted_index(*field)?;
            let lengths = segment.get_fieldnorms_reader(*field)?;
            for info in term_infos(&index, &word.folded, word.extent)? {
                let mut postings =
                    index.read_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?;
                while postings.doc() != TERMINATED {
                    if let Ok(position) = docs.binary_search(&postings.doc()) {
                        let length = lengths.fieldnorm_id(postings.doc());
                        scores[position] += bm25.score(length, postings.term_freq());
                    }
                    postings.advance();
                }
            }
        }
        Ok(scores)
    }
}

impl Statistics {
    fn gather(
        segments: &[&SegmentReader],
        field: Field,
        word: &RankingWord,
    ) -> tantivy::Result<Self> {
        let mut statistics = Statistics::default();
        for segment in segments {
            let index = segment.inverted_index(field)?;
            for info in term_infos(&index, &word.folded, word.extent)? {
                statistics.docs_with_word += u64::from(info.doc_freq);
            }
            statistics.tokens += index.total_num_tokens();
        }
        Ok(statistics)
    }
}

/// Candidates that were all scored at once. It is a heap, since a first page needs only the best few
/// in order.
#[derive(Default)]
pub struct ByScore(BinaryHeap<Scored>);

/// The greatest comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Scored {
    /// No score is negative, so the bits sort as the scores do.
    score_bits: u32,
    rank: Reverse<SortRank>,
    handle: Reverse<Handle>,
}

impl ByScore {
    pub fn push(&mut self, score: f32, rank: SortRank, handle: Handle) {
        self.0.push(Scored {
            score_bits: score.to_bits(),
            rank: Reverse(rank),
            handle: Reverse(handle),
        });
    }
}

impl CandidateStream for ByScore {
    fn take(&mut self, count: usize) -> Result<Vec<Handle>, Error> {
        let best_first = std::iter::from_fn(|| self.0.pop());
        Ok(best_first.take(count).map(|best| best.handle.0).collect())
    }
}
