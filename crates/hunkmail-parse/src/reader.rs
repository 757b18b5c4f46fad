//! From the bytes of one mail or saved page to its records.
//!
//! This module decides which texts a mail holds (body, attachments, forwarded and digested
//! mails) and how their records fit together. What each text means is for the dialects.

use std::borrow::Cow;

use encoding_rs::Encoding;

use hunkmail_sources::MAX_MAIL_BYTES;
use hunkmail_sources::sniff::{is_binary, is_mail, trim_start};

use crate::limits::{MAX_COMMITS, MAX_ITEMS};
use crate::mail::mime::{self, Budget, Part};
use crate::mail::{Envelope, embedded, footer, headers, html, page};
use crate::text::{Line, Text, unix_lines};
use crate::{Error, Kind, Record, Warning, dialect, diff, identity};

pub struct Reading {
    pub records: Vec<Record>,
    pub is_web_page: bool,
}

pub fn read(bytes: &[u8]) -> Result<Reading, Error> {
    if bytes.len() > MAX_MAIL_BYTES {
        return Err(Error::too_large());
    }
    let bytes: Cow<[u8]> =
        match Encoding::for_bom(bytes).filter(|(encoding, _)| !encoding.is_ascii_compatible()) {
            Some((utf16, _)) => utf16.decode(bytes).0.into_owned().into_bytes().into(),
            None => bytes.into(),
        };
    let bytes = unix_lines(trim_start(&bytes));
    let first_line = bytes
        .split(|byte| *byte == b'\n')
        .next()
        .unwrap_or_default();
    if first_line.len() + 1 >= bytes.len()
        && first_line.trim_ascii_end().contains(&b'\r')
        && !is_binary(first_line)
    {
        return Err(Error::NotMail(
            "its lines end with CR alone; save it with LF or CRLF",
        ));
    }
    let budget = Budget::new(bytes.len());
    let is_html = html::is_html(&bytes);
    let mut records = match headers::mail_start(&bytes) {
        _ if is_html => page::from_html(&bytes, budget)?,
        Some(start) => from_mail(&bytes[start..], budget)?,
        None => page::from_text(&Text::new(&bytes, None).lines()?, budget)?,
    };
    check_counts(&records)?;
    if records
        .iter()
        .map(|record| record.files.len())
        .sum::<usize>()
        > MAX_ITEMS
    {
        return Err(Error::Limit {
            limit: MAX_ITEMS,
            what: "files in one mail",
        });
    }
    for record in &mut records {
        record.id = identity::id(record);
    }
    Ok(Reading {
        records,
        is_web_page: is_html,
    })
}

fn check_counts(records: &[Record]) -> Result<(), Error> {
    if records.len() > MAX_COMMITS {
        Err(Error::Limit {
            limit: MAX_COMMITS,
            what: "commits in one mail",
        })
    } else {
        Ok(())
    }
}

fn from_mail(bytes: &[u8], budget: Budget) -> Result<Vec<Record>, Error> {
    let (mut envelope, content) = mime::open(bytes, &budget)?;
    let mut parts = content.parts.into_iter().peekable();
    let body = parts.next_if(|part| !part.is_attachment && !part.is_mail);
    let text = body.as_ref().map_or(Text::new(b"", None), Part::text);
    let lines = text.lines()?;
    envelope.take_list_from_footer(&lines);
    let mut records = from_body(&envelope, &lines, &budget)?;
    let mut attached = Vec::new();
    for part in parts {
        if part.is_mail || is_mail(trim_start(&part.bytes)) {
            for mail in embedded::split_mailbox(trim_start(&part.bytes)) {
                attached.extend(from_inner_mail(&envelope, mail, &budget)?);
                check_counts(&attached)?;
            }
        } else {
            attached.extend(from_attachment(
                &envelope,
                &part.text().lines()?,
                &mut records[0],
            ));
        }
        check_counts(&attached)?;
    }
    records = combine(records, attached);
    if content.damaged {
        records
            .iter_mut()
            .for_each(|record| record.warn(Warning::BadEncoding));
    }
    Ok(records)
}

/// Always gives at least one record.
pub fn from_body(
    envelope: &Envelope,
    lines: &[Line],
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    if let Some(records) = dialect::read_notice(envelope, lines) {
        return Ok(records);
    }
    let (own_text, inner_mails) = embedded::split_text(lines);
    let mut inner = Vec::new();
    for mail in &inner_mails {
        inner.extend(from_inner_mail(envelope, &mail.bytes, budget)?);
        check_counts(&inner)?;
    }
    // A forwarded mail without a change is just part of what its sender wrote.
    let is_digest = inner_mails.iter().any(|mail| mail.in_digest);
    if !is_digest && inner.iter().all(|record| record.kind == Kind::Mail) {
        return Ok(vec![dialect::read_patch_or_mail(envelope, lines)]);
    }
    if !is_digest {
        inner.iter_mut().for_each(|record| envelope.adopt(record));
    }
    Ok(combine(
        vec![dialect::read_patch_or_mail(envelope, own_text)],
        inner,
    ))
}

fn from_inner_mail(outer: &Envelope, bytes: &[u8], budget: &Budget) -> Result<Vec<Record>, Error> {
    let mut records = from_mail(&unix_lines(trim_start(bytes)), budget.descend(bytes.len())?)?;
    for record in &mut records {
        record.list = record.list.take().or_else(|| outer.list.clone());
        if record.message_id.is_none() && record.kind != Kind::Mail {
            outer.adopt(record);
        }
    }
    Ok(records)
}

/// An attached diff completes a commit notice, and is a patch of its own in any other mail.
fn from_attachment(envelope: &Envelope, lines: &[Line], body: &mut Record) -> Vec<Record> {
    if body.kind == Kind::Commit {
        let listed = std::mem::take(&mut body.files);
        let mut found = diff::parse(lines, dialect::diff_style(body));
        let (absent, shown): (Vec<_>, Vec<_>) = listed
            .into_iter()
            .partition(|file| file.incomplete && file.hunks.is_empty());
        found.files.splice(..0, shown);
        found.into_record(body, absent);
        return Vec::new();
    }
    if let Some(records) = dialect::read_notice(envelope, lines) {
        return records;
    }
    let mut record = dialect::read_patch_or_mail(envelope, lines);
    if record.kind == Kind::Mail {
        body.add_note(footer::without_footer(&record.message));
        return Vec::new();
    }
    // A bare diff is explained by the mail that it hangs on.
    if body.kind == Kind::Mail
        && Some(&record.message) == record.title.as_ref()
        && !body.message.is_empty()
    {
        record.message = format!(
            "{}\n\n{}",
            record.message,
            std::mem::take(&mut body.message)
        );
    }
    vec![record]
}

/// A mail that only introduces its patches gives no record of its own: its text goes to the first.
fn combine(mut own: Vec<Record>, mut inner: Vec<Record>) -> Vec<Record> {
    if let [body] = &own[..]
        && body.kind == Kind::Mail
        && body.files.is_empty()
        && let Some(heir) = inner
            .iter_mut()
            .find(|record| record.kind != Kind::Mail && record.message_id == body.message_id)
    {
        heir.add_note(&body.message);
        heir.add_note(&body.notes);
        return inner;
    }
    own.append(&mut inner);
    own
}
