//! Puts back into a mail the parts that pipermail [took out](super::scrubbed), where the copy of
//! the archive that the mail lies in has them.

use std::fs::File;
use std::path::Path;

use hunkmail_sources::pipermail::{attachment_links, find_attachment};
use hunkmail_sources::{MAX_MAIL_BYTES, read_bounded};

use super::mime::{self, DecodedMail};
use super::part::MailPart;
use super::scrubbed::{self, ScrubbedPart};
use super::{headers, html};
use crate::budget::Budget;
use crate::error::Error;
use crate::record::Warning;
use crate::text::{self, TextLine};

/// They make a file a mail of its own, so that it is read as any other attachment is.
const FILE_HEADERS: &[u8] =
    b"Content-Type: application/octet-stream\nContent-Disposition: attachment\n\n";

/// An attachment that pipermail took out of a mail, and that may be a patch.
#[derive(Debug)]
#[non_exhaustive]
pub struct ScrubbedAttachment {
    /// Its path below the list's archive, such as `attachments/20240603/5c1e07aa/attachment.bin`.
    pub link: String,
    /// Its size, if the mail gives it.
    pub bytes: Option<u64>,
}

/// The attachments that [`parse_mail_at`](crate::parse_mail_at) would look for.
pub fn scrubbed_attachments(mail: &[u8]) -> Vec<ScrubbedAttachment> {
    // A mail that cannot be read has no use for them.
    list_attachments(mail).unwrap_or_default()
}

fn list_attachments(bytes: &[u8]) -> Result<Vec<ScrubbedAttachment>, Error> {
    let mut attachments = Vec::new();
    if attachment_links(bytes).next().is_none() {
        return Ok(attachments);
    }
    let budget = Budget::new(bytes.len())?;
    let bytes = text::unix_lines(bytes);
    let start = headers::mail_start(&bytes).unwrap_or(0);
    let mail = mime::open(&bytes[start..], &budget)?;
    if let Some(body) = mail.parts.first() {
        for ScrubbedPart { link, bytes, .. } in scrubbed::own_parts(&body.text().lines(&budget)?) {
            let link = link.into();
            attachments.push(ScrubbedAttachment { link, bytes });
        }
    }
    Ok(attachments)
}

/// Returns the parts that were found beside `file`, and cuts their notes out of the mail's text.
pub fn restore(
    mail: &mut DecodedMail,
    file: &Path,
    budget: &Budget,
) -> Result<Vec<MailPart<'static>>, Error> {
    let mut restored = Vec::new();
    let Some(body) = mail.parts.first_mut() else {
        return Ok(restored);
    };
    let text = body.text();
    let lines = text.lines(budget)?;
    let mut rest: Vec<TextLine> = Vec::new();
    let mut end_of_note = 0;
    for note in scrubbed::own_parts(&lines) {
        let Some(mut bytes) = read_attachment(file, note.link, budget)? else {
            continue;
        };
        if note.bytes.is_some_and(|whole| (bytes.len() as u64) < whole) {
            mail.warnings.push(Warning::ScrubbedPatch);
        }
        if note.is_mail {
            bytes = unescape_mail(&bytes);
        }
        // An archive that was rebuilt from its mbox has that file's escapes.
        if bytes.starts_with(b">From ") {
            bytes.remove(0);
        }
        let as_mail = [FILE_HEADERS, &bytes].concat();
        let opened = mime::open(&as_mail, budget)?;
        mail.warnings.extend(opened.warnings);
        restored.extend(opened.parts.into_iter().map(MailPart::into_owned));
        let separator = note.lines.start.saturating_sub(1);
        rest.extend(&lines[end_of_note.min(separator)..separator]);
        end_of_note = note.lines.end;
    }
    if end_of_note > 0 {
        rest.extend(&lines[end_of_note..]);
        body.bytes = text::mailed_bytes(&rest).into();
    }
    Ok(restored)
}

/// `None` leaves the note in the mail, which then says that its patch is missing.
fn read_attachment(file: &Path, link: &str, budget: &Budget) -> Result<Option<Vec<u8>>, Error> {
    let Some(Ok(mut attachment)) = find_attachment(file, link).map(File::open) else {
        return Ok(None);
    };
    let Ok(bytes) = read_bounded(&mut attachment, MAX_MAIL_BYTES) else {
        return Ok(None);
    };
    budget.add_input(bytes.len())?;
    // A server may have answered with a page that says "not found".
    if bytes.is_empty() || html::is_html(&bytes) {
        return Ok(None);
    }
    Ok(Some(bytes))
}

/// Mailman writes an attached mail as it would for a web page: `From: Ada &lt;ada@example.org&gt;`.
fn unescape_mail(bytes: &[u8]) -> Vec<u8> {
    const ENTITIES: [(&[u8], u8); 4] = [
        (b"&lt;", b'<'),
        (b"&gt;", b'>'),
        (b"&quot;", b'"'),
        (b"&amp;", b'&'),
    ];
    // Some sites serve it as it was sent.
    if bytes.contains(&b'<') {
        return bytes.into();
    }
    let mut plain = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    while let Some(first) = rest.first() {
        let entity = ENTITIES.iter().find(|(name, _)| rest.starts_with(name));
        let (length, byte) = entity.map_or((1, *first), |(name, byte)| (name.len(), *byte));
        plain.push(byte);
        rest = &rest[length..];
    }
    plain
}
