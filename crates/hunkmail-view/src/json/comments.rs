//! Review comments in JSON: a flat list, in which an answer follows what it answers.

use hunkmail_parse::Record;
use hunkmail_review::{CommentPlace, Conversation, FollowedConversation, PlacedLine};
use serde::Serialize;

/// What names a mail and its writer.
#[derive(Serialize)]
pub(crate) struct MailJson<'a> {
    id: String,
    message_id: Option<&'a str>,
    author_name: Option<&'a str>,
    author_email: Option<&'a str>,
    sent: Option<String>,
}

impl MailJson<'_> {
    pub fn of(mail: &Record) -> MailJson<'_> {
        MailJson {
            id: mail.id.to_string(),
            message_id: mail.message_id.as_deref(),
            author_name: mail.author.name.as_deref(),
            author_email: mail.author.email.as_deref(),
            sent: mail.sent.map(|date| date.to_string()),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct CommentJson<'a> {
    #[serde(flatten)]
    mail: MailJson<'a>,
    text: &'a str,
    path: Option<&'a str>,
    old_line: Option<u32>,
    new_line: Option<u32>,
    message_line: Option<usize>,
    depth: usize,
    patch: String,
    version: Option<String>,
    quoted: Vec<String>,
    response: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    later: Option<LaterJson<'a>>,
}

#[derive(Serialize)]
struct LaterJson<'a> {
    lines: &'static str,
    text: Option<&'a str>,
    new_line: Option<u32>,
}

/// The conversations have their places in this record.
pub(crate) fn comments_json<'a>(
    record: &'a Record,
    conversations: &'a [Conversation<'a>],
) -> Vec<CommentJson<'a>> {
    let each = conversations.iter();
    each.flat_map(|it| conversation_json(record, it)).collect()
}

pub(crate) fn followed_json<'a>(followed: &'a [FollowedConversation<'a>]) -> Vec<CommentJson<'a>> {
    let mut comments = Vec::new();
    for one in followed {
        let mut conversation = conversation_json(one.conversation.subject, &one.conversation);
        conversation[0].later = Some(LaterJson {
            lines: one.change.name(),
            text: one.later_line.map(|line| line.text),
            new_line: one.later_line.and_then(|line| line.in_diff?.new_number),
        });
        comments.append(&mut conversation);
    }
    comments
}

fn conversation_json<'a>(
    record: &'a Record,
    conversation: &'a Conversation<'a>,
) -> Vec<CommentJson<'a>> {
    let line = conversation.line.and_then(|line| line.in_diff);
    let mut comments = Vec::new();
    for comment in &conversation.comments {
        comments.push(CommentJson {
            mail: MailJson::of(comment.mail),
            text: &comment.text,
            path: conversation.place.file_in(record).map(|file| &*file.path),
            old_line: line.and_then(|line| line.old_number),
            new_line: line.and_then(|line| line.new_number),
            message_line: match conversation.place {
                CommentPlace::Message(index) => Some(index + 1),
                _ => None,
            },
            depth: comment.depth,
            patch: conversation.subject.id.to_string(),
            version: conversation.version.map(|name| name.to_string()),
            quoted: Vec::new(),
            response: None,
            later: None,
        });
    }
    let first = &mut comments[0];
    first.response = Some(conversation.response.name());
    first.quoted = Vec::from_iter(conversation.about.iter().map(PlacedLine::with_marker));
    first
        .quoted
        .extend(conversation.quoted.iter().map(ToString::to_string));
    comments
}
