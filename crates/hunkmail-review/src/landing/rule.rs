//! The rule: of the patches that a commit may have been made from, which landed?
//!
//! It has two steps. Each patch by itself needs some evidence. Of those that have it, the one whose
//! diff is nearest to the commit has landed, and with it any that make up the rest of the commit.

use std::cmp::Reverse;

use hunkmail_engine::Handle;
use hunkmail_facts::Role;
use hunkmail_facts::review_tools::Mention;

use super::comparison::{ComparedChange, Comparison, percent};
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
const MOSTLY_ALIKE: usize = 65;
const NEARLY_ALL: usize = 75;
/// Two people may well write the same `#include` by themselves.
const LEAST_WEIGHT_OF_ANOTHERS: usize = 20;
/// Any two changes of one short line have most words in common.
const LEAST_WORDS: usize = 12;

/// A patch that a commit may have been made from.
pub(super) struct CandidatePatch<'a> {
    pub patch: &'a ComparedChange,
    /// All commits that it is a candidate for.
    pub commits: Vec<&'a ComparedChange>,
}

/// A commit, and a patch that leads to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Landing {
    pub commit: Handle,
    pub patch: Handle,
    pub ground: Ground,
    /// It is only another version or copy of what landed.
    pub is_passed_over: bool,
    /// The share of their changed lines that both have, in percent.
    pub same_lines: usize,
}

/// A candidate that has evidence.
struct SupportedPatch<'a> {
    patch: &'a ComparedChange,
    comparison: Comparison,
    ground: Ground,
}

/// The patches that landed as this commit, the main one first, and then those that it passed over.
pub(super) fn landings(commit: &ComparedChange, candidates: &[CandidatePatch]) -> Vec<Landing> {
    let landing = |found: &SupportedPatch, is_passed_over| Landing {
        commit: commit.handle,
        patch: found.patch.handle,
        ground: found.ground,
        is_passed_over,
        same_lines: found.comparison.lines,
    };
    let mut landings = Vec::new();

    // A review is merged as a whole, however its uploads were squashed.
    let named = named_reviews(commit, candidates);
    let mut uploads: Vec<&ComparedChange> = candidates.iter().map(|one| one.patch).collect();
    uploads.retain(|patch| patch.reviews.last().is_some_and(|own| named.contains(&own)));
    uploads.sort_by_key(|patch| (patch.role == Role::Repeat, Reverse(patch.time), patch.id));
    for patch in uploads {
        let comparison = Comparison::of(commit, patch);
        let ground = if comparison.has_same_patch_id {
            Ground::PatchId
        } else {
            Ground::Review
        };
        let upload = SupportedPatch {
            patch,
            comparison,
            ground,
        };
        landings.push(landing(&upload, false));
    }

    let mut matches = Vec::new();
    for candidate in candidates {
        if named.is_empty() || candidate.patch.reviews.is_empty() {
            matches.extend(SupportedPatch::of(commit, candidate));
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
            landings.push(landing(found, false));
        } else if found.is_same_change() {
            passed_over.push(landing(found, true));
        }
    }
    landings.extend(passed_over);
    landings
}

/// Whether the dates alone rule out that a commit made then has to do with the patch.
pub(super) fn is_too_early(made: Option<i64>, patch: &ComparedChange) -> bool {
    let is_early =
        matches!((made, patch.time), (Some(made), Some(sent)) if sent - made > LATEST_POSTING);
    is_early && patch.reviews.is_empty()
}

