//! Fills a new generation from an old one: with what could not be read again, and with aliases for
//! the ids that changed.
//!
//! `reindex`, the upgrade of a format and the re-reading after a parser fix all read the sources
//! first and then come here. A compaction reads nothing, so everything is carried over.

use std::collections::HashMap;
use std::path::Path;

use hunkmail_parse::{Id, Record, Source};
use hunkmail_query::facts::understanding;
use hunkmail_store::content::Content;

use super::copies::{Copies, Reading};
use super::prepared::Prepared;
use super::successors::{Successors, Trace};
use super::survey::Survey;
use crate::aliases::Alias;
use crate::embedded::{Embedded, SourceFile, StoredCopy};
use crate::error::Result;
use crate::stored::entry::{Sighting, UnitNumber};
use crate::stored::ledger::UnitState;
use crate::stored::notices::Notices;
use crate::stored::rows::Row;

/// What became of the old generation's records.
#[derive(Default)]
pub struct Carried {
    pub renamed: u64,
    pub removed: u64,
}

/// What the new generation knows of one of the old one's units.
struct OldUnit<'a> {
    then: &'a UnitState,
    fate: Fate,
}

#[derive(Clone, Copy)]
enum Fate {
    /// It is no source any more.
    Gone,
    /// It was read again, except perhaps for the missing blobs of an inbox.
    Read(UnitNumber),
    /// The reading failed or broke off.
    PartlyRead(UnitNumber),
    /// It was not read, and keeps its state.
    Kept(UnitNumber),
}

struct Rebuild<'a> {
    old: &'a Embedded,
    copies: &'a mut Copies,
    units: HashMap<&'a Path, OldUnit<'a>>,
    has_read_sources: bool,
    /// Made when the first id is missed.
    successors: Option<Successors>,
    carried: Carried,
}

/// `survey` is that of the run that has read the sources, if one has.
pub fn carry_over(
    old: &Embedded,
    old_files: &[SourceFile],
    survey: Option<&Survey>,
    copies: &mut Copies,
) -> Result<Carried> {
    copies.settle()?;
    let mut units = HashMap::new();
    for file in old_files {
        let unit = OldUnit {
            then: &file.state,
            fate: fate_of(file, survey, copies)?,
        };
        units.insert(file.path.as_path(), unit);
    }
    let mut rebuild = Rebuild {
        old,
        copies,
        units,
        has_read_sources: survey.is_some(),
        successors: None,
        carried: Carried::default(),
    };
    old.for_each_head(&mut |record| rebuild.carry(&record))?;
    Ok(rebuild.carried)
}

fn fate_of(file: &SourceFile, survey: Option<&Survey>, copies: &mut Copies) -> Result<Fate> {
    let units = &mut copies.store.units;
    let Some(number) = units.number_of(&file.path) else {
        if survey.is_some_and(|survey| !survey.is_out_of_reach(&file.path)) {
            return Ok(Fate::Gone);
        }
        let state = UnitState {
            rows: 0..0,
            notices: Notices::default(),
            doubted_from: file.state.doubted_from.and(Some(0)),
            ..file.state.clone()
        };
        return Ok(Fate::Kept(units.add(&file.path, state)?));
    };
    let state = units.states.get(number)?;
    if state.is_read && !state.is_cut_short {
        return Ok(Fate::Read(number));
    }
    let state = units.states.get_mut(number)?;
    state.doubt_from(0);
    if !state.is_read {
        // Once it can be read, that takes another rebuild.
        state.derivation = file.state.derivation;
    }
    Ok(Fate::PartlyRead(number))
}

impl Rebuild<'_> {
    fn carry(&mut self, head: &Record) -> Result<()> {
        let mut row = self.copies.store.row_of(head.id)?;
        let mut has_unread_copy = false;
        for source in &head.sources {
            has_unread_copy |= self.keeping_unit(source)?.is_some();
        }
        if row.is_some() && !has_unread_copy {
            return Ok(());
        }

        let old_copies = self.old.copies(head)?;
        if row.is_none() && self.has_read_sources {
            row = self.successor(head, &old_copies)?;
        }
        for copy in old_copies {
            row = self.keep_if_unread(head.id, copy, row)?;
        }
        match row {
            Some(row) => self.note_alias(head.id, row)?,
            None => self.carried.removed += 1,
        }
        Ok(())
    }

    fn fate(&self, source: &Source) -> Fate {
        let unit = self.units.get(source.path.as_path());
        unit.map_or(Fate::Gone, |unit| unit.fate)
    }

    /// The unit that must keep this copy, because the run could not look at its place.
    fn keeping_unit(&mut self, source: &Source) -> Result<Option<UnitNumber>> {
        match (self.fate(source), &source.member) {
            (Fate::Kept(number) | Fate::PartlyRead(number), _) => Ok(Some(number)),
            (Fate::Read(number), Some(blob)) => {
                let missing = &self.copies.store.units.states.get(number)?.missing;
                Ok(missing.binary_search(blob).ok().and(Some(number)))
            }
            (Fate::Read(_) | Fate::Gone, _) => Ok(None),
        }
    }

    fn successor(&mut self, head: &Record, old_copies: &[StoredCopy]) -> Result<Option<Row>> {
        let store = &mut self.copies.store;
        let mut traces = Vec::new();
        for copy in old_copies {
            let unit = self.units.get(copy.source.path.as_path());
            let stamp = unit.and_then(|unit| unit.then.stamp);
            traces.push(Trace {
                source: &copy.source,
                digest: copy.digest,
                file_bytes: stamp.map(|stamp| stamp.bytes),
                is_stale: copy.derivation < store.derivation.version,
            });
        }
        let successors = match &mut self.successors {
            Some(successors) => successors,
            empty => empty.insert(Successors::of(store)?),
        };
        successors.find(store, head, &traces)
    }

    /// Returns the row that the old record is part of by now.
    fn keep_if_unread(
        &mut self,
        id: Id,
        copy: StoredCopy,
        row: Option<Row>,
    ) -> Result<Option<Row>> {
        let Some(unit) = self.keeping_unit(&copy.source)? else {
            return Ok(row);
        };
        let mut record = self.old.content_of(id, &copy)?;
        let reading = Reading {
            unit,
            digest: copy.digest,
            derivation: copy.derivation,
            pass: match self.fate(&copy.source) {
                Fate::Kept(_) => copy.pass,
                _ => Sighting::DOUBTED,
            },
            understanding: understanding(&record),
        };
        let Some(row) = row else {
            let derivation = self.copies.store.derivation;
            if copy.derivation < derivation.version {
                record.id = id;
            }
            let prepared = Prepared::new(record, derivation.relations)?;
            let (row, _) = self.copies.absorb(prepared, &copy.source, reading)?;
            return Ok(Some(row));
        };
        if !self.copies.has_copy(row, &copy.source, reading)? {
            let content = Content::of(&record)?;
            self.copies.add_copy(row, content, &copy.source, reading)?;
        }
        Ok(Some(row))
    }

    fn note_alias(&mut self, old: Id, row: Row) -> Result<()> {
        let new = self.copies.store.id_of(row)?;
        if new != old {
            self.copies.store.new_aliases.push(Alias { old, new });
            self.carried.renamed += 1;
        }
        Ok(())
    }
}
