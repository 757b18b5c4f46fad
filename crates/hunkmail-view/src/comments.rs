//! The words in which comments are shown.

use hunkmail_parse::{Kind, Record};
use hunkmail_review::{
    AuthorResponse, CommentPlace, Conversation, FollowedConversation, LinesChange, VersionComments,
};
use hunkmail_words::count;

use crate::label;

/// `src/lamp.c:12`, `log message, line 3` or `whole patch`. `subject` is the record that has the place.
pub fn place_in(conversation: &Conversation, subject: &Record) -> String {
    let line = conversation.line.and_then(|line| line.in_diff);
    if let Some(file) = conversation.place.file_in(subject) {
        return match line.map(|line| (line.new_number, line.old_number)) {
            Some((Some(new), _)) => format!("{}:{new}", file.path),
            Some((None, Some(old))) => format!("{}, old line {old}", file.path),
            _ => file.path.clone(),
        };
    }
    match (conversation.place, hunkmail_facts::is_cover(subject)) {
        (CommentPlace::Message(index), true) => format!("cover letter, line {}", index + 1),
        (CommentPlace::Message(index), false) => format!("log message, line {}", index + 1),
        (_, true) => "whole series".into(),
        (_, false) => "whole patch".into(),
    }
}

/// Its place in the record that it was written on.
pub fn place(conversation: &Conversation) -> String {
    place_in(conversation, conversation.subject)
}

/// `on v2`, if it was written on another record than the one with which it is shown.
pub fn written_on(conversation: &Conversation, shown: &Record) -> Option<String> {
    let subject = conversation.subject;
    if subject.id == shown.id {
        return None;
    }
    let mut words = format!("on {}", label::version(conversation.version, subject));
    let has_lost_line = conversation.line.is_none() && !conversation.about.is_empty();
    if has_lost_line && shown.kind == Kind::Commit {
        words += ", at lines that are gone";
    }
    Some(words)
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
        AuthorResponse::RepliedToMail => "author replied to the mail, but not to this",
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

/// `7 comments: 4 with changed lines, 3 with the same lines; the author answered 2`.
pub fn summary(comments: &VersionComments) -> String {
    let count_of = |holds: &dyn Fn(&FollowedConversation) -> bool| {
        comments.all().filter(|followed| holds(followed)).count()
    };
    let mut groups = Vec::new();
    for (change, words) in [
        (LinesChange::Changed, "with changed lines"),
        (LinesChange::Unchanged, "with the same lines"),
        (LinesChange::Moved, "with moved lines"),
        (LinesChange::Dropped, "on a dropped patch"),
        (LinesChange::Unknown, "with no lines to compare"),
    ] {
        match count_of(&|followed| followed.change == change) {
            0 => {}
            number => groups.push(format!("{number} {words}")),
        }
    }
    if groups.is_empty() {
        return "no comments".into();
    }
    format!(
        "{}: {}; the author answered {}",
        count(comments.all().count(), "comment"),
        groups.join(", "),
        count_of(&|followed| followed.conversation.response == AuthorResponse::Answered)
    )
}
