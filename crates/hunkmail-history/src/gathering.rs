//! Fetches the mails of a thread from the index: by their references, as other versions of a
//! patch, and as parts of a series that was sent unthreaded.

use std::collections::{BTreeMap, HashMap, HashSet};

use hunkmail_parse::{Id, Kind, Record};
use hunkmail_query::engine::{Detail, Records, RelationKey};
use hunkmail_query::{Key, Measure, Term};

use crate::error::Result;
use crate::keys::{message_id_key, refers_to_key, title_key};
use crate::namesakes::{take_namesakes, with_same_title};
use crate::series::{self, Posting, UNTHREADED_SECONDS, postings};
use crate::times::sent_at;

/// How far from one part the others are looked for. It spans several gaps between parts.
const NEARBY_SECONDS: u64 = 4 * UNTHREADED_SECONDS;

/// The mails found so far, and what has been asked of the archive, so that nothing is asked twice.
pub(crate) struct Gathering<'a> {
    archive: &'a Records,
    records: BTreeMap<Id, Record>,
    asked_message_ids: HashSet<String>,
    /// The records that may be other versions of such parts, and have not been taken for one.
    candidates: HashMap<Likeness, Vec<Record>>,
}

/// Parts that are alike in this have the same candidates for their other versions.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    title: Option<RelationKey>,
    is_lone_patch: bool,
}

impl<'a> Gathering<'a> {
    /// Begins with the mails that references connect to the record.
    pub fn around(archive: &'a Records, record: &Record) -> Result<Gathering<'a>> {
        let mut gathering = Gathering {
            archive,
            records: BTreeMap::new(),
            asked_message_ids: HashSet::new(),
            candidates: HashMap::new(),
        };
        gathering.add_connected(vec![record.clone()])?;
        Ok(gathering)
    }

    pub fn records(&self) -> impl ExactSizeIterator<Item = &Record> {
        self.records.values()
    }

    /// Adds the other versions and the missing parts of a posting among `records`.
    pub fn widen(&mut self, posting: &Posting, records: &[Record]) -> Result<()> {
        for position in posting.positions() {
            self.add_other_versions(&records[position], posting)?;
        }
        if !posting.missing().is_empty()
            && let Some(first) = posting.positions().next()
        {
            self.add_unthreaded_parts(&records[first])?;
        }
        Ok(())
    }

    fn add_other_versions(&mut self, part: &Record, posting: &Posting) -> Result<()> {
        let likeness = Likeness {
            title: title_key(part),
            is_lone_patch: posting.is_lone_patch(),
        };
        let mut candidates = match self.candidates.remove(&likeness) {
            Some(candidates) => candidates,
            None => with_same_title(self.archive, part)?,
        };
        candidates.retain(|other| {
            let is_alike =
                announced_total(other).is_some_and(|total| (total == 1) == likeness.is_lone_patch);
            is_alike && !self.records.contains_key(&other.id)
        });
        for other in take_namesakes(&mut candidates, part) {
            self.add_by_id(other.id)?;
        }
        self.candidates.insert(likeness, candidates);
        Ok(())
    }

    /// Sorts the patches near this part into postings, and adds those that end up in its own.
    fn add_unthreaded_parts(&mut self, part: &Record) -> Result<()> {
        let mut candidates = self.archive.find(nearby(part), Detail::Head)?;
        candidates
            .retain(|other| other.id != part.id && announced_total(other) == announced_total(part));
        let own_position = candidates.len();
        candidates.push(part.clone());

        let postings = postings(&candidates);
        if let Some(own) = postings.iter().find(|posting| posting.has(own_position)) {
            for position in own.positions() {
                self.add_by_id(candidates[position].id)?;
            }
        }
        Ok(())
    }

    fn add_by_id(&mut self, id: Id) -> Result<()> {
        if self.records.contains_key(&id) {
            return Ok(());
        }
        let record = self.archive.with_id(id, Detail::Whole)?;
        self.add_connected(Vec::from_iter(record))
    }

    /// Adds the records, with every mail that a chain of references leads to in either direction.
    fn add_connected(&mut self, mut waiting: Vec<Record>) -> Result<()> {
        while let Some(record) = waiting.pop() {
            let ancestors = record.in_reply_to.iter().chain(&record.references);
            for id in record.message_id.iter().chain(ancestors) {
                if self.asked_message_ids.insert(id.clone()) {
                    waiting.extend(self.archive.related(message_id_key(id), Detail::Whole)?);
                    waiting.extend(self.archive.related(refers_to_key(id), Detail::Whole)?);
                }
            }
            self.records.insert(record.id, record);
        }
        Ok(())
    }
}

fn announced_total(record: &Record) -> Option<u32> {
    Some(series::place(record)?.total)
}

/// Where the other parts of this part's posting can be.
fn nearby(part: &Record) -> Term {
    // git format-patch's output has the authors' dates, which may be years apart.
    if part.message_id.is_none() {
        return Term::Key(Key::Kind, Kind::Patch.name().into());
    }
    let from = sent_at(part).saturating_sub_unsigned(NEARBY_SECONDS);
    let to = sent_at(part).saturating_add_unsigned(NEARBY_SECONDS);
    Term::Range(Measure::Sent, from..=to)
}
