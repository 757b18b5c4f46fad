//! Fetches the sketches of all records that can bear on some records' threads, series and states.
//!
//! Each step leads back as well as forth, so every member has the same neighbourhood. What is
//! concluded from it is therefore the same, whichever mail came last.
//!
//! The commits that were made of its patches are not members: they would join all patches that were
//! ever pushed together. `landing/` finds those.

use hunkmail_engine::{Detail, Error, Handle, Holder, Records, RelationKey, StoredSketch};
use hunkmail_parse::{Id, Record, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::related::resemblance::{
    MAX_SECONDS_UNDER_NEW_TITLE, Resemblance, is_rewrite, resemblance,
};
use crate::related::sketch::{Hash, Sketch};
use hunkmail_commits::keys::Relation;
use hunkmail_facts::Role;

/// If more patches than this share a title or an author's file, they are not compared pair by pair
/// here. All of them become members, and each is later compared with so many before it.
pub(crate) const CROWDED: usize = 2048;

pub(crate) struct Neighbourhood {
    /// In the order in which they were sent. A position is an index into this.
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    pub handle: Handle,
    pub id: Id,
    pub sketch: Sketch,
    /// Only for a part that was never mailed.
    pub source: Option<Box<Source>>,
}

impl std::ops::Deref for Member {
    type Target = Sketch;

    fn deref(&self) -> &Sketch {
        &self.sketch
    }
}

impl Neighbourhood {
    /// That of one record, for a question about it.
    pub fn around(archive: &Records, id: Id) -> Result<Neighbourhood, Error> {
        let mut gathering = Gathering::new(archive);
        gathering.begin_with(archive.handle_of(id)?.as_slice())?;
        gathering.finish()
    }

    /// Just these records. The handle of each is its index.
    pub fn of_records(records: &[Record]) -> Neighbourhood {
        let mut members = Vec::new();
        for (index, record) in (0..).zip(records) {
            members.push(Member {
                handle: Handle(index),
                id: record.id,
                sketch: Sketch::of(record),
                source: None,
            });
        }
        Neighbourhood::in_order(members)
    }

    fn in_order(mut members: Vec<Member>) -> Neighbourhood {
        members.sort_unstable_by_key(|member| (member.sent, member.id));
        Neighbourhood { members }
    }

    /// That of some records, and of those that a write removed.
    pub fn of_change(
        archive: &Records,
        records: &[Handle],
        went: &[Sketch],
    ) -> Result<Neighbourhood, Error> {
        let mut gathering = Gathering::new(archive);
        gathering.begin_with(records)?;
        for sketch in went {
            gathering.questions.ask_about(sketch);
            // They may have been crowded until now.
            gathering.taken_whole.extend(sketch.version_keys());
        }
        gathering.finish()
    }
}

pub(crate) fn decode(stored: &StoredSketch) -> Result<Sketch, Error> {
    Sketch::decode(&stored.bytes).map_err(|cause| Error::Store(Box::new(cause)))
}

/// The records' sketches, in the same order.
pub(crate) fn fetch_members(archive: &Records, handles: &[Handle]) -> Result<Vec<Member>, Error> {
    archive.sketches(handles, |handle, stored| {
        Ok(Member {
            handle,
            id: stored.id,
            sketch: decode(&stored)?,
            source: None,
        })
    })
}

fn may_be_version(earlier: &Sketch, later: &Sketch) -> bool {
    resemblance(earlier, later) != Resemblance::None || is_rewrite(earlier, later, true)
}

/// What is to be looked up in the next round.
#[derive(Default)]
struct Questions {
    keys: Vec<RelationKey>,
    asked: FxHashSet<RelationKey>,
}

impl Questions {
    fn ask(&mut self, relation: Relation, hashes: &[Hash]) {
        for hash in hashes {
            self.ask_key(relation.hashed(hash.0));
        }
    }

    fn ask_key(&mut self, key: RelationKey) {
        if self.asked.insert(key) {
            self.keys.push(key);
        }
    }

    fn ask_about(&mut self, sketch: &Sketch) {
        for relation in [Relation::MessageId, Relation::RefersTo] {
            self.ask(relation, sketch.message_id.as_slice());
            self.ask(relation, &sketch.ancestors);
        }
        if matches!(sketch.role, Role::Mail | Role::Commit) {
            return;
        }
        self.ask(Relation::MessageId, &sketch.links);
        self.ask(Relation::RefersTo, &sketch.links);
        self.ask(Relation::ChangeId, sketch.change_id.as_slice());
        let batch_keys = (-1..=1).filter_map(|periods| sketch.batch_key(periods));
        for key in batch_keys.chain(sketch.version_keys()) {
            self.ask_key(key);
        }
    }
}

/// An engine answers many keys at once far faster than one by one, so this goes in rounds.
struct Gathering<'a> {
    archive: &'a Records,
    questions: Questions,
    /// Every record that was fetched. Many only share a title, or an author and a file.
    known: Vec<Member>,
    is_member: Vec<bool>,
    indexes: FxHashMap<Handle, usize>,
    /// For each version key, its holders that were no members at first, in the order of sending.
    outsiders: FxHashMap<RelationKey, Vec<usize>>,
    /// The version keys whose holders all become members.
    taken_whole: FxHashSet<RelationKey>,
    /// The members that are yet to be compared with the outsiders.
    newcomers: Vec<usize>,
}

