//! Finds what a new posting has in common with those before it: alike patches, and threading.

use std::cmp::Reverse;

use hunkmail_engine::RelationKey;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::related::neighbourhood::{CROWDED, Member};
use crate::related::resemblance::{Resemblance, Similarity, may_follow, resemblance};
use crate::related::sketch::{COVER_LETTER, Hash};
use crate::replies::discussion::Discussion;
use crate::versions::outline::{Outline, Threading};
use crate::versions::resends::Postings;

/// Each way of looking gives at most so many earlier patches or postings. Older versions are
/// reached through those, and a title that thousands have costs no more.
const MAX_FOUND: usize = 8;
/// What a patch with another title needs beside one that has the very title.
const SIMILARITY_BESIDE_A_TITLE: u32 = 55;

/// An earlier patch and a new one that may be its later version, by position. Better ones sort last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Match {
    pub has_same_title: bool,
    pub similarity: u32,
    pub earlier: usize,
    pub later: usize,
}

impl Match {
    pub fn new(members: &[Member], earlier: usize, later: usize) -> Match {
        Match {
            has_same_title: members[later].has_title_of(&members[earlier]),
            similarity: Similarity::between(&members[earlier], &members[later]).overall(),
            earlier,
            later,
        }
    }
}

/// An earlier posting that has something in common with the new one.
#[derive(Default)]
pub(crate) struct Candidate {
    pub threading: Threading,
    /// No patch of either posting is in two of them.
    pub matches: Vec<Match>,
    pub has_faint_resemblance: bool,
}

/// By the index of the earlier posting.
pub(crate) type Candidates = FxHashMap<usize, Candidate>;

/// The postings so far, and the ways to look them up.
pub(crate) struct EarlierPostings<'a> {
    members: &'a [Member],
    discussion: &'a Discussion,
    postings: &'a Postings,
    /// For each position, the last posting so far that has it.
    pub last_posting: Vec<Option<usize>>,
    parts_by_key: FxHashMap<RelationKey, Vec<usize>>,
    parts_by_message_id: FxHashMap<Hash, usize>,
    patches_by_posting_and_title: FxHashMap<(usize, Hash), usize>,
    by_change_id: FxHashMap<Hash, Vec<usize>>,
}

