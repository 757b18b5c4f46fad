//! Searching: the engine narrows the records down to candidates, and the matcher decides.

use std::ops::ControlFlow;
use std::sync::Arc;

use hunkmail_parse::{Id, Record};
use rayon::prelude::*;

use super::contract::Engine;
use super::error::Error;
use super::handle::{Handle, RelationKey};
use super::search::{Detail, Effort, Search, Sort};
use super::totals::{Totals, TotalsRequest};
use crate::node::{Key, Query, Term};
use crate::plan::Plan;
use crate::texts::Text;

/// The most candidates that are examined before their hits are handed over.
const LARGEST_BATCH: usize = 2048;
/// One thread's share of a batch. Fewer candidates are not worth waking another thread for.
const SHARE: usize = 48;

/// The records of an archive at one moment, whichever engine holds them.
#[derive(Clone)]
pub struct Records {
    engine: Arc<dyn Engine>,
}

/// A candidate, or what has become of it, with its position in the order of the results.
struct Ranked<T> {
    position: usize,
    value: T,
}

impl Records {
    /// The records that the engine holds.
    pub fn new(engine: Arc<dyn Engine>) -> Records {
        Records { engine }
    }

    /// What the engine is asked for this query.
    pub fn plan<'q>(&self, query: &'q Query) -> Plan<'q> {
        Plan::new(query, self.engine.abilities())
    }

    /// Hands each hit to `each` in order, after `prepare` has turned it into something on any thread.
    pub fn search<T: Send>(
        &self,
        search: &Search,
        prepare: impl Fn(Record) -> T + Sync,
        mut each: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Effort, Error> {
        let plan = self.plan(search.query);
        let mut candidates = self.engine.candidates(&plan.condition, search)?;
        let limit = search.limit.unwrap_or(usize::MAX);
        let mut effort = Effort::default();
        while effort.hits < limit {
            let batch = candidates.take(batch_size(&effort, limit))?;
            if batch.is_empty() {
                return Ok(effort);
            }
            effort.examined += batch.len();
            let hits = self.examine(&batch, &plan, search, &prepare)?;
            for hit in hits {
                if effort.hits == limit {
                    effort.is_cut = true;
                    return Ok(effort);
                }
                effort.hits += 1;
                if each(hit.value).is_break() {
                    return Ok(effort);
                }
            }
        }
        effort.is_cut = !candidates.take(1)?.is_empty();
        Ok(effort)
    }

    /// The batch's hits, in its order. They are loaded in the engine's order, which is cheaper.
    fn examine<T: Send>(
        &self,
        batch: &[Handle],
        plan: &Plan,
        search: &Search,
        prepare: &(dyn Fn(Record) -> T + Sync),
    ) -> Result<Vec<Ranked<T>>, Error> {
        let mut candidates = Vec::with_capacity(batch.len());
        for (position, &value) in batch.iter().enumerate() {
            candidates.push(Ranked { position, value });
        }
        candidates.sort_unstable_by_key(|candidate| candidate.value);
        let examine_share = |share| self.examine_share(share, plan, search, prepare);
        let mut hits = Vec::new();
        if candidates.len() <= SHARE || search.deadline.is_some() {
            hits = examine_share(&candidates)?;
        } else {
            let shares: Vec<_> = candidates.par_chunks(SHARE).map(examine_share).collect();
            for share in shares {
                hits.extend(share?);
            }
        }
        hits.sort_unstable_by_key(|hit| hit.position);
        Ok(hits)
    }

    fn examine_share<T>(
        &self,
        share: &[Ranked<Handle>],
        plan: &Plan,
        search: &Search,
        prepare: &(dyn Fn(Record) -> T + Sync),
    ) -> Result<Vec<Ranked<T>>, Error> {
        let detail = if !plan.is_exact && search.query.root.any_term(&needs_whole_record) {
            Detail::Whole
        } else {
            search.detail
        };
        let handles: Vec<_> = share.iter().map(|candidate| candidate.value).collect();
        let mut positions = share.iter().map(|candidate| candidate.position);
        let mut hits = Vec::new();
        self.engine.load(&handles, detail, &mut |record| {
            search.check_deadline()?;
            if let Some(position) = positions.next()
                && (plan.is_exact || search.query.matches(&record))
            {
                let value = prepare(record);
                hits.push(Ranked { position, value });
            }
            Ok(())
        })?;
        Ok(hits)
    }

    /// The hits as a list.
    pub fn collect(&self, search: &Search) -> Result<Vec<Record>, Error> {
        let mut records = Vec::new();
        self.search(search, std::convert::identity, |record| {
            records.push(record);
            ControlFlow::Continue(())
        })?;
        Ok(records)
    }

    /// Every record that meets one term, newest first.
    pub fn find(&self, term: Term, detail: Detail) -> Result<Vec<Record>, Error> {
        self.collect(&Search {
            detail,
            ..Search::all(&term.into())
        })
    }

    /// Counts the hits, without loading any where the plan is exact.
    pub fn count(&self, search: &Search) -> Result<Effort, Error> {
        let plan = self.plan(search.query);
        if plan.is_exact {
            let hits = self.engine.count(&plan.condition, search)?;
            return Ok(Effort {
                hits,
                ..Effort::default()
            });
        }
        let to_the_end = Search {
            limit: None,
            detail: Detail::Head,
            sort: Sort::Newest,
            ..*search
        };
        self.search(&to_the_end, drop, ControlFlow::Continue)
    }

    /// How many records the engine cannot rule out.
    pub fn count_candidates(&self, search: &Search) -> Result<usize, Error> {
        self.engine
            .count(&self.plan(search.query).condition, search)
    }

    /// Sums over the hits, if the engine has them without loading any.
    pub fn totals(&self, search: &Search, request: TotalsRequest) -> Result<Option<Totals>, Error> {
        let plan = self.plan(search.query);
        if !plan.is_exact {
            return Ok(None);
        }
        self.engine.totals(&plan.condition, search, request)
    }

    /// The record that has this id, or had it before its mail was read differently.
    pub fn with_id(&self, id: Id, detail: Detail) -> Result<Option<Record>, Error> {
        let handle = self.engine.with_id(id)?;
        Ok(self.load(handle.as_slice(), detail)?.pop())
    }

    /// The records that have these ids, in the same order. Neighbours are unpacked together.
    pub fn with_ids(&self, ids: &[Id], detail: Detail) -> Result<Vec<Record>, Error> {
        let mut wanted = Vec::with_capacity(ids.len());
        for (position, &id) in ids.iter().enumerate() {
            if let Some(value) = self.engine.with_id(id)? {
                wanted.push(Ranked { position, value });
            }
        }
        wanted.sort_unstable_by_key(|wanted| wanted.value);
        let handles: Vec<_> = wanted.iter().map(|wanted| wanted.value).collect();
        let mut found: Vec<_> = wanted.iter().zip(self.load(&handles, detail)?).collect();
        found.sort_unstable_by_key(|(wanted, _)| wanted.position);
        Ok(found.into_iter().map(|(_, record)| record).collect())
    }

    /// The records that have the key, in the order of their ids.
    pub fn related(&self, key: RelationKey, detail: Detail) -> Result<Vec<Record>, Error> {
        let mut records = self.load(&self.engine.with_key(key)?, detail)?;
        records.sort_by_key(|record| record.id);
        Ok(records)
    }

    /// How many records have the key, without loading any.
    pub fn count_related(&self, key: RelationKey) -> Result<usize, Error> {
        Ok(self.engine.with_key(key)?.len())
    }

    /// The records behind handles that this engine gave out.
    pub fn load(&self, handles: &[Handle], detail: Detail) -> Result<Vec<Record>, Error> {
        let mut records = Vec::with_capacity(handles.len());
        self.engine.load(handles, detail, &mut |record| {
            records.push(record);
            Ok(())
        })?;
        Ok(records)
    }
}

/// As many candidates as the hit rate so far says are still needed.
fn batch_size(effort: &Effort, limit: usize) -> usize {
    let missing = limit - effort.hits;
    let needed = missing.saturating_mul(effort.examined + 1);
    needed.div_ceil(effort.hits + 1).min(LARGEST_BATCH)
}

/// Whether the matcher must see more than a record's head to test the term.
fn needs_whole_record(term: &Term) -> bool {
    match term {
        Term::Text(text, _) => !matches!(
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
                | Text::Branch
        ),
        Term::Key(key, _) => matches!(key, Key::Fixes | Key::Reverts | Key::PatchId | Key::Is),
        Term::Glob(..) | Term::Status(_) | Term::Range(..) => false,
        Term::Words(_) | Term::Surplus(..) => true,
    }
}
