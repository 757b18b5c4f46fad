//! How much a later patch looks like a new version of an earlier one, going by the two alone.
//!
//! One patch in ten gets a new title in its next version, and one author calls many patches
//! "Cleanup". So no single sign decides. The less of the title and the version number speaks for a
//! pair, the more of the changed lines and the message must, and the sooner the later one must come.

use crate::related::sketch::Sketch;
use hunkmail_facts::Role;

const DAY_SECONDS: u64 = 24 * 3600;
/// From so much later on, only a patch with the same title is a version.
pub(crate) const MAX_SECONDS_UNDER_NEW_TITLE: u64 = 365 * DAY_SECONDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resemblance {
    None,
    /// A reason to compare their postings.
    Faint,
    /// It is a version, unless another patch fits better.
    Strong,
}

/// What two patches have in common, in percent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Similarity {
    pub title: u32,
    pub lines: u32,
    /// `None` unless both say more than their titles.
    message: Option<u32>,
}

impl Similarity {
    pub fn between(a: &Sketch, b: &Sketch) -> Similarity {
        let mut similarity = Similarity::default();
        if let (Some(a), Some(b)) = (&a.title_words, &b.title_words) {
            similarity.title = a.similarity(b);
        }
        if let (Some(a), Some(b)) = (&a.contents, &b.contents) {
            similarity.lines = a.lines.similarity(&b.lines);
            if a.message.size() > 0 && b.message.size() > 0 {
                similarity.message = Some(a.message.similarity(&b.message));
            }
        }
        similarity
    }

    pub fn overall(self) -> u32 {
        match self.message {
            Some(message) => (self.title + self.lines + message) / 3,
            None => (self.title + self.lines) / 2,
        }
    }
}

/// A prolific author's patches are compared with each other millions of times, and nearly all are
/// unlike. So the people are compared last.
pub(crate) fn resemblance(earlier: &Sketch, later: &Sketch) -> Resemblance {
    let found = if later.has_title_of(earlier) {
        under_same_title(earlier, later)
    } else {
        match under_new_title(earlier, later) {
            found if found != Resemblance::None && later.author.is(&earlier.author) => found,
            _ => Resemblance::None,
        }
    };
    if found != Resemblance::None && may_follow(earlier, later) {
        return found;
    }
    Resemblance::None
}

fn under_same_title(earlier: &Sketch, later: &Sketch) -> Resemblance {
    let has_cover = earlier.role == Role::Cover || later.role == Role::Cover;
    if has_cover && later.is_by_same_person(earlier) {
        Resemblance::Faint
    } else if !has_cover && is_version_under_same_title(earlier, later) {
        Resemblance::Strong
    } else {
        Resemblance::None
    }
}

/// What rules a later mail out as a version, however alike it is.
pub(crate) fn may_follow(earlier: &Sketch, later: &Sketch) -> bool {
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

fn is_version_under_same_title(earlier: &Sketch, later: &Sketch) -> bool {
    let Similarity { lines, message, .. } = Similarity::between(earlier, later);
    let is_raised = later.place.version > earlier.place.version;
    if !later.is_by_same_person(earlier) {
        return is_raised && lines >= 40;
    }
    let days = days_between(earlier, later);
    let shares_a_file = earlier.files.may_meet(later.files);
    match (is_raised, shares_a_file) {
        (true, true) => true,
        (true, false) if days < 120 => true,
        (false, true) if days < 60 => true,
        _ if days < 14 => lines + message.unwrap_or(0) >= 25,
        _ if days < 365 => lines + message.unwrap_or(0) >= 50,
        _ => lines >= 30,
    }
}

/// If both have one author.
fn under_new_title(earlier: &Sketch, later: &Sketch) -> Resemblance {
    if are_far_apart(earlier, later) {
        return Resemblance::None;
    }
    let days = days_between(earlier, later);
    let is_raised = later.place.version > earlier.place.version;
    let needed = match (is_raised, later.shares_main_file_with(earlier), days) {
        (true, true, ..30) => 35,
        (true, true, ..90) => 42,
        (true, true, _) => 50,
        // The new file has another name, and only the list of files that it joins is the same.
        (true, false, ..120) => 70,
        (false, true, ..14) => 55,
        (false, true, ..120) => 68,
        _ => return Resemblance::None,
    };
    let alike = Similarity::between(earlier, later);
    let similarity = alike.overall();
    // A line or two may well be the same in another place of the file.
    let is_tiny = earlier
        .contents
        .as_ref()
        .is_none_or(|it| it.lines.size() < 4);
    let is_only_reworded = alike.lines >= 80 && !is_tiny && later.shares_main_file_with(earlier);
    if similarity >= needed || is_only_reworded {
        return Resemblance::Strong;
    }
    // [PATCH] lamp: double the period
    // [PATCH v2] lamp: read the period from the settings
    let is_next = later.place.version.checked_sub(1) == Some(earlier.place.version);
    let is_slightly_alike = (days < 30 && similarity >= 10) || (days < 120 && similarity >= 22);
    if is_next && is_slightly_alike && later.shares_main_file_with(earlier) {
        return Resemblance::Faint;
    }
    Resemblance::None
}

/// Whether the author has done the same job anew, from the same version of the file. Unlike a
/// resemblance, that does not make one series of their postings.
///
/// ```text
/// [PATCH] lamp: check for fog before dimming
/// [PATCH 1/2] lamp: let the sensor set the brightness
/// ```
///
/// `lacks_earlier` says that the later patch has no earlier version so far.
pub(crate) fn is_rewrite(earlier: &Sketch, later: &Sketch, lacks_earlier: bool) -> bool {
    let (Some(old), Some(new)) = (&earlier.contents, &later.contents) else {
        return false;
    };
    let days = days_between(earlier, later);
    if later.sent <= earlier.sent || are_far_apart(earlier, later) {
        return false;
    }
    let Some([old, new]) = old.footprints_with(new) else {
        return false;
    };
    let is_same_job = if old.creates_file() {
        days < 90
    } else {
        // A "v2" must be the second version of something.
        let is_next = lacks_earlier && later.place.version > earlier.place.version && days < 30;
        let has_like_title = || days < 90 && Similarity::between(earlier, later).title >= 60;
        old.is_covered_by(new) || is_next || has_like_title()
    };
    is_same_job && later.author.is(&earlier.author) && may_follow(earlier, later)
}

fn are_far_apart(a: &Sketch, b: &Sketch) -> bool {
    a.sent.abs_diff(b.sent) >= MAX_SECONDS_UNDER_NEW_TITLE
}

fn days_between(a: &Sketch, b: &Sketch) -> u64 {
    a.sent.abs_diff(b.sent) / DAY_SECONDS
}
