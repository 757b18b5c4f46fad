//! The rule: of the patches that a commit may have been made from, which landed?
//!
//! It has two steps. Each patch by itself needs some evidence. Of those that have it, the one whose
//! diff is nearest to the commit has landed, and with it any that make up the rest of the commit.

use std::cmp::Reverse;

use hunkmail_engine::Handle;
use hunkmail_facts::Role;
use hunkmail_facts::review_tools::Mention;

use super::comparison::{Comparison, Outline, percent};
use crate::ground::Ground;

const DAY: i64 = 24 * 3600;
/// Clocks are wrong, and maintainers post what they have just committed.
const CLOCK_ERROR: i64 = DAY;
/// Some post it only weeks later. That counts if the lines are the same.
const LATEST_POSTING: i64 = 30 * DAY;
/// After so long, a slight likeness is more often a later change to the same lines.
const FRESH: i64 = 120 * DAY;

/// Shares in percent.
const SLIGHTLY_ALIKE: usize = 30;
const ALIKE: usize = 50;
const NEARLY_ALL: usize = 75;
/// Two people may well write the same `#include` by themselves.
const LEAST_WEIGHT_OF_ANOTHERS: usize = 20;

/// A patch that a commit may have been made from.
pub(super) struct Candidate<'a> {
    pub patch: &'a Outline,
    /// All commits that it is a candidate for.
    pub commits: Vec<&'a Outline>,
}

/// A commit, and a patch that leads to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Landing {
    pub commit: Handle,
    pub patch: Handle,
    pub ground: Ground,
    /// It is only another version or copy of what landed.
    pub is_passed_over: bool,
}

/// A candidate that has evidence.
struct Match<'a> {
    patch: &'a Outline,
    comparison: Comparison,
    ground: Ground,
}

/// The patches that landed as this commit, the main one first, and then those that it passed over.
pub(super) fn landings(commit: &Outline, candidates: &[Candidate]) -> Vec<Landing> {
    let landing = |patch: &Outline, ground, is_passed_over| Landing {
        commit: commit.handle,
        patch: patch.handle,
        ground,
        is_passed_over,
    };
    let mut landings = Vec::new();

    // A review is merged as a whole, however its uploads were squashed.
    let named = named_reviews(commit, candidates);
    let mut uploads: Vec<&Outline> = candidates.iter().map(|one| one.patch).collect();
    uploads.retain(|patch| patch.reviews.last().is_some_and(|own| named.contains(&own)));
    uploads.sort_by_key(|patch| (patch.role == Role::Repeat, Reverse(patch.time), patch.id));
    for upload in uploads {
        let is_unedited = Comparison::of(commit, upload).has_same_patch_id;
        let ground = if is_unedited {
            Ground::PatchId
        } else {
            Ground::Review
        };
        landings.push(landing(upload, ground, false));
    }

    let mut matches = Vec::new();
    for candidate in candidates {
        if named.is_empty() || candidate.patch.reviews.is_empty() {
            matches.extend(Match::of(commit, candidate));
        }
    }
    matches.sort_by_cached_key(|found| Reverse(found.rank(commit)));
    let mut unexplained = commit.lines.clone();
    let mut passed_over = Vec::new();
    for (index, found) in matches.iter().enumerate() {
        let lines = &found.patch.lines;
        let is_squashed_in = percent(unexplained.shared_with(lines), lines.weight()) >= NEARLY_ALL;
        if index == 0 || is_squashed_in {
            unexplained.take_out(lines);
            landings.push(landing(found.patch, found.ground, false));
        } else if found.is_same_change() {
            passed_over.push(landing(found.patch, found.ground, true));
        }
    }
    landings.extend(passed_over);
    landings
}

/// Their whole names. Every project has a #123, so a short name needs more to go by.
fn named_reviews<'a>(commit: &Outline, candidates: &[Candidate<'a>]) -> Vec<&'a Mention> {
    let mut named = Vec::new();
    for Candidate { patch, .. } in candidates {
        let is_meant = |name: &Mention| match name {
            _ if !commit.reviews.contains(name) => false,
            Mention::Whole(_) => true,
            Mention::ChangeId(_) => commit.may_share_a_file(patch),
            Mention::Number(_) => commit.may_share_a_file(patch) && commit.author.is(&patch.author),
        };
        if let Some(whole) = patch.reviews.last()
            && !named.contains(&whole)
            && patch.reviews.iter().any(is_meant)
        {
            named.push(whole);
        }
    }
    named
}

