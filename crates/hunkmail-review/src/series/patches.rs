//! A series as a maintainer asks for it: which version to take, its patches with their reviews, and
//! what taking it leaves out.

use std::collections::{HashMap, HashSet};

use hunkmail_engine::Records;
use hunkmail_facts::trailers::Trailer;
use hunkmail_parse::{Kind, Record};

use crate::evidence::Evidence;
use crate::ground::Ground;
use crate::related::sketch::COVER_LETTER;
use crate::series::trailers::with_trailers;
use crate::thread::Thread;
use crate::versions::posting::Posting;
use hunkmail_commits::error::Result;

/// The series that a record is part of, or replies to.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    /// Its positions are those of the postings.
    pub thread: &'a Thread,
    /// The index of the version that the record belongs to.
    pub asked: usize,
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

    /// The patches of a version, in order.
    pub fn patches(&self, archive: &Records, version: usize) -> Result<Vec<Patch>> {
        let posting = &self.versions()[version];
        let earlier_replies = self.replies_before(version);
        let positions: Vec<usize> = posting.patches().collect();
        let evidence = self.thread.evidence(archive, &positions)?;
        let parts = posting.parts.range(COVER_LETTER + 1..);
        let mut patches = Vec::new();
        for ((&number, &position), evidence) in parts.zip(evidence) {
            let patch = self.as_part(posting, number, position);
            // As in b4, a review still holds for the same diff in a later version.
            let same_diff = patch.patch_id().and_then(|id| earlier_replies.get(&id));
            let (reviewed, refused) = with_trailers(
                patch,
                &self.replies_to(posting, position),
                same_diff.map_or(&[], Vec::as_slice),
            );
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

    /// Each patch of an earlier version that lives on in a later one, with what it is there.
    pub(crate) fn continued(&self, earlier: usize, later: usize) -> Vec<(usize, usize)> {
        let in_later: HashSet<usize> = self.versions()[later].patches().collect();
        let mut continued = Vec::new();
        for patch in self.versions()[earlier].patches() {
            let mut versions = std::iter::once(patch).chain(self.thread.later_versions(patch));
            if let Some(version) = versions.find(|version| in_later.contains(version)) {
                continued.push((patch, version));
            }
        }
        continued
    }

    fn as_part(&self, posting: &Posting, number: u32, position: usize) -> Record {
        let mut patch = self.thread.records[position].clone();
        patch.series = Some(hunkmail_parse::Series::new(
            posting.version,
            number,
            posting.total,
        ));
        patch.title = own_title(&patch).map(String::from);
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
    fn replies_to(&self, posting: &Posting, position: usize) -> Vec<&'a Record> {
        let mut replies: Vec<_> = self.thread.replies_to(position).collect();
        if let Some(cover) = posting.cover_letter() {
            replies.extend(self.thread.replies_to(cover));
        }
        replies
    }

    /// The patches of the version that was asked for that this later one has no version of.
    pub fn dropped_in(&self, version: usize) -> Vec<&'a Record> {
        if version <= self.asked {
            return Vec::new();
        }
        let kept: HashMap<usize, usize> = self.continued(self.asked, version).into_iter().collect();
        let before = self.versions()[self.asked].patches();
        let dropped = before.filter(|patch| !kept.contains_key(patch));
        dropped.map(|patch| &self.thread.records[patch]).collect()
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

/// A new version that was sent as a reply has a `Re:` that is no part of its title.
pub(crate) fn own_title(patch: &Record) -> Option<&str> {
    let title = patch.title.as_deref()?;
    Some(title.strip_prefix("Re: ").unwrap_or(title))
}

impl Patch {
    /// The record that shows a state of it on this ground.
    pub fn evidence_of(&self, ground: Ground) -> Option<&Record> {
        let mut all = self.evidence.iter();
        Some(&all.find(|evidence| evidence.ground == ground)?.record)
    }
}
