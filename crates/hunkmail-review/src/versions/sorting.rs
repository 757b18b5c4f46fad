//! Sorts patches and cover letters into postings.
//!
//! A subject such as `[PATCH v2 3/7]` does not say which seven it means. Each part therefore joins
//! the closest posting that has the same total and still lacks its number.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::related::neighbourhood::Member;
use crate::related::sketch::COVER_LETTER;
use crate::related::sketch::{Hash, PartNumbering};
use crate::replies::discussion::Discussion;
use crate::versions::posting::Posting;

/// A part looks at so many of its siblings on each side, so that thousands cost no more.
const NEAREST_SIBLINGS: usize = 8;
/// Mails that were sent in order may be dated out of order by this much.
const DISORDER_SECONDS: i64 = 60;

/// Every part is in exactly one of the postings.
pub(crate) fn postings(members: &[Member], discussion: &Discussion) -> Vec<Posting> {
    let mut parts: Vec<usize> = (0..members.len()).collect();
    parts.retain(|position| discussion.is_part[*position]);
    // By number, so that a parent is placed before its replies whatever the dates say.
    parts.sort_by_key(|position| members[*position].place.number);

    let mut sorting = Sorting {
        members,
        discussion,
        postings: Vec::new(),
        posting_of: vec![None; members.len()],
        siblings: FxHashMap::default(),
    };
    for position in parts {
        sorting.place(position);
    }
    join_pieces(members, sorting.postings)
}

/// A sender whose run broke off sends the rest by hand, and may thread it wrongly or not at all:
///
/// ```text
/// [PATCH 0/3] lamp: turn more slowly
/// └─ [PATCH 1/3] lamp: name the period
/// [PATCH 2/3] lens: double it
/// └─ [PATCH 3/3] horn: sound it
/// ```
///
/// Such pieces are joined if they were sent together, and have each patch exactly once.
fn join_pieces(members: &[Member], postings: Vec<Posting>) -> Vec<Posting> {
    let opening = |posting: &Posting| &members[posting.opening()];
    let (mut pieces, mut whole): (Vec<_>, Vec<_>) = postings.into_iter().partition(|posting| {
        let lacks_a_part = posting.parts.len() <= posting.total as usize;
        lacks_a_part && opening(posting).batch().is_some() && !opening(posting).is_unsent
    });
    pieces.sort_by_key(|piece| (opening(piece).batch(), piece.opening()));
    let are_of_one_run = |a: &Posting, b: &Posting| {
        opening(a).batch() == opening(b).batch() && opening(a).is_sent_with(opening(b))
    };
    for run in pieces.chunk_by(are_of_one_run) {
        let mut joined = run[0].clone();
        joined
            .parts
            .extend(run.iter().flat_map(|piece| &piece.parts));
        let parts: usize = run.iter().map(|piece| piece.parts.len()).sum();
        if joined.is_complete() && joined.parts.len() == parts {
            whole.push(joined);
        } else {
            whole.extend_from_slice(run);
        }
    }
    whole
}

struct Sorting<'a> {
    members: &'a [Member],
    discussion: &'a Discussion,
    postings: Vec<Posting>,
    posting_of: Vec<Option<usize>>,
    /// The parts that have been placed.
    siblings: FxHashMap<Family, BTreeSet<Sibling>>,
}

/// What parts have in common that were sent side by side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    /// They are attached to one mail.
    Mail { id: Hash, total: u32 },
    /// They answer one mail: the cover letter, even a lost one, or the previous version.
    Parent { id: Hash, version: u32, total: u32 },
    /// `git format-patch --stdout` wrote them into one file.
    File { batch: Hash, path: Hash },
    /// `git format-patch` wrote them into one folder, or one person sent them unthreaded.
    Batch(Hash),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sibling {
    /// The time of sending, or in a file the offset.
    at: i64,
    position: usize,
}

