//! Keeps one record for each mail, however many places it is found in.
//!
//! A mail that is found again only adds a copy to its row. Before each commit, the rows that gained
//! or lost copies are settled: the truest copy becomes the primary one, so the order of indexing
//! does not matter.

use std::collections::BTreeSet;
use std::ops::Range;

use hunkmail_engine::Alias;
use hunkmail_engine::stored::content::StoredContent;
use hunkmail_engine::stored::primary::{has_garbled_author, mend_author};
use hunkmail_facts::NoticeState;
use hunkmail_parse::{Record, Source};

use super::generation::GenerationWriter;
use super::prepared::{NewRow, Prepared};
use super::twins::{self, Twins};
use crate::error::Result;
use crate::stored::entry::{InputNumber, MailCopy, MailDigest, PrimaryCopy, RowEntry};
use crate::stored::pack::PackAddress;
use crate::stored::rows::RowNumber;

pub struct Deduplicator {
    pub store: GenerationWriter,
    unsettled: BTreeSet<RowNumber>,
    /// Records that have lost their last copy.
    removed: u64,
}

/// How a copy was come by, and how well it was understood. Its source says where.
#[derive(Clone, Copy)]
pub struct CopyReading {
    pub input: InputNumber,
    pub digest: Option<MailDigest>,
    pub derivation: u32,
    pub pass: u32,
    pub understanding: NoticeState,
}

