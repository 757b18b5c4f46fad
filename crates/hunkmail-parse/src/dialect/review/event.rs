//! What the mail of all review tools has in common: someone acts, and the tool writes about it.
//!
//! The record's `url` is the review's web page, by which its mails find each other. An upload is a
//! patch with a place in a series, and all other mail is a comment.

use crate::budget::Budget;
use crate::field::person::{Person, is_bot};
use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record, Series};
use crate::text::{self, TextLine};

/// The person with this account, in whose name the tool sent the mail. A bot is nobody.
pub fn actor(envelope: &Envelope, login: Option<&str>) -> Person {
    let mut actor = envelope.writer();
    if login.is_some_and(is_bot) {
        return Person::default();
    }
    let local_part = actor.local_part();
    if local_part == envelope.list.as_deref() || matches!(local_part, Some("noreply" | "no-reply"))
    {
        actor.email = None;
    }
    actor.name.take_if(|name| is_bot(name));
    actor.login = login.map(String::from);
    actor
}

/// A mail that uploads nothing: a comment, a verdict, or the word that the review is closed.
pub fn comment(envelope: &Envelope, author: Person, lines: &[TextLine]) -> Record {
    Record {
        author,
        date: envelope.sent(),
        message: text::prose(lines),
        ..Record::default()
    }
}

/// An upload of one patch, still without its files. No tool mails the author's date.
pub fn upload(envelope: &Envelope, author: Person, version: u32) -> Record {
    Record {
        kind: Kind::Patch,
        author,
        date: envelope.sent(),
        series: Some(Series::new(version, 1, 1)),
        ..Record::default()
    }
}

/// Makes the record one of the mail's. The tool knows better than the headers which part of a
/// series it is, and whose account sent it.
pub fn adopt(record: &mut Record, envelope: &Envelope, budget: &Budget) {
    let (series, login) = (record.series, record.sender.login.take());
    envelope.adopt(record, budget);
    record.series = series;
    record.sender.login = login;
}

/// Gives the patch the review's title and description as its message. A page may show no title.
pub fn describe(patch: &mut Record, title: Option<&str>, description: &str) {
    match title {
        Some(title) => patch.message = format!("{title}\n\n{description}").trim().into(),
        None => patch.add_note(description),
    }
}
