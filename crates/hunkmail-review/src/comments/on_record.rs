//! All the comments on one record, in the order of their places.

use hunkmail_facts::times::sent_at;
use hunkmail_parse::Id;
use rustc_hash::FxHashMap;

use super::conversation::Conversation;
use super::follow::Follower;
use super::place::CommentPlace;
use super::reading::read;
use super::tree::ReadConversation;
use crate::thread::Thread;

/// The comments on a patch, a cover letter, a commit or a mail.
///
/// A commit also has those on every version of its patch, each at what became of its line.
#[derive(Default)]
pub struct Comments<'a> {
    /// By place, and then by date.
    pub conversations: Vec<Conversation<'a>>,
}

impl<'a> Comments<'a> {
    /// The thread must be the one around that record.
    pub fn on(thread: &'a Thread, id: Id) -> Comments<'a> {
        let Some(own) = thread.records.iter().position(|record| record.id == id) else {
            return Comments::default();
        };
        let record = &thread.records[own];
        let mut followers = FxHashMap::default();
        let mut positions = vec![own];
        for patch in thread.posted_records() {
            positions.push(patch);
            followers.insert(patch, Follower::new(&thread.records[patch], record));
        }
        let mut conversations = Vec::new();
        for found in read(thread, &positions) {
            let ReadConversation {
                subject,
                answered,
                mut conversation,
            } = found;
            if let Some(follower) = followers.get_mut(&subject) {
                carry(&mut conversation, follower);
            } else if subject != own && answered == own {
                conversation.place = CommentPlace::Whole;
                conversation.line = None;
            } else if subject != own {
                continue;
            }
            conversations.push(conversation);
        }
        sort(&mut conversations);
        Comments { conversations }
    }

    /// The conversations that stand there.
    pub fn at(&self, place: CommentPlace) -> &[Conversation<'a>] {
        let all = &self.conversations;
        &all[all.partition_point(|it| it.place < place)
            ..all.partition_point(|it| it.place <= place)]
    }
}

pub(super) fn sort(conversations: &mut [Conversation]) {
    conversations.sort_by_key(|it| (it.place, sent_at(it.comments[0].mail)));
}

/// Moves a conversation to its place in a later record. If its line is gone, that is its file.
fn carry<'a>(conversation: &mut Conversation<'a>, follower: &mut Follower<'a>) {
    conversation.line = conversation.line.and_then(|it| follower.later_line(&it));
    conversation.place = match (conversation.line, conversation.place) {
        (Some(line), _) => line.place,
        (None, CommentPlace::Diff { file, .. }) => {
            let later = follower.later_file(file);
            later.map_or(CommentPlace::Whole, CommentPlace::at_file)
        }
        (None, _) => CommentPlace::Whole,
    };
}
