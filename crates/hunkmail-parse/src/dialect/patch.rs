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

use super::common::mailed_patch;
use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record};
use crate::subject::Subject;
use crate::text::{self, Line};

/// Every diff has a line that begins so. Most mails have none, and are spared the search.
const DIFF_OPENINGS: &[&str] = &["@@", "diff ", "--- ", "***************", "Index: "];

pub fn read(envelope: &Envelope, lines: &[Line]) -> Record {
    let may_hold_diff = lines
        .iter()
        .any(|line| text::starts_with_any(line, DIFF_OPENINGS));
    if may_hold_diff && !is_cover_letter_with_interdiff(envelope, lines) {
        let (own, quoted) = lines.split_at(unmarked_quotation_start(envelope, lines));
        let mut patch = mailed_patch::read(Kind::Patch, envelope, own);
        if !patch.files.is_empty() {
            patch.add_note(&text::prose(quoted));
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

/// Outlook appends the mail that is answered without any `>`. A diff in it is not the reply's.
///
/// ```text
/// -----Original Message-----
/// From: Ada Lind <ada@example.org>
/// Sent: Monday, June 3, 2024 9:00 AM
/// ```
fn unmarked_quotation_start(envelope: &Envelope, lines: &[Line]) -> usize {
    const SENDER: &[&str] = &["From:", "Von:", "De :", "De:", "Van:", "发件人:"];
    const SENT: &[&str] = &[
        "Sent:",
        "Gesendet:",
        "Envoyé",
        "Enviado",
        "Verzonden:",
        "发送时间:",
    ];
    if !envelope.subject().is_reply {
        return lines.len();
    }
    let opens_quotation = |pair: &[Line]| {
        let is_announced = pair[0]
            .trim_matches(['-', ' '])
            .eq_ignore_ascii_case("Original Message");
        (is_announced && pair[0].starts_with('-') && !pair[1].starts_with('>'))
            || (text::starts_with_any(&pair[0], SENDER) && text::starts_with_any(&pair[1], SENT))
    };
    let start = lines.windows(2).position(opens_quotation);
    start.unwrap_or(lines.len())
}

/// Below `Interdiff against v1:`, a `[PATCH v2 0/3]` only shows what changed between the versions.
fn is_cover_letter_with_interdiff(envelope: &Envelope, lines: &[Line]) -> bool {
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
