//! The embedded index as an engine. A handle is a row.

use hunkmail_engine::RecordCounts;
use hunkmail_engine::{
    CandidateStream, Cores, Deadline, Detail, Engine, Error, Handle, Holder, RelationKey, Search,
    Sort, StoredSketch, Totals, TotalsRequest,
};
use hunkmail_facts::people::Spelling;
use hunkmail_parse::{Id, Person, Record};
use hunkmail_query::plan::Condition;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::filter::Filter;
use super::order::{ByDate, Ranks};
use super::relevance::{ByScore, Relevance};
use super::totals::{authors, named_people, totals};
use crate::embedded::{EmbeddedIndex, latest_commit};
use crate::error::{AtPath, Result};
use crate::segment::links::LinkKey;
use crate::stored::rows::{RowNumber, row_at};
use crate::stored::tables::{PEOPLE, REVIEWERS, SKETCHES, STANDINGS};

fn handle(row: RowNumber) -> Handle {
    Handle(row.into())
}

impl Engine for EmbeddedIndex {
    fn is_current(&self) -> bool {
        latest_commit(&self.archive).is_ok_and(|now| now == Some(self.commit))
    }

    fn is_unfinished(&self) -> bool {
        self.snapshot.manifest.is_unfinished
    }

    fn record_counts(&self) -> Result<RecordCounts, Error> {
        Ok(self.snapshot.manifest.census.clone())
    }

    fn stored_bytes(&self) -> Result<u64, Error> {
        Ok(self.snapshot.bytes_on_disk())
    }

    fn successors(&self, ids: &[Id]) -> Result<Vec<Id>, Error> {
        Ok(self.archive.aliases().successors(ids)?)
    }

