//! Mail that people write: a patch, or a mail with no change of its own.
//!
//! ```text
//! Subject: [PATCH v2 1/3] Turn more slowly
//!
//! Ships took it for the next lighthouse.
//! ---
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```
//!
//! This reader never declines, so it is not in the table of dialects: it gets what they leave.

use super::common::{mailed_patch, quotation};
use crate::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record};
use crate::subject::Subject;
use crate::text::{self, TextLine};

/// Every diff has such a line, though it may open with another.
/// Most mails have none, and are spared the search.
const SIGNS_OF_DIFF: &[&str] = &[
    "@@",
    "diff ",
    "--- ",
    "***************",
    "Index: ",
    "====================",
];

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Record {
    let may_hold_diff = lines
        .iter()
        .any(|line| text::starts_with_any(line, SIGNS_OF_DIFF));
    if may_hold_diff && !is_cover_letter_with_interdiff(envelope, lines) {
        let patch = read_patch(envelope, lines, budget);
        if !patch.files.is_empty() {
            return patch;
        }
    }
    Record {
        title: plain_title(envelope),
        message: text::prose(lines),
        author: envelope.writer(),
        date: envelope.sent(),
        ..Record::default()
    }
}

/// Reads the diff that is the mail's own, or that it passes on.
fn read_patch(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Record {
    if let Some(parted) = quotation::part(envelope, lines) {
        let mut patch = mailed_patch::read(Kind::Patch, envelope, &parted.own, budget);
        patch.add_note(&text::prose(&parted.quoted));
        return patch;
    }
    let Some(forward) = quotation::forward(envelope, lines) else {
        return mailed_patch::read(Kind::Patch, envelope, lines, budget);
    };
    let (preface, forwarded) = lines.split_at(forward.start);
    let mut patch = mailed_patch::read(Kind::Patch, envelope, forwarded, budget);
    patch.add_note(&text::prose(preface));
    // Headers in the patch's own text still come first.
    if patch.author == envelope.writer() {
        patch.author = forward.author;
    }
    if patch.date == envelope.sent() {
        patch.date = forward.date.or(patch.date);
    }
    patch
}

/// Below `Interdiff against v1:`, a `[PATCH v2 0/3]` only shows what changed between the versions.
fn is_cover_letter_with_interdiff(envelope: &Envelope, lines: &[TextLine]) -> bool {
    let subject = envelope.subject();
    !subject.is_reply
        && subject.series().is_some_and(|series| series.number == 0)
        && lines.iter().any(|line| line.starts_with("Interdiff"))
}

fn plain_title(envelope: &Envelope) -> Option<String> {
    let subject = Subject::parse(envelope.subject.as_deref()?);
    let title = subject.title(envelope.list.as_deref());
    if subject.is_reply {
        Some(format!("Re: {title}"))
    } else {
        Some(title.into())
    }
}
