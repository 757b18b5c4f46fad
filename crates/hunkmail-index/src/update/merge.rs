//! Keeps one record for each mail, however many places it is found in.
//!
//! A record lists its sightings as sources. When a file changes, its sightings are doubted;
//! reading the file confirms those that remain, and a sweep drops the rest.

use hunkmail_parse::{Id, Record, Source};
use rustc_hash::FxHashMap;

use super::document::Prepared;
use super::store::Store;
use crate::error::Result;

pub struct Merger {
    pub store: Store,
    doubted: FxHashMap<Id, Vec<Source>>,
}

/// What a parsed record turned out to be.
pub enum Outcome {
    New,
    /// Another copy of a stored record.
    Known,
    /// The very sighting that was stored.
    Confirmed,
}

fn same_place(a: &Source, b: &Source) -> bool {
    a.offset == b.offset && a.member == b.member && a.path == b.path
}

fn is_web_page(record: &Record) -> bool {
    record.sources.iter().all(|source| source.web_page)
}

impl Merger {
    pub fn new(store: Store) -> Merger {
        Merger {
            store,
            doubted: FxHashMap::default(),
        }
    }

    pub fn doubt(&mut self, record: Record, is_affected: impl Fn(&Source) -> bool) {
        for source in record.sources.into_iter().filter(is_affected) {
            self.doubted.entry(record.id).or_default().push(source);
        }
    }

    /// Takes back the doubts that a failed read cannot settle.
    pub fn trust(&mut self, is_affected: impl Fn(&Source) -> bool) {
        self.doubted.retain(|_, sources| {
            sources.retain(|source| !is_affected(source));
            !sources.is_empty()
        });
    }

    pub fn has_doubts(&self) -> bool {
        !self.doubted.is_empty()
    }

    /// Returns the id under which the record is stored.
    pub fn absorb(&mut self, prepared: Prepared) -> Result<(Id, Outcome)> {
        let mut stored: Vec<_> = self.store.get(prepared.record.id)?.into_iter().collect();
        let is_page = is_web_page(&prepared.record);
        for id in self.store.possible_twins(&prepared.record)? {
            let may_be_same_mail = |twin: &Record| {
                twin.message_id.is_none()
                    || prepared.record.message_id.is_none()
                    || twin.message_id == prepared.record.message_id
            };
            // A page joins one text, while a text gathers all its pages.
            let wants_twin = !is_page || stored.iter().all(|(record, _)| is_web_page(record));
            stored.extend(self.store.get(id)?.filter(|(twin, _)| {
                wants_twin && is_web_page(twin) != is_page && may_be_same_mail(twin)
            }));
        }
        if stored.is_empty() {
            let id = prepared.record.id;
            self.store.add(prepared)?;
            return Ok((id, Outcome::New));
        }

        let sighting = prepared.record.sources[0].clone();
        let was_stored = stored
            .iter()
            .flat_map(|(record, _)| &record.sources)
            .any(|source| same_place(source, &sighting));
        let mut doubts: Vec<_> = stored
            .iter()
            .filter_map(|(record, _)| self.doubted.remove(&record.id))
            .flatten()
            .collect();
        doubts.retain(|source| !same_place(source, &sighting));
        let merged = stored.iter().fold(prepared.record, |newer, (older, _)| {
            merge(newer, older, &doubts)
        });
        let id = merged.id;
        if !doubts.is_empty() {
            self.doubted.insert(id, doubts);
        }
        if !matches!(&stored[..], [(only, _)] if *only == merged) {
            stored
                .iter()
                .try_for_each(|(record, bytes)| self.store.remove(record.id, *bytes))?;
            self.store.add(Prepared::new(merged)?)?;
        }
        Ok((
            id,
            if was_stored {
                Outcome::Confirmed
            } else {
                Outcome::Known
            },
        ))
    }

    /// Drops the sightings that are still in doubt, and says how many records lost their last.
    pub fn sweep(&mut self) -> Result<u64> {
        let mut removed = 0;
        for (id, gone) in std::mem::take(&mut self.doubted) {
            let Some((mut record, bytes)) = self.store.get(id)? else {
                continue;
            };
            self.store.remove(id, bytes)?;
            record
                .sources
                .retain(|source| !gone.iter().any(|gone| same_place(source, gone)));
            let Some(first) = record.sources.first() else {
                removed += 1;
                continue;
            };
            record.list = first.list.clone();
            self.store.add(Prepared::new(record)?)?;
        }
        Ok(removed)
    }
}

/// The copy whose source sorts first gives the content, so the order of indexing does not matter.
fn merge(newer: Record, older: &Record, doubted: &[Source]) -> Record {
    let mut sources = newer.sources.clone();
    sources.extend(
        older
            .sources
            .iter()
            .filter(|old| !newer.sources.iter().any(|new| same_place(old, new)))
            .cloned(),
    );
    sources.sort();
    let best = sources.iter().find(|source| !doubted.contains(source));
    let (mut merged, other) =
        if best == newer.sources.first() && (!is_web_page(&newer) || is_web_page(older)) {
            (newer, older.author.clone())
        } else {
            (older.clone(), newer.author)
        };
    // pipermail's text turns letters that are not ASCII into question marks, while its pages keep them.
    if merged
        .author
        .name
        .as_ref()
        .is_some_and(|name| name.contains('?'))
        && other.name.as_ref().is_some_and(|name| !name.contains('?'))
    {
        merged.author.name = other.name;
    }
    merged.sources = sources;
    merged
}
