//! Fills a new generation from an old one: with what could not be read again, and with aliases for
//! the ids that changed.
//!
//! `reindex`, the upgrade of a format and the re-reading after a parser fix all read the sources
//! first and then come here. A compaction or a migration reads nothing, so everything is carried over.

use std::collections::HashMap;
use std::path::Path;

use hunkmail_engine::Alias;
use hunkmail_engine::stored::content::StoredContent;
use hunkmail_facts::notice_state;
use hunkmail_parse::{Id, Record, Source};
use hunkmail_sources::pipermail::is_attachment;
use rustc_hash::FxHashSet;

use super::attachments::AttachedChanges;
use super::places::{OldPlace, Places};
use super::successors::{Successors, closest};
use crate::error::Result;
use crate::folder::id_log::IdNote;
use crate::old::{OldCopy, OldGeneration, OldRecord};
use crate::report::{IndexEvent, Reporter};
use crate::sources::survey::Survey;
use crate::stored::entry::{InputNumber, MailCopy};
use crate::stored::ledger::{LedgerEntry, SourceFile, UNKNOWN_SOURCE};
use crate::stored::notices::Notices;
use crate::stored::rows::RowNumber;
use crate::write::dedup::{CopyReading, Deduplicator};
use crate::write::generation::GenerationWriter;
use crate::write::prepared::Prepared;

const PROGRESS_EVERY: u64 = 1024;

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
    /// Of the removed ones, those that no digest will tell again.
    pub removed_without_digest: u64,
}

/// What the new generation knows of one of the old one's inputs.
struct OldInput<'a> {
    then: &'a LedgerEntry,
    fate: InputFate,
}

#[derive(Clone, Copy)]
enum InputFate {
    /// It is no source any more.
    Gone,
    /// It was read again, except perhaps for the missing blobs of an inbox.
    Read(InputNumber),
    /// The reading failed or broke off.
    PartlyRead(InputNumber),
    /// It was not read, and keeps its state.
    Kept(InputNumber),
}

struct Rebuild<'a> {
    old: &'a OldGeneration,
    dedup: &'a mut Deduplicator,
    inputs: HashMap<&'a Path, OldInput<'a>>,
    /// The rows that came from the sources. Later ones are carried over.
    read_rows: RowNumber,
    // Each is made when it is first needed.
    successors: Option<Successors>,
    places: Option<Places>,
    changes: Option<AttachedChanges>,
    kept: FxHashSet<RowNumber>,
    carried: Carried,
}

/// Fills the empty store with all the old records, and commits it. It needs no source.
pub fn carry_all(
    old: &OldGeneration,
    store: GenerationWriter,
    reporter: &mut Reporter,
) -> Result<()> {
    let mut dedup = Deduplicator::new(store);
    carry_over(old, None, &mut dedup, reporter)?;
    dedup.store.set_sources(&old.sources);
    dedup.store.set_unfinished(old.is_unfinished);
    reporter.tell(IndexEvent::Step("joining threads"));
    dedup.finish()?;
    Ok(())
}

/// `survey` is that of the run that has read the sources, if one has.
pub fn carry_over(
    old: &OldGeneration,
    survey: Option<&Survey>,
    dedup: &mut Deduplicator,
    reporter: &mut Reporter,
) -> Result<Carried> {
    dedup.settle()?;
    let mut inputs = HashMap::new();
    for file in &old.files {
        let input = OldInput {
            then: &file.state,
            fate: fate_of(file, survey, dedup)?,
        };
        inputs.insert(file.path.as_path(), input);
    }
    let mut rebuild = Rebuild {
        old,
        read_rows: dedup.store.entries.len(),
        dedup,
        inputs,
        successors: None,
        places: None,
        changes: None,
        kept: FxHashSet::default(),
        carried: Carried::default(),
    };
    let mut done = 0;
    let has_seen_all = old.for_each(&mut |record| {
        done += 1;
        if done % PROGRESS_EVERY == 0 {
            reporter.tell(IndexEvent::Step(&format!("{done} records carried over")));
        }
        rebuild.carry(&record)
    })?;
    let mut carried = rebuild.carried;
    carried.kept = rebuild.kept.len() as u64;
    if !has_seen_all {
        carried.has_lost_ids = true;
        carried.has_left_records |= survey.is_some_and(Survey::may_hide_mail);
    }
    Ok(carried)
}

fn fate_of(
    file: &SourceFile,
    survey: Option<&Survey>,
    dedup: &mut Deduplicator,
) -> Result<InputFate> {
    let inputs = &mut dedup.store.ledger;
    let Some(number) = inputs.number_of(&file.path) else {
        if survey.is_some_and(|survey| !survey.is_out_of_reach(&file.path)) {
            return Ok(InputFate::Gone);
        }
        let state = LedgerEntry {
            rows: 0..0,
            notices: Notices::default(),
            sweep_from: file.state.sweep_from.and(Some(0)),
            ..file.state.clone()
        };
        return Ok(InputFate::Kept(inputs.add(&file.path, state)?));
    };
    let state = inputs.states.get(number)?;
    if state.is_read && !state.is_cut_short {
        return Ok(InputFate::Read(number));
    }
    let state = inputs.states.get_mut(number)?;
    state.sweep_from_row(0);
    if !state.is_read {
        // Once it can be read, that takes another rebuild.
        state.derivation = file.state.derivation;
    }
    Ok(InputFate::PartlyRead(number))
}

