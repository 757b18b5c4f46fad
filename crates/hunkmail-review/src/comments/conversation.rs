//! A comment with all the answers to it.

use hunkmail_parse::Record;

use super::place::{CommentPlace, PlacedLine};
use crate::versions::name::VersionName;

/// A comment with all the answers to it.
#[derive(Debug)]
pub struct Conversation<'a> {
    /// In the record that was asked about.
    pub place: CommentPlace,
    /// The line at that place, if the place is a line.
    pub line: Option<PlacedLine<'a>>,
    /// What it was written on. For a commit, that may be any version of its patch.
    pub subject: &'a Record,
    /// The version that the subject is part of.
    pub version: Option<VersionName>,
    /// The subject's lines that it is about: the last few that it quotes, without a gap.
    pub about: Vec<PlacedLine<'a>>,
    /// What it quotes or names last, if that is no certain line of the subject.
    pub quoted: Vec<&'a str>,
    /// The first comment and then the answers, each below what it answers.
    pub comments: Vec<Comment<'a>>,
    /// What the subject's author has said to it.
    pub response: AuthorResponse,
}

/// A stretch of a reply's own text.
#[derive(Debug)]
pub struct Comment<'a> {
    /// The reply.
    pub mail: &'a Record,
    /// Without blank lines around it.
    pub text: String,
    /// 0 for the first of a conversation, 1 for an answer to that, and so on.
    pub depth: usize,
}

/// What a patch's author has said to a comment. It does not tell whether they agreed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AuthorResponse {
    /// Nothing that the archive has.
    None,
    /// They replied to the mail, but not below this comment.
    RepliedToMail,
    /// They wrote below it.
    Answered,
    /// The comment is their own.
    OwnComment,
}

impl AuthorResponse {
    /// The name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            AuthorResponse::None => "none",
            AuthorResponse::RepliedToMail => "replied-to-mail",
            AuthorResponse::Answered => "answered",
            AuthorResponse::OwnComment => "own-comment",
        }
    }
}

impl Conversation<'_> {
    /// The lines to show above it, since its place does not show them as they were.
    pub fn lines_to_quote(&self) -> Vec<String> {
        match (self.about.last(), self.line) {
            (Some(then), Some(now)) if then.text == now.text => Vec::new(),
            (Some(then), Some(_)) => vec![then.with_marker()],
            (Some(_), None) => self.about.iter().map(PlacedLine::with_marker).collect(),
            (None, _) => self.quoted.iter().map(ToString::to_string).collect(),
        }
    }
}
