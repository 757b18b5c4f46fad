//! Which patches a reply says were applied. That is the only evidence without the repository, or
//! for a patch that went into another one.

use hunkmail_facts::Role;
use rustc_hash::FxHashMap;

use crate::findings::Findings;
use crate::related::applied_reply::AppliedParts;
use crate::related::withdrawal::Withdrawal;

/// For the position of each such patch, that of the first reply that says so. Its writer may
/// take that back: "I have dropped this patch".
pub(super) fn applied_by_reply(findings: &Findings) -> FxHashMap<usize, usize> {
    let members = &findings.members;
    let mut replies = FxHashMap::default();
    for (position, reply) in members.iter().enumerate() {
        if reply.applied_parts.is_none() && reply.withdrawal.is_none() {
            continue;
        }
        let Some(answered) = findings.discussion.part_above[position] else {
            continue;
        };
        let Some(seat) = findings.postings.seats[answered] else {
            continue;
        };
        // "I have pushed this" may open a new version, and a review tool says itself what it merged.
        if findings.discussion.is_part[position] || members[answered].review().is_some() {
            continue;
        }
        let posting = &findings.postings.list[seat.posting];
        let answers_all = members[answered].role == Role::Cover;
        for (number, &patch) in &posting.parts {
            let is_answered = answers_all || patch == answered;
            let Some(parts) = &reply.applied_parts else {
                let is_dropped = is_answered || reply.withdrawal == Some(Withdrawal::Posting);
                let has_applied = |said: &usize| members[*said].is_by_same_person(reply);
                if is_dropped && replies.get(&patch).is_some_and(has_applied) {
                    replies.remove(&patch);
                }
                continue;
            };
            let is_meant = match parts {
                AppliedParts::Answered => is_answered,
                AppliedParts::All => true,
                AppliedParts::Numbers(numbers) => numbers.contains(number),
                AppliedParts::Titles(titles) => {
                    let title = members[patch].title;
                    posting.total == 1 || title.is_some_and(|title| titles.contains(&title.0))
                }
            };
            if is_meant && members[patch].role != Role::Cover {
                replies.entry(patch).or_insert(position);
            }
        }
    }
    replies
}
