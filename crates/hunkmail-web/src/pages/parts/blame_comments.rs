//! What reviewers said of a file's lines before they were committed.

use std::collections::{BTreeMap, BTreeSet};

use hunkmail_parse::Record;
use hunkmail_recover::{BlameOrigin, Passage, RecoveredFile};
use hunkmail_review::{Comments, Conversation, Thread};

use super::comments::{ConversationView, PageComments};
use crate::failure::Failure;
use crate::request::SiteRequest;

/// The review of one of the changes that brought the file's lines.
pub struct ChangeReview {
    /// Among the file's changes.
    change: usize,
    commit: Record,
    thread: Thread,
}

#[derive(Default)]
pub struct BlameComments<'a> {
    /// By the position of a change, and the number of a line in that change.
    by_line: BTreeMap<(usize, u32), Vec<ConversationView<'a>>>,
    pub left_out: usize,
}

/// Of the commits behind these lines, those that were posted.
pub fn reviews(
    request: &SiteRequest,
    file: &RecoveredFile,
    passages: &[Passage],
) -> Result<Vec<ChangeReview>, Failure> {
    let changes: BTreeSet<usize> = passages
        .iter()
        .filter_map(origin_of)
        .map(|(change, _)| change)
        .collect();
    let mut reviews = Vec::new();
    for change in changes {
        let head = &file.changes[change];
        if !head.is_indexed {
            continue;
        }
        let thread = Thread::around(request.records, &head.record)?;
        if thread.records.len() > 1
            && let Some(commit) = thread.records.iter().find(|own| own.id == head.record.id)
        {
            let commit = commit.clone();
            reviews.push(ChangeReview {
                change,
                commit,
                thread,
            });
        }
    }
    Ok(reviews)
}

/// The position of the change that brought a line, and the line's number in that change.
fn origin_of(passage: &Passage) -> Option<(usize, u32)> {
    match passage {
        Passage::Line(line) if let BlameOrigin::Commit(change) = line.origin => {
            Some((change, line.first_number?))
        }
        _ => None,
    }
}

/// The commit's comments on those of its lines that are still among these.
pub fn comments_on_lines<'a>(
    review: &'a ChangeReview,
    file: &RecoveredFile,
    passages: &[Passage],
) -> Comments<'a> {
    let path = &file.changes[review.change].path;
    let mut comments = Comments::on(&review.thread, review.commit.id);
    comments.conversations.retain(|conversation| {
        let in_file = conversation.place.file_in(&review.commit);
        let origin = new_number(conversation).map(|number| (review.change, number));
        in_file.is_some_and(|own| own.path == *path)
            && origin.is_some()
            && passages.iter().any(|passage| origin_of(passage) == origin)
    });
    comments
}

fn new_number(conversation: &Conversation) -> Option<u32> {
    conversation.line?.in_diff?.new_number
}

impl<'a> BlameComments<'a> {
    pub fn of(
        request: &SiteRequest,
        reviews: &[ChangeReview],
        on_commits: &'a [Comments<'a>],
    ) -> Result<BlameComments<'a>, Failure> {
        let mut page = PageComments::new(request);
        let mut comments = BlameComments::default();
        for (review, on_commit) in reviews.iter().zip(on_commits) {
            for conversation in &on_commit.conversations {
                if let Some(number) = new_number(conversation) {
                    let at_line = comments.by_line.entry((review.change, number)).or_default();
                    at_line.extend(page.view(conversation, &review.commit)?);
                }
            }
        }
        comments.left_out = page.left_out;
        Ok(comments)
    }

    /// By change, and then by line.
    pub fn all(&self) -> Vec<&ConversationView<'a>> {
        self.by_line.values().flatten().collect()
    }

    /// Those on the line that has this number in the change at this position.
    pub fn on(&self, change: usize, number: u32) -> &[ConversationView<'a>] {
        self.by_line
            .get(&(change, number))
            .map_or(&[], Vec::as_slice)
    }
}