impl<'a> Match<'a> {
    fn of(commit: &Outline, candidate: &Candidate<'a>) -> Option<Match<'a>> {
        let found = Match::of_pair(commit, candidate.patch)?;
        if is_sent_again_after_revert(commit, candidate) {
            return None;
        }
        // A second "Update the manual", or a fix that links to the patch that it mends. A commit
        // that mostly comes from the patch is a piece or a backport of it.
        if !found.comparison.has_same_lines && found.comparison.share_of_commit < ALIKE {
            for other in &candidate.commits {
                if let Some(rival) = Match::of_pair(other, candidate.patch)
                    && rival.comparison.nearness() > found.comparison.nearness()
                {
                    return None;
                }
            }
        }
        Some(found)
    }

    fn of_pair(commit: &Outline, patch: &'a Outline) -> Option<Match<'a>> {
        let comparison = Comparison::of(commit, patch);
        let ground = evidence(commit, patch, &comparison)?;
        Some(Match {
            patch,
            comparison,
            ground,
        })
    }

    /// The highest has landed. Versions often differ by less than the maintainer's edit, so what
    /// else the commit has kept of one counts as well.
    fn rank(&self, commit: &Outline) -> impl Ord + use<> {
        let Match {
            patch, comparison, ..
        } = self;
        let mut score = comparison.nearness();
        for (holds, points) in [
            (links_to(commit, patch), 50),
            (patch.role == Role::Patch, 30),
            (comparison.has_same_title, 20),
            (comparison.has_same_date, 10),
            (comparison.has_same_author, 5),
        ] {
            if holds {
                score += points;
            }
        }
        (
            comparison.has_same_lines,
            commit.is_backport == patch.is_backport,
            !is_sent_after(commit, patch, CLOCK_ERROR),
            score,
            comparison.has_same_patch_id,
            !is_sent_after(commit, patch, 0),
            patch.time,
            patch.id,
        )
    }

    /// Whether the commit settles it, if it did not land. A backport waits for its own branch.
    fn is_same_change(&self) -> bool {
        let alike = &self.comparison;
        let is_reworked = alike.has_same_title && alike.words >= SLIGHTLY_ALIKE;
        !self.patch.is_backport && (alike.has_same_lines || is_reworked || has_like_lines(alike))
    }
}

/// The best evidence that the commit was made from the patch, whatever other patches there are.
fn evidence(commit: &Outline, patch: &Outline, alike: &Comparison) -> Option<Ground> {
    let allowed_delay = if alike.has_same_lines {
        LATEST_POSTING
    } else {
        CLOCK_ERROR
    };
    if commit.is_merge || is_sent_after(commit, patch, allowed_delay) {
        return None;
    }
    // A backport is made from a commit, and has its patch id.
    let is_committed_later = commit.time.is_some() && !is_sent_after(commit, patch, 0);
    if patch.is_backport && !commit.is_backport && !is_committed_later {
        return None;
    }
    if alike.has_same_patch_id {
        return Some(Ground::PatchId);
    }
    if !alike.is_in_same_file || (commit.is_revert && !patch.is_revert && alike.lines < ALIKE) {
        return None;
    }

    let is_fresh = match (commit.time.or(commit.authored), patch.time) {
        (Some(made), Some(sent)) => alike.has_same_date || made - sent <= FRESH,
        _ => true,
    };
    if links_to(commit, patch) && (alike.has_same_author || alike.words >= SLIGHTLY_ALIKE) {
        return Some(Ground::Link);
    }
    if alike.has_same_title && (alike.words >= ALIKE || (alike.has_same_author && is_fresh)) {
        return Some(Ground::Title);
    }
    let is_retitled = alike.has_same_author && alike.has_same_date && alike.words >= ALIKE;
    let is_squashed_or_split = alike.share_of_patch.max(alike.share_of_commit) >= NEARLY_ALL;
    let is_alike =
        alike.lines >= NEARLY_ALL || (is_fresh && (has_like_lines(alike) || is_squashed_or_split));
    let is_no_chance = alike.has_same_author || alike.shared >= LEAST_WEIGHT_OF_ANOTHERS;
    (alike.has_same_lines || is_retitled || (is_alike && is_no_chance)).then_some(Ground::Likeness)
}

/// Two cures for one bug remove the same lines, so that is not enough.
fn has_like_lines(alike: &Comparison) -> bool {
    alike.lines >= ALIKE && alike.added >= SLIGHTLY_ALIKE
}

fn links_to(commit: &Outline, patch: &Outline) -> bool {
    let mut own = patch.message_ids.iter();
    own.any(|id| commit.message_ids.contains(id))
}

fn is_sent_after(commit: &Outline, patch: &Outline, seconds: i64) -> bool {
    matches!((commit.time, patch.time), (Some(made), Some(sent)) if sent - made > seconds)
}

/// Such a patch waits for a commit of its own.
fn is_sent_again_after_revert(commit: &Outline, candidate: &Candidate) -> bool {
    candidate.commits.iter().any(|other| {
        other.reverted_title.is_some()
            && other.reverted_title == commit.title
            && other.time >= commit.time
            && is_sent_after(other, candidate.patch, 0)
    })
}
