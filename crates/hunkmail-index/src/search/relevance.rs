//! BM25 over the query's words, with the title above the message above the code.

use hunkmail_query::{Query, Term, words};
use tantivy::postings::Postings;
use tantivy::query::Bm25Weight;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet};

use super::Segment;
use super::segment::term_infos;
use crate::Index;
use crate::disk::schema::{CODE_WORDS, MESSAGE_WORDS, TITLE_WORDS};
use crate::error::{Result, damaged};

const BOOSTS: [(Field, f32); 3] = [(TITLE_WORDS, 4.0), (MESSAGE_WORDS, 2.0), (CODE_WORDS, 0.5)];

/// One word in one field.
pub struct Weight {
    field: Field,
    word: String,
    is_prefix: bool,
    bm25: Bm25Weight,
}

pub fn weights(index: &Index, query: &Query) -> Result<Vec<Weight>> {
    let texts = query
        .root
        .wanted_terms()
        .into_iter()
        .filter_map(|term| match term {
            Term::Words(phrase) => Some((phrase.text.as_str(), phrase.is_prefix)),
            Term::Text(_, pattern) | Term::Surplus(_, pattern) => {
                Some((pattern.as_literal()?, false))
            }
            _ => None,
        });
    let total: u64 = index
        .segments
        .iter()
        .map(|segment| u64::from(segment.reader.max_doc()))
        .sum();
    let mut weights = Vec::new();
    for (token, is_prefix) in
        texts.flat_map(|(text, is_prefix)| words::tokens(text).map(move |token| (token, is_prefix)))
    {
        let mut word = String::new();
        words::push_folded(&mut word, token);
        let mut statistics = [(0, 0); BOOSTS.len()];
        for ((field, _), (frequency, length)) in BOOSTS.iter().zip(&mut statistics) {
            for segment in &index.segments {
                let terms = segment.reader.inverted_index(*field).map_err(damaged)?;
                *frequency += term_infos(&terms, word.as_bytes(), is_prefix)?
                    .iter()
                    .map(|info| u64::from(info.doc_freq))
                    .sum::<u64>();
                *length += terms.total_num_tokens();
            }
        }
        // One rarity for all fields, so that a word being rare in code does not lift code above titles.
        let frequency = statistics
            .iter()
            .map(|(frequency, _)| *frequency)
            .max()
            .unwrap_or(0)
            .min(total);
        weights.extend(
            BOOSTS
                .iter()
                .zip(statistics)
                .map(|((field, boost), (_, length))| {
                    let bm25 = Bm25Weight::for_one_term_without_explain(
                        frequency,
                        total,
                        (length as f32 / total as f32).max(1.0),
                    )
                    .boost_by(*boost);
                    Weight {
                        field: *field,
                        word: word.clone(),
                        is_prefix,
                        bm25,
                    }
                }),
        );
    }
    Ok(weights)
}

/// The score of each document, in the order given.
pub fn scores(segment: &Segment, weights: &[Weight], docs: &[DocId]) -> Result<Vec<f32>> {
    let mut scores = vec![0.0; docs.len()];
    for weight in weights {
        let terms = segment
            .reader
            .inverted_index(weight.field)
            .map_err(damaged)?;
        let lengths = segment
            .reader
            .get_fieldnorms_reader(weight.field)
            .map_err(damaged)?;
        for info in term_infos(&terms, weight.word.as_bytes(), weight.is_prefix)? {
            let mut postings = terms
                .read_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)
                .map_err(damaged)?;
            while postings.doc() != tantivy::TERMINATED {
                if let Ok(at) = docs.binary_search(&postings.doc()) {
                    scores[at] += weight
                        .bm25
                        .score(lengths.fieldnorm_id(postings.doc()), postings.term_freq());
                }
                postings.advance();
            }
        }
    }
    Ok(scores)
}
