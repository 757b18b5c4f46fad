//! The words by which hits are ranked for relevance.

use hunkmail_query::plan::Extent;
use hunkmail_query::{Pattern, Query, Term, words};

/// A word of a query.
#[derive(Clone)]
pub struct RankingWord {
    /// As it is indexed.
    pub folded: String,
    /// Whether it may go on.
    pub extent: Extent,
}

/// The words of the phrases and literals that speak for a record.
pub fn ranking_words(query: &Query) -> Vec<RankingWord> {
    let mut wanted = Vec::new();
    for term in query.root.wanted_terms() {
        let (text, extent) = match term {
            Term::Words(phrase) if phrase.is_prefix => (phrase.text.as_str(), Extent::Prefix),
            Term::Words(phrase) => (phrase.text.as_str(), Extent::Whole),
            Term::Text(_, pattern) | Term::Pickaxe(_, pattern) => {
                (pattern.as_literal().unwrap_or_default(), Extent::Whole)
            }
            Term::Author(test) => {
                let literal = test.pattern().and_then(Pattern::as_literal);
                (literal.unwrap_or_default(), Extent::Whole)
            }
            _ => continue,
        };
        for token in words::tokens(text) {
            let mut folded = String::new();
            words::push_folded(&mut folded, token);
            wanted.push(RankingWord { folded, extent });
        }
    }
    wanted
}
