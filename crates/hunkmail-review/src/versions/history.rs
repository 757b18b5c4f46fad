//! Which postings are versions of which.
//!
//! The evidence leads from earlier to later, and is followed in one direction at a time. So the two
//! halves of a series that was split are both its versions, but not each other's.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::related::neighbourhood::Member;
use crate::related::sketch::COVER_LETTER;
use crate::related::sketch::{Byline, Hash};
use crate::replies::discussion::Discussion;
use crate::versions::likeness::{Likeness, Outline, Threading, is_title_reused, may_follow};
use crate::versions::resends::Postings;

/// A posting is compared with so many before it for each title, and with so many above it. Older
/// versions are reached through those, and a title that thousands have costs no more.
const RIVALS: usize = 8;

/// Its lists go by the index of a posting.
pub(crate) struct Versions {
    earlier: Vec<Vec<Step>>,
    pub later: Vec<Vec<Step>>,
    /// From a patch's position to that of the next patch with its title, author and files.
    pub next_namesakes: FxHashMap<usize, usize>,
}

/// From one posting to another version.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub to: usize,
    /// One of the two has only some of the other's patches.
    is_partial: bool,
}

struct Comparing<'a> {
    members: &'a [Member],
    discussion: &'a Discussion,
    postings: &'a Postings,
    outlines: Vec<Outline<'a>>,
    /// The positions of the parts so far.
    by_byline: FxHashMap<Byline, Vec<Use>>,
    by_change_id: FxHashMap<Hash, Vec<usize>>,
    /// Each Message-ID that a posting links to, with its part once that has come.
    by_link: FxHashMap<Hash, Option<usize>>,
}

/// A part in one of its postings.
#[derive(Clone, Copy)]
struct Use {
    posting: usize,
    position: usize,
}

impl Versions {
    pub fn new(members: &[Member], discussion: &Discussion, postings: &Postings) -> Versions {
        let outlines = postings
            .list
            .iter()
            .map(|posting| Outline::of(members, posting));
        let outlines: Vec<Outline> = outlines.collect();
        let links = outlines.iter().flat_map(|outline| outline.links);
        let mut comparing = Comparing {
            members,
            discussion,
            postings,
            by_link: links.map(|id| (*id, None)).collect(),
            outlines,
            by_byline: FxHashMap::default(),
            by_change_id: FxHashMap::default(),
        };
        let mut versions = Versions {
            earlier: Vec::new(),
            later: vec![Vec::new(); postings.list.len()],
            next_namesakes: FxHashMap::default(),
        };
        for index in 0..postings.list.len() {
            let mut earlier = Vec::new();
            if !comparing.outlines[index].is_backport {
                earlier = comparing.earlier_versions(index);
                comparing.find_namesakes(index, &mut versions.next_namesakes);
                comparing.remember(index);
            }
            for step in &earlier {
                versions.later[step.to].push(Step { to: index, ..*step });
            }
            versions.earlier.push(earlier);
        }
        versions
    }

    /// The posting with its earlier and later versions, in order. Another person's version is among
    /// them, but what is only a version of that is not. A piece of a later version, and another
    /// person's version of a later one, must have one of this one's patches.
    pub fn around(&self, members: &[Member], postings: &Postings, own: usize) -> Vec<usize> {
        let outline = |index: usize| Outline::of(members, &postings.list[index]);
        let opening = |index: usize| &members[postings.list[index].opening()];
        let own_outline = outline(own);
        let mut found = BTreeSet::from([own]);
        for steps in [&self.earlier, &self.later] {
            let mut waiting = vec![own];
            let mut followed = BTreeSet::new();
            while let Some(from) = waiting.pop() {
                for &Step { to, is_partial } in &steps[from] {
                    // Whoever uploads to a review, it stays one series.
                    let is_taken_over = opening(to).review().is_none()
                        && !opening(to).is_by_same_person(opening(from));
                    // What is directly a version of it may have only its change-id.
                    let needs_title = is_partial || (is_taken_over && from != own);
                    if needs_title && !own_outline.shares_a_title_with(&outline(to)) {
                        continue;
                    }
                    found.insert(to);
                    if !is_taken_over && followed.insert(to) {
                        waiting.push(to);
                    }
                }
            }
        }
        found.into_iter().collect()
    }
}

