//! The comments of a thread as they are found, and their arrangement as conversations.

use rustc_hash::FxHashMap;

use super::anchor::Anchor;
use super::conversation::{AuthorResponse, Comment, Conversation};
use crate::thread::Thread;

/// A conversation, with the positions of the records that it belongs to.
pub(super) struct ReadConversation<'a> {
    /// The record that has its place.
    pub subject: usize,
    /// The record below which it was written. A reply to a cover letter may quote a patch.
    pub answered: usize,
    pub conversation: Conversation<'a>,
}

/// A comment is known by its index. Mails and records go by their positions in the thread.
#[derive(Default)]
pub(super) struct CommentTree<'a> {
    comments: Vec<ReadComment>,
    openings: Vec<Opening<'a>>,
}

struct ReadComment {
    mail: usize,
    text: String,
    answers: Vec<usize>,
}

/// The first comment of a conversation.
struct Opening<'a> {
    comment: usize,
    /// The record below which it was written.
    answered: usize,
    anchor: Anchor<'a>,
}

impl<'a> CommentTree<'a> {
    /// The index that the next comment gets.
    pub fn next_index(&self) -> usize {
        self.comments.len()
    }

    /// It must then open a conversation or answer a comment.
    pub fn add(&mut self, mail: usize, text: String) -> usize {
        let answers = Vec::new();
        self.comments.push(ReadComment {
            mail,
            text,
            answers,
        });
        self.comments.len() - 1
    }

    pub fn open(&mut self, comment: usize, answered: usize, anchor: Anchor<'a>) {
        self.openings.push(Opening {
            comment,
            answered,
            anchor,
        });
    }

    pub fn answer(&mut self, comment: usize, answered: usize) {
        self.comments[answered].answers.push(comment);
    }

    pub fn into_conversations(mut self, thread: &'a Thread) -> Vec<ReadConversation<'a>> {
        let mut is_replied_to = FxHashMap::default();
        let mut conversations = Vec::new();
        for opening in std::mem::take(&mut self.openings) {
            let Anchor { subject, .. } = opening.anchor;
            let mail = self.comments[opening.comment].mail;
            let has_authors_reply = || {
                let mut replies = thread.next_below(mail).iter();
                replies.any(|it| !thread.is_part(*it) && is_by_author(thread, *it, subject))
            };
            let mut conversation = Conversation {
                place: opening.anchor.place,
                line: opening.anchor.about.last().copied(),
                subject: &thread.records[subject],
                version: thread.version_name(subject),
                about: opening.anchor.about,
                quoted: opening.anchor.quoted,
                comments: Vec::new(),
                response: AuthorResponse::None,
            };
            let is_answered =
                self.list_comments(thread, opening.comment, subject, &mut conversation);
            if is_by_author(thread, mail, subject) {
                conversation.response = AuthorResponse::OwnComment;
            } else if is_answered {
                conversation.response = AuthorResponse::Answered;
            } else if *is_replied_to.entry(mail).or_insert_with(has_authors_reply) {
                conversation.response = AuthorResponse::RepliedToMail;
            }
            conversations.push(ReadConversation {
                subject,
                answered: opening.answered,
                conversation,
            });
        }
        conversations
    }

    /// Returns whether the subject's author wrote any of them.
    fn list_comments(
        &mut self,
        thread: &'a Thread,
        first: usize,
        subject: usize,
        conversation: &mut Conversation<'a>,
    ) -> bool {
        let mut has_author = false;
        // A stack of its own, because answers can be deeper than the call stack.
        let mut stack = vec![(first, 0)];
        while let Some((index, depth)) = stack.pop() {
            let comment = &mut self.comments[index];
            stack.extend(comment.answers.iter().rev().map(|it| (*it, depth + 1)));
            has_author |= is_by_author(thread, comment.mail, subject);
            conversation.comments.push(Comment {
                mail: &thread.records[comment.mail],
                text: std::mem::take(&mut comment.text),
                depth,
            });
        }
        has_author
    }
}

fn is_by_author(thread: &Thread, mail: usize, subject: usize) -> bool {
    let (mail, subject) = (thread.sketch(mail), thread.sketch(subject));
    // A tool sends everyone's mail from one address.
    mail.author.is(&subject.author) || (mail.review().is_none() && mail.is_by_same_person(subject))
}
