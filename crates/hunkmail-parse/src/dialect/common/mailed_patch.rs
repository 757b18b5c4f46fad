//! A patch as `git am` reads it: the mail gives author, date and title, unless the body does.
//!
//! ```text
//! Try this.
//!
//! -- >8 --
//! From: Ada Lind <ada@example.org>
//! Subject: [PATCH] Turn more slowly
//!
//! Ships took it for the next lighthouse.
//! ---
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use super::body::PatchBody;
use super::{fields, scissors};
use crate::budget::Budget;
use crate::field::person::Person;
use crate::mail::decode::words::decode_words;
use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record};
use crate::subject::Subject;
use crate::text::{self, TextLine};

pub fn read(kind: Kind, envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Record {
    let mut record = Record {
        kind,
        revision: envelope.commit.clone(),
        author: envelope.writer(),
        date: envelope.sent(),
        ..Record::default()
    };
    let mut body = split_off_preface(&mut record, lines, budget);
    let message = read_headers(&mut record, body.message);

    let is_reply = kind == Kind::Patch && envelope.subject().is_reply;
    // A patch without a Message-ID was pasted into some other mail, which may go on below it.
    if is_reply || (kind == Kind::Patch && envelope.message_id.is_none()) {
        body.keep_signature();
    }
    let subject = message.subject.as_deref().or(envelope.subject.as_deref());
    let subject = Subject::parse(subject.unwrap_or_default());
    let mut title = subject.title(envelope.list.as_deref()).to_string();
    // A diff in a reply is not the patch that it answers. Only a subject of its own names it.
    if is_reply && message.subject.is_none() {
        title.insert_str(0, "Re: ");
    } else if is_reply {
        record.series = subject.series();
    }
    record.message = format!("{title}\n\n{}", text::prose(message.text))
        .trim()
        .into();
    if !title.is_empty() {
        record.title = Some(title);
    }
    body.finish(&mut record, budget);
    record
}

/// A patch that a maintainer's script says it has queued. The script writes in their name.
pub fn read_queued(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Record {
    let mut record = read(Kind::Commit, envelope, lines, budget);
    record.committer = envelope.writer();
    record.committed = envelope.sent();
    record
}

/// The scripts end with a list of the author's other patches in the queue.
pub fn above_queue_listing<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let (above, _) = text::split_before(lines, |line| line.starts_with("Patches currently in "));
    above
}

/// The patch's own body. What its sender wrote above it goes to the record's notes.
fn split_off_preface<'l, 'a>(
    record: &mut Record,
    lines: &'l [TextLine<'a>],
    budget: &Budget,
) -> PatchBody<'l, 'a> {
    let mut body = PatchBody::split(lines, budget);
    let above_diff = &lines[..body.message.len() + body.remarks.len()];
    let preface_end = if let Some(scissors) = find_scissors(above_diff, body.message.len()) {
        // Some people draw scissors around the diff alone, and write the message above them.
        if above_diff[scissors + 1..].iter().all(TextLine::is_blank) {
            body.message = &lines[..scissors];
            return body;
        }
        scissors
    } else if has_headers_below_cut(body.remarks) {
        body.message.len()
    } else {
        return body;
    };
    record.add_note(&text::prose(&lines[..preface_end]));
    PatchBody::split(&lines[preface_end + 1..], budget)
}

/// The last scissors. Below the message's `---`, they count only if a whole patch follows them.
fn find_scissors(above_diff: &[TextLine], message_lines: usize) -> Option<usize> {
    let at = above_diff
        .iter()
        .rposition(|line| scissors::is_scissors(line))?;
    let has_subject_below = above_diff[at + 1..]
        .iter()
        .any(|line| line.starts_with("Subject:"));
    if at >= message_lines && !has_subject_below {
        return None;
    }
    Some(at)
}

/// A reply often draws `---`, and pastes a whole patch with its headers:
///
/// ```text
/// Like this?
/// ---
/// From: Ada Lind <ada@example.org>
/// Subject: Turn more slowly
/// ```
fn has_headers_below_cut(remarks: &[TextLine]) -> bool {
    let (block, _) = text::paragraph(text::skip(remarks, 1));
    block.first().and_then(InBodyHeader::parse).is_some() && text::field(block, "Subject").is_some()
}

/// A header in the body that overrides the mail's, with the value on its first line.
enum InBodyHeader<'a> {
    From(&'a str),
    Date(&'a str),
    Subject(&'a str),
}

impl<'a> InBodyHeader<'a> {
    fn parse(line: &TextLine<'a>) -> Option<Self> {
        if line.starts_with([' ', '\t']) {
            None
        } else if let Some(from) = line.value("From") {
            Some(InBodyHeader::From(from))
        } else if let Some(date) = line.value("Date") {
            Some(InBodyHeader::Date(date))
        } else {
            line.value("Subject").map(InBodyHeader::Subject)
        }
    }
}

/// A message, less the headers at its top.
struct Message<'l, 'a> {
    subject: Option<String>,
    text: &'l [TextLine<'a>],
}

/// Gives the record the author and the date from the headers at the top of the message.
fn read_headers<'l, 'a>(record: &mut Record, lines: &'l [TextLine<'a>]) -> Message<'l, 'a> {
    let mut subject = None;
    let mut rest = text::skip_blank(lines);
    let mut follows_header = false;
    while let [line, below @ ..] = rest {
        let (folded, below) = text::split_before(below, |line| !continues_header(line));
        match InBodyHeader::parse(line) {
            Some(InBodyHeader::From(from)) => {
                let author = Person::from_header(&unfold(from, folded));
                // `From: the keeper's log, page 4` is prose.
                if author.email.is_none() {
                    break;
                }
                record.author = author;
            }
            Some(InBodyHeader::Date(date)) => {
                record.date = fields::date(record, Some(date)).or(record.date);
            }
            Some(InBodyHeader::Subject(text)) => subject = Some(unfold(text, folded)),
            None if subject.is_none() && line.starts_with("[PATCH]") => {
                subject = Some(unfold(line, folded));
            }
            None if follows_header && is_other_mail_header(line) => {}
            None => break,
        }
        follows_header = below.first().is_some_and(|next| !next.is_blank());
        rest = text::skip_blank(below);
    }
    Message {
        subject,
        text: rest,
    }
}

fn continues_header(line: &TextLine) -> bool {
    line.starts_with([' ', '\t']) && !line.is_blank()
}

/// A header's whole value, on one line and decoded.
fn unfold(first: &str, folded: &[TextLine]) -> String {
    let mut lines = vec![first];
    lines.extend(folded.iter().map(|line| line.text));
    decode_words(&text::join(lines))
}

/// A pasted patch brings these along. They say nothing about the change.
fn is_other_mail_header(line: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "mime-version:",
        "content-",
        "message-id:",
        "to:",
        "in-reply-to:",
        "references:",
    ];
    text::starts_with_any(&line.to_ascii_lowercase(), OPENINGS)
}
