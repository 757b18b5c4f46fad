//! How a thread's tree is drawn: each depth further in than the one above, however deep it goes.

use std::borrow::Cow;

use hunkmail_parse::{Kind, Record};
use hunkmail_view::dig::opening_words;
use hunkmail_view::{OutlineRow, label};

/// In percent of the page's width.
const USUAL_STEP: f32 = 1.6;
const MAX_INDENT: f32 = 32.0;

pub fn deepest(rows: &[OutlineRow]) -> usize {
    rows.iter().map(|row| row.depth).max().unwrap_or(0)
}

/// In percent of the page's width. The steps of a deep thread are smaller.
pub fn indent(depth: usize, deepest: usize) -> String {
    let step = USUAL_STEP.min(MAX_INDENT / deepest as f32);
    format!("{:.2}", depth as f32 * step)
}

/// A patch or a cover letter may be sent below a mail without answering it.
pub fn is_answer(mail: &Record) -> bool {
    let is_cover_letter = mail.series.is_some_and(|part| part.number == 0);
    mail.has_reply_subject() || (mail.kind == Kind::Mail && !is_cover_letter)
}

/// A reply's subject says nothing new, so its first words stand for it.
pub fn gist<'a>(row: &OutlineRow<'a>) -> Cow<'a, str> {
    if row.parent.is_some() && is_answer(row.mail) {
        let words = opening_words(row.mail);
        if !words.is_empty() {
            return words.into();
        }
    }
    label::subject(row.mail).into()
}
