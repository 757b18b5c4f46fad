//! Mail that people write: a patch as `git am` reads it, or a mail with no change of its own.

use super::common::{self, PatchText};
use crate::mail::{Envelope, decode_words};
use crate::subject::Subject;
use crate::text::{self, Line};
use crate::{Kind, Person, Record};

pub fn read(envelope: &Envelope, lines: &[Line]) -> Record {
    let is_cover_letter = envelope
        .subject()
        .series()
        .is_some_and(|series| series.number == 0)
        && !envelope.subject().is_reply;
    let may_hold_diff = lines.iter().any(|line| {
        line.starts_with("@@")
            || line.starts_with("diff ")
            || line.starts_with("***************")
            || line.starts_with("Index: ")
    });
    // A cover letter's diff only shows what changed since the last version.
    let is_interdiff = is_cover_letter && lines.iter().any(|line| line.starts_with("Interdiff"));
    let patch = (may_hold_diff && !is_interdiff).then(|| read_as(Kind::Patch, envelope, lines));
    patch
        .filter(|patch| !patch.files.is_empty())
        .unwrap_or_else(|| read_plain(envelope, lines))
}

fn read_plain(envelope: &Envelope, lines: &[Line]) -> Record {
    let subject = envelope.subject();
    let title = subject.title(envelope.list.as_deref());
    Record {
        title: envelope.subject.as_ref().map(|_| {
            if subject.is_reply {
                format!("Re: {title}")
            } else {
                title.into()
            }
        }),
        message: text::prose(lines),
        author: envelope.writer(),
        date: envelope.sent(),
        ..Record::default()
    }
}

pub fn read_as(kind: Kind, envelope: &Envelope, lines: &[Line]) -> Record {
    let mut record = Record {
        kind,
        revision: envelope.commit.clone(),
        author: envelope.writer(),
        date: envelope.sent(),
        ..Record::default()
    };
    let mut patch = PatchText::split(lines);
    // Scissors may also stand below a `---`, so look for them in all the text above the diff.
    let above_diff = patch.message.len() + patch.remarks.len();
    let has_own_message = |at: &usize| {
        *at < patch.message.len()
            || lines[at + 1..above_diff]
                .iter()
                .any(|line| line.starts_with("Subject:"))
    };
    if let Some(at) = lines[..above_diff]
        .iter()
        .rposition(|line| is_scissors(line))
        .filter(has_own_message)
    {
        let is_only_diff = lines[at + 1..above_diff].iter().all(Line::is_blank);
        // Some people draw scissors around the diff alone, and write the message above them.
        if is_only_diff {
            patch.message = &lines[..at];
        } else {
            record.add_note(&text::prose(&lines[..at]));
            patch = PatchText::split(&lines[at + 1..]);
        }
    } else if let Some(at) = headers_below_cut(patch.remarks) {
        record.add_note(&text::prose(patch.message));
        patch = PatchText::split(&lines[patch.message.len() + at..]);
    }
    let (subject, body) = read_headers(&mut record, patch.message);
    let subject = subject.or(envelope.subject.clone());
    record.title = subject
        .as_deref()
        .map(|subject| {
            Subject::parse(subject)
                .title(envelope.list.as_deref())
                .into()
        })
        .filter(|title: &String| !title.is_empty());
    record.message = format!(
        "{}\n\n{}",
        record.title.as_deref().unwrap_or_default(),
        text::prose(body)
    )
    .trim()
    .into();
    patch.finish(&mut record);
    record
}

/// A reply often says "like this:", draws `---`, and pastes a whole patch with its headers.
fn headers_below_cut(remarks: &[Line]) -> Option<usize> {
    let (block, _) = text::paragraph(text::skip(remarks, 1));
    let is_whole_patch = block.first().is_some_and(|line| header(line).is_some())
        && text::field(block, "Subject").is_some();
    is_whole_patch.then_some(1)
}

fn header<'a>(line: &Line<'a>) -> Option<(&'static str, &'a str)> {
    ["From", "Date", "Subject"].into_iter().find_map(|key| {
        Some((
            key,
            line.value(key).filter(|_| !line.starts_with([' ', '\t']))?,
        ))
    })
}

/// In-body `From:`, `Date:` and `Subject:` override the mail's. Returns the subject and the lines below.
fn read_headers<'l, 'a>(
    record: &mut Record,
    lines: &'l [Line<'a>],
) -> (Option<String>, &'l [Line<'a>]) {
    let mut subject = None;
    let mut rest = text::skip_blank(lines);
    let mut in_block = false;
    while let Some(line) = rest.first() {
        let folded = 1 + rest[1..]
            .iter()
            .take_while(|line| line.starts_with([' ', '\t']) && !line.is_blank())
            .count();
        let value = |first: &str| {
            decode_words(&text::join(
                [first]
                    .into_iter()
                    .chain(rest[1..folded].iter().map(|line| line.text)),
            ))
        };
        match header(line) {
            Some(("From", from)) if Person::parse(&value(from)).email.is_some() => {
                record.author = Person::parse(&value(from))
            }
            Some(("Date", date)) => record.date = common::date(record, Some(date)).or(record.date),
            Some(("Subject", text)) => subject = Some(value(text)),
            _ if line.starts_with("[PATCH]") && subject.is_none() => subject = Some(value(line)),
            _ if in_block && is_other_mail_header(line) => {}
            _ => break,
        }
        in_block = rest.get(folded).is_some_and(|next| !next.is_blank());
        rest = text::skip_blank(&rest[folded..]);
    }
    (subject, rest)
}

fn is_other_mail_header(line: &str) -> bool {
    [
        "mime-version:",
        "content-",
        "message-id:",
        "to:",
        "in-reply-to:",
        "references:",
    ]
    .iter()
    .any(|start| line.to_ascii_lowercase().starts_with(start))
}

/// A perforation with `>8` or `8<` in it, as git-mailinfo(1) describes.
fn is_scissors(line: &str) -> bool {
    let line = line.trim();
    let perforation = line.bytes().filter(|b| b"-<>8%".contains(b)).count();
    let has_blades = ["8<", ">8", "%<", ">%"]
        .iter()
        .any(|blades| line.contains(blades));
    has_blades
        && !line.starts_with("> ")
        && line.len() >= 5
        && line.contains('-')
        && perforation * 3 > line.len()
}
