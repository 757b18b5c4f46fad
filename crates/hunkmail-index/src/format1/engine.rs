//! Format 1 as an engine. A handle is an offset in its pack.

use hunkmail_engine::stored::order::Rank;
use hunkmail_engine::{
    Candidates, Detail, Engine, Error, Handle, RelationKey, Search, Sort, StoredSketch, Totals,
    TotalsRequest,
};
use hunkmail_facts::people::Spelling;
use hunkmail_parse::{Id, Person, Record};
use hunkmail_query::Measure;
use hunkmail_query::plan::{Abilities, Condition, Extent};
use tantivy::DocId;

use super::segment::{Segment, column_name};
use super::snapshot::Format1;
use crate::error::Context;
use crate::search::ranked::{ByScore, Scored};
use crate::search::relevance::Relevance;
use crate::segment::document::TermQuery;
use crate::segment::schema::KEYS;

/// Ids and relations are keys: a letter, and a number in hexadecimal.
const ID_LETTER: u8 = b'#';

fn handle(segment: &Segment, doc: DocId) -> Handle {
    Handle(segment.offsets.first(doc).unwrap_or_default() as u64)
}

impl Format1 {
    fn scored(&self, condition: &Condition, search: &Search) -> tantivy::Result<Vec<Scored>> {
        let mut relevance = None;
        if search.sort == Sort::Relevance {
            let readers: Vec<_> = self.segments.iter().map(|part| &part.reader).collect();
            relevance = Some(Relevance::new(search.query, &readers)?);
        }
        let mut scored = Vec::new();
        for segment in &self.segments {
            let docs = segment.meeting(condition)?;
            let scores = match &relevance {
                Some(relevance) => relevance.scores(&segment.reader, &docs)?,
                None => vec![0.0; docs.len()],
            };
            let times = match search.sort {
                Sort::LatestSent => segment.column(column_name(Measure::Sent))?,
                _ => segment.column("order")?,
            };
            for (doc, score) in docs.into_iter().zip(scores) {
                scored.push(Scored {
                    score,
                    rank: Rank::new(search.sort, times.first(doc)),
                    handle: handle(segment, doc),
                });
            }
        }
        Ok(scored)
    }

    /// Every record, in the order of the pack.
    pub fn handles(&self) -> Vec<Handle> {
        live_handles(&self.segments)
    }
}

/// In the order of the pack.
pub fn live_handles(segments: &[Segment]) -> Vec<Handle> {
    let mut handles = Vec::new();
    for segment in segments {
        let live = segment.reader.doc_ids_alive();
        handles.extend(live.map(|doc| handle(segment, doc)));
    }
    handles.sort_unstable();
    handles
}

impl Engine for Format1 {
    fn abilities(&self) -> Abilities {
        Abilities {
            tests_names: false,
            has_current_keys: false,
            has_standings: false,
        }
    }

    fn candidates<'a>(
        &'a self,
        condition: &'a Condition<'a>,
        search: &Search<'a>,
    ) -> Result<Box<dyn Candidates + 'a>, Error> {
        let scored = self.scored(condition, search).in_index(&self.generation)?;
        Ok(Box::new(ByScore::new(scored)))
    }

    fn count(&self, condition: &Condition, _: &Search) -> Result<usize, Error> {
        let mut count = 0;
        for segment in &self.segments {
            count += segment.meeting(condition).in_index(&self.generation)?.len();
        }
        Ok(count)
    }

    fn totals(&self, _: &Condition, _: &Search, _: TotalsRequest) -> Result<Option<Totals>, Error> {
        Ok(None)
    }

    fn authors(&self) -> Result<Vec<Spelling>, Error> {
        let mut spellings = Vec::new();
        self.load(&self.handles(), Detail::Head, &mut |record| {
            let person = record.author;
            spellings.push(Spelling { person, records: 1 });
            Ok(())
        })?;
        Ok(spellings)
    }

    fn with_id(&self, id: Id) -> Result<Option<Handle>, Error> {
        let key = RelationKey {
            kind: ID_LETTER,
            hash: id.0,
        };
        Ok(self.with_key(key)?.pop())
    }

    fn with_key(&self, key: RelationKey) -> Result<Vec<Handle>, Error> {
        let query = TermQuery {
            fields: &[KEYS],
            text: format!("{}{:x}", char::from(key.kind), key.hash),
            extent: Extent::Whole,
        };
        let mut handles = Vec::new();
        for segment in &self.segments {
            for doc in segment.with_term(&query).in_index(&self.generation)? {
                handles.push(handle(segment, doc));
            }
        }
        Ok(handles)
    }

    fn sketches(&self, _: &[Handle]) -> Result<Option<Vec<StoredSketch>>, Error> {
        Ok(None)
    }

    fn threads(&self, _: &[Handle]) -> Result<Vec<Id>, Error> {
        Err(Error::NoStandings)
    }

    fn reviewers(&self, _: &[Handle]) -> Result<Vec<Vec<Person>>, Error> {
        Err(Error::NoStandings)
    }

    fn load(
        &self,
        handles: &[Handle],
        detail: Detail,
        each: &mut dyn FnMut(Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for handle in handles {
            each(self.pack.read(handle.0, detail)?)?;
        }
        Ok(())
    }
}
