//! Whether one posting is a later version of another, by direct evidence alone.

use crate::related::neighbourhood::Member;
use crate::related::sketch::{Files, Hash};
use crate::versions::posting::Posting;

/// Past this, "Update the translations" without a version is a new patch.
const YEAR_SECONDS: u64 = 365 * 24 * 3600;

/// What is compared of a posting.
pub(crate) struct Outline<'a> {
    pub posting: &'a Posting,
    pub opening: &'a Member,
    pub change_id: Option<Hash>,
    /// The Message-IDs that it gives for its earlier versions.
    pub links: &'a [Hash],
    pub is_backport: bool,
    /// The title of its cover letter, or of the lone patch that it is.
    headline: Option<Hash>,
    /// Of its patches, in order and without repeats.
    titles: Vec<Hash>,
    files: Files,
}

/// How the later posting is threaded to the earlier one. A link to a mail counts as a reply to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Threading {
    /// The nearest part above it is the earlier one's cover letter.
    BelowCover,
    /// The nearest part above it is one of the earlier one's patches.
    BelowPatch {
        files: Files,
    },
    /// Other postings stand between them.
    FarBelow,
    Apart,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Likeness {
    Unrelated,
    /// Enough only if the later one is no other posting's version.
    Likely,
    /// One has most of the other's patches, and as many besides: the series was split, or has grown.
    Partial,
    Certain,
}

impl<'a> Outline<'a> {
    pub fn of(members: &'a [Member], posting: &'a Posting) -> Outline<'a> {
        let mut titles = Vec::new();
        let mut files = Files::default();
        for position in posting.patches() {
            titles.extend(members[position].title);
            files = files.with(members[position].files);
        }
        titles.sort_unstable();
        titles.dedup();
        let opening = &members[posting.opening()];
        let head = match posting.cover_letter() {
            Some(cover) => Some(&members[cover]),
            None => Some(opening).filter(|_| posting.is_lone_patch()),
        };
        let parts = posting.parts.values();
        let backports = parts.filter(|part| members[**part].is_backport).count();
        Outline {
            posting,
            opening,
            change_id: opening.review().or(head.and_then(|head| head.change_id)),
            links: head.map_or(&[], |head| &head.links),
            is_backport: 2 * backports >= posting.parts.len(),
            headline: head.and_then(|head| head.title),
            titles,
            files,
        }
    }

    /// How sure it is that this posting is a new version of the earlier one.
    pub fn likeness_to(&self, earlier: &Outline, threading: Threading) -> Likeness {
        match (self.opening.review(), earlier.opening.review()) {
            (None, None) => {}
            (own, its) if own == its => return Likeness::Certain,
            _ => return Likeness::Unrelated,
        }
        if self.is_backport || earlier.is_backport || !may_follow(earlier.opening, self.opening) {
            return Likeness::Unrelated;
        }
        if self.change_id.is_some() && self.change_id == earlier.change_id {
            return Likeness::Certain;
        }
        let is_raised = self.posting.version > earlier.posting.version;
        let is_own = self.opening.is_by_same_person(earlier.opening);
        if !is_own && threading == Threading::Apart {
            return Likeness::Unrelated;
        }
        match self.likeness_of_titles(earlier, is_raised) {
            Likeness::Unrelated if is_own && is_raised && self.is_reworked(earlier, threading) => {
                Likeness::Likely
            }
            likeness => likeness,
        }
    }

    fn likeness_of_titles(&self, earlier: &Outline, is_raised: bool) -> Likeness {
        let shared = count_shared(&self.titles, &earlier.titles);
        let (own, its) = (self.titles.len(), earlier.titles.len());
        let has_covers =
            self.posting.cover_letter().is_some() && earlier.posting.cover_letter().is_some();
        // Maintainers call every batch "Fixes", so a cover title needs something beside it.
        let is_under_same_cover = has_covers
            && self.has_headline_of(earlier)
            && shared > 0
            && (is_raised || 3 * shared >= own.min(its));
        let has_most_titles = match shared {
            1 => {
                own.max(its) == 1
                    && self.files.may_meet(earlier.files)
                    && !is_title_reused(earlier.opening, self.opening)
            }
            _ => 2 * shared > own.max(its),
        };
        let is_split = 2 * shared > own;
        // A few patches in a large batch have only moved there.
        let has_grown = 2 * shared > its && 4 * shared >= own;
        if is_under_same_cover || has_most_titles {
            Likeness::Certain
        } else if is_raised && shared > 1 && (is_split || has_grown) {
            Likeness::Partial
        } else {
            Likeness::Unrelated
        }
    }

    pub fn shares_a_title_with(&self, other: &Outline) -> bool {
        count_shared(&self.titles, &other.titles) > 0
    }

    fn has_headline_of(&self, earlier: &Outline) -> bool {
        self.headline.is_some() && self.headline == earlier.headline
    }

    /// Its patches were renamed, split or squashed.
    fn is_reworked(&self, earlier: &Outline, threading: Threading) -> bool {
        let are_lone = self.posting.is_lone_patch() && earlier.posting.is_lone_patch();
        if !are_lone && !self.files.may_meet(earlier.files) {
            return false;
        }
        if self.has_headline_of(earlier) {
            return true;
        }
        if !self.posting.is_lone_patch() || earlier.posting.total == 1 {
            return matches!(
                threading,
                Threading::BelowCover | Threading::BelowPatch { .. }
            );
        }
        // One patch stands for a whole series only if it has all the files. Otherwise it is a new
        // take on one part.
        let has_all_files = self.files.with(earlier.files) == self.files;
        match threading {
            Threading::BelowCover => has_all_files,
            Threading::BelowPatch { files } => has_all_files && files != earlier.files,
            Threading::FarBelow | Threading::Apart => false,
        }
    }
}

/// What rules a later mail out as a version, whatever its title.
pub(crate) fn may_follow(earlier: &Member, later: &Member) -> bool {
    let is_raised = later.place.version > earlier.place.version;
    // `[PATCH 5.15] fix` after `[PATCH 6.1] fix` is the same change for another branch.
    let is_for_other_release = later.release.is_some() && later.release != earlier.release;
    // Patches that were never mailed have no date of sending to go by.
    let is_lowered_on_disk = later.is_unsent && later.place.version < earlier.place.version;
    // A reviewer who answers with an edited copy has not taken the patch over.
    let is_counter_proposal = later.has_reply_subject && !later.has_sender_of(earlier);
    !later.is_same_mail(earlier)
        && !is_lowered_on_disk
        && (is_raised || !(is_for_other_release || is_counter_proposal))
}

/// Whether two patches with one title are too far apart to be one.
pub(crate) fn is_title_reused(earlier: &Member, later: &Member) -> bool {
    let are_unmarked = earlier.place.version == 1 && later.place.version == 1;
    let is_long_after = later.sent.abs_diff(earlier.sent) > YEAR_SECONDS;
    are_unmarked && is_long_after && later.patch_id != earlier.patch_id
}

/// It takes time in step with the shorter list.
fn count_shared(a: &[Hash], b: &[Hash]) -> usize {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let is_shared = |title: &&Hash| many.binary_search(title).is_ok();
    few.iter().filter(is_shared).count()
}
