//! Searching: the plan narrows the records down to candidates, and the matcher decides.

mod grams;
mod plan;
mod relevance;
mod segment;

use std::ops::ControlFlow;
use std::time::Instant;

use hunkmail_parse::Record;
use hunkmail_query::{Key, Measure, Query, Term, Text};
use rayon::prelude::*;

use crate::disk::schema;
use crate::error::{Error, Result};
use crate::{Detail, Index};
use plan::Plan;
pub(crate) use segment::Segment;

/// The order of the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// By the author's date, with undated records last.
    Newest,
    /// The same from the other end, with undated records still last.
    Oldest,
    /// By BM25 of the query's words, then newest first.
    Relevance,
    /// By the mail's date, latest first.
    LatestSent,
}

/// A query, and how to run it.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// What to find.
    pub query: &'a Query,
    /// In which order.
    pub sort: Sort,
    /// Stop after this many hits.
    pub limit: Option<usize>,
    /// The least that each hit must come with.
    pub detail: Detail,
    /// Fail with [`Error::TimedOut`] from this moment on. Such a search is one of many, and keeps to one thread.
    pub deadline: Option<Instant>,
}

impl<'a> Search<'a> {
    /// Every hit, whole, newest first.
    pub fn all(query: &'a Query) -> Self {
        Search {
            query,
            sort: Sort::Newest,
            limit: None,
            detail: Detail::Whole,
            deadline: None,
        }
    }
}

/// How much work a search was.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// Records that the index could not rule out.
    pub candidates: usize,
    /// Candidates that were loaded.
    pub examined: usize,
    /// Candidates that matched.
    pub hits: usize,
}

/// Smaller ranks come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    rank: (u32, i64),
    offset: u64,
}

/// Fewer candidates than this are not worth waking other threads for.
const PARALLEL_FROM: usize = 64;
const LARGEST_BATCH: usize = 1024;

impl Index {
    /// Hands each hit to `each` in order, after `prepare` has turned it into something on any thread.
    pub fn search<T: Send>(
        &self,
        search: &Search,
        prepare: impl Fn(Record) -> T + Sync,
        mut each: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Effort> {
        let (plan, is_exact) = Plan::of(&search.query.root);
        let mut candidates = self.candidates(&plan, search)?;
        let mut effort = Effort {
            candidates: candidates.len(),
            ..Effort::default()
        };
        let detail = if is_exact {
            search.detail
        } else {
            search.detail.max(detail_needed(search.query))
        };
        let examine = |candidate: &Candidate| {
            if search
                .deadline
                .is_some_and(|deadline| Instant::now() > deadline)
            {
                return Err(Error::TimedOut);
            }
            let (record, _) = self.pack.read(candidate.offset, detail)?;
            Ok((is_exact || search.query.matches(&record)).then(|| prepare(record)))
        };
        let limit = search.limit.unwrap_or(usize::MAX);
        // A first page needs only the best few in order, so the rest is sorted when it is reached.
        let mut sorted = limit.saturating_mul(16).min(candidates.len());
        if sorted < candidates.len() {
            candidates.select_nth_unstable(sorted);
        }
        candidates[..sorted].sort_unstable();
        while effort.examined < candidates.len() && effort.hits < limit {
            // Take as many as the hit rate so far says are still needed.
            let size = (limit - effort.hits)
                .saturating_mul(effort.examined + 1)
                .div_ceil(effort.hits + 1)
                .min(LARGEST_BATCH);
            let end = candidates.len().min(effort.examined + size);
            if end > sorted {
                candidates[sorted..].sort_unstable();
                sorted = candidates.len();
            }
            let batch = &candidates[effort.examined..end];
            effort.examined = end;
            let results: Result<Vec<_>> =
                if batch.len() < PARALLEL_FROM || search.deadline.is_some() {
                    batch.iter().map(examine).collect()
                } else {
                    batch.par_iter().map(examine).collect()
                };
            for hit in results?.into_iter().flatten().take(limit - effort.hits) {
                effort.hits += 1;
                if each(hit).is_break() {
                    return Ok(effort);
                }
            }
        }
        Ok(effort)
    }

    /// Every record that meets one term, newest first.
    pub fn find(&self, term: Term, detail: Detail) -> Result<Vec<Record>> {
        self.collect(&Search {
            detail,
            ..Search::all(&term.into())
        })
    }

    /// The hits as a list.
    pub fn collect(&self, search: &Search) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        self.search(
            search,
            |record| record,
            |record| {
                records.push(record);
                ControlFlow::Continue(())
            },
        )?;
        Ok(records)
    }

    /// Counts the hits, without loading any where the index is exact.
    pub fn count(&self, search: &Search) -> Result<Effort> {
        let (plan, is_exact) = Plan::of(&search.query.root);
        if !is_exact {
            return self.search(
                &Search {
                    limit: None,
                    detail: Detail::Head,
                    sort: Sort::Newest,
                    ..*search
                },
                drop,
                ControlFlow::Continue,
            );
        }
        let hits = self
            .segments
            .iter()
            .map(|segment| Ok(segment.live_matches(&plan)?.len()))
            .sum::<Result<_>>()?;
        Ok(Effort {
            candidates: hits,
            examined: 0,
            hits,
        })
    }

    /// The plan for a query, in words.
    pub fn explain(query: &Query) -> String {
        let (plan, is_exact) = Plan::of(&query.root);
        format!(
            "{plan}, {}",
            if is_exact {
                "which is exact"
            } else {
                "then the matcher"
            }
        )
    }

    fn candidates(&self, plan: &Plan, search: &Search) -> Result<Vec<Candidate>> {
        let weights = if search.sort == Sort::Relevance {
            relevance::weights(self, search.query)?
        } else {
            Vec::new()
        };
        let mut candidates = Vec::new();
        for segment in &self.segments {
            let docs = segment.live_matches(plan)?;
            if docs.is_empty() {
                continue;
            }
            let scores = relevance::scores(segment, &weights, &docs)?;
            let order = if search.sort == Sort::LatestSent {
                Measure::Sent as usize
            } else {
                schema::ORDER
            };
            let (order, offsets) = (segment.column(order)?, segment.column(schema::OFFSET)?);
            candidates.extend(docs.iter().zip(scores).map(|(doc, score)| {
                let by_date = order.first(*doc).map_or(i64::MAX, |key| {
                    if search.sort == Sort::Oldest {
                        key
                    } else {
                        -key
                    }
                });
                // The bits of a positive float sort as the float does.
                Candidate {
                    rank: (!score.to_bits(), by_date),
                    offset: offsets.first(*doc).unwrap_or_default() as u64,
                }
            }));
        }
        Ok(candidates)
    }
}

/// How much of a record the matcher must see for this query.
fn detail_needed(query: &Query) -> Detail {
    let is_in_head = |term: &Term| match term {
        Term::Text(text, _) => matches!(
            text,
            Text::Path
                | Text::Author
                | Text::Committer
                | Text::From
                | Text::Title
                | Text::Subject
                | Text::MessageId
                | Text::List
                | Text::Project
        ),
        Term::Key(key, _) => !matches!(key, Key::Fixes | Key::Reverts | Key::PatchId | Key::Is),
        Term::Glob(..) | Term::Status(_) | Term::Range(..) => true,
        Term::Words(_) | Term::Surplus(..) => false,
    };
    if query.root.any_term(&|term| !is_in_head(term)) {
        Detail::Whole
    } else {
        Detail::Head
    }
}
