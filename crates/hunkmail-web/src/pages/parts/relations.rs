//! What a record's page says of other records: where a commit came from, what became of a patch,
//! and its links. Each other record is named once, under the most telling of these.

use std::collections::HashSet;

use hunkmail_parse::{Id, Kind, Record};
use hunkmail_review::{Evidence, Link, PostedPatch, Relationship, Story, Surroundings, Thread};

use super::trailer::TrailerView;
use crate::failure::Failure;
use crate::request::SiteRequest;

#[derive(Default)]
pub struct RelatedRecords {
    /// For a commit, as `dig` tells them.
    pub posted: Vec<DiscussedPatch>,
    /// For a commit that was posted.
    pub reviews: Vec<TrailerView>,
    /// For a patch.
    pub evidence: Vec<Evidence>,
    /// For a patch, the commits that its later versions became.
    pub later_commits: Vec<Record>,
    pub links: Vec<Link>,
}

pub struct DiscussedPatch {
    pub patch: PostedPatch,
    /// To it and to its cover letter.
    pub replies: usize,
}

impl RelatedRecords {
    /// The thread is the one around the record.
    pub fn of(
        request: &SiteRequest,
        record: &Record,
        thread: &Thread,
    ) -> Result<RelatedRecords, Failure> {
        let records = request.records;
        let surroundings = Surroundings::of(records, record, Some(thread));
        let mut relations = RelatedRecords {
            links: surroundings.links()?,
            ..RelatedRecords::default()
        };
        if record.kind == Kind::Commit {
            if thread.is_of_commit {
                relations.add_story(request, Story::in_thread(records, record.clone(), thread)?);
            }
        } else if let Some(position) = thread.records.iter().position(|own| own.id == record.id) {
            relations.evidence = thread.evidence(records, &[position])?.remove(0);
            if relations.links.iter().any(is_applied_later_version) {
                relations.later_commits = surroundings.commits()?;
            }
        }

        let mut named = HashSet::<Id>::new();
        named.extend(relations.posted.iter().map(|own| own.patch.record.id));
        named.extend(relations.evidence.iter().map(|own| own.record.id));
        (relations.later_commits).retain(|commit| named.insert(commit.id));
        relations.links.retain(|link| {
            link.relationship != Relationship::SameChange || !named.contains(&link.record.id)
        });
        Ok(relations)
    }

    fn add_story(&mut self, request: &SiteRequest, story: Story) {
        for review in &story.reviews {
            let line = review.to_string();
            let is_added = !story.commit.message.contains(&review.value);
            self.reviews
                .push(TrailerView::new(request.frame, &line, is_added));
        }
        for patch in story.patches {
            self.posted.push(DiscussedPatch { patch, replies: 0 });
        }
        for reply in story.replies {
            self.posted[reply.patch].replies += 1;
        }
    }
}

fn is_applied_later_version(link: &Link) -> bool {
    let standing = link.record.standing.unwrap_or_default();
    link.relationship == Relationship::LaterVersion && standing.is_applied
}
