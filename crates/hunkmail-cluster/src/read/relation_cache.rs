//! Finds relation infos by id and by relation key, and remembers them.
//!
//! History asks about the keys of one hit after another. A request for each would take longer than
//! the search, so the first brings along the keys of the records that were loaded around it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hunkmail_engine::{Handle, Holder, RelationKey};
use hunkmail_parse::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::pages::Pages;
use super::view::IndexView;
use crate::error::Result;
use crate::net::client::in_halves;
use crate::stored::mapping::{
    ID, LINKS, RECORD, RELATIONS, all_of, id_value, link_value, of_type, with_any,
};
use crate::stored::relations::{RelationInfo, decode};

/// How many ids or keys one request names.
const ASKED_AT_ONCE: usize = 8192;
/// A relation info takes about 600 bytes.
const MAX_INFOS: usize = 50_000;
const MAX_KEYS: usize = 200_000;
/// So many loaded keys on either side of the wanted one come along, if they are of its kind.
const READ_AHEAD: usize = 8192;

#[derive(Default)]
pub struct RelationCache(Mutex<Cached>);

#[derive(Default)]
struct Cached {
    infos: FxHashMap<Id, Arc<RelationInfo>>,
    holders: FxHashMap<RelationKey, Vec<Handle>>,
    /// The keys of the records that were loaded, in that order.
    loaded: Vec<RelationKey>,
}

impl RelationCache {
    /// In the order of `ids`; `None` where there is no such record.
    pub fn with_ids(&self, view: &IndexView, ids: &[Id]) -> Result<Vec<Option<Arc<RelationInfo>>>> {
        let mut found = FxHashMap::default();
        let mut unknown = Vec::new();
        for &id in ids {
            let known = self.memory().infos.get(&id).cloned();
            match known {
                Some(info) => drop(found.insert(id, info)),
                None => unknown.push(id_value(id)),
            }
        }
        for some in unknown.chunks(ASKED_AT_ONCE) {
            in_halves(some, &mut |some| {
                self.fetch(view, with_any(ID, some), some.len() + 1, |info| {
                    found.insert(info.description.id, info.clone());
                })
            })?;
        }
        Ok(ids.iter().map(|id| found.get(id).cloned()).collect())
    }

    pub fn with_keys(&self, view: &IndexView, keys: &[RelationKey]) -> Result<Vec<Holder>> {
        let mut keys = keys.to_vec();
        keys.sort_unstable();
        keys.dedup();
        let mut holders = Vec::new();
        for some in keys.chunks(ASKED_AT_ONCE) {
            in_halves(some, &mut |some| {
                holders.extend(self.holders_of(view, some)?);
                Ok(())
            })?;
        }
        Ok(holders)
    }

    fn holders_of(&self, view: &IndexView, keys: &[RelationKey]) -> Result<Vec<Holder>> {
        let wanted: FxHashSet<_> = keys.iter().copied().collect();
        let links: Vec<_> = keys.iter().copied().map(link_value).collect();
        let mut holders = Vec::new();
        self.fetch(view, with_any(LINKS, &links), 64 + 2 * keys.len(), |info| {
            let handle = Handle(info.description.id.0);
            for key in info.description.keys().filter(|key| wanted.contains(key)) {
                holders.push(Holder { key, handle });
            }
        })?;
        Ok(holders)
    }

    pub fn with_key(&self, view: &IndexView, key: RelationKey) -> Result<Vec<Handle>> {
        if let Some(handles) = self.memory().holders.get(&key) {
            return Ok(handles.clone());
        }
        let keys = self.memory().likely_with(key);
        let mut found: FxHashMap<_, _> = keys.iter().map(|key| (*key, Vec::new())).collect();
        for holder in self.with_keys(view, &keys)? {
            found.entry(holder.key).or_default().push(holder.handle);
        }
        let handles = found[&key].clone();
        let mut memory = self.memory();
        if memory.holders.len() > MAX_KEYS {
            memory.holders.clear();
        }
        memory.holders.extend(found);
        Ok(handles)
    }

    pub fn note_loaded(&self, info: &RelationInfo) {
        let mut memory = self.memory();
        if memory.loaded.len() > MAX_KEYS {
            memory.loaded.drain(..MAX_KEYS / 2);
        }
        memory.loaded.extend(info.description.keys());
    }

    fn fetch(
        &self,
        view: &IndexView,
        filter: Value,
        expected: usize,
        mut each: impl FnMut(&Arc<RelationInfo>),
    ) -> Result<()> {
        let mut pages = Pages::by_id(
            view,
            all_of(&[of_type(RECORD), filter]),
            &[RELATIONS],
            expected,
        );
        while let Some(hits) = pages.next()? {
            for hit in hits {
                let info: Arc<RelationInfo> = Arc::new(decode(&hit.fields.bytes(RELATIONS)?)?);
                each(&info);
                let mut memory = self.memory();
                if memory.infos.len() > MAX_INFOS {
                    memory.infos.clear();
                }
                memory.infos.insert(info.description.id, info);
            }
        }
        Ok(())
    }

    fn memory(&self) -> MutexGuard<'_, Cached> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cached {
    /// The key, and the unknown ones that will probably be asked for next.
    fn likely_with(&self, key: RelationKey) -> Vec<RelationKey> {
        let mut keys = vec![key];
        if let Some(position) = self.loaded.iter().rposition(|loaded| *loaded == key) {
            let from = &self.loaded[position.saturating_sub(READ_AHEAD)..];
            for other in from.iter().take(2 * READ_AHEAD) {
                if other.kind == key.kind && !self.holders.contains_key(other) {
                    keys.push(*other);
                }
            }
        }
        keys
    }
}
