//! Keeps one record for each mail, however many places it is found in.
//!
//! A further copy only adds a sighting to its row. Before each commit, the rows that gained or
//! lost sightings are settled: the truest copy takes the lead, so the order of indexing does not
//! matter.

use std::collections::BTreeSet;
use std::ops::Range;

use hunkmail_engine::stored::content::Content;
use hunkmail_engine::stored::lead::{has_garbled_author, mend_author};
use hunkmail_facts::Understanding;
use hunkmail_parse::{Record, Source};

use super::prepared::{NewRow, Prepared};
use super::store::Store;
use super::twins::{self, Twins};
use crate::aliases::Alias;
use crate::error::Result;
use crate::stored::entry::{Entry, Lead, MailDigest, Sighting, UnitNumber};
use crate::stored::pack::Address;
use crate::stored::rows::Row;

pub struct Copies {
    pub store: Store,
    unsettled: BTreeSet<Row>,
    /// Records that have lost their last sighting.
    removed: u64,
}

/// How a copy was come by, and how well it was understood. Its source says where.
#[derive(Clone, Copy)]
pub struct Reading {
    pub unit: UnitNumber,
    pub digest: Option<MailDigest>,
    pub derivation: u32,
    pub pass: u32,
    pub understanding: Understanding,
}

impl Reading {
    fn sighting(self, source: &Source, content: Address) -> Sighting {
        Sighting {
            unit: self.unit,
            member: source.member.clone(),
            offset: source.offset,
            is_web_page: source.web_page,
            list: source.list.clone(),
            content,
            understanding: self.understanding,
            digest: self.digest,
            derivation: self.derivation,
            pass: self.pass,
        }
    }
}

/// What a parsed record turned out to be.
#[derive(PartialEq, Eq)]
pub enum Novelty {
    New,
    /// Another copy of a stored record.
    Known,
    /// The very sighting that was stored.
    Confirmed,
}

impl Copies {
    pub fn new(store: Store) -> Copies {
        Copies {
            store,
            unsettled: BTreeSet::new(),
            removed: 0,
        }
    }

    /// Stores one copy of a record. Returns the row that it is part of.
    pub fn absorb(
        &mut self,
        prepared: Prepared,
        source: &Source,
        reading: Reading,
    ) -> Result<(Row, Novelty)> {
        let id = prepared.row.record.id;
        self.store.manifest.has_archived_copies |= prepared.row.record.mask().is_some();
        let own = self.store.row_of(id)?;
        let Twins { truest, others } = twins::find(&mut self.store, &prepared, source, own)?;

        let (row, mut novelty) = match truest {
            Some(row) => (row, self.add_copy(row, prepared.content, source, reading)?),
            None => {
                let sighting = reading.sighting(source, self.store.add_content(prepared.content)?);
                let entry = Entry {
                    id,
                    lead: sighting.lead(),
                    sightings: vec![sighting],
                };
                (self.store.add(prepared.row, entry)?, Novelty::New)
            }
        };
        for other in others {
            self.join(other, row)?;
            if novelty == Novelty::New {
                novelty = Novelty::Known;
            }
        }
        Ok((row, novelty))
    }

    /// Whether the row has a sighting at this place.
    pub fn has_copy(&mut self, row: Row, source: &Source, reading: Reading) -> Result<bool> {
        let entry = self.store.entries.get(row)?;
        let sighting = reading.sighting(source, entry.lead.content);
        Ok(entry.position_of(&sighting).is_ok())
    }

    /// Gives an existing row one more copy, or a new reading of one that it has.
    pub fn add_copy(
        &mut self,
        row: Row,
        content: Content,
        source: &Source,
        reading: Reading,
    ) -> Result<Novelty> {
        let entry = self.store.entries.get(row)?;
        let mut sighting = reading.sighting(source, entry.lead.content);
        // Trying every copy would make many different ones quadratic.
        let (Ok(position) | Err(position)) = entry.position_of(&sighting);
        let nearby = entry.sightings.iter().skip(position.saturating_sub(1));
        let mut likely: Vec<_> = nearby.take(2).map(|other| other.content).collect();
        likely.push(entry.lead.content);
        likely.dedup();
        sighting.content = self.find_or_add(content, &likely)?;
        self.insert(row, sighting)
    }

    fn find_or_add(&mut self, content: Content, likely: &[Address]) -> Result<Address> {
        for address in likely {
            if self.store.pack.holds(*address, &content)? {
                return Ok(*address);
            }
        }
        self.store.add_content(content)
    }

    fn insert(&mut self, row: Row, sighting: Sighting) -> Result<Novelty> {
        self.store.note_sighting(row, &sighting)?;
        self.unsettled.insert(row);
        let entry = self.store.entries.get_mut(row)?;
        match entry.position_of(&sighting) {
            Ok(position) => {
                let old = [std::mem::replace(&mut entry.sightings[position], sighting)];
                if old[0].content != entry.sightings[position].content {
                    self.store.manifest.garbage_bytes += entry.unused_bytes(&old);
                }
                self.store.note_loss(&old)?;
                Ok(Novelty::Confirmed)
            }
            Err(position) => {
                entry.sightings.insert(position, sighting);
                Ok(Novelty::Known)
            }
        }
    }

