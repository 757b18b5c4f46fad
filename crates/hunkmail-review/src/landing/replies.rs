//! Which patches a reply says were applied. That is the only evidence without the repository, or
//! for a patch that went into another one.

use hunkmail_facts::Role;
use rustc_hash::FxHashMap;

use crate::findings::Findings;
use crate::related::applied_reply::AppliedParts;

/// For the position of each such patch, that of the first reply that says so.
pub(super) fn applied_by_reply(findings: &Findings) -> FxHashMap<usize, usize> {
    let members = &findings.members;
    let mut replies = FxHashMap::default();
    for (position, reply) in members.iter().enumerate() {
        let Some(parts) = &reply.applied_parts else {
            continue;
        };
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
            let is_meant = match parts {
                AppliedParts::Answered => answers_all || patch == answered,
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
