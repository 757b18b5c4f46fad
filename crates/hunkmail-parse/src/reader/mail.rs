//! One mail to its records: which texts it holds (body, attachments, forwarded and digested mails),
//! and how their records fit together. What each text means is for the dialects.

use std::path::Path;

use hunkmail_sources::sniff::{is_mail, trim_start};

use super::left_encoded::{self, Escapes};
use crate::budget::{Budget, MAX_COMMITS};
use crate::copies::altered;
use crate::diff::{self, Diff};
use crate::error::Error;
use crate::field::trailers;
use crate::mail::envelope::Envelope;
use crate::mail::mime::{self, DecodedMail};
use crate::mail::part::PartRole;
use crate::mail::restore::restore;
use crate::mail::{embedded, footer, joined, wrapper};
use crate::record::{File, Kind, Record, Status, Warning};
use crate::text::{self, DecodedText, TextLine};
use crate::{dialect, log};

pub fn read_joined_mails(
    bytes: &[u8],
    file: Option<&Path>,
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    let mut records = Vec::new();
    let mut rest = bytes;
    while let Some((first, others)) = joined::split_first(rest) {
        let first = text::unix_lines(first);
        records.extend(read_mail(mime::open(&first, budget)?, file, budget)?);
        check_commit_count(&records)?;
        rest = others;
    }
    let last = text::unix_lines(rest);
    records.extend(read_mail(mime::open(&last, budget)?, file, budget)?);
    Ok(records)
}

pub fn read_mail(
    mut mail: DecodedMail,
    file: Option<&Path>,
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    if let Some(post) = wrapper::wrapped_post(&mail) {
        return read_inner_mail(&mail.envelope, post, None, budget);
    }
    let restored = match file {
        Some(file) => restore(&mut mail, file, budget)?,
        None => Vec::new(),
    };
    let has_restored = !restored.is_empty();
    let mut envelope = mail.envelope;
    let mut parts = mail.parts.into_iter().chain(restored).peekable();

    let body = parts.next_if(|part| part.role == PartRole::Inline);
    let body_text = match &body {
        Some(part) => log::decode_each_commit(part.text()),
        None => DecodedText::new(b"", None),
    };
    let lines = body_text.lines(budget)?;
    envelope.take_list_from_footer(&lines);
    let mut own = read_body(&envelope, &lines, budget)?;

    let mut attached = Vec::new();
    let mut notice_diffs = Vec::new();
    for part in parts {
        let bytes = trim_start(&part.bytes);
        if part.role == PartRole::Mail || is_mail(bytes) {
            for inner_mail in embedded::split_mailbox(bytes) {
                attached.extend(read_inner_mail(&envelope, inner_mail, None, budget)?);
                check_commit_count(&attached)?;
            }
        } else if own[0].kind == Kind::Commit || is_upload(&own[0]) {
            let style = dialect::diff_style(&own[0]);
            notice_diffs.push(diff::parse(&part.text().lines(budget)?, style, budget));
        } else {
            let text = log::decode_each_commit(part.text());
            attached.extend(read_attachment(
                &envelope,
                &text.lines(budget)?,
                &mut own[0],
                budget,
            ));
            check_commit_count(&attached)?;
        }
    }
    if has_restored {
        attached.iter_mut().for_each(altered::trust_files);
    }
    if !notice_diffs.is_empty() {
        complete_notice(&mut own[0], notice_diffs);
    }

    let mut records = combine(own, attached);
    for warning in mail.warnings {
        for record in &mut records {
            record.warn(warning);
        }
    }
    Ok(records)
}

/// Always gives at least one record.
pub fn read_body(
    envelope: &Envelope,
    lines: &[TextLine],
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    let (mut records, warning) = match left_encoded::examine(lines, budget) {
        Escapes::NotEncoded => return read_decoded_body(envelope, lines, budget),
        Escapes::Unsure => (
            read_decoded_body(envelope, lines, budget)?,
            Warning::BadEncoding,
        ),
        Escapes::Decoded(bytes) => {
            let text = DecodedText::new(&bytes, None);
            let records = read_decoded_body(envelope, &text.lines(budget)?, budget)?;
            (records, Warning::UndeclaredEncoding)
        }
    };
    for record in &mut records {
        record.warn(warning);
    }
    Ok(records)
}

fn read_decoded_body(
    envelope: &Envelope,
    lines: &[TextLine],
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    if let Some(records) = dialect::read_notice(envelope, lines, budget) {
        return Ok(records);
    }
    let body = embedded::split_body(lines);
    let mut inner = Vec::new();
    for mail in &body.inner_mails {
        inner.extend(read_inner_mail(envelope, mail, envelope.at_mask, budget)?);
        check_commit_count(&inner)?;
    }
    if !body.is_digest {
        // A forwarded mail without a change is just part of what its sender wrote.
        if inner.iter().all(|record| record.kind == Kind::Mail) {
            return Ok(vec![dialect::read_patch_or_mail(envelope, lines, budget)]);
        }
        for record in &mut inner {
            envelope.adopt(record, budget);
        }
    }
    let own = dialect::read_patch_or_mail(envelope, body.own_lines, budget);
    Ok(combine(vec![own], inner))
}