    /// Makes one row's copies part of another, whose id its own leads to from then on.
    fn join(&mut self, from: Row, into: Row) -> Result<()> {
        let alias = Alias {
            old: self.store.id_of(from)?,
            new: self.store.id_of(into)?,
        };
        self.store.new_aliases.push(alias);
        self.unsettled.remove(&from);
        for sighting in self.store.remove(from)? {
            self.insert(into, sighting)?;
        }
        Ok(())
    }

    /// Drops the sightings in these rows that fail the test.
    pub fn retain(&mut self, rows: Range<Row>, keep: impl Fn(&Sighting) -> bool) -> Result<()> {
        for row in rows {
            if self.store.entries.get(row)?.sightings.iter().all(&keep) {
                continue;
            }
            let entry = self.store.entries.get_mut(row)?;
            let sightings = &mut entry.sightings;
            let dropped: Vec<_> = sightings.extract_if(.., |seen| !keep(seen)).collect();
            self.store.manifest.garbage_bytes += entry.unused_bytes(&dropped);
            self.store.note_loss(&dropped)?;
            self.unsettled.insert(row);
            self.store.limit_drafts()?;
        }
        Ok(())
    }

    /// Brings each row that changed in line with its sightings.
    pub fn settle(&mut self) -> Result<()> {
        while let Some(row) = self.unsettled.pop_first() {
            self.store.limit_drafts()?;
            // The place of a patch that was never mailed tells which series it is part of.
            self.store.standings.touch(row);
            let entry = self.store.entries.get(row)?.clone();
            let Some(best) = twins::best_sighting(&mut self.store, &entry)? else {
                self.store.remove(row)?;
                self.removed += 1;
                continue;
            };
            let mut contents = entry.sightings.iter().map(|sighting| sighting.content);
            if best.lead() == entry.lead && contents.all(|content| content == best.content) {
                self.store.columns.set_lists(row, &entry.sightings)?;
            } else {
                self.change_lead(row, &entry, best)?;
            }
        }
        Ok(())
    }

    fn change_lead(&mut self, row: Row, entry: &Entry, best: &Sighting) -> Result<()> {
        let mut record = self.store.pack.record(best.content)?;
        let mut lead = best.lead();
        if self.mend_author(&mut record, entry)? {
            lead.content = self.find_or_add(Content::of(&record)?, &[entry.lead.content])?;
        }
        // An older reading must not bring back the id that a newer one replaced.
        if best.derivation < self.store.manifest.derivation {
            record.id = entry.id;
        }
        record.list = best.list.clone();
        record.sources = vec![best.source(&self.store.units.path(best.unit)?)];

        if self.is_indexed_alike(row, &record, &lead)? {
            self.store.entries.get_mut(row)?.lead = lead;
            return self.store.columns.set_lists(row, &entry.sightings);
        }
        if record.id != entry.id {
            if let Some(other) = self.store.row_of(record.id)? {
                return self.join(row, other);
            }
            self.store.new_aliases.push(Alias {
                old: entry.id,
                new: record.id,
            });
        }
        let replacement = Entry {
            id: record.id,
            lead,
            sightings: self.store.remove(row)?,
        };
        let new = NewRow::new(record, self.store.derivation.relations);
        self.store.add(new, replacement)?;
        Ok(())
    }

    /// Whether the row's terms and keys are also those of the record under the new lead.
    fn is_indexed_alike(&mut self, row: Row, record: &Record, lead: &Lead) -> Result<bool> {
        let old = &self.store.entries.get(row)?.lead;
        if old.content != lead.content || old.derivation != lead.derivation {
            return Ok(false);
        }
        let relations = self.store.derivation.relations;
        let indexed = self.store.indexed_record(row)?;
        Ok(indexed.id == record.id && relations.describe(&indexed) == relations.describe(record))
    }

    /// Says whether the name changed.
    fn mend_author(&mut self, record: &mut Record, entry: &Entry) -> Result<bool> {
        if !has_garbled_author(record) {
            return Ok(false);
        }
        let contents: BTreeSet<_> = entry.sightings.iter().map(|seen| seen.content).collect();
        let mut names = Vec::new();
        for content in contents {
            names.extend(self.store.pack.record(content)?.author.name);
        }
        Ok(mend_author(record, names))
    }

    pub fn checkpoint(&mut self) -> Result<()> {
        self.settle()?;
        self.store.checkpoint()
    }

    /// Returns how many records lost their last sighting.
    pub fn finish(mut self) -> Result<u64> {
        self.settle()?;
        self.store.finish()?;
        Ok(self.removed)
    }
}
