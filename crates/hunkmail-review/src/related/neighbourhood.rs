//! Fetches the sketches of all records that can bear on some records' threads, series and states.
//!
//! Each step leads back as well as forth, so every member has the same neighbourhood. What is
//! concluded from it is therefore the same, whichever mail came last.
//!
//! The commits that were made of its patches are not members: they would join all patches that were
//! ever pushed together. `landing/` finds those.

use hunkmail_engine::{Detail, Error, Handle, Holder, Records, RelationKey, StoredSketch};
use hunkmail_parse::{Id, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::related::sketch::{Byline, Hash, Sketch};
use hunkmail_commits::keys::Relation;
use hunkmail_facts::Role;

/// Where there are no stored sketches, so many records are read at a time.
const LOADED_AT_ONCE: usize = 64;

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
        }
        gathering.finish()
    }
}

pub(crate) fn decode(stored: &StoredSketch) -> Result<Sketch, Error> {
    Sketch::decode(&stored.bytes).map_err(|cause| Error::Store(Box::new(cause)))
}

/// The records' sketches, in the same order.
pub(crate) fn fetch_members(archive: &Records, handles: &[Handle]) -> Result<Vec<Member>, Error> {
    let mut members = Vec::with_capacity(handles.len());
    let mut add = |handle: Handle, id, sketch| {
        members.push(Member {
            handle,
            id,
            sketch,
            source: None,
        });
    };
    if let Some(sketches) = archive.sketches(handles)? {
        for (handle, stored) in handles.iter().zip(sketches) {
            add(*handle, stored.id, decode(&stored)?);
        }
        return Ok(members);
    }
    for some in handles.chunks(LOADED_AT_ONCE) {
        for (handle, record) in some.iter().zip(archive.load(some, Detail::Whole)?) {
            add(*handle, record.id, Sketch::of(&record));
        }
    }
    Ok(members)
}

/// What is to be looked up in the next round.
#[derive(Default)]
struct Questions {
    keys: Vec<RelationKey>,
    asked: FxHashSet<RelationKey>,
    /// The patches and cover letters with these bylines become members.
    versions: Vec<Byline>,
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
        self.ask(Relation::Title, sketch.title.as_slice());
        self.ask(Relation::ChangeId, sketch.change_id.as_slice());
        for key in sketch.batch_keys() {
            self.ask_key(key);
        }
        if sketch.has_telling_title() {
            self.versions.extend(sketch.bylines());
        }
    }
}

/// An engine answers many keys at once far faster than one by one, so this goes in rounds.
struct Gathering<'a> {
    archive: &'a Records,
    questions: Questions,
    /// Every record that was fetched. Many only share a title.
    known: Vec<Member>,
    is_member: Vec<bool>,
    indexes: FxHashMap<Handle, usize>,
    /// Those of `known` that a title led to, until their byline is asked for.
    versions: FxHashMap<Byline, Vec<usize>>,
}

impl<'a> Gathering<'a> {
    fn new(archive: &'a Records) -> Gathering<'a> {
        Gathering {
            archive,
            questions: Questions::default(),
            known: Vec::new(),
            is_member: Vec::new(),
            indexes: FxHashMap::default(),
            versions: FxHashMap::default(),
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
        while !self.questions.keys.is_empty() || !self.questions.versions.is_empty() {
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
        members.sort_unstable_by_key(|member| (member.sent, member.id));
        Ok(Neighbourhood { members })
    }

    fn next_round(&mut self) -> Result<(), Error> {
        let keys = std::mem::take(&mut self.questions.keys);
        let versions = std::mem::take(&mut self.questions.versions);
        let holders = self.archive.holders(&keys)?;
        self.fetch(holders.iter().map(|holder| holder.handle).collect())?;
        for holder in holders {
            self.take(holder);
        }
        let mut namesakes = Vec::new();
        for byline in versions {
            namesakes.extend(self.versions.remove(&byline).unwrap_or_default());
        }
        for index in namesakes {
            self.admit(index);
        }
        Ok(())
    }

    fn take(&mut self, Holder { key, handle }: Holder) {
        let index = self.indexes[&handle];
        if Relation::Title.has(key) {
            self.note_namesake(index);
        } else {
            self.admit(index);
        }
    }

    fn note_namesake(&mut self, index: usize) {
        if self.known[index].has_telling_title() {
            for byline in self.known[index].bylines() {
                self.versions.entry(byline).or_default().push(index);
            }
        }
    }

    fn admit(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_member[index], true) {
            self.questions.ask_about(&self.known[index]);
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