/// Their whole names. Every project has a #123, so a short name needs more to go by.
fn named_reviews<'a>(
    commit: &ComparedChange,
    candidates: &[CandidatePatch<'a>],
) -> Vec<&'a Mention> {
    let mut named = Vec::new();
    for CandidatePatch { patch, .. } in candidates {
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

impl<'a> SupportedPatch<'a> {
    fn of(commit: &ComparedChange, candidate: &CandidatePatch<'a>) -> Option<SupportedPatch<'a>> {
        let found = SupportedPatch::of_pair(commit, candidate.patch)?;
        if is_sent_again_after_revert(commit, candidate) {
            return None;
        }
        // A second "Update the manual", or a fix that links to the patch that it mends. A commit
        // that mostly comes from the patch is a piece or a backport of it.
        if !found.comparison.has_same_lines && found.comparison.share_of_commit < ALIKE {
            for other in &candidate.commits {
                if let Some(rival) = SupportedPatch::of_pair(other, candidate.patch)
                    && rival.comparison.nearness() > found.comparison.nearness()
                {
                    return None;
                }
            }
        }
        Some(found)
    }

    fn of_pair(commit: &ComparedChange, patch: &'a ComparedChange) -> Option<SupportedPatch<'a>> {
        let comparison = Comparison::of(commit, patch);
        let ground = evidence(commit, patch, &comparison)?;
        Some(SupportedPatch {
            patch,
            comparison,
            ground,
        })
    }

    /// The highest has landed. Versions often differ by less than the maintainer's edit, so what
    /// else the commit has kept of one counts as well.
    fn rank(&self, commit: &ComparedChange) -> impl Ord + use<> {
        let SupportedPatch {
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
        let is_reworked =
            alike.has_same_title && (alike.has_same_author || alike.words >= SLIGHTLY_ALIKE);
        !self.patch.is_backport && (alike.has_same_lines || is_reworked || has_like_lines(alike))
    }
}

/// The best evidence that the commit was made from the patch, whatever other patches there are.
fn evidence(commit: &ComparedChange, patch: &ComparedChange, alike: &Comparison) -> Option<Ground> {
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
    // A link may also be to a bug report, or to another's try. Some notices show no diff to tell by.
    let may_be_own = alike.words >= SLIGHTLY_ALIKE || commit.lines.weight() == 0;
    if links_to(commit, patch) && (alike.has_same_author || may_be_own) {
        return Some(Ground::Link);
    }
    if alike.has_same_title && (alike.words >= ALIKE || (alike.has_same_author && is_fresh)) {
        return Some(Ground::Title);
    }
    is_like(alike, is_fresh).then_some(Ground::Likeness)
}

/// Whether the diffs tell by themselves, under another title.
fn is_like(alike: &Comparison, is_fresh: bool) -> bool {
    if alike.has_same_lines {
        return true;
    }
    if !alike.has_same_author && alike.shared < LEAST_WEIGHT_OF_ANOTHERS {
        return false;
    }
    if !is_fresh {
        return alike.lines >= NEARLY_ALL;
    }
    let is_squashed_or_split = alike.share_of_patch.max(alike.share_of_commit) >= NEARLY_ALL;
    let has_kept_date = alike.has_same_date && alike.words >= ALIKE;
    if has_like_lines(alike) || is_squashed_or_split || has_kept_date {
        return true;
    }
    // The maintainer has reworded both the title and the diff.
    let has_like_words = alike.words >= MOSTLY_ALIKE && alike.shared_words >= LEAST_WORDS;
    let has_like_title = alike.title_words >= MOSTLY_ALIKE && alike.words >= SLIGHTLY_ALIKE;
    alike.has_same_author && (has_like_words || has_like_title)
}

/// Two cures for one bug remove the same lines, so that is not enough.
fn has_like_lines(alike: &Comparison) -> bool {
    alike.lines >= ALIKE && alike.added >= SLIGHTLY_ALIKE
}

fn links_to(commit: &ComparedChange, patch: &ComparedChange) -> bool {
    let mut own = patch.message_ids.iter();
    own.any(|id| commit.message_ids.contains(id))
}

fn is_sent_after(commit: &ComparedChange, patch: &ComparedChange, seconds: i64) -> bool {
    matches!((commit.time, patch.time), (Some(made), Some(sent)) if sent - made > seconds)
}

/// Such a patch waits for a commit of its own.
fn is_sent_again_after_revert(commit: &ComparedChange, candidate: &CandidatePatch) -> bool {
    candidate.commits.iter().any(|other| {
        other.reverted_title.is_some()
            && other.reverted_title == commit.title
            && other.time >= commit.time
            && is_sent_after(other, candidate.patch, 0)
    })
}

#[cfg(test)]
mod tests {
    use super::{CandidatePatch, ComparedChange, Handle, landings};

    /// From `NAME DAY AUTHOR TITLE: CHANGE…`. A name in capitals is a commit's. Among the changes,
    /// `a` adds a line, `-a` removes it, `a'` adds it with one word edited, `@path` starts another
    /// file, and `^name` is a `Link:`.
    fn outline(position: usize, line: &str) -> ComparedChange {
        let (head, changes) = line.rsplit_once(": ").unwrap();
        let [name, day, author, title] = head.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        let (mut link, mut diff) = (String::new(), String::new());
        let mut path = "lamp.c";
        for change in changes.split(' ') {
            let word = change.trim_matches(['-', '\'', '@', '^']);
            let last = if change.ends_with('\'') {
                "edited"
            } else {
                "x"
            };
            let text = format!("{word}turn({word}lamp, {word}period, {word}speed, {last});");
            let file = format!("--- a/{path}\n+++ b/{path}\n");
            match change.chars().next() {
                Some('@') => path = word,
                Some('^') => link = format!("Link: https://example.org/r/{word}@example.org"),
                Some('-') => diff += &format!("{file}@@ -1,2 +1 @@\n-{text}\n }}\n"),
                _ => diff += &format!("{file}@@ -1 +1,2 @@\n+{text}\n }}\n"),
            }
        }
        let seconds = 1_700_000_000 + day.parse::<i64>().unwrap() * 86_400 + position as i64;
        let date = chrono::DateTime::from_timestamp(seconds, 0).unwrap();
        let (date, person) = (
            date.to_rfc2822(),
            format!("{author} <{author}@example.org>"),
        );
        let headers = format!("From: {person}\nDate: {date}\nMessage-ID: <{name}@example.org>");
        let mail = if name.starts_with(char::is_uppercase) {
            format!(
                "{headers}\nSubject: [lamp] {title}\n\ncommit {position:a>40}\nAuthor: {person}\n\
                 Date:   {date}\n\n    {title}\n\n    {link}\n\n{diff}"
            )
        } else {
            format!("{headers}\nSubject: [PATCH] {title}\n\n---\n{diff}")
        };
        let record = &hunkmail_parse::parse_mail(mail.as_bytes()).unwrap()[0];
        ComparedChange::of(Handle(position as u64), record)
    }

    /// `COMMIT=PATCH/GROUND` for each landing, and `COMMIT~PATCH` for one that was passed over.
    fn decide(script: &str) -> String {
        let lines: Vec<&str> = script.split("; ").collect();
        let name = |handle: Handle| lines[handle.0 as usize].split(' ').next().unwrap();
        let all: Vec<ComparedChange> = (0..lines.len()).map(|at| outline(at, lines[at])).collect();
        let (commits, patches): (Vec<&ComparedChange>, Vec<&ComparedChange>) =
            all.iter().partition(|one| one.role == super::Role::Commit);
        let mut candidates = Vec::new();
        for patch in patches {
            let commits = commits.clone();
            candidates.push(CandidatePatch { patch, commits });
        }
        let mut found = Vec::new();
        for landing in commits.iter().flat_map(|one| landings(one, &candidates)) {
            let (commit, patch) = (name(landing.commit), name(landing.patch));
            found.push(if landing.is_passed_over {
                format!("{commit}~{patch}")
            } else {
                format!("{commit}={patch}/{:?}", landing.ground)
            });
        }
        found.join(" ")
    }

    #[track_caller]
    fn check(cases: &[(&str, &str)]) {
        for (script, want) in cases {
            assert_eq!(decide(script), *want, "{script}");
        }
    }

    #[test]
    fn each_kind_of_evidence_ties_a_commit_to_its_patch() {
        check(&[
            ("p 0 ada dim: a b; C 2 bo other: a b", "C=p/PatchId"),
            ("p 0 ada dim: a; C 2 ada other: z ^p", "C=p/Link"),
            ("p 0 ada dim: a; C 2 ada Dim.: z", "C=p/Title"),
            ("p 0 ada dim: a; C 2 bo dim: a'", "C=p/Title"),
            ("p 0 ada dim: a b c; C 2 ada other: a b c'", "C=p/Likeness"),
            (
                "p 0 ada dim: a b c d; C 2 ada other: a' b' c' d'",
                "C=p/Likeness",
            ),
            (
                "p 0 ada dim the bulb: a; C 2 ada dim the lamp's bulb: a'",
                "C=p/Likeness",
            ),
            // The file was renamed before the patch was applied.
            ("p 0 ada dim: a; C 2 ada dim: @horn.c a", "C=p/Title"),
            // The maintainer posts what is already committed.
            ("C 0 ada dim: a; p 10 ada dim: a", "C=p/PatchId"),
        ]);
    }

    #[test]
    fn of_several_versions_the_nearest_has_landed() {
        check(&[
            (
                "p 0 ada dim: a b; q 1 ada dim: a c; C 3 ada dim: a c'",
                "C=q/Title C~p",
            ),
            (
                "p 0 ada dim: a b; q 1 ada dim: a c; C 3 ada dim: a b'",
                "C=p/Title C~q",
            ),
            (
                "p 0 ada dim: a; q 1 ada dim: a; C 3 ada dim: a",
                "C=q/PatchId C~p",
            ),
            (
                "p 0 ada dim: a; C 1 ada dim: a; q 5 ada dim: a",
                "C=p/PatchId C~q",
            ),
            // The maintainer has taken a reviewer's diff under the patch's title and author.
            (
                "p 0 ada dim: a; q 1 bo so: b c; C 3 ada dim: b c",
                "C=q/PatchId C~p",
            ),
            // What is sent later, and differs, still waits.
            (
                "p 0 ada dim: a; C 1 ada dim: a; q 5 ada dim: a b",
                "C=p/PatchId",
            ),
            // The link is to the version before the one that was applied.
            (
                "p 0 ada dim: a b; q 1 ada dim: a c; C 3 ada dim: a c ^p",
                "C=q/PatchId C~p",
            ),
        ]);
    }

    #[test]
    fn squashed_and_split_patches_have_landed() {
        check(&[
            (
                "p 0 ada dim: a b c; q 0 ada mend: d; r 0 ada more: e; C 2 ada dim: a b c d",
                "C=p/Title C=q/Likeness",
            ),
            (
                "p 0 ada dim: a b c @lens.c d; C 2 ada dim: a b c; D 2 ada lens: @lens.c d",
                "C=p/Title D=p/Likeness",
            ),
        ]);
    }

    #[test]
    fn a_commit_that_was_never_posted_gets_no_patch() {
        check(&[
            // Another cure for the same line.
            ("p 0 ada dim: -a b; C 2 bo other: -a c", ""),
            ("p 0 ada fix a typo: a; C 2 ada fix a typo: @horn.c a'", ""),
            ("p 0 ada dim: a; C 2 ada other: @horn.c z ^p", ""),
            ("p 0 ada dim: a; C 2 bo other: z ^p", ""),
            ("C 0 ada dim: a; p 40 ada dim: a", ""),
            ("p 0 ada dim: a b c d; C 400 ada other: a", ""),
            (
                "p 0 ada update: a; C 1 ada update: a'; D 9 ada update: b",
                "C=p/Title",
            ),
            (
                "p 0 ada dim: a; C 1 ada dim: a; D 9 ada mend: b ^p",
                "C=p/PatchId",
            ),
        ]);
    }

    #[test]
    fn a_reverted_commit_keeps_its_patch_and_no_later_one() {
        let reverted = "p 0 ada dim: a; C 1 ada dim: a; R 3 ada Revert \"dim\": -a ^p";
        check(&[
            (reverted, "C=p/PatchId"),
            (&format!("{reverted}; q 5 ada dim: a"), "C=p/PatchId"),
            (
                &format!("{reverted}; q 5 ada dim: a; D 7 ada dim: a"),
                "C=p/PatchId D=q/PatchId D~p",
            ),
        ]);
    }
}