impl Rebuild<'_> {
    fn carry(&mut self, old: &OldRecord) -> Result<()> {
        let mut row = self.dedup.store.row_of(old.id)?;
        if row.is_none() && self.read_rows > 0 {
            row = match self.successor(old)? {
                None => self.mail_of_attachment(old)?,
                found => found,
            };
        }
        let mut is_known_to_be_gone = true;
        for copy in &old.copies {
            let has_place = copy.source.path != Path::new(UNKNOWN_SOURCE);
            let input = self.keeping_input(&copy.source)?;
            let is_in_ledger = self.inputs.contains_key(copy.source.path.as_path());
            is_known_to_be_gone &= has_place && is_in_ledger && input.is_none();
            if let Some(input) = input
                && old.is_live
                && (has_place || row.is_none())
                && let Some(record) = self.old.content(copy)?
            {
                row = Some(self.keep(old.id, record, copy, input, row)?);
            }
        }

        let Some(row) = row else {
            self.leave(old, is_known_to_be_gone);
            return Ok(());
        };
        self.kept.insert(row);
        let new = self.dedup.store.id_of(row)?;
        if new != old.id {
            let alias = Alias { old: old.id, new };
            self.dedup.store.new_aliases.push(alias);
            self.carried.renamed += 1;
        }
        Ok(())
    }

    /// The id of a record that is not carried over waits in the log for its mail to come back.
    fn leave(&mut self, old: &OldRecord, is_known_to_be_gone: bool) {
        let store = &mut self.dedup.store;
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
            if old.copies.iter().all(|copy| copy.digest.is_none()) {
                self.carried.removed_without_digest += 1;
            }
        }
    }

    fn fate(&self, source: &Source) -> InputFate {
        let input = self.inputs.get(source.path.as_path());
        input.map_or(InputFate::Gone, |input| input.fate)
    }

    /// The input that must keep this copy, because the run could not look at its place.
    fn keeping_input(&mut self, source: &Source) -> Result<Option<InputNumber>> {
        match (self.fate(source), &source.member) {
            (InputFate::Kept(number) | InputFate::PartlyRead(number), _) => Ok(Some(number)),
            (InputFate::Read(number), Some(blob)) => {
                let missing = &self.dedup.store.ledger.states.get(number)?.missing_blobs;
                Ok(missing.binary_search(blob).ok().and(Some(number)))
            }
            (InputFate::Read(_) | InputFate::Gone, _) => Ok(None),
        }
    }

    /// Tries the rules from the most certain to the least.
    fn successor(&mut self, old: &OldRecord) -> Result<Option<RowNumber>> {
        let store = &mut self.dedup.store;
        let successors = match &mut self.successors {
            Some(successors) => successors,
            empty => empty.insert(Successors::below(store, self.read_rows)?),
        };
        let head = old.head.as_ref();
        let note = IdNote::new(old.id, None, head);
        let mut stale_places = Vec::new();
        for copy in &old.copies {
            let input = self.inputs.get(copy.source.path.as_path());
            let place = OldPlace {
                source: &copy.source,
                file_bytes: input.and_then(|input| Some(input.then.stamp?.bytes)),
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

    fn mail_of_attachment(&mut self, old: &OldRecord) -> Result<Option<RowNumber>> {
        let mut copies = old.copies.iter();
        let Some(copy) = copies.find(|copy| is_attachment(&copy.source.path)) else {
            return Ok(None);
        };
        let Some(record) = self.old.content(copy)? else {
            return Ok(None);
        };
        let changes = match &mut self.changes {
            Some(changes) => changes,
            empty => empty.insert(AttachedChanges::of(&mut self.dedup.store, self.read_rows)?),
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
        input: InputNumber,
        row: Option<RowNumber>,
    ) -> Result<RowNumber> {
        let reading = CopyReading {
            input,
            digest: copy.digest,
            derivation: copy.derivation,
            pass: match self.fate(&copy.source) {
                InputFate::Kept(_) => copy.pass,
                _ => MailCopy::UNCONFIRMED,
            },
            understanding: notice_state(&record),
        };
        let Some(row) = row else {
            let derivation = self.dedup.store.derivation;
            if copy.derivation < derivation.version {
                record.id = id;
            }
            let prepared = Prepared::new(record, derivation.relations)?;
            let (row, _) = self.dedup.absorb(prepared, &copy.source, reading)?;
            return Ok(row);
        };
        if !self.dedup.has_copy(row, &copy.source, reading)? {
            let content = StoredContent::of(&record)?;
            self.dedup.add_copy(row, content, &copy.source, reading)?;
        }
        Ok(row)
    }
}

fn places<'p>(
    slot: &'p mut Option<Places>,
    store: &mut GenerationWriter,
    rows: RowNumber,
) -> Result<&'p Places> {
    Ok(match slot {
        Some(places) => places,
        empty => empty.insert(Places::of(store, rows)?),
    })
}
