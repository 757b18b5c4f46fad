//! The candidates of one search, in its order.

use std::collections::VecDeque;
use std::time::Instant;

use hunkmail_engine::stored::relevance::ranking_words;
use hunkmail_engine::{CandidateStream, Handle, Search, Sort};
use hunkmail_query::plan::Extent;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::pages::{LARGEST_PAGE, Pages};
use super::view::IndexView;
use crate::error::Result;
use crate::stored::mapping::{ID, TITLE_WORDS, WORDS, id_in, rank_field};

/// Each takes two of a query's clauses.
const MAX_SCORED_WORDS: usize = 32;
const TITLE_BOOST: f32 = 2.0;

pub struct CandidatePages<'a> {
    view: &'a IndexView,
    pages: Pages<'a>,
    waiting: VecDeque<Handle>,
    by_score: Option<ScoreOrder>,
}

/// Another copy of a shard may score differently, so after a renewal the pages start over.
struct ScoreOrder {
    renewals: usize,
    found: FxHashSet<Handle>,
}

impl<'a> CandidatePages<'a> {
    pub fn new(
        view: &'a IndexView,
        filter: Value,
        search: &Search,
        deadline: Option<Instant>,
    ) -> CandidatePages<'a> {
        let mut query = json!({"bool": {"filter": filter}});
        let mut sort = vec![rank_field(search.sort), ID];
        let mut by_score = None;
        if search.sort == Sort::Relevance {
            query["bool"]["should"] = scoring_clauses(search).into();
            sort.insert(0, "_score");
            by_score = Some(ScoreOrder {
                renewals: view.renewals(),
                found: FxHashSet::default(),
            });
        }
        // Some candidates are no hits, and one more tells whether the limit cut the list.
        let size = search.limit.unwrap_or(LARGEST_PAGE).saturating_mul(2);
        let body = json!({"query": query, "sort": sort, "stored_fields": "_none_"});
        let mut pages = Pages::new(view, body, size.saturating_add(8));
        pages.deadline = deadline;
        CandidatePages {
            view,
            pages,
            waiting: VecDeque::new(),
            by_score,
        }
    }

    /// Says whether there may be more.
    fn fetch(&mut self) -> Result<bool> {
        let page = self.pages.next()?;
        if let Some(by_score) = &mut self.by_score
            && by_score.renewals != self.view.renewals()
        {
            by_score.renewals = self.view.renewals();
            self.pages.start_over();
            return Ok(true);
        }
        let Some(hits) = page else { return Ok(false) };
        for hit in hits {
            let handle = Handle(id_in(hit.sort.last())?.0);
            let by_score = self.by_score.as_mut();
            if by_score.is_none_or(|by_score| by_score.found.insert(handle)) {
                self.waiting.push_back(handle);
            }
        }
        Ok(true)
    }
}

impl CandidateStream for CandidatePages<'_> {
    fn take(&mut self, count: usize) -> Result<Vec<Handle>, hunkmail_engine::Error> {
        while self.waiting.len() < count && self.fetch()? {}
        let taken = self.waiting.drain(..count.min(self.waiting.len()));
        Ok(taken.collect())
    }
}

fn scoring_clauses(search: &Search) -> Vec<Value> {
    let mut clauses = Vec::new();
    for word in ranking_words(search.query).iter().take(MAX_SCORED_WORDS) {
        let kind = match word.extent {
            Extent::Whole => "term",
            Extent::Prefix => "prefix",
        };
        for (field, boost) in [(WORDS, 1.0), (TITLE_WORDS, TITLE_BOOST)] {
            clauses.push(json!({kind: {field: {"value": word.folded, "boost": boost}}}));
        }
    }
    clauses
}
