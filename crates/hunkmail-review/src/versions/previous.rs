//! The rule for which postings are one series: the version that a new posting follows.
//!
//! Each posting follows at most one, and only the last of a series can be followed. A series is
//! therefore a plain list, and the same from each of its mails. If it is split, the first half to
//! come continues it, and the other begins a new one.

use crate::related::resemblance::may_follow;
use crate::versions::matches::{Candidate, Candidates};
use crate::versions::outline::{Outline, Threading};

/// How sure it is that a posting is a version of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    Unrelated,
    /// Only the author, the next number and a file speak for it.
    Possible,
    /// It has a higher number, and replies, or keeps the headline or some patches.
    Likely,
    /// One has most of the other's patches, and as many besides: the series was split, or has grown.
    Partial,
    Certain,
    /// Both have one change-id, or are uploads to one review.
    Declared,
}

/// The index of the posting that the new one follows. `last_in_series` gives the latest version so
/// far of any earlier posting.
pub(crate) fn previous_version(
    new: &Outline,
    candidates: &Candidates,
    outlines: &[Outline],
    last_in_series: impl Fn(usize) -> usize,
) -> Option<usize> {
    let has_matches = candidates.values().any(|it| !it.matches.is_empty());
    let mut best = None;
    for (&index, candidate) in candidates {
        let last = last_in_series(index);
        let likelihood = likelihood(new, &outlines[index], candidate);
        let takes_from_last = candidates
            .get(&last)
            .is_some_and(|it| !it.matches.is_empty());
        let is_above_last = new.posting.version > outlines[last].posting.version;
        let follows = match likelihood {
            Likelihood::Unrelated => false,
            Likelihood::Possible => last == index && !has_matches,
            Likelihood::Partial => last == index || takes_from_last,
            Likelihood::Likely | Likelihood::Certain => {
                last == index || takes_from_last || is_above_last
            }
            Likelihood::Declared => true,
        };
        if follows {
            best = best.max(Some((likelihood, candidate.matches.len(), last)));
        }
    }
    best.map(|(_, _, last)| last)
}

fn likelihood(new: &Outline, old: &Outline, candidate: &Candidate) -> Likelihood {
    match (new.opening.review(), old.opening.review()) {
        (None, None) => {}
        (own, its) if own == its => return Likelihood::Declared,
        _ => return Likelihood::Unrelated,
    }
    if !may_follow(old.opening, new.opening) {
        return Likelihood::Unrelated;
    }
    if new.change_id.is_some() && new.change_id == old.change_id {
        return Likelihood::Declared;
    }

    let shared = candidate.matches.len();
    let (own, its) = (new.patch_count, old.patch_count);
    let is_raised = new.posting.version > old.posting.version;
    let has_a_third = shared > 0 && 3 * shared >= own.min(its);
    let has_covers = new.posting.cover_letter().is_some() && old.posting.cover_letter().is_some();
    // Maintainers call every batch "Fixes", so a cover letter's title needs something beside it.
    let is_under_same_cover =
        has_covers && new.has_headline_of(old) && (has_a_third || (is_raised && shared > 0));
    if 2 * shared > own.max(its) || is_under_same_cover {
        return Likelihood::Certain;
    }
    if !is_raised {
        return Likelihood::Unrelated;
    }

    let is_split = 2 * shared > own;
    // A few patches in a large batch have only moved there.
    let has_grown = 2 * shared > its && 4 * shared >= own;
    if shared > 1 && (is_split || has_grown) {
        return Likelihood::Partial;
    }
    if !new.opening.is_by_same_person(old.opening) {
        return Likelihood::Unrelated;
    }

    let is_next = new.posting.version - 1 == old.posting.version;
    // One patch of several that comes again by itself does not stand for the others.
    let keeps_some = is_next && has_a_third && 8 * shared >= own && !new.posting.is_lone_patch();
    if keeps_some || is_reworked(new, old, candidate.threading) {
        Likelihood::Likely
    } else if is_next && candidate.has_faint_resemblance && old.posting.total == 1 && own <= 2 {
        Likelihood::Possible
    } else {
        Likelihood::Unrelated
    }
}

/// Its patches were renamed, split or squashed, so that only its headline or its place tells.
fn is_reworked(new: &Outline, old: &Outline, threading: Threading) -> bool {
    let is_reply = !matches!(threading, Threading::FarBelow | Threading::Apart);
    if new.posting.is_lone_patch() && old.posting.is_lone_patch() {
        return is_reply;
    }
    if !new.files.may_meet(old.files) {
        return false;
    }
    if new.has_headline_of(old) {
        return true;
    }
    if !new.posting.is_lone_patch() || old.posting.total == 1 {
        return is_reply;
    }
    // One patch stands for a whole series only if it has all the files. Otherwise it is a new
    // take on one part.
    let has_all_files = new.files.with(old.files) == new.files;
    is_reply && has_all_files && threading != Threading::BelowPatch { files: old.files }
}
