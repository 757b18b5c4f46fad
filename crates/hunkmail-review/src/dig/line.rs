//! What reviewers said of one line of a commit, in any version of its patch.

use hunkmail_parse::Record;

use crate::comments::conversation::Conversation;
use crate::comments::on_record::Comments;
use crate::comments::place::file_lines;
use crate::thread::Thread;

/// A line that a commit added, with the comments on it.
pub struct DugLine<'a> {
    /// In the commit.
    pub path: &'a str,
    /// In the commit.
    pub number: u32,
    /// `None` if the commit's record does not show the line.
    pub text: Option<&'a str>,
    /// By date.
    pub conversations: Vec<Conversation<'a>>,
}

impl<'a> DugLine<'a> {
    /// The line that has this path and number in the commit. The thread must be the one around it.
    pub fn of(thread: &'a Thread, commit: &'a Record, path: &'a str, number: u32) -> DugLine<'a> {
        let file = commit.files.iter().position(|file| file.path == path);
        let mut lines = file.map_or(Vec::new(), |file| file_lines(commit, file));
        lines.retain(|line| line.in_diff.is_some_and(|it| it.new_number == Some(number)));
        let line = lines.first();
        let mut conversations = Comments::on(thread, commit.id).conversations;
        conversations.retain(|it| line.is_some_and(|line| line.place == it.place));
        DugLine {
            path,
            number,
            text: line.map(|line| line.text),
            conversations,
        }
    }
}