impl<'a> Gathering<'a> {
    fn new(archive: &'a Records) -> Gathering<'a> {
        Gathering {
            archive,
            questions: Questions::default(),
            known: Vec::new(),
            is_member: Vec::new(),
            indexes: FxHashMap::default(),
            outsiders: FxHashMap::default(),
            taken_whole: FxHashSet::default(),
            newcomers: Vec::new(),
        }
    }

    fn begin_with(&mut self, handles: &[Handle]) -> Result<(), Error> {
        self.fetch(handles.to_vec())?;
        for index in 0..self.known.len() {
            self.admit(index);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Neighbourhood, Error> {
        while !self.questions.keys.is_empty() || !self.newcomers.is_empty() {
            self.next_round()?;
        }
        let mut members = self.known;
        let mut is_member = self.is_member.into_iter();
        members.retain(|_| is_member.next() == Some(true));
        for member in &mut members {
            if member.folder.is_some() && member.batch().is_some() {
                for record in self.archive.load(&[member.handle], Detail::Head)? {
                    member.source = record.sources.into_iter().next().map(Box::new);
                }
            }
        }
        Ok(Neighbourhood::in_order(members))
    }

    fn next_round(&mut self) -> Result<(), Error> {
        let keys = std::mem::take(&mut self.questions.keys);
        let newcomers = std::mem::take(&mut self.newcomers);
        let mut holders = self.archive.holders(&keys)?;
        self.fetch(holders.iter().map(|holder| holder.handle).collect())?;
        holders.sort_unstable_by_key(|holder| holder.key);
        for sharing in holders.chunk_by(|a, b| a.key == b.key) {
            self.take(sharing);
        }
        for member in newcomers {
            self.admit_resembling(member);
        }
        Ok(())
    }

    /// Takes all the holders of one key.
    fn take(&mut self, holders: &[Holder]) {
        let key = holders[0].key;
        let mut indexes = Vec::from_iter(holders.iter().map(|it| self.indexes[&it.handle]));
        if Relation::Title.has(key) || Relation::AuthorAndFile.has(key) {
            indexes.retain(|index| self.known[*index].may_have_versions_apart());
            if indexes.len() <= CROWDED && !self.taken_whole.contains(&key) {
                indexes.retain(|index| !self.is_member[*index]);
                indexes.sort_unstable_by_key(|index| self.known[*index].sent);
                self.outsiders.insert(key, indexes);
                return;
            }
        }
        for index in indexes {
            self.admit(index);
        }
    }

    /// Either may be the earlier one: patches that were never mailed have no date of sending.
    fn admit_resembling(&mut self, member: usize) {
        for key in self.known[member].version_keys() {
            let Some(outsiders) = self.outsiders.remove(&key) else {
                continue;
            };
            for &outsider in self.within_reach(member, key, &outsiders) {
                let (own, its) = (&self.known[member], &self.known[outsider]);
                if !self.is_member[outsider]
                    && (may_be_version(own, its) || may_be_version(its, own))
                {
                    self.admit(outsider);
                }
            }
            self.outsiders.insert(key, outsiders);
        }
    }

    /// A version may come at any time only if it keeps the title, and that has a key of its own.
    fn within_reach<'o>(
        &self,
        member: usize,
        key: RelationKey,
        outsiders: &'o [usize],
    ) -> &'o [usize] {
        if Relation::Title.has(key) {
            return outsiders;
        }
        let sent = self.known[member].sent;
        let sent_before = |time| outsiders.partition_point(|index| self.known[*index].sent < time);
        let first = sent_before(sent.saturating_sub_unsigned(MAX_SECONDS_UNDER_NEW_TITLE));
        let end = sent_before(sent.saturating_add_unsigned(MAX_SECONDS_UNDER_NEW_TITLE));
        &outsiders[first..end]
    }

    fn admit(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_member[index], true) {
            self.questions.ask_about(&self.known[index]);
            self.newcomers.push(index);
        }
    }

    fn fetch(&mut self, mut handles: Vec<Handle>) -> Result<(), Error> {
        handles.retain(|handle| !self.indexes.contains_key(handle));
        handles.sort_unstable();
        handles.dedup();
        for member in fetch_members(self.archive, &handles)? {
            self.indexes.insert(member.handle, self.known.len());
            self.is_member.push(false);
            self.known.push(member);
        }
        Ok(())
    }
}
