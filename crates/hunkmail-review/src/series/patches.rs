//! A series as a maintainer asks for it: which version to take, its patches with their reviews, and
//! what taking it leaves out.

use std::collections::{HashMap, HashSet};

use hunkmail_engine::Records;
use hunkmail_facts::trailers::Trailer;
use hunkmail_parse::{Kind, Record};

use crate::evidence::Evidence;
use crate::ground::Ground;
use crate::related::sketch::COVER_LETTER;
use crate::series::trailers::{add_reviews, keep_absent};
use crate::thread::Thread;
use crate::versions::posting::Posting;
use hunkmail_commits::error::Result;
use hunkmail_commits::keys::title_key;

/// The series that a record is part of, or replies to.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    /// Its positions are those of the postings.
    pub thread: &'a Thread,
    /// The index of the version that the record belongs to.
    pub asked: usize,
}

/// Which version to take.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    /// The posting that was asked for if it has this number, and else the latest that has. Without
    /// a number, the one that was asked for or a later one.
    pub version: Option<u32>,
    /// One that lacks parts will do.
    pub is_partial: bool,
}

/// Why no version fits a choice.
pub enum Unfit {
    /// No posting has this number.
    NoSuchVersion(u32),
    /// The index of the latest that would fit, if it had all its parts.
    Incomplete(usize),
}

/// One patch of a version.
pub struct Patch {
    /// Its place in the version, from 1.
    pub number: u32,
    /// Its position among the thread's records.
    pub position: usize,
    /// As it is exported: numbered as in this version, and with the trailers that replies gave to it
    /// or to the cover letter.
    pub reviewed: Record,
    /// The trailers that replies gave in the names of others, and that it does not have.
    pub refused: Vec<Trailer>,
    /// Why it is superseded or applied.
    pub evidence: Vec<Evidence>,
}

impl<'a> Series<'a> {
    /// `None` if the thread's record is of no series.
    pub fn of(thread: &'a Thread) -> Option<Series<'a>> {
        let asked = thread.own_version?;
        Some(Series { thread, asked })
    }

    /// Oldest first.
    pub fn versions(&self) -> &'a [Posting] {
        &self.thread.versions
    }

    /// The index of the version to take. Only a number leads to one before that which was asked for.
    pub fn choose(&self, choice: Choice) -> Result<usize, Unfit> {
        let versions = self.versions();
        let mut indexes: Vec<usize> = (0..versions.len()).collect();
        match choice.version {
            Some(number) => indexes.retain(|index| versions[*index].version == number),
            None => indexes.retain(|index| *index >= self.asked),
        }
        let Some(&latest) = indexes.last() else {
            return Err(Unfit::NoSuchVersion(choice.version.unwrap_or_default()));
        };
        let fits = |index: &usize| {
            let posting = &versions[*index];
            posting.is_complete() || (choice.is_partial && posting.patches().next().is_some())
        };
        // Postings may share a number, and each must be within reach.
        if choice.version == Some(versions[self.asked].version) && fits(&self.asked) {
            return Ok(self.asked);
        }
        indexes
            .into_iter()
            .rfind(fits)
            .ok_or(Unfit::Incomplete(latest))
    }

    /// The patches of a version, in order.
    pub fn patches(&self, archive: &Records, version: usize) -> Result<Vec<Patch>> {
        let posting = &self.versions()[version];
        let earlier_replies = self.replies_before(version);
        let positions: Vec<usize> = posting.patches().collect();
        let evidence = self.thread.evidence(archive, &positions)?;
        let parts = posting.parts.range(COVER_LETTER + 1..);
        let mut patches = Vec::new();
        for ((&number, &position), evidence) in parts.zip(evidence) {
            let mut reviewed = self.as_part(posting, number, position);
            let mut refused = Vec::new();
            for reply in self.replies_to(posting, position) {
                refused.extend(add_reviews(&mut reviewed, reply));
            }
            // As in b4, a review still holds for the same diff in a later version.
            let same_diff = reviewed.patch_id().and_then(|id| earlier_replies.get(&id));
            for reply in same_diff.into_iter().flatten() {
                add_reviews(&mut reviewed, reply);
            }
            keep_absent(&mut refused, &reviewed);
            patches.push(Patch {
                number,
                position,
                reviewed,
                refused,
                evidence,
            });
        }
        Ok(patches)
    }

