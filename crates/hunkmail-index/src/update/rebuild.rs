//! Fills a new generation from an old one: with what could not be read again, and with aliases for
//! the ids that changed.
//!
//! `reindex`, the upgrade of a format and the re-reading after a parser fix all read the sources
//! first and then come here. A compaction reads nothing, so everything is carried over.

use std::collections::HashMap;
use std::path::Path;

use hunkmail_engine::stored::content::Content;
use hunkmail_facts::understanding;
use hunkmail_parse::{Id, Record, Source};
use hunkmail_sources::pipermail::is_attachment;
use rustc_hash::FxHashSet;

use super::changes::Changes;
use super::copies::{Copies, Reading};
use super::places::{OldPlace, Places};
use super::prepared::Prepared;
use super::store::Store;
use super::successors::{Successors, closest};
use super::survey::Survey;
use crate::aliases::Alias;
use crate::embedded::SourceFile;
use crate::error::Result;
use crate::id_log::IdNote;
use crate::old::{OldCopy, OldGeneration, OldRecord, UNKNOWN_SOURCE};
use crate::stored::entry::{Sighting, UnitNumber};
use crate::stored::ledger::UnitState;
use crate::stored::notices::Notices;
use crate::stored::rows::Row;

/// What became of the old generation's records.
#[derive(Default)]
pub struct Carried {
    /// The new records that they are. Two old ones may have become one.
    pub kept: u64,
    pub renamed: u64,
    /// Those whose mail is no longer in any source.
    pub removed: u64,
    /// Damage has kept records from being carried over that no source in reach has.
    pub has_left_records: bool,
    /// Damage has taken ids that another parser gave, or what tells their mails.
    pub has_lost_ids: bool,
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
    old: &'a OldGeneration,
    copies: &'a mut Copies,
    units: HashMap<&'a Path, OldUnit<'a>>,
    /// The rows that came from the sources. Later ones are carried over.
    read_rows: Row,
    // Each is made when it is first needed.
    successors: Option<Successors>,
    places: Option<Places>,
    changes: Option<Changes>,
    kept: FxHashSet<Row>,
    carried: Carried,
}

