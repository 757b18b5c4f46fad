//! The rule for which patch is the later version of which.
//!
//! Each patch has at most one next version, and that is in a later posting. Several patches have the
//! same one if they were squashed. `show`, `series --diff` and `is:superseded` all read this.

use std::cmp::Reverse;

use crate::related::neighbourhood::Member;
use crate::related::resemblance::{Similarity, may_follow};
use crate::versions::matches::{Candidates, Match};
use crate::versions::posting::Posting;
use crate::versions::resends::Postings;

/// A patch that is left over is compared with so many on each side of its place in the new version.
const MAX_SHIFT: usize = 32;
/// Patches that were squashed stood at most so far apart.
const MAX_SQUASH_DISTANCE: u32 = 8;

/// Its lists go by position.
pub(crate) struct Lineage {
    next: Vec<Option<usize>>,
    previous: Vec<Vec<usize>>,
}

impl Lineage {
    pub fn new(members: usize) -> Lineage {
        Lineage {
            next: vec![None; members],
            previous: vec![Vec::new(); members],
        }
    }

    /// The patch's later versions, oldest first.
    pub fn later(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.next[position], |later| self.next[*later])
    }

    /// The patches that have this one as a later version, oldest first.
    pub fn earlier(&self, position: usize) -> Vec<usize> {
        let mut found = Vec::new();
        let mut waiting = self.previous[position].clone();
        while let Some(earlier) = waiting.pop() {
            found.push(earlier);
            waiting.extend(&self.previous[earlier]);
        }
        found.sort_unstable();
        found
    }

    pub fn has_earlier(&self, position: usize) -> bool {
        !self.previous[position].is_empty()
    }

    /// The earlier versions, the patch itself, and the later ones.
    pub fn all(&self, position: usize) -> Vec<usize> {
        let mut all = self.earlier(position);
        all.push(position);
        all.extend(self.later(position));
        all
    }

    /// The earlier one may have been sent again meanwhile, and the later one then follows that.
    pub fn append(&mut self, earlier: usize, later: usize) {
        self.link(self.latest(earlier), later);
    }

    /// The later one goes between the earlier one and its next version.
    pub fn insert_after(&mut self, earlier: usize, later: usize) {
        if let Some(next) = self.next[earlier] {
            self.link(later, next);
        }
        self.link(earlier, later);
    }

    fn latest(&self, position: usize) -> usize {
        self.later(position).last().unwrap_or(position)
    }

    fn link(&mut self, earlier: usize, later: usize) {
        if let Some(replaced) = self.next[earlier].replace(later) {
            self.previous[replaced].retain(|other| *other != earlier);
        }
        self.previous[later].push(earlier);
    }
}

/// Gives the patches of one new posting their earlier versions.
pub(crate) struct Pairing<'a> {
    pub members: &'a [Member],
    pub postings: &'a Postings,
    /// For each position, the last posting before the new one that has it.
    pub last_posting: &'a [Option<usize>],
    pub new: &'a Posting,
    pub lineage: &'a mut Lineage,
}

