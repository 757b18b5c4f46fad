//! The cluster as an engine. A handle is an id.

use std::sync::Arc;

use hunkmail_engine::stored::census::Census;
use hunkmail_engine::{
    Candidates, Detail, Engine, Handle, Holder, RelationKey, Search, StoredSketch, Totals,
    TotalsRequest,
};
use hunkmail_facts::people::Spelling;
use hunkmail_parse::{Id, Person, Record};
use hunkmail_query::plan::{Abilities, Condition};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::candidates::Stream;
use super::cards::Cards;
use super::view::View;
use super::{filter, pages, totals};
use crate::error::{Error, Result};
use crate::stored::card::Card;
use crate::stored::document::Head;
use crate::stored::mapping::{BODY, HEAD, ID, LINKS, RECORD, all_of, id_value, of_type, with_any};
use crate::stored::notes::{ALIAS, Note};

const HEADS_AT_ONCE: usize = 1024;
const BODIES_AT_ONCE: usize = 128;

pub struct ClusterEngine {
    pub view: View,
    /// This release made the index's terms and sketches.
    is_of_this_release: bool,
    cards: Cards,
}

impl ClusterEngine {
    pub fn new(view: View, is_of_this_release: bool) -> ClusterEngine {
        ClusterEngine {
            view,
            is_of_this_release,
            cards: Cards::default(),
        }
    }

    pub fn census(&self) -> Result<Census> {
        totals::census(&self.view)
    }

    pub fn record_count(&self) -> Result<usize> {
        totals::count(&self.view, &of_type(RECORD), None)
    }

    /// In the order of `ids`; `None` where there is no such record.
    pub fn cards_of(&self, ids: &[Id]) -> Result<Vec<Option<Arc<Card>>>> {
        self.cards.with_ids(&self.view, ids)
    }

    /// In the order of `handles`.
    pub fn cards(&self, handles: &[Handle]) -> Result<Vec<Arc<Card>>> {
        let cards = self.cards_of(&ids_of(handles))?.into_iter();
        cards.map(|card| card.ok_or(Error::Changed)).collect()
    }

    /// The ids that took the places of these, then those that took theirs, and so on.
    pub fn successors(&self, ids: &[Id]) -> Result<Vec<Id>> {
        let mut met: FxHashSet<_> = ids.iter().copied().collect();
        let mut successors = Vec::new();
        let mut to_follow: Vec<_> = ids.iter().copied().map(id_value).collect();
        while !to_follow.is_empty() {
            let filter = all_of(&[of_type(ALIAS), with_any(LINKS, &to_follow)]);
            to_follow.clear();
            for note in pages::notes(&self.view, filter)? {
                if let Note::Alias(alias) = note
                    && met.insert(alias.new)
                {
                    successors.push(alias.new);
                    to_follow.push(id_value(alias.new));
                }
            }
        }
        Ok(successors)
    }

    fn successor(&self, id: Id) -> Result<Option<Handle>> {
        let cards = self.cards_of(&self.successors(&[id])?)?;
        let first = cards.into_iter().flatten().next();
        Ok(first.map(|card| Handle(card.ties.id.0)))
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
            let head = Head::in_fields(&hit.fields)?;
            self.cards.note_loaded(&head.card);
            by_id.insert(head.card.ties.id, head.record(&hit.fields, detail)?);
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
    fn abilities(&self) -> Abilities {
        Abilities {
            tests_names: true,
            has_current_keys: self.is_of_this_release,
            has_standings: true,
        }
    }

    fn has_costly_names(&self) -> bool {
        true
    }

    fn candidates<'a>(
        &'a self,
        condition: &'a Condition<'a>,
        search: &Search<'a>,
    ) -> Result<Box<dyn Candidates + 'a>, hunkmail_engine::Error> {
        let filter = filter::of_condition(&self.view, condition, search.deadline)?;
        Ok(Box::new(Stream::new(&self.view, filter, search)))
    }

    fn count(
        &self,
        condition: &Condition,
        search: &Search,
    ) -> Result<usize, hunkmail_engine::Error> {
        let filter = filter::of_condition(&self.view, condition, search.deadline)?;
        Ok(totals::count(&self.view, &filter, search.deadline)?)
    }

    fn totals(
        &self,
        condition: &Condition,
        search: &Search,
        request: TotalsRequest,
    ) -> Result<Option<Totals>, hunkmail_engine::Error> {
        let filter = filter::of_condition(&self.view, condition, search.deadline)?;
        Ok(totals::totals(&self.view, filter, search, request)?)
    }

    fn authors(&self) -> Result<Vec<Spelling>, hunkmail_engine::Error> {
        Ok(totals::authors(&self.view)?)
    }

    fn with_id(&self, id: Id) -> Result<Option<Handle>, hunkmail_engine::Error> {
        Ok(self.with_ids(&[id])?.pop().flatten())
    }

    fn with_ids(&self, ids: &[Id]) -> Result<Vec<Option<Handle>>, hunkmail_engine::Error> {
        let mut handles = Vec::with_capacity(ids.len());
        for (id, card) in ids.iter().zip(self.cards_of(ids)?) {
            handles.push(match card {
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
        Ok(self.cards.with_key(&self.view, key)?)
    }

    fn with_keys(&self, keys: &[RelationKey]) -> Result<Vec<Holder>, hunkmail_engine::Error> {
        Ok(self.cards.with_keys(&self.view, keys)?)
    }

    fn sketches(
        &self,
        handles: &[Handle],
    ) -> Result<Option<Vec<StoredSketch>>, hunkmail_engine::Error> {
        if !self.is_of_this_release {
            return Ok(None);
        }
        let cards = self.cards(handles)?;
        Ok(Some(cards.iter().map(|card| card.ties.sketch()).collect()))
    }

    fn threads(&self, handles: &[Handle]) -> Result<Vec<Id>, hunkmail_engine::Error> {
        let cards = self.cards(handles)?.into_iter();
        Ok(cards.map(|card| card.facts.standing().thread).collect())
    }

    fn reviewers(&self, handles: &[Handle]) -> Result<Vec<Vec<Person>>, hunkmail_engine::Error> {
        let cards = self.cards(handles)?;
        Ok(cards.iter().map(|card| card.facts.people()).collect())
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
