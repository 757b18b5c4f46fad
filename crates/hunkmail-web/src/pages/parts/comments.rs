//! Review comments as a page shows them: each with its answers, its links and an anchor.

use hunkmail_parse::Record;
use hunkmail_review::Conversation;
use hunkmail_view::comments::{place_in, written_on};
use hunkmail_view::dig::opening_of;

use super::links::Linker;
use super::prose::{ProsePiece, linked_lines};
use crate::failure::Failure;
use crate::request::SiteRequest;

/// Answers count too.
const PAGE_COMMENTS: usize = 1000;
const MAX_COMMENT_BYTES: usize = 16 << 10;
/// Deeper answers are indented no further, so that a phone has room for their text.
const MAX_INDENT: usize = 3;

pub struct ConversationView<'a> {
    pub conversation: &'a Conversation<'a>,
    /// Its anchor is `c` and this.
    pub number: usize,
    /// `src/lamp.c:12`.
    pub place: String,
    /// `on v2`.
    pub written_on: Option<String>,
    /// The lines to show above it.
    pub quoted: Vec<String>,
    pub comments: Vec<CommentView<'a>>,
}

pub struct CommentView<'a> {
    pub mail: &'a Record,
    pub indent: usize,
    pub lines: Vec<Vec<ProsePiece<'a>>>,
    pub is_cut: bool,
}

/// Gives the conversations of one page their views, while there is room.
pub struct PageComments<'r> {
    linker: Linker<'r>,
    conversations: usize,
    room: usize,
    /// The comments that there was no room for.
    pub left_out: usize,
}

impl<'r> PageComments<'r> {
    pub fn new(request: &'r SiteRequest<'r>) -> PageComments<'r> {
        PageComments {
            linker: Linker::new(request),
            conversations: 0,
            room: PAGE_COMMENTS,
            left_out: 0,
        }
    }

    /// `shown` is the record in which it has its place. `None` once the page is full.
    pub fn view<'a>(
        &mut self,
        conversation: &'a Conversation<'a>,
        shown: &Record,
    ) -> Result<Option<ConversationView<'a>>, Failure> {
        let fitting = conversation.comments.len().min(self.room);
        self.room -= fitting;
        self.left_out += conversation.comments.len() - fitting;
        if fitting == 0 {
            return Ok(None);
        }
        let mut comments = Vec::new();
        for comment in &conversation.comments[..fitting] {
            let text = &comment.text[..comment.text.floor_char_boundary(MAX_COMMENT_BYTES)];
            comments.push(CommentView {
                mail: comment.mail,
                indent: comment.depth.min(MAX_INDENT),
                lines: linked_lines(text, comment.mail, &mut self.linker)?,
                is_cut: text.len() < comment.text.len(),
            });
        }
        self.conversations += 1;
        Ok(Some(ConversationView {
            conversation,
            number: self.conversations,
            place: place_in(conversation, shown),
            written_on: written_on(conversation, shown),
            quoted: conversation.lines_to_quote(),
            comments,
        }))
    }
}

impl ConversationView<'_> {
    /// How it begins, for a list of comments.
    pub fn gist(&self) -> String {
        opening_of(&self.conversation.comments[0].text)
    }
}