/// A mail that was pasted into an archive's text has that text's mask, whatever its own headers say.
fn read_inner_mail(
    outer: &Envelope,
    bytes: &[u8],
    at_mask: Option<&'static str>,
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    let budget = &budget.descend()?;
    budget.add_to_size(bytes.len())?;
    budget.charge(bytes.len());
    let bytes = text::unix_lines(trim_start(bytes));
    let mut mail = mime::open(&bytes, budget)?;
    mail.envelope.at_mask = at_mask.or(mail.envelope.at_mask);
    let mut records = read_mail(mail, None, budget)?;
    for record in &mut records {
        if record.list.is_none() {
            record.list = outer.list.as_deref().map(|list| budget.copy(list));
        }
        // A file from `git format-patch` has no Message-ID: it was sent only as part of this mail.
        if record.message_id.is_none() && record.kind != Kind::Mail {
            retitle_if_untitled(record, outer, budget);
            outer.adopt(record, budget);
        }
    }
    Ok(records)
}

/// A patch without a subject takes its first line for its title, and that may be a `Signed-off-by`.
fn retitle_if_untitled(patch: &mut Record, outer: &Envelope, budget: &Budget) {
    let title = outer.subject().title(outer.list.as_deref());
    let is_untitled = patch.kind == Kind::Patch
        && patch.subject.is_none()
        && patch.title.as_deref().is_none_or(trailers::is_trailer);
    if is_untitled && !title.is_empty() && budget.charge(2 * title.len()) {
        patch.message = format!("{title}\n\n{}", patch.message).trim().into();
        patch.title = Some(title.into());
    }
}

/// In a mail that is no commit notice, an attached diff is a patch of its own.
fn read_attachment(
    envelope: &Envelope,
    lines: &[TextLine],
    body: &mut Record,
    budget: &Budget,
) -> Vec<Record> {
    if let Some(records) = dialect::read_notice(envelope, lines, budget) {
        return records;
    }
    let mut record = dialect::read_patch_or_mail(envelope, lines, budget);
    if record.kind == Kind::Mail {
        body.add_note(footer::without_footer(&record.message));
        return Vec::new();
    }
    // A bare diff is explained by the mail that it hangs on.
    let is_bare_diff = record.title.as_ref() == Some(&record.message);
    if is_bare_diff && body.kind == Kind::Mail && !body.message.is_empty() {
        record.message.push_str("\n\n");
        record.message.push_str(&std::mem::take(&mut body.message));
    }
    vec![record]
}

/// A review tool's patch, whose diff may be attached as a notice's may.
fn is_upload(record: &Record) -> bool {
    record.kind == Kind::Patch && record.is_from_review_tool()
}

/// Adds the attached diffs to a notice whose body may only list the files.
fn complete_notice(notice: &mut Record, attached: Vec<Diff>) {
    // Phabricator attaches a diff even if it stands in the body too, where an archive may change it.
    if is_upload(notice) && attached.iter().any(|diff| !diff.files.is_empty()) {
        altered::trust_files(notice);
        for file in &mut notice.files {
            *file = File::listed(&file.path, Status::Modified);
        }
    }
    let mut shown = Vec::new();
    let mut only_listed = Vec::new();
    for file in std::mem::take(&mut notice.files) {
        if file.incomplete && file.hunks.is_empty() {
            only_listed.push(file);
        } else {
            shown.push(file);
        }
    }
    for mut diff in attached {
        shown.append(&mut diff.files);
        diff.leave_remarks(notice);
    }
    Diff::of_files(shown).into_record(notice, only_listed);
}

/// A mail that only introduces its patches gives no record of its own: its text goes to the first.
fn combine(mut own: Vec<Record>, mut inner: Vec<Record>) -> Vec<Record> {
    if let [introduction] = &own[..]
        && is_only_text(introduction)
        // It must go on saying that it had a further patch.
        && !introduction.warnings.contains(&Warning::ScrubbedPatch)
    {
        for record in &mut inner {
            if record.kind != Kind::Mail && record.message_id == introduction.message_id {
                record.add_note(&introduction.message);
                record.add_note(&introduction.notes);
                if introduction.warnings.contains(&Warning::UnreadNotice) {
                    record.warn(Warning::UnreadNotice);
                }
                return inner;
            }
        }
    }
    own.append(&mut inner);
    own
}

pub fn is_only_text(record: &Record) -> bool {
    record.kind == Kind::Mail && record.files.is_empty() && !record.is_from_review_tool()
}

pub fn check_commit_count(records: &[Record]) -> Result<(), Error> {
    Error::if_over(records.len(), MAX_COMMITS, "commits in one mail")
}