impl CopyReading {
    fn copy(self, source: &Source, content: PackAddress) -> MailCopy {
        MailCopy {
            input: self.input,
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
    /// The very copy that was stored.
    Confirmed,
}

impl Deduplicator {
    pub fn new(store: GenerationWriter) -> Deduplicator {
        Deduplicator {
            store,
            unsettled: BTreeSet::new(),
            removed: 0,
        }
    }

    /// Stores one copy of a record. Returns the row that it is part of.
    pub fn absorb(
        &mut self,
        mut prepared: Prepared,
        source: &Source,
        reading: CopyReading,
    ) -> Result<(RowNumber, Novelty)> {
        let id = prepared.head.id;
        self.store.manifest.has_archived_copies |= prepared.head.mask().is_some();
        let own = self.store.row_of(id)?;
        let Twins { truest, others } = twins::find(&mut self.store, &prepared, source, own)?;

        let (row, mut novelty) = match truest {
            Some(row) => (row, self.add_copy(row, prepared.content, source, reading)?),
            None => {
                let new = prepared.take_row(source, self.store.derivation.relations)?;
                let copy = reading.copy(source, self.store.add_content(prepared.content)?);
                let entry = RowEntry {
                    id,
                    primary: copy.primary(),
                    copies: vec![copy],
                };
                (self.store.add(&prepared.head, new, entry)?, Novelty::New)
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

    /// Whether the row has a copy at this place.
    pub fn has_copy(
        &mut self,
        row: RowNumber,
        source: &Source,
        reading: CopyReading,
    ) -> Result<bool> {
        let entry = self.store.entries.get(row)?;
        let copy = reading.copy(source, entry.primary.content);
        Ok(entry.position_of(&copy).is_ok())
    }

    /// Gives an existing row one more copy, or a new reading of one that it has.
    pub fn add_copy(
        &mut self,
        row: RowNumber,
        content: StoredContent,
        source: &Source,
        reading: CopyReading,
    ) -> Result<Novelty> {
        let entry = self.store.entries.get(row)?;
        let mut copy = reading.copy(source, entry.primary.content);
        // Trying every copy would make many different ones quadratic.
        let (Ok(position) | Err(position)) = entry.position_of(&copy);
        let nearby = entry.copies.iter().skip(position.saturating_sub(1));
        let mut likely: Vec<_> = nearby.take(2).map(|other| other.content).collect();
        likely.push(entry.primary.content);
        likely.dedup();
        copy.content = self.find_or_add(content, &likely)?;
        self.insert(row, copy)
    }

    fn find_or_add(
        &mut self,
        content: StoredContent,
        likely: &[PackAddress],
    ) -> Result<PackAddress> {
        for address in likely {
            if self.store.pack.holds(*address, &content)? {
                return Ok(*address);
            }
        }
        self.store.add_content(content)
    }

    fn insert(&mut self, row: RowNumber, copy: MailCopy) -> Result<Novelty> {
        self.store.note_copy(row, &copy)?;
        self.unsettled.insert(row);
        let entry = self.store.entries.get_mut(row)?;
        match entry.position_of(&copy) {
            Ok(position) => {
                let old = [std::mem::replace(&mut entry.copies[position], copy)];
                if old[0].content != entry.copies[position].content {
                    self.store.manifest.garbage_bytes += entry.unused_bytes(&old);
                }
                self.store.note_loss(&old)?;
                Ok(Novelty::Confirmed)
            }
            Err(position) => {
                entry.copies.insert(position, copy);
                Ok(Novelty::Known)
            }
        }
    }

    /// Makes one row's copies part of another, whose id its own leads to from then on.
    fn join(&mut self, from: RowNumber, into: RowNumber) -> Result<()> {
        let alias = Alias {
            old: self.store.id_of(from)?,
            new: self.store.id_of(into)?,
        };
        self.store.new_aliases.push(alias);
        self.unsettled.remove(&from);
        for copy in self.store.remove(from)? {
            self.insert(into, copy)?;
        }
        Ok(())
    }

    /// Drops the copies in these rows that fail the test.
    pub fn retain(
        &mut self,
        rows: Range<RowNumber>,
        keep: impl Fn(&MailCopy) -> bool,
    ) -> Result<()> {
        for row in rows {
            if self.store.entries.get(row)?.copies.iter().all(&keep) {
                continue;
            }
            let entry = self.store.entries.get_mut(row)?;
            let copies = &mut entry.copies;
            let dropped: Vec<_> = copies.extract_if(.., |copy| !keep(copy)).collect();
            self.store.manifest.garbage_bytes += entry.unused_bytes(&dropped);
            self.store.note_loss(&dropped)?;
            self.unsettled.insert(row);
            self.store.limit_drafts()?;
        }
        Ok(())
    }

    /// Brings each row that changed in line with its copies.
    pub fn settle(&mut self) -> Result<()> {
        while let Some(row) = self.unsettled.pop_first() {
            self.store.limit_drafts()?;
            // The place of a patch that was never mailed tells which series it is part of.
            self.store.standings.touch(row);
            let entry = self.store.entries.get(row)?.clone();
            let Some(best) = twins::best_copy(&mut self.store, &entry)? else {
                self.store.remove(row)?;
                self.removed += 1;
                continue;
            };
            let mut contents = entry.copies.iter().map(|copy| copy.content);
            if best.primary() == entry.primary && contents.all(|content| content == best.content) {
                self.store.columns.set_lists(row, &entry.copies)?;
            } else {
                self.change_primary(row, &entry, best)?;
            }
        }
        Ok(())
    }

    fn change_primary(&mut self, row: RowNumber, entry: &RowEntry, best: &MailCopy) -> Result<()> {
        let mut record = self.store.pack.record(best.content)?;
        let mut primary = best.primary();
        if self.mend_author(&mut record, entry)? {
            primary.content =
                self.find_or_add(StoredContent::of(&record)?, &[entry.primary.content])?;
        }
        // An older reading must not bring back the id that a newer one replaced.
        if best.derivation < self.store.manifest.derivation {
            record.id = entry.id;
        }
        record.list = best.list.clone();
        record.sources = vec![best.source(&self.store.ledger.path(best.input)?)];

        if self.is_indexed_alike(row, &record, &primary)? {
            self.store.entries.get_mut(row)?.primary = primary;
            return self.store.columns.set_lists(row, &entry.copies);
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
        let replacement = RowEntry {
            id: record.id,
            primary,
            copies: self.store.remove(row)?,
        };
        let new = NewRow::new(&record, self.store.derivation.relations);
        self.store.add(&record, new, replacement)?;
        Ok(())
    }

    /// Whether the row's terms and keys are also those of the record under the new primary copy.
    fn is_indexed_alike(
        &mut self,
        row: RowNumber,
        record: &Record,
        primary: &PrimaryCopy,
    ) -> Result<bool> {
        let old = &self.store.entries.get(row)?.primary;
        if old.content != primary.content || old.derivation != primary.derivation {
            return Ok(false);
        }
        let relations = self.store.derivation.relations;
        let indexed = self.store.indexed_record(row)?;
        Ok(indexed.id == record.id && relations.describe(&indexed) == relations.describe(record))
    }

    /// Says whether the name changed.
    fn mend_author(&mut self, record: &mut Record, entry: &RowEntry) -> Result<bool> {
        if !has_garbled_author(record) {
            return Ok(false);
        }
        let contents: BTreeSet<_> = entry.copies.iter().map(|copy| copy.content).collect();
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

    /// Returns how many records lost their last copy.
    pub fn finish(mut self) -> Result<u64> {
        self.settle()?;
        self.store.finish()?;
        Ok(self.removed)
    }
}
