//! The words in which comments are shown.

use hunkmail_parse::Record;
use hunkmail_review::{
    AuthorResponse, CommentPlace, Conversation, FollowedConversation, LinesChange, VersionComments,
};
use hunkmail_words::count;

/// `src/lamp.c:12`, `log message, line 3` or `whole patch`, in the record that it was written on.
pub fn place(conversation: &Conversation) -> String {
    let subject = conversation.subject;
    let line = conversation.line.and_then(|line| line.in_diff);
    if let Some(file) = conversation.place.file_in(subject) {
        return match line.map(|line| (line.new_number, line.old_number)) {
            Some((Some(new), _)) => format!("{}:{new}", file.path),
            Some((None, Some(old))) => format!("{}, old line {old}", file.path),
            _ => file.path.clone(),
        };
    }
    match (conversation.place, subject.files.is_empty()) {
        (CommentPlace::Message(index), true) => format!("cover letter, line {}", index + 1),
        (CommentPlace::Message(index), false) => format!("log message, line {}", index + 1),
        (_, true) => "whole series".into(),
        (_, false) => "whole patch".into(),
    }
}

/// `on v2`, if it was written on another record than the one with which it is shown.
pub fn written_on(conversation: &Conversation, shown: &Record) -> Option<String> {
    let subject = conversation.subject;
    match (conversation.version, subject.series) {
        _ if subject.id == shown.id => None,
        (Some(name), Some(part)) if part.total > 1 => {
            Some(format!("on {name} {}/{}", part.number, part.total))
        }
        (Some(name), _) => Some(format!("on {name}")),
        (None, _) => Some("on a diff in a reply".into()),
    }
}

/// `lines changed`. `None` if nothing is known.
pub fn change(followed: &FollowedConversation) -> Option<&'static str> {
    match followed.change {
        LinesChange::Unchanged => Some("lines unchanged"),
        LinesChange::Changed => Some("lines changed"),
        LinesChange::Moved => Some("lines moved to another patch"),
        LinesChange::Dropped => Some("patch dropped"),
        LinesChange::Unknown => None,
    }
}

/// `author answered`.
pub fn response(conversation: &Conversation) -> &'static str {
    match conversation.response {
        AuthorResponse::None => "not answered",
        AuthorResponse::RepliedToMail => "author replied elsewhere in the mail",
        AuthorResponse::Answered => "author answered",
        AuthorResponse::OwnComment => "the author's own",
    }
}

/// Whether a reviewer wrote it at lines that are still the same, and the author has not answered it.
pub fn is_untouched(followed: &FollowedConversation) -> bool {
    let response = followed.conversation.response;
    matches!(followed.change, LinesChange::Unchanged | LinesChange::Moved)
        && matches!(
            response,
            AuthorResponse::None | AuthorResponse::RepliedToMail
        )
}

/// `7 comments: 4 with changed lines, 2 answered by the author, 1 with the same lines and no answer`.
pub fn summary(comments: &VersionComments) -> String {
    let (mut all, mut changed, mut answered, mut untouched) = (0, 0, 0, 0);
    for followed in comments.all() {
        all += 1;
        changed += usize::from(followed.change == LinesChange::Changed);
        answered += usize::from(followed.conversation.response == AuthorResponse::Answered);
        untouched += usize::from(is_untouched(followed));
    }
    if all == 0 {
        return "no comments".into();
    }
    format!(
        "{}: {changed} with changed lines, {answered} answered by the author, \
         {untouched} with the same lines and no answer",
        count(all, "comment")
    )
}