impl<'a> EarlierPostings<'a> {
    pub fn new(members: &'a [Member], discussion: &'a Discussion, postings: &'a Postings) -> Self {
        EarlierPostings {
            members,
            discussion,
            postings,
            last_posting: vec![None; members.len()],
            parts_by_key: FxHashMap::default(),
            parts_by_message_id: FxHashMap::default(),
            patches_by_posting_and_title: FxHashMap::default(),
            by_change_id: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, index: usize, outline: &Outline) {
        for (&number, &position) in &outline.posting.parts {
            let part = &self.members[position];
            if self.last_posting[position].replace(index).is_none() {
                for key in part.version_keys() {
                    self.parts_by_key.entry(key).or_default().push(position);
                }
            }
            if let Some(id) = part.message_id {
                self.parts_by_message_id.entry(id).or_insert(position);
            }
            if let Some(title) = part.title.filter(|_| number != COVER_LETTER) {
                self.patches_by_posting_and_title
                    .insert((index, title), position);
            }
        }
        if let Some(id) = outline.change_id {
            self.by_change_id.entry(id).or_default().push(index);
        }
    }

    pub fn candidates_for(&self, new: &Outline) -> Candidates {
        let mut candidates = self.named_by(new);
        let mut matches = self.same_titles_in(&candidates, new);
        for &later in new.posting.parts.values() {
            for (earlier, found) in self.resembling(later) {
                if found == Resemblance::Strong {
                    matches.push(Match::new(self.members, earlier, later));
                } else if let Some(posting) = self.last_posting[earlier] {
                    candidates.entry(posting).or_default().has_faint_resemblance = true;
                }
            }
        }
        self.keep_best(matches, &mut candidates);
        candidates
    }

    /// The patches of later postings that share a title or an author's file with this one.
    pub fn later_than(&self, patch: usize) -> impl Iterator<Item = usize> {
        let keys = self.members[patch].version_keys().into_iter();
        keys.flat_map(move |key| {
            let seat_of = |part: &usize| self.postings.seats[*part].map(|seat| seat.posting);
            let parts = self.parts_by_key.get(&key).map_or(&[][..], Vec::as_slice);
            let first = parts.partition_point(|part| seat_of(part) <= self.last_posting[patch]);
            parts[first..].iter().copied().take(CROWDED)
        })
    }

    /// The postings that the new one links to, stands below, or shares its change-id with.
    fn named_by(&self, new: &Outline) -> Candidates {
        let mut linked = Vec::<usize>::new();
        linked.extend(
            new.links
                .iter()
                .filter_map(|id| self.parts_by_message_id.get(id)),
        );
        linked.sort_by_key(|part| Reverse(self.last_posting[*part]));
        let mut named = Vec::new();
        for part in linked.into_iter().take(MAX_FOUND) {
            named.push((part, Threading::below(&self.members[part])));
        }
        let mut below = new.posting.opening();
        for distance in 0..MAX_FOUND {
            let Some(part) = self.discussion.part_above[below] else {
                break;
            };
            named.push(match distance {
                0 => (part, Threading::below(&self.members[part])),
                _ => (part, Threading::FarBelow),
            });
            let Some(seat) = self.postings.seats[part] else {
                break;
            };
            below = self.postings.list[seat.posting].opening();
        }

        let mut candidates = Candidates::default();
        for (part, threading) in named {
            if let Some(posting) = self.last_posting[part] {
                let candidate = Candidate {
                    threading,
                    ..Candidate::default()
                };
                candidates.entry(posting).or_insert(candidate);
            }
        }
        if let Some(postings) = new.change_id.and_then(|id| self.by_change_id.get(&id)) {
            for &posting in postings.iter().rev().take(MAX_FOUND) {
                candidates.entry(posting).or_default();
            }
        }
        candidates
    }

    /// In a posting that the new one names, a title and a file are enough, whoever wrote them.
    fn same_titles_in(&self, named: &Candidates, new: &Outline) -> Vec<Match> {
        let mut matches = Vec::new();
        for later in new.posting.patches() {
            let patch = &self.members[later];
            for &posting in named.keys() {
                if let Some(title) = patch.title
                    && let Some(&earlier) = self.patches_by_posting_and_title.get(&(posting, title))
                    && patch.review() == self.members[earlier].review()
                    && patch.files.may_meet(self.members[earlier].files)
                    && may_follow(&self.members[earlier], patch)
                {
                    matches.push(Match::new(self.members, earlier, later));
                }
            }
        }
        matches
    }

    fn resembling(&self, later: usize) -> Vec<(usize, Resemblance)> {
        let mut all = Vec::new();
        for key in self.members[later].version_keys() {
            let parts = self.parts_by_key.get(&key).into_iter().flatten();
            let enough = all.len() + MAX_FOUND;
            for &earlier in parts.rev().take(CROWDED) {
                match resemblance(&self.members[earlier], &self.members[later]) {
                    Resemblance::None => {}
                    found => all.push((earlier, found)),
                }
                if all.len() == enough {
                    break;
                }
            }
        }
        all
    }

    /// Hands the matches to the candidates, the best first, so that each is one to one.
    fn keep_best(&self, mut matches: Vec<Match>, candidates: &mut Candidates) {
        matches.sort_unstable_by_key(|found| Reverse(*found));
        let mut matched_earlier = FxHashSet::default();
        let mut matched_later = FxHashSet::default();
        let mut matched_by_title = FxHashSet::default();
        for found in matches {
            let Some(posting) = self.last_posting[found.earlier] else {
                continue;
            };
            let is_outdone = !found.has_same_title
                && found.similarity < SIMILARITY_BESIDE_A_TITLE
                && matched_by_title.contains(&found.later);
            if is_outdone
                || matched_earlier.contains(&found.earlier)
                || !matched_later.insert((posting, found.later))
            {
                continue;
            }
            matched_earlier.insert(found.earlier);
            if found.has_same_title {
                matched_by_title.insert(found.later);
            }
            candidates.entry(posting).or_default().matches.push(found);
        }
    }
}