    /// The patches of a version as they were sent, without the trailers of replies.
    pub fn unreviewed_patches(&self, version: usize) -> Vec<Record> {
        let posting = &self.versions()[version];
        let parts = posting.parts.range(COVER_LETTER + 1..);
        parts
            .map(|(&number, &position)| self.as_part(posting, number, position))
            .collect()
    }

    fn as_part(&self, posting: &Posting, number: u32, position: usize) -> Record {
        let mut patch = self.thread.records[position].clone();
        patch.series = Some(hunkmail_parse::Series::new(
            posting.version,
            number,
            posting.total,
        ));
        // A new version that was sent as a reply has a `Re:` that is no part of its title.
        if let Some(title) = &mut patch.title
            && let Some(own) = title.strip_prefix("Re: ")
        {
            *title = own.into();
        }
        patch
    }

    /// The replies to the patches of earlier versions, by patch id.
    fn replies_before(&self, version: usize) -> HashMap<String, Vec<&'a Record>> {
        let mut replies: HashMap<String, Vec<&Record>> = HashMap::new();
        for position in self.versions()[..version].iter().flat_map(Posting::patches) {
            if self.thread.replies_to(position).next().is_some()
                && let Some(id) = self.thread.records[position].patch_id()
            {
                replies
                    .entry(id)
                    .or_default()
                    .extend(self.thread.replies_to(position));
            }
        }
        replies
    }

    /// The replies to a patch, and then those to its cover letter.
    pub fn replies_to(&self, posting: &Posting, position: usize) -> Vec<&'a Record> {
        let mut replies: Vec<_> = self.thread.replies_to(position).collect();
        if let Some(cover) = posting.cover_letter() {
            replies.extend(self.thread.replies_to(cover));
        }
        replies
    }

    /// The patches of the version that was asked for whose titles this later one does not have.
    pub fn dropped_in(&self, version: usize) -> Vec<&'a Record> {
        if version <= self.asked {
            return Vec::new();
        }
        let records = &self.thread.records;
        let kept = self.versions()[version].patches();
        let titles: HashSet<_> = kept.map(|position| title_key(&records[position])).collect();
        let before = self.versions()[self.asked].patches();
        let mut dropped: Vec<_> = before.map(|position| &records[position]).collect();
        dropped.retain(|patch| !titles.contains(&title_key(patch)));
        dropped
    }

    /// The diffs that were sent in reply to a version or with it, and are part of no version.
    pub fn diffs_beside(&self, version: usize) -> Vec<&'a Record> {
        let records = &self.thread.records;
        let all_parts = self
            .versions()
            .iter()
            .flat_map(|posting| posting.parts.values());
        let in_versions: HashSet<usize> = all_parts.copied().collect();
        let mut message_ids = HashSet::new();
        let mut below: HashSet<usize> = HashSet::new();
        for &part in self.versions()[version].parts.values() {
            message_ids.extend(&records[part].message_id);
            below.extend(self.thread.below(part));
        }
        let mut diffs = Vec::new();
        for (position, record) in records.iter().enumerate() {
            let is_in_same_mail = record.message_id.iter().any(|id| message_ids.contains(id));
            if record.kind == Kind::Patch
                && !in_versions.contains(&position)
                && (is_in_same_mail || below.contains(&position))
            {
                diffs.push(record);
            }
        }
        diffs
    }
}

impl Patch {
    /// The record that shows a state of it on this ground.
    pub fn evidence_of(&self, ground: Ground) -> Option<&Record> {
        let mut all = self.evidence.iter();
        Some(&all.find(|evidence| evidence.ground == ground)?.record)
    }
}