impl Pairing<'_> {
    /// `previous` is the index of the version that the new posting follows.
    pub fn pair(mut self, candidates: &Candidates, previous: Option<usize>) {
        self.pair_matches(candidates, previous);
        if let Some(previous) = previous {
            self.pair_leftovers(&self.postings.list[previous]);
        }
        for later in self.new.patches() {
            if let Some(&earlier) = self.lineage.previous[later].first() {
                self.pair_squashed(earlier, later);
            }
        }
    }

    /// Patches that are versions wherever they stand. The previous version's go first.
    fn pair_matches(&mut self, candidates: &Candidates, previous: Option<usize>) {
        let mut matches = Vec::<Match>::new();
        matches.extend(candidates.values().flat_map(|it| &it.matches));
        matches.sort_unstable_by_key(|found| {
            let posting = self.last_posting[found.earlier];
            let recency = posting.filter(|_| found.has_same_title);
            Reverse((found.has_same_title, posting == previous, recency, *found))
        });
        for found in matches {
            let Match { earlier, later, .. } = found;
            let is_new_taken = !self.lineage.previous[later].is_empty();
            let is_old_taken = self.lineage.next[earlier].is_some();
            if is_new_taken && (is_old_taken || !found.has_same_title) {
                continue;
            }
            let latest = self.lineage.latest(earlier);
            if self.last_posting[latest].is_none() {
                // It leads to another of the new patches: it was squashed, and is back by itself.
                if found.has_same_title {
                    self.lineage.link(earlier, later);
                }
            } else if found.has_same_title || !is_old_taken || found.similarity >= 55 {
                self.lineage.link(latest, later);
            }
        }
    }

    /// Within a series far less will do, since most patches of one version are in the next.
    fn pair_leftovers(&mut self, previous: &Posting) {
        let mut old: Vec<usize> = previous.patches().collect();
        old.retain(|patch| self.lineage.next[*patch].is_none());
        let mut new: Vec<usize> = self.new.patches().collect();
        new.retain(|patch| self.lineage.previous[*patch].is_empty());
        // If the archive lacks a part, that may be the true partner.
        let are_last = old.len() == 1 && new.len() == 1 && self.new.is_complete();
        let is_only_patch = previous.total == 1 && self.new.is_complete();

        let mut matches = Vec::new();
        for (place, &earlier) in old.iter().enumerate() {
            let near = new.iter().take(place + MAX_SHIFT);
            for &later in near.skip(place.saturating_sub(MAX_SHIFT)) {
                let found = Match::new(self.members, earlier, later);
                let (patch, other) = (&self.members[earlier], &self.members[later]);
                let takes_its_place = self.new.version > previous.version
                    && self.new.total == previous.total
                    && other.place.number == patch.place.number
                    && other.shares_main_file_with(patch);
                let needed = match (patch.files.may_meet(other.files), are_last) {
                    _ if is_only_patch || takes_its_place || found.has_same_title => 0,
                    // Without version numbers, a batch of cleanups is often topped up with others.
                    (true, _) if self.new.version <= previous.version => 35,
                    (true, true) => 10,
                    (true, false) => 22,
                    (false, _) => 45,
                };
                if found.similarity >= needed {
                    matches.push(found);
                }
            }
        }
        matches.sort_unstable_by_key(|found| Reverse(*found));
        for Match { earlier, later, .. } in matches {
            if self.lineage.next[earlier].is_none() && self.lineage.previous[later].is_empty() {
                self.lineage.link(earlier, later);
            }
        }
    }

    /// The neighbours of `earlier` that went into its later version too.
    fn pair_squashed(&mut self, earlier: usize, later: usize) {
        let (Some(posting), Some(seat)) =
            (self.last_posting[earlier], self.postings.seats[earlier])
        else {
            return;
        };
        let first = seat.number.saturating_sub(MAX_SQUASH_DISTANCE).max(1);
        let last = seat.number.saturating_add(MAX_SQUASH_DISTANCE);
        for (_, &neighbour) in self.postings.list[posting].parts.range(first..=last) {
            let [patch, kept, new] = [neighbour, earlier, later].map(|at| &self.members[at]);
            if self.lineage.next[neighbour].is_none() && is_squashed(patch, kept, new) {
                self.lineage.link(neighbour, later);
            }
        }
    }
}

/// Whether `new`, which is the later version of `kept`, has taken in `patch` as well.
fn is_squashed(patch: &Member, kept: &Member, new: &Member) -> bool {
    let (Some(in_patch), Some(in_kept), Some(in_new)) =
        (&patch.contents, &kept.contents, &new.contents)
    else {
        return false;
    };
    if !patch.files.may_meet(new.files) || !may_follow(patch, new) {
        return false;
    }
    let own_lines = in_patch.lines.without(&in_kept.lines);
    // The fuller a signature is, the more lines it seems to have by chance.
    let is_telling = own_lines.size() >= 2 + in_new.lines.size() / 32;
    if is_telling && own_lines.share_in(&in_new.lines) >= 55 {
        return true;
    }
    // The steps of a rewrite become one patch under a new title, and few lines stay as they were:
    //
    //   [PATCH 1/2] lamp: name the period        [PATCH v2] lamp: rewrite for the new motor
    //   [PATCH 2/2] lamp: use the new motor
    !new.has_title_of(kept)
        && new.place.version > patch.place.version
        && new.shares_main_file_with(patch)
        && in_new.lines.size() > 2 * in_patch.lines.size()
        && Similarity::between(patch, new).title >= 45
}