    fn candidates<'a>(
        &'a self,
        condition: &'a Condition<'a>,
        search: &Search<'a>,
        deadline: &'a Deadline,
    ) -> Result<Box<dyn CandidateStream + 'a>, Error> {
        let filter = Filter::new(&self.snapshot, condition, deadline)?;
        if search.sort == Sort::Relevance {
            return Ok(Box::new(self.by_relevance(filter, search, deadline)?));
        }
        let by_date = ByDate::new(&self.snapshot, filter, search.sort)?;
        Ok(Box::new(by_date))
    }

    fn count(&self, condition: &Condition, deadline: &Deadline) -> Result<usize, Error> {
        let mut filter = Filter::new(&self.snapshot, condition, deadline)?;
        let mut count = 0;
        for chunk in 0..filter.chunk_count() {
            count += filter.select(chunk)?.count();
        }
        Ok(count)
    }

    fn totals(
        &self,
        condition: &Condition,
        search: &Search,
        request: TotalsRequest,
        deadline: &Deadline,
    ) -> Result<Option<Totals>, Error> {
        let filter = Filter::new(&self.snapshot, condition, deadline)?;
        Ok(Some(totals(&self.snapshot, filter, search.query, request)?))
    }

    fn authors(&self) -> Result<Vec<Spelling>, Error> {
        Ok(authors(&self.snapshot)?)
    }

    fn with_id(&self, id: Id) -> Result<Option<Handle>, Error> {
        Ok(self.row_of(id)?.map(handle))
    }

    fn with_ids(&self, ids: &[Id]) -> Result<Vec<Option<Handle>>, Error> {
        let mut keys = Vec::from_iter(ids.iter().map(|id| LinkKey::id(*id)));
        keys.sort_unstable();
        keys.dedup();
        let links = self.snapshot.links_under(&keys, Cores::One)?;
        let mut linked = Vec::from_iter(links.into_iter().map(|link| handle(link.target)));
        linked.sort_unstable();
        let by_id = FxHashMap::from_iter(self.ids(&linked)?.into_iter().zip(linked));
        let mut handles = Vec::with_capacity(ids.len());
        for id in ids {
            handles.push(match by_id.get(id) {
                Some(found) => Some(*found),
                None => self.with_id(*id)?,
            });
        }
        Ok(handles)
    }

    fn ids(&self, handles: &[Handle]) -> Result<Vec<Id>, Error> {
        self.snapshot.with_loader(|loader| {
            let mut ids = Vec::with_capacity(handles.len());
            for handle in handles {
                ids.push(loader.entry(handle.0 as RowNumber)?.id);
            }
            Ok(ids)
        })
    }

    fn with_key(&self, key: RelationKey) -> Result<Vec<Handle>, Error> {
        let rows = self.snapshot.linked_rows(LinkKey::relation(key))?;
        Ok(rows.into_iter().map(handle).collect())
    }

    fn with_keys(&self, keys: &[RelationKey], cores: Cores) -> Result<Vec<Holder>, Error> {
        let mut by_link = FxHashMap::with_capacity_and_hasher(keys.len(), FxBuildHasher);
        by_link.extend(keys.iter().map(|key| (LinkKey::relation(*key), *key)));
        let mut link_keys: Vec<_> = by_link.keys().copied().collect();
        link_keys.sort_unstable();
        let links = self.snapshot.links_under(&link_keys, cores)?;
        let holders = links.into_iter().map(|link| Holder {
            key: by_link[&link.key],
            handle: handle(link.target),
        });
        Ok(holders.collect())
    }

    fn sketches(&self, handles: &[Handle]) -> Result<Vec<StoredSketch>, Error> {
        let mut cells = self.snapshot.tables.cursor(SKETCHES);
        let mut sketches = Vec::with_capacity(handles.len());
        for handle in handles {
            sketches.push(cells.get(handle.0 as RowNumber)?.restore());
        }
        Ok(sketches)
    }

    fn threads(&self, handles: &[Handle]) -> Result<Vec<Id>, Error> {
        let mut cells = self.snapshot.tables.lookup(STANDINGS);
        let mut threads = Vec::with_capacity(handles.len());
        for handle in handles {
            threads.push(cells.get(handle.0 as RowNumber)?.restore().thread);
        }
        Ok(threads)
    }

    fn reviewers(&self, handles: &[Handle]) -> Result<Vec<Vec<Person>>, Error> {
        let mut cells = self.snapshot.tables.cursor(REVIEWERS);
        let mut people = self.snapshot.tables.lookup(PEOPLE);
        let mut reviewers = Vec::with_capacity(handles.len());
        for handle in handles {
            reviewers.push(named_people(
                &mut people,
                cells.get(handle.0 as RowNumber)?,
            )?);
        }
        Ok(reviewers)
    }

    fn load(
        &self,
        handles: &[Handle],
        detail: Detail,
        each: &mut dyn FnMut(Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.snapshot.with_loader(|loader| {
            for handle in handles {
                each(loader.record(handle.0 as RowNumber, detail)?)?;
            }
            Ok(())
        })
    }
}

impl EmbeddedIndex {
    fn by_relevance(
        &self,
        mut filter: Filter,
        search: &Search,
        deadline: &Deadline,
    ) -> Result<ByScore> {
        let snapshot = &self.snapshot;
        let mut rows = Vec::new();
        for chunk in 0..filter.chunk_count() {
            let positions = filter.select(chunk)?.positions();
            rows.extend(positions.map(|position| row_at(chunk, position)));
        }
        let mut readers = Vec::new();
        for segment in &snapshot.segments {
            readers.push(segment.reader()?);
        }
        let relevance = Relevance::new(search.query, &readers).in_index(&snapshot.generation)?;
        let mut ranks = Ranks::new(snapshot, search.sort);
        let mut scored = ByScore::default();
        let mut rest = rows.as_slice();
        for (segment, reader) in snapshot.segments.iter().zip(readers) {
            Error::check(deadline)?;
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|row| *row < segment.rows().end));
            let docs: Vec<_> = own.iter().map(|row| row - segment.rows().start).collect();
            let scores = relevance.scores(reader, &docs).in_index(&segment.path)?;
            for (&row, score) in own.iter().zip(scores) {
                scored.push(score, ranks.of(row)?, handle(row));
            }
        }
        Ok(scored)
    }
}
