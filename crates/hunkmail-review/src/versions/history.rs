//! Goes through the postings in the order of sending, and gives each its series and its name, and
//! each patch its earlier versions.

use rustc_hash::FxHashMap;

use crate::related::neighbourhood::Member;
use crate::related::resemblance::is_rewrite;
use crate::replies::discussion::Discussion;
use crate::versions::lineage::{Lineage, Pairing};
use crate::versions::matches::EarlierPostings;
use crate::versions::outline::Outline;
use crate::versions::posting::Posting;
use crate::versions::previous::previous_version;
use crate::versions::resends::Postings;

/// The postings of a neighbourhood by series. Each is in exactly one.
#[derive(Default)]
pub(crate) struct SeriesLists {
    /// Indexes of postings, oldest first.
    lists: Vec<Vec<usize>>,
    /// For each posting, the index of its list.
    list_of: Vec<usize>,
}

impl SeriesLists {
    /// The posting's series, oldest first.
    pub fn of(&self, posting: usize) -> &[usize] {
        &self.lists[self.list_of[posting]]
    }

    /// The latest version of the posting's series.
    pub fn last_of(&self, posting: usize) -> usize {
        *self.of(posting).last().expect("a series has a version")
    }

    /// Takes the next posting, and puts it right after the one that it follows.
    fn push(&mut self, previous: Option<usize>) {
        let posting = self.list_of.len();
        match previous {
            Some(previous) => {
                let list = &mut self.lists[self.list_of[previous]];
                let place = list.iter().rposition(|other| *other == previous);
                list.insert(place.map_or(0, |place| place + 1), posting);
                self.list_of.push(self.list_of[previous]);
            }
            None => {
                self.list_of.push(self.lists.len());
                self.lists.push(vec![posting]);
            }
        }
    }
}

/// It also numbers the postings that share a version number in their series.
pub(crate) fn trace(
    members: &[Member],
    discussion: &Discussion,
    postings: &mut Postings,
) -> (SeriesLists, Lineage) {
    let mut series = SeriesLists::default();
    let mut lineage = Lineage::new(members.len());
    let mut earlier = EarlierPostings::new(members, discussion, postings);
    let mut outlines = Vec::new();
    for (index, posting) in postings.list.iter().enumerate() {
        let outline = Outline::of(members, posting);
        if let Some(&base) = postings.bases.get(&index) {
            // A part of v2 that comes again after v3 is out does not make v2 the latest.
            let is_late = posting.version < postings.list[series.last_of(base)].version;
            for number in &posting.resent {
                let (old, new) = (postings.list[base].parts[number], posting.parts[number]);
                if is_late {
                    lineage.insert_after(old, new);
                } else {
                    lineage.append(old, new);
                }
            }
            series.push(Some(if is_late { base } else { series.last_of(base) }));
        } else if outline.is_backport {
            series.push(None);
        } else {
            let candidates = earlier.candidates_for(&outline);
            let previous =
                previous_version(&outline, &candidates, &outlines, |at| series.last_of(at));
            let pairing = Pairing {
                members,
                postings,
                last_posting: &earlier.last_posting,
                new: posting,
                lineage: &mut lineage,
            };
            pairing.pair(&candidates, previous);
            series.push(previous);
        }
        if !outline.is_backport {
            earlier.add(index, &outline);
        }
        outlines.push(outline);
    }
    link_rewrites(members, postings, &series, &earlier, &mut lineage);
    for versions in &series.lists {
        count_repeats(versions, &mut postings.list);
    }
    (series, lineage)
}

/// Comes last, since any other sign of a later version is better.
fn link_rewrites(
    members: &[Member],
    postings: &Postings,
    series: &SeriesLists,
    all: &EarlierPostings,
    lineage: &mut Lineage,
) {
    let lacks_earlier = Vec::from_iter((0..members.len()).map(|at| !lineage.has_earlier(at)));
    for &latest in series.lists.iter().filter_map(|versions| versions.last()) {
        for patch in postings.list[latest].patches() {
            if lineage.later(patch).next().is_some() {
                continue;
            }
            let rewrites = all.later_than(patch).filter(|&later| {
                is_rewrite(&members[patch], &members[later], lacks_earlier[later])
                    && all.last_posting[later].is_some_and(|at| series.last_of(at) != latest)
            });
            if let Some(rewrite) = rewrites.min() {
                lineage.append(patch, rewrite);
            }
        }
    }
}

fn count_repeats(versions: &[usize], postings: &mut [Posting]) {
    let mut by_number: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    for &index in versions {
        by_number
            .entry(postings[index].version)
            .or_default()
            .push(index);
    }
    for sharing in by_number.into_values().filter(|sharing| sharing.len() > 1) {
        for (repeat, index) in (1..).zip(sharing) {
            postings[index].repeat = Some(repeat);
        }
    }
}
