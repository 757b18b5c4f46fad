//! The cluster as an engine. A handle is an id.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hunkmail_engine::RecordCounts;
use hunkmail_engine::{
    CandidateStream, Cores, Deadline, Detail, Engine, Handle, Holder, RelationKey, Search,
    StoredSketch, Totals, TotalsRequest,
};
use hunkmail_facts::people::Spelling;
use hunkmail_parse::{Id, Person, Record};
use hunkmail_query::plan::Condition;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};
use ureq::http::Method;

use super::candidates::CandidatePages;
use super::metadata::IndexMetadata;
use super::relation_cache::RelationCache;
use super::view::{IndexView, Renewal};
use super::{filter, pages, totals};
use crate::error::{Error, Result, damaged};
use crate::net::client::{Client, Request};
use crate::stored::document::StoredHead;
use crate::stored::mapping::{BODY, HEAD, ID, LINKS, RECORD, all_of, id_value, of_type, with_any};
use crate::stored::meta::{ALIAS, MetaDocument, WriterState};
use crate::stored::relations::RelationInfo;

const HEADS_AT_ONCE: usize = 1024;
const BODIES_AT_ONCE: usize = 128;
/// While a writer runs, a reader counts as current for this long.
const FRESH_FOR: Duration = Duration::from_secs(30);
const METADATA_TIME: Duration = Duration::from_secs(2);

/// An archive in the cluster at one moment. Later writes do not change what it finds.
pub struct ClusterEngine {
    pub(crate) view: IndexView,
    infos: RelationCache,
    opened: Instant,
}

impl ClusterEngine {
    /// Fails unless this derivation version made the index: the keys, sketches and states of
    /// another would give wrong answers.
    pub fn open(client: &Arc<Client>, derivation: u32) -> Result<ClusterEngine> {
        let Some(metadata) = IndexMetadata::read(client, client.name(), None)? else {
            return Err(Error::Missing(client.address().to_string()));
        };
        let its = metadata.about.derivation;
        if its != derivation {
            return Err(Error::OtherRelease(format!(
                "derivation {its}, not {derivation}"
            )));
        }
        let view = IndexView::open(client, client.name(), Renewal::IfUnchanged(metadata))?;
        Ok(ClusterEngine::new(view))
    }

    pub(crate) fn new(view: IndexView) -> ClusterEngine {
        ClusterEngine {
            view,
            infos: RelationCache::default(),
            opened: Instant::now(),
        }
    }

    /// The archives that write to it, by name.
    pub fn writers(&self) -> &[WriterState] {
        self.view
            .metadata()
            .map_or(&[], |metadata| &metadata.writers)
    }

    pub(crate) fn record_count(&self) -> Result<u64> {
        Ok(totals::count(&self.view, &of_type(RECORD), None)? as u64)
    }

    /// In the order of `ids`; `None` where there is no such record.
    pub(crate) fn infos_of(&self, ids: &[Id]) -> Result<Vec<Option<Arc<RelationInfo>>>> {
        self.infos.with_ids(&self.view, ids)
    }

    /// In the order of `handles`.
    pub(crate) fn infos(&self, handles: &[Handle]) -> Result<Vec<Arc<RelationInfo>>> {
        let infos = self.infos_of(&ids_of(handles))?.into_iter();
        infos.map(|info| info.ok_or(Error::Changed)).collect()
    }

    fn successor(&self, id: Id) -> Result<Option<Handle>, hunkmail_engine::Error> {
        let infos = self.infos_of(&self.successors(&[id])?)?;
        let first = infos.into_iter().flatten().next();
        Ok(first.map(|info| Handle(info.description.id.0)))
    }

    /// In the order of `ids`.
    fn records(&self, ids: &[Id], detail: Detail) -> Result<Vec<Record>> {
        let values: Vec<_> = ids.iter().copied().map(id_value).collect();
        let fields = match detail {
            Detail::Head => vec![HEAD],
            Detail::Whole => vec![HEAD, BODY],
        };
        let filter = all_of(&[of_type(RECORD), with_any(ID, &values)]);
        let body = json!({"query": filter, "size": ids.len(), "stored_fields": fields});
        let mut by_id = FxHashMap::default();
        for hit in self.view.search(body, None)?.hits.hits {
            let head = StoredHead::in_fields(&hit.fields)?;
            self.infos.note_loaded(&head.info);
            by_id.insert(head.info.description.id, head.record(&hit.fields, detail)?);
        }
        let mut records: Vec<Record> = Vec::with_capacity(ids.len());
        for id in ids {
            let asked_twice = || records.iter().find(|record| record.id == *id).cloned();
            let record = by_id.remove(id).or_else(asked_twice);
            records.push(record.ok_or(Error::Changed)?);
        }
        Ok(records)
    }
}

fn ids_of(handles: &[Handle]) -> Vec<Id> {
    handles.iter().map(|handle| Id(handle.0)).collect()
}

impl Engine for ClusterEngine {
    /// A new reader would be no better while the cluster does not answer.
    fn is_current(&self) -> bool {
        let is_being_written = self.writers().iter().any(|writer| writer.is_running);
        if (is_being_written && self.opened.elapsed() > FRESH_FOR) || self.view.is_lost() {
            return false;
        }
        let client = &self.view.client;
        match IndexMetadata::read(client, client.name(), Some(Instant::now() + METADATA_TIME)) {
            Ok(now) => now.as_ref() == self.view.metadata(),
            Err(_) => true,
        }
    }

