//! Searching: the engine narrows the records down to candidates, and the matcher decides.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use hunkmail_deadline::Deadline;
use hunkmail_facts::people::{Mailmap, People, Spelling};
use hunkmail_facts::trailers::namesakes_in;
use hunkmail_parse::{Id, Person, Record};
use hunkmail_query::plan::Plan;
use hunkmail_query::{Key, Node, PersonTerm, Query, StandingTest, Term};
use rayon::prelude::*;

use crate::engine::{Cores, Engine};
use crate::error::Error;
use crate::handle::{Handle, Holder, RelationKey, StoredSketch};
use crate::marks::Marks;
use crate::search::{Detail, Search, SearchCounts, Sort};
use crate::threads::HitsByThread;
use crate::totals::{Count, Totals, TotalsRequest};

/// The most candidates that are examined before their hits are handed over.
const LARGEST_BATCH: usize = 2048;
/// One thread's share of a batch. Fewer candidates are not worth waking another thread for.
const SHARE: usize = 48;
/// A repository has commits of many megabytes, so a few records may be most of a search's work.
/// A search that reads all its candidates whole cuts them into this many shares, if it can.
const FINE_SHARES: usize = 16;
const SMALLEST_SHARE: usize = 3;
/// A sketch is far less work than a record.
const SHARE_OF_SKETCHES: usize = 4 * SHARE;
/// How many hits are asked for their thread at a time.
const THREADS_AT_ONCE: usize = 64 << 10;

/// The records of an archive at one moment, whichever engine holds them.
#[derive(Clone)]
pub struct Records {
    engine: Arc<dyn Engine>,
    who: Arc<WhoIsWho>,
    marks: Arc<Marks>,
    deadline: Deadline,
    cores: Cores,
}

/// What is known of the archive's people. Each part is worked out when a query first needs it.
#[derive(Default)]
struct WhoIsWho {
    mailmap_files: Vec<PathBuf>,
    mailmap: OnceLock<Arc<Mailmap>>,
    people: OnceLock<Arc<People>>,
    with_reviewers: OnceLock<Arc<People>>,
}

/// A candidate, or what has become of it, with its position in the order of the results.
struct Ranked<T> {
    position: usize,
    value: T,
}

impl Records {
    /// The records that the engine holds.
    pub fn new(engine: Arc<dyn Engine>) -> Records {
        Records::corrected(engine, &[], Marks::default())
    }

    /// The same as their user has corrected them: with the places where a `.mailmap` may be, which
    /// is read once if it is needed, and with the marks.
    pub fn corrected(engine: Arc<dyn Engine>, files: &[PathBuf], marks: Marks) -> Records {
        let who = WhoIsWho {
            mailmap_files: files.into(),
            ..WhoIsWho::default()
        };
        Records {
            engine,
            who: who.into(),
            marks: marks.into(),
            deadline: Deadline::NEVER,
            cores: Cores::All,
        }
    }

    /// The same records, for work that must end by then: each later search or look-up fails.
    pub fn until(&self, deadline: Deadline) -> Records {
        Records {
            deadline,
            ..self.clone()
        }
    }

    /// The same records, for work that must leave the other cores to other requests.
    pub fn on_one_core(&self) -> Records {
        Records {
            cores: Cores::One,
            ..self.clone()
        }
    }

    /// The one that [`Records::until`] gave.
    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    /// Fails once it has passed.
    pub fn check_deadline(&self) -> Result<(), Error> {
        Error::check(&self.deadline)
    }

    /// The archive's `.mailmap`, which may be empty.
    pub fn mailmap(&self) -> Result<&Arc<Mailmap>, Error> {
        if let Some(mailmap) = self.who.mailmap.get() {
            return Ok(mailmap);
        }
        let mailmap = Mailmap::read(&self.who.mailmap_files)?;
        Ok(self.who.mailmap.get_or_init(|| mailmap.into()))
    }

    /// Whether the user has set this record's state by hand.
    pub fn is_marked(&self, id: Id) -> bool {
        self.marks.0.contains_key(&id)
    }

    /// Who is who among the authors.
    pub fn people(&self) -> Result<&Arc<People>, Error> {
        if let Some(people) = self.who.people.get() {
            return Ok(people);
        }
        let reviews = self.find(Term::Key(Key::Is, "namesake-review".into()), Detail::Whole)?;
        let namesakes = Vec::from_iter(reviews.iter().filter_map(namesakes_in));
        let people = People::new(self.mailmap()?.clone(), &self.engine.authors()?, &namesakes);
        Ok(self.who.people.get_or_init(|| people.into()))
    }