impl Comparing<'_> {
    fn earlier_versions(&self, index: usize) -> Vec<Step> {
        let whole = |to| Step {
            to,
            is_partial: false,
        };
        let mut certain = Vec::from_iter(self.postings.bases.get(&index).copied().map(whole));
        let mut likely = None;
        let mut compared = BTreeSet::new();
        for (rival, threading) in self.rivals(index) {
            if rival >= index || !compared.insert(rival) {
                continue;
            }
            match self.outlines[index].likeness_to(&self.outlines[rival], threading) {
                Likeness::Certain => certain.push(whole(rival)),
                Likeness::Partial => certain.push(Step {
                    to: rival,
                    is_partial: true,
                }),
                Likeness::Likely => likely = likely.or(Some(rival)),
                Likeness::Unrelated => {}
            }
        }
        if certain.is_empty() {
            certain.extend(likely.map(whole));
        }
        certain
    }

    /// The postings that may be earlier versions: those that it links to, those above it, and then
    /// the latest first.
    fn rivals(&self, index: usize) -> Vec<(usize, Threading)> {
        let outline = &self.outlines[index];
        let mut apart = BTreeSet::new();
        for position in self.comparable_parts(index) {
            apart.extend(self.earlier_uses(position).map(|earlier| earlier.posting));
        }
        if let Some(postings) = outline.change_id.and_then(|id| self.by_change_id.get(&id)) {
            apart.extend(postings.iter().rev().take(RIVALS));
        }
        let mut rivals = self.linked_postings(outline);
        rivals.extend(self.postings_above(outline.posting.opening()));
        rivals.extend(
            apart
                .into_iter()
                .rev()
                .map(|rival| (rival, Threading::Apart)),
        );
        rivals
    }

    fn linked_postings(&self, outline: &Outline) -> Vec<(usize, Threading)> {
        let mut linked = Vec::new();
        for id in outline.links {
            if let Some(part) = self.by_link[id]
                && let Some(seat) = self.postings.seats[part]
            {
                linked.push((seat.posting, self.below(part)));
            }
        }
        linked.sort_by_key(|(posting, _)| Reverse(*posting));
        linked.truncate(RIVALS);
        linked
    }

    fn below(&self, part: usize) -> Threading {
        let part = &self.members[part];
        if part.place.number == COVER_LETTER {
            return Threading::BelowCover;
        }
        Threading::BelowPatch { files: part.files }
    }

    fn postings_above(&self, mut position: usize) -> Vec<(usize, Threading)> {
        let mut above = Vec::new();
        while above.len() < RIVALS
            && let Some(part) = self.discussion.part_above[position]
            && let Some(seat) = self.postings.seats[part]
        {
            let threading = if above.is_empty() {
                self.below(part)
            } else {
                Threading::FarBelow
            };
            above.push((seat.posting, threading));
            position = self.postings.list[seat.posting].opening();
        }
        above
    }

    /// The title of a backport or an upload leads out of the neighbourhood, so it must not be followed.
    fn comparable_parts(&self, index: usize) -> impl Iterator<Item = usize> {
        let parts = self.postings.list[index].parts.values().copied();
        parts.filter(|position| self.members[*position].has_telling_title())
    }

    fn earlier_uses(&self, position: usize) -> impl Iterator<Item = &Use> {
        let bylines = self.members[position].bylines();
        let lists = bylines.filter_map(|byline| self.by_byline.get(&byline));
        lists.flat_map(|uses| uses.iter().rev().take(RIVALS))
    }

    /// A patch may move on into another series, or be sent again by itself.
    fn find_namesakes(&self, index: usize, next_namesakes: &mut FxHashMap<usize, usize>) {
        for position in self.comparable_parts(index) {
            let patch = &self.members[position];
            let is_new = self.postings.seats[position].is_some_and(|seat| seat.posting == index);
            if !is_new || patch.place.number == COVER_LETTER {
                continue;
            }
            for earlier in self.earlier_uses(position) {
                let other = &self.members[earlier.position];
                let is_kept = self.postings.list[index].parts.get(&other.place.number)
                    == Some(&earlier.position);
                if !is_kept
                    && patch.files.may_meet(other.files)
                    && may_follow(other, patch)
                    && !is_title_reused(other, patch)
                {
                    next_namesakes.entry(earlier.position).or_insert(position);
                }
            }
        }
    }

    fn remember(&mut self, posting: usize) {
        for position in Vec::from_iter(self.comparable_parts(posting)) {
            for byline in self.members[position].bylines() {
                let uses = self.by_byline.entry(byline).or_default();
                uses.push(Use { posting, position });
            }
            if let Some(id) = self.members[position].message_id
                && let Some(part) = self.by_link.get_mut(&id)
            {
                part.get_or_insert(position);
            }
        }
        if let Some(id) = self.outlines[posting].change_id {
            self.by_change_id.entry(id).or_default().push(posting);
        }
    }
}