    fn is_unfinished(&self) -> bool {
        let mut writers = self.writers().iter();
        writers.any(|writer| writer.is_running || writer.refused > 0)
    }

    fn record_counts(&self) -> Result<RecordCounts, hunkmail_engine::Error> {
        Ok(totals::record_counts(&self.view)?)
    }

    fn stored_bytes(&self) -> Result<u64, hunkmail_engine::Error> {
        let client = &self.view.client;
        let path = format!("{}/_stats/store", client.name());
        let stats: Value = client.call(&Request::new(Method::GET, path))?;
        let bytes = stats["_all"]["primaries"]["store"]["size_in_bytes"].as_u64();
        Ok(bytes.ok_or_else(|| damaged("it has no size"))?)
    }

    fn successors(&self, ids: &[Id]) -> Result<Vec<Id>, hunkmail_engine::Error> {
        let mut met: FxHashSet<_> = ids.iter().copied().collect();
        let mut successors = Vec::new();
        let mut to_follow: Vec<_> = ids.iter().copied().map(id_value).collect();
        while !to_follow.is_empty() {
            let filter = all_of(&[of_type(ALIAS), with_any(LINKS, &to_follow)]);
            to_follow.clear();
            for meta in pages::meta_documents(&self.view, filter)? {
                if let MetaDocument::Alias(alias) = meta
                    && met.insert(alias.new)
                {
                    successors.push(alias.new);
                    to_follow.push(id_value(alias.new));
                }
            }
        }
        Ok(successors)
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn has_costly_names(&self) -> bool {
        true
    }

    fn candidates<'a>(
        &'a self,
        condition: &'a Condition<'a>,
        search: &Search<'a>,
        deadline: &'a Deadline,
    ) -> Result<Box<dyn CandidateStream + 'a>, hunkmail_engine::Error> {
        let filter = filter::of_condition(&self.view, condition, deadline.time())?;
        Ok(Box::new(CandidatePages::new(
            &self.view,
            filter,
            search,
            deadline.time(),
        )))
    }

    fn count(
        &self,
        condition: &Condition,
        deadline: &Deadline,
    ) -> Result<usize, hunkmail_engine::Error> {
        let filter = filter::of_condition(&self.view, condition, deadline.time())?;
        Ok(totals::count(&self.view, &filter, deadline.time())?)
    }

    fn totals(
        &self,
        condition: &Condition,
        search: &Search,
        request: TotalsRequest,
        deadline: &Deadline,
    ) -> Result<Option<Totals>, hunkmail_engine::Error> {
        let filter = filter::of_condition(&self.view, condition, deadline.time())?;
        Ok(totals::totals(
            &self.view,
            filter,
            search,
            request,
            deadline.time(),
        )?)
    }

    fn authors(&self) -> Result<Vec<Spelling>, hunkmail_engine::Error> {
        Ok(totals::authors(&self.view)?)
    }

    fn with_id(&self, id: Id) -> Result<Option<Handle>, hunkmail_engine::Error> {
        Ok(self.with_ids(&[id])?.pop().flatten())
    }

    fn with_ids(&self, ids: &[Id]) -> Result<Vec<Option<Handle>>, hunkmail_engine::Error> {
        let mut handles = Vec::with_capacity(ids.len());
        for (id, info) in ids.iter().zip(self.infos_of(ids)?) {
            handles.push(match info {
                Some(_) => Some(Handle(id.0)),
                None => self.successor(*id)?,
            });
        }
        Ok(handles)
    }

    fn ids(&self, handles: &[Handle]) -> Result<Vec<Id>, hunkmail_engine::Error> {
        Ok(ids_of(handles))
    }

    fn with_key(&self, key: RelationKey) -> Result<Vec<Handle>, hunkmail_engine::Error> {
        Ok(self.infos.with_key(&self.view, key)?)
    }

    fn with_keys(
        &self,
        keys: &[RelationKey],
        _: Cores,
    ) -> Result<Vec<Holder>, hunkmail_engine::Error> {
        Ok(self.infos.with_keys(&self.view, keys)?)
    }

    fn sketches(&self, handles: &[Handle]) -> Result<Vec<StoredSketch>, hunkmail_engine::Error> {
        let infos = self.infos(handles)?;
        Ok(infos.iter().map(|info| info.description.sketch()).collect())
    }

    fn threads(&self, handles: &[Handle]) -> Result<Vec<Id>, hunkmail_engine::Error> {
        let infos = self.infos(handles)?.into_iter();
        Ok(infos.map(|info| info.facts.standing().thread).collect())
    }

    fn reviewers(&self, handles: &[Handle]) -> Result<Vec<Vec<Person>>, hunkmail_engine::Error> {
        let infos = self.infos(handles)?;
        Ok(infos.iter().map(|info| info.facts.people()).collect())
    }

    fn load(
        &self,
        handles: &[Handle],
        detail: Detail,
        each: &mut dyn FnMut(Record) -> Result<(), hunkmail_engine::Error>,
    ) -> Result<(), hunkmail_engine::Error> {
        let at_once = match detail {
            Detail::Head => HEADS_AT_ONCE,
            Detail::Whole => BODIES_AT_ONCE,
        };
        for ids in ids_of(handles).chunks(at_once) {
            for record in self.records(ids, detail)? {
                each(record)?;
            }
        }
        Ok(())
    }
}