    /// The same with the reviewers, some of whom never wrote a mail of their own to the archive.
    pub fn people_and_reviewers(&self) -> Result<&Arc<People>, Error> {
        if let Some(people) = self.who.with_reviewers.get() {
            return Ok(people);
        }
        let request = TotalsRequest {
            by_reviewers: true,
            ..TotalsRequest::default()
        };
        let everything = Query::from(Node::And(Vec::new()));
        let totals = self.totals(&Search::all(&everything), request)?;
        let mut spellings = Vec::new();
        for (reviewers, Count { records, .. }) in totals.unwrap_or_default().by_reviewers {
            for person in reviewers {
                spellings.push(Spelling { person, records });
            }
        }
        let people = self.people()?.with_others(spellings);
        Ok(self.who.with_reviewers.get_or_init(|| people.into()))
    }

    /// What the engine is asked for this query. Its terms learn here who is who.
    pub fn plan<'q>(&self, query: &'q Query) -> Result<Plan<'q>, Error> {
        for term in query.root.terms() {
            match term {
                Term::Author(PersonTerm::Like(_, known))
                | Term::Reviewer(PersonTerm::Like(_, known)) => {
                    let mailmap = self.mailmap()?;
                    known.get_or_init(|| mailmap.clone());
                }
                Term::Author(PersonTerm::Exactly(_, known)) => {
                    let people = self.people()?;
                    known.get_or_init(|| people.clone());
                }
                Term::Reviewer(PersonTerm::Exactly(_, known)) => {
                    let people = self.people_and_reviewers()?;
                    known.get_or_init(|| people.clone());
                }
                Term::Standing(StandingTest::Thread { id, .. }) if id.get().is_none() => {
                    return Err(Error::UnresolvedThread);
                }
                _ => {}
            }
        }
        let mut plan = Plan::new(query);
        self.marks.correct(&mut plan.condition);
        Ok(plan)
    }

    /// Hands each hit to `each` in order, after `prepare` has turned it into something on any thread.
    pub fn search<T: Send>(
        &self,
        search: &Search,
        prepare: impl Fn(Record) -> T + Sync,
        mut each: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<SearchCounts, Error> {
        let named = match (&search.query.named, search.sort) {
            (Some(query), Sort::Newest | Sort::Relevance) => {
                self.collect(&Search { query, ..*search })?
            }
            _ => Vec::new(),
        };
        if named.is_empty() {
            return self.search_in_order(search, prepare, each);
        }

        // Whoever pastes a hash wants that commit before the later ones that mention it.
        let mut handed = search.except.cloned().unwrap_or_default();
        let mut counts = SearchCounts::default();
        for record in named {
            handed.insert(record.id);
            counts.examined += 1;
            counts.hits += 1;
            if each(prepare(record)).is_break() {
                return Ok(counts);
            }
        }
        let mentions = Search {
            limit: search.limit.map(|limit| limit - counts.hits),
            except: Some(&handed),
            ..*search
        };
        let rest = self.search_in_order(&mentions, prepare, each)?;
        Ok(SearchCounts {
            examined: counts.examined + rest.examined,
            hits: counts.hits + rest.hits,
            is_cut: rest.is_cut,
        })
    }

    fn search_in_order<T: Send>(
        &self,
        search: &Search,
        prepare: impl Fn(Record) -> T + Sync,
        mut each: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<SearchCounts, Error> {
        let mut plan = self.plan(search.query)?;
        if search.limit.is_some() && self.engine.has_costly_names() {
            plan.leave_narrowed_names_to_matcher();
        }
        let mut candidates = self
            .engine
            .candidates(&plan.condition, search, &self.deadline)?;
        let limit = search.limit.unwrap_or(usize::MAX);
        let mut counts = SearchCounts::default();
        while counts.hits < limit {
            let batch = candidates.take(batch_size(&counts, limit))?;
            if batch.is_empty() {
                return Ok(counts);
            }
            let mut batch = in_engine_order(&batch);
            if let Some(except) = search.except {
                let handles = Vec::from_iter(batch.iter().map(|candidate| candidate.value));
                let mut ids = self.engine.ids(&handles)?.into_iter();
                batch.retain(|_| ids.next().is_some_and(|id| !except.contains(&id)));
            }
            counts.examined += batch.len();
            let hits = self.examine(&batch, &plan, search, &prepare)?;
            for hit in hits {
                if counts.hits == limit {
                    counts.is_cut = true;
                    return Ok(counts);
                }
                counts.hits += 1;
                if each(hit).is_break() {
                    return Ok(counts);
                }
            }
        }
        counts.is_cut = !candidates.take(1)?.is_empty();
        Ok(counts)
    }

    /// The hits among the candidates, in the order of their positions.
    fn examine<T: Send>(
        &self,
        candidates: &[Ranked<Handle>],
        plan: &Plan,
        search: &Search,
        prepare: &(dyn Fn(Record) -> T + Sync),
    ) -> Result<Vec<T>, Error> {
        let needs_text =
            !plan.is_exact && search.query.root.any_term(&|term| !term.needs_only_head());
        let detail = if needs_text {
            Detail::Whole
        } else {
            search.detail
        };
        let mut share = SHARE;
        if needs_text && search.limit.is_none() && !self.engine.is_remote() {
            share = (candidates.len() / FINE_SHARES).clamp(SMALLEST_SHARE, SHARE);
        }
        let search = &Search { detail, ..*search };
        self.in_shares(candidates, share, |share| {
            self.examine_share(share, plan, search, prepare)
        })
    }

    fn examine_share<T>(
        &self,
        share: &[Ranked<Handle>],
        plan: &Plan,
        search: &Search,
        prepare: &(dyn Fn(Record) -> T + Sync),
    ) -> Result<Vec<Ranked<T>>, Error> {
        let handles: Vec<_> = share.iter().map(|candidate| candidate.value).collect();
        let mut positions = share.iter().map(|candidate| candidate.position);
        let mut reviewers = Vec::new().into_iter();
        if search.needs_reviewers() {
            reviewers = self.engine.reviewers(&handles)?.into_iter();
        }
        let mut hits = Vec::new();
        self.engine
            .load(&handles, search.detail, &mut |mut record| {
                self.marks.apply_to(&mut record);
                record.reviewers = reviewers.next().unwrap_or_default();
                self.check_deadline()?;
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
    pub fn count(&self, search: &Search) -> Result<SearchCounts, Error> {
        let plan = self.plan(search.query)?;
        if plan.is_exact && search.except.is_none() {
            let hits = self.engine.count(&plan.condition, &self.deadline)?;
            return Ok(SearchCounts {
                hits,
                ..SearchCounts::default()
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

    /// The threads that have hits, in the order of their first hits. The limit counts threads.
    pub fn hits_by_thread(&self, search: &Search) -> Result<HitsByThread, Error> {
        let mut threads = HitsByThread::new(search.limit);
        let plan = self.plan(search.query)?;
        if !plan.is_exact || search.except.is_some() {
            let to_the_end = Search {
                limit: None,
                detail: Detail::Head,
                ..*search
            };
            let thread_of = |record: Record| record.standing.unwrap_or_default().thread;
            threads.counts = self.search(&to_the_end, thread_of, |thread| {
                threads.count(thread);
                ControlFlow::Continue(())
            })?;
            return Ok(threads);
        }
        let mut candidates = self
            .engine
            .candidates(&plan.condition, search, &self.deadline)?;
        loop {
            let batch = candidates.take(THREADS_AT_ONCE)?;
            if batch.is_empty() {
                return Ok(threads);
            }
            threads.counts.hits += batch.len();
            for thread in self.engine.threads(&batch)? {
                threads.count(thread);
            }
        }
    }

    /// How many records the engine cannot rule out.
    pub fn count_candidates(&self, search: &Search) -> Result<usize, Error> {
        self.engine
            .count(&self.plan(search.query)?.condition, &self.deadline)
    }

    /// Sums over the hits, if the engine has them without loading any.
    pub fn totals(&self, search: &Search, request: TotalsRequest) -> Result<Option<Totals>, Error> {
        let plan = self.plan(search.query)?;
        if !plan.is_exact || search.except.is_some() {
            return Ok(None);
        }
        self.engine
            .totals(&plan.condition, search, request, &self.deadline)
    }

    /// The record that has this id, or had it before its mail was read differently.
    pub fn with_id(&self, id: Id, detail: Detail) -> Result<Option<Record>, Error> {
        let handle = self.engine.with_id(id)?;
        Ok(self.load(handle.as_slice(), detail)?.pop())
    }

    /// The records that have these ids, in the same order. Neighbours are unpacked together.
    pub fn with_ids(&self, ids: &[Id], detail: Detail) -> Result<Vec<Record>, Error> {
        let handles = Vec::from_iter(self.engine.with_ids(ids)?.into_iter().flatten());
        self.load_reduced(&handles, detail, std::convert::identity)
    }

    /// The records that have the key, in the order of their ids.
    pub fn related(&self, key: RelationKey, detail: Detail) -> Result<Vec<Record>, Error> {
        let mut records = self.load(&self.engine.with_key(key)?, detail)?;
        records.sort_by_key(|record| record.id);
        Ok(records)
    }

    /// How many records have the key, without loading any.
    pub fn count_related(&self, key: RelationKey) -> Result<usize, Error> {
        self.check_deadline()?;
        Ok(self.engine.with_key(key)?.len())
    }

    /// The records that have any of the keys, without loading them.
    pub fn holders(&self, keys: &[RelationKey]) -> Result<Vec<Holder>, Error> {
        self.check_deadline()?;
        self.engine.with_keys(keys, self.cores)
    }

    /// The handle of the record that has this id.
    pub fn handle_of(&self, id: Id) -> Result<Option<Handle>, Error> {
        self.engine.with_id(id)
    }

    /// The same for the ids of hits, in their order.
    pub fn handles_of(&self, ids: &[Id]) -> Result<Vec<Handle>, Error> {
        let handles: Option<_> = self.engine.with_ids(ids)?.into_iter().collect();
        handles.ok_or_else(|| Error::Store("a record is not found by its id".into()))
    }

    /// The ids of the records behind handles that this engine gave out.
    pub fn ids(&self, handles: &[Handle]) -> Result<Vec<Id>, Error> {
        self.engine.ids(handles)
    }

    /// What `read` makes of each record's sketch. Many are read on all cores.
    pub fn sketches<T: Send>(
        &self,
        handles: &[Handle],
        read: impl Fn(Handle, StoredSketch) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let share = match self.engine.is_remote() {
            true => usize::MAX,
            false => (handles.len() / FINE_SHARES).max(SHARE_OF_SKETCHES),
        };
        self.in_shares(&in_engine_order(handles), share, |share| {
            let handles = Vec::from_iter(share.iter().map(|handle| handle.value));
            let mut values = Vec::with_capacity(share.len());
            for (handle, sketch) in share.iter().zip(self.engine.sketches(&handles)?) {
                let (position, value) = (handle.position, read(handle.value, sketch)?);
                values.push(Ranked { position, value });
            }
            Ok(values)
        })
    }

    /// The reviewers of the records behind handles that this engine gave out.
    pub fn reviewers(&self, handles: &[Handle]) -> Result<Vec<Vec<Person>>, Error> {
        self.engine.reviewers(handles)
    }

    /// The records behind handles that this engine gave out.
    pub fn load(&self, handles: &[Handle], detail: Detail) -> Result<Vec<Record>, Error> {
        let mut records = Vec::with_capacity(handles.len());
        self.engine.load(handles, detail, &mut |mut record| {
            self.marks.apply_to(&mut record);
            records.push(record);
            self.check_deadline()
        })?;
        Ok(records)
    }

    /// What `reduce` makes of each of those records. Many are loaded on all cores.
    pub fn load_reduced<T: Send>(
        &self,
        handles: &[Handle],
        detail: Detail,
        reduce: impl Fn(Record) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let load_share = |share: &[Ranked<Handle>]| {
            let mut values = Vec::with_capacity(share.len());
            // One thread may get all of them.
            for some in share.chunks(SHARE) {
                let handles = Vec::from_iter(some.iter().map(|handle| handle.value));
                for (handle, record) in some.iter().zip(self.load(&handles, detail)?) {
                    let (position, value) = (handle.position, reduce(record));
                    values.push(Ranked { position, value });
                }
            }
            Ok(values)
        };
        self.in_shares(&in_engine_order(handles), SHARE, load_share)
    }

    /// What `work` makes of each share of the handles, in the order of their positions.
    fn in_shares<T: Send>(
        &self,
        handles: &[Ranked<Handle>],
        share: usize,
        work: impl Fn(&[Ranked<Handle>]) -> Result<Vec<Ranked<T>>, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut results = Vec::new();
        if handles.len() <= share || self.cores == Cores::One {
            results = work(handles)?;
        } else {
            let shares: Vec<_> = handles.par_chunks(share).map(&work).collect();
            for share in shares {
                results.extend(share?);
            }
        }
        results.sort_unstable_by_key(|result| result.position);
        Ok(results.into_iter().map(|result| result.value).collect())
    }
}

/// Records are loaded fastest in this order.
fn in_engine_order(handles: &[Handle]) -> Vec<Ranked<Handle>> {
    let mut ranked = Vec::with_capacity(handles.len());
    for (position, &value) in handles.iter().enumerate() {
        ranked.push(Ranked { position, value });
    }
    ranked.sort_unstable_by_key(|handle| handle.value);
    ranked
}

/// As many candidates as the hit rate so far says are still needed.
fn batch_size(counts: &SearchCounts, limit: usize) -> usize {
    let missing = limit - counts.hits;
    let needed = missing.saturating_mul(counts.examined + 1);
    needed.div_ceil(counts.hits + 1).min(LARGEST_BATCH)
}