/// `survey` is that of the run that has read the sources, if one has.
pub fn carry_over(
    old: &OldGeneration,
    survey: Option<&Survey>,
    copies: &mut Copies,
) -> Result<Carried> {
    copies.settle()?;
    let mut units = HashMap::new();
    for file in &old.files {
        let unit = OldUnit {
            then: &file.state,
            fate: fate_of(file, survey, copies)?,
        };
        units.insert(file.path.as_path(), unit);
    }
    let mut rebuild = Rebuild {
        old,
        read_rows: copies.store.entries.len(),
        copies,
        units,
        successors: None,
        places: None,
        changes: None,
        kept: FxHashSet::default(),
        carried: Carried::default(),
    };
    let has_seen_all = old.for_each(&mut |record| rebuild.carry(&record))?;
    let mut carried = rebuild.carried;
    carried.kept = rebuild.kept.len() as u64;
    if !has_seen_all {
        carried.has_lost_ids = true;
        carried.has_left_records |= survey.is_some_and(Survey::may_hide_mail);
    }
    Ok(carried)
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
    fn carry(&mut self, old: &OldRecord) -> Result<()> {
        let mut row = self.copies.store.row_of(old.id)?;
        if row.is_none() && self.read_rows > 0 {
            row = match self.successor(old)? {
                None => self.mail_of_attachment(old)?,
                found => found,
            };
        }
        let mut is_known_to_be_gone = true;
        for copy in &old.copies {
            let has_place = copy.source.path != Path::new(UNKNOWN_SOURCE);
            let unit = self.keeping_unit(&copy.source)?;
            let is_in_ledger = self.units.contains_key(copy.source.path.as_path());
            is_known_to_be_gone &= has_place && is_in_ledger && unit.is_none();
            if let Some(unit) = unit
                && old.is_live
                && (has_place || row.is_none())
                && let Some(record) = self.old.content(copy)?
            {
                row = Some(self.keep(old.id, record, copy, unit, row)?);
            }
        }

        let Some(row) = row else {
            self.leave(old, is_known_to_be_gone);
            return Ok(());
        };
        self.kept.insert(row);
        let new = self.copies.store.id_of(row)?;
        if new != old.id {
            let alias = Alias { old: old.id, new };
            self.copies.store.new_aliases.push(alias);
            self.carried.renamed += 1;
        }
        Ok(())
    }

    /// The id of a record that is not carried over waits in the log for its mail to come back.
    fn leave(&mut self, old: &OldRecord, is_known_to_be_gone: bool) {
        let store = &mut self.copies.store;
        for copy in &old.copies {
            let note = IdNote::new(old.id, copy.digest, old.head.as_ref());
            store.id_log.add(copy.derivation, note);
            let is_stale = copy.derivation < store.derivation.version;
            let is_uncertain = old.head.is_none() || !is_known_to_be_gone;
            self.carried.has_lost_ids |= is_stale && is_uncertain;
        }
        if !is_known_to_be_gone {
            self.carried.has_left_records = true;
        } else if old.is_live {
            self.carried.removed += 1;
        }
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

    /// Tries the rules from the most certain to the least.
    fn successor(&mut self, old: &OldRecord) -> Result<Option<Row>> {
        let store = &mut self.copies.store;
        let successors = match &mut self.successors {
            Some(successors) => successors,
            empty => empty.insert(Successors::below(store, self.read_rows)?),
        };
        let head = old.head.as_ref();
        let note = IdNote::new(old.id, None, head);
        let mut stale_places = Vec::new();
        for copy in &old.copies {
            let unit = self.units.get(copy.source.path.as_path());
            let place = OldPlace {
                source: &copy.source,
                file_bytes: unit.and_then(|unit| Some(unit.then.stamp?.bytes)),
            };
            let candidates = match (copy.digest, head) {
                (None, Some(head)) => {
                    places(&mut self.places, store, self.read_rows)?.at(store, head, &place)?
                }
                _ => successors.with_digest(store, &IdNote::new(old.id, copy.digest, head))?,
            };
            if !candidates.is_empty() {
                return Ok(closest(&note, candidates));
            }
            // If the same parser gives another id, it is the mail that has changed.
            if copy.derivation < store.derivation.version {
                stale_places.push(place);
            }
        }

        let (Some(head), false) = (head, stale_places.is_empty()) else {
            return Ok(None);
        };
        let mut candidates = successors.with_headers(store, &note)?;
        for place in &stale_places {
            if candidates.is_empty() {
                let places = places(&mut self.places, store, self.read_rows)?;
                candidates = places.around(store, head, place)?;
            }
        }
        Ok(closest(&note, candidates))
    }

    fn mail_of_attachment(&mut self, old: &OldRecord) -> Result<Option<Row>> {
        let mut copies = old.copies.iter();
        let Some(copy) = copies.find(|copy| is_attachment(&copy.source.path)) else {
            return Ok(None);
        };
        let Some(record) = self.old.content(copy)? else {
            return Ok(None);
        };
        let changes = match &mut self.changes {
            Some(changes) => changes,
            empty => empty.insert(Changes::of(&mut self.copies.store, self.read_rows)?),
        };
        let note = IdNote::new(old.id, None, Some(&record));
        Ok(closest(&note, changes.like(&record)))
    }

    /// Returns the row that the old record is part of by now.
    fn keep(
        &mut self,
        id: Id,
        mut record: Record,
        copy: &OldCopy,
        unit: UnitNumber,
        row: Option<Row>,
    ) -> Result<Row> {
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
            return Ok(row);
        };
        if !self.copies.has_copy(row, &copy.source, reading)? {
            let content = Content::of(&record)?;
            self.copies.add_copy(row, content, &copy.source, reading)?;
        }
        Ok(row)
    }
}

fn places<'p>(slot: &'p mut Option<Places>, store: &mut Store, rows: Row) -> Result<&'p Places> {
    Ok(match slot {
        Some(places) => places,
        empty => empty.insert(Places::of(store, rows)?),
    })
}