impl Sorting<'_> {
    fn place(&mut self, position: usize) {
        let place = self.members[position].place;
        let families = families(&self.members[position]);
        let index = self
            .closest(position, &families)
            .unwrap_or(self.postings.len());
        if index == self.postings.len() {
            self.postings.push(Posting {
                version: place.version,
                repeat: None,
                total: place.total,
                parts: BTreeMap::new(),
                resent: Vec::new(),
            });
        }
        let posting = &mut self.postings[index];
        posting.parts.insert(place.number, position);
        posting.total = place.total;
        posting.version = posting.version.max(place.version);
        self.posting_of[position] = Some(index);
        for family in families {
            let sibling = self.as_sibling(position, family);
            self.siblings.entry(family).or_default().insert(sibling);
        }
    }

    /// The reasons are tried from the best to the worst.
    fn closest(&self, position: usize, families: &[Family]) -> Option<usize> {
        let part = &self.members[position];
        let above = self.discussion.part_above[position];
        let parent = above.filter(|_| above == self.discussion.tree.parent(position));
        if let Some(parent) = parent
            && self.members[parent].place.version == part.place.version
            && let Some(posting) = self.with_room_for(position, parent)
        {
            return Some(posting);
        }
        for family in families {
            if let Some(posting) = self.nearest_sibling(position, *family) {
                return Some(posting);
            }
        }
        // The parts were sent in reverse, and a lower one answers this.
        let PartNumbering { version, total, .. } = part.place;
        if above.is_none()
            && let Some(id) = part.message_id
        {
            return self.nearest_sibling(position, Family::Parent { id, version, total });
        }
        // The mails in between are lost, or only some parts have the version:
        //
        //   [PATCH v3 0/2] lamp: turn more slowly
        //   └─ [PATCH 1/2] lamp: name the period
        let above = above?;
        let is_unmarked = parent.is_some()
            && self.members[above].place.number == COVER_LETTER
            && part.place.version == 1;
        if is_unmarked || part.is_sent_with(&self.members[above]) {
            return self.with_room_for(position, above);
        }
        None
    }

    fn nearest_sibling(&self, position: usize, family: Family) -> Option<usize> {
        let part = &self.members[position];
        let siblings = self.siblings.get(&family)?;
        let own = self.as_sibling(position, family);
        let before = siblings.range(..own).rev().take(NEAREST_SIBLINGS);
        let after = siblings.range(own..).take(NEAREST_SIBLINGS);
        let is_unthreaded = matches!(family, Family::Batch(_)) && part.folder.is_none();
        let mut choices = Vec::new();
        for sibling in before.chain(after) {
            if (!is_unthreaded || part.is_sent_with(&self.members[sibling.position]))
                && let Some(posting) = self.with_room_for(position, sibling.position)
            {
                // The siblings so far have lower numbers, so they should have come before.
                let is_later = sibling.at.saturating_sub(own.at) > DISORDER_SECONDS;
                choices.push((is_later, sibling.at.abs_diff(own.at), posting));
            }
        }
        let (_, _, posting) = choices.into_iter().min()?;
        Some(posting)
    }

    /// The posting of `other`, if the part can be one of it.
    fn with_room_for(&self, position: usize, other: usize) -> Option<usize> {
        let index = self.posting_of[other]?;
        let (part, other) = (&self.members[position], &self.members[other]);
        let posting = &self.postings[index];
        // Some scripts put each patch's author into `From`, and git format-patch always does.
        let has_same_origin =
            part.has_sender_of(other) || part.is_sent_with(other) || part.is_unsent;
        // A cover letter that was kept from the last version may announce the wrong total.
        let is_miscounted = posting.parts.len() == 1
            && other.place.number == COVER_LETTER
            && part.place.total > 1
            && part.is_sent_with(other);
        let has_room = (posting.total == part.place.total || is_miscounted)
            && !posting.parts.contains_key(&part.place.number);
        (has_room && has_same_origin).then_some(index)
    }

    fn as_sibling(&self, position: usize, family: Family) -> Sibling {
        let member = &self.members[position];
        let at = match (family, &member.source) {
            (Family::File { .. }, Some(source)) => source.offset as i64,
            _ => member.sent,
        };
        Sibling { at, position }
    }
}

fn families(part: &Member) -> Vec<Family> {
    let (version, total) = (part.place.version, part.place.total);
    let mut families = Vec::new();
    // A lone patch joins only a cover letter that it answers.
    if total == 1 {
        return families;
    }
    if let Some(id) = part.message_id {
        families.push(Family::Mail { id, total });
    }
    if let Some(&id) = part.ancestors.last() {
        families.push(Family::Parent { id, version, total });
    }
    if let Some(batch) = part.batch()
        && part.ancestors.is_empty()
    {
        if part.folder.is_some()
            && let Some(source) = &part.source
        {
            let path = Hash::of(source.path.as_os_str().as_encoded_bytes());
            families.push(Family::File { batch, path });
        }
        families.push(Family::Batch(batch));
    }
    families
}
