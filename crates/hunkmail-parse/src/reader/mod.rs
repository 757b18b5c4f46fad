//! The driver: from the bytes of one input to its records.
//!
//! This module tells a mail from a saved page or log, makes its budget, and gives each record its id.

mod left_encoded;
mod mail;
mod page;

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::Encoding;
use hunkmail_sources::sniff::{is_binary, trim_start};
use hunkmail_sources::{MAX_MAIL_BYTES, NO_DIFF};

use self::mail::{check_commit_count, read_joined_mails};
use self::page::{read_bare_text, read_html_page};
use crate::budget::{Budget, MAX_ITEMS};
use crate::copies::identity;
use crate::error::Error;
use crate::mail::{headers, html};
use crate::page::frame;
use crate::record::{Record, Warning};
use crate::text::{self, DecodedText};
use crate::{charset, dialect, log};

/// What one mail or saved page gave.
pub struct ParsedInput {
    pub records: Vec<Record>,
    pub is_web_page: bool,
}

/// Attachments that an archive took out of the mail are looked for beside `file`.
pub fn read(bytes: &[u8], file: Option<&Path>) -> Result<ParsedInput, Error> {
    if bytes.len() > MAX_MAIL_BYTES {
        return Err(Error::too_large());
    }
    // Undo what an editor may have done in saving the file.
    let bytes = without_utf_16(bytes);
    let bytes = text::unix_lines(trim_start(&bytes));
    if has_only_carriage_returns(&bytes) {
        return Err(Error::NotMail(
            "its lines end with CR alone; save it with LF or CRLF",
        ));
    }

    let budget = &Budget::new(bytes.len())?;
    let is_web_page = html::is_html(&bytes);
    let read = if is_web_page {
        read_html_page(&bytes, file, budget)
    } else if let Some(log) = log::read(&bytes, budget).transpose() {
        log
    } else if let Some(start) = headers::mail_start(&bytes)
        && !frame::shows_headers(&bytes, start)
    {
        read_joined_mails(&bytes[start..], file, budget)
    } else {
        read_bare_text(&bytes, budget)
    };
    conclude(read, is_web_page, budget)
}

/// Reads a commit from a repository. git has just printed it, so there is no damage to undo.
pub fn read_commit(bytes: &[u8]) -> Result<ParsedInput, Error> {
    let budget = &Budget::new(bytes.len())?;
    let without_diff = bytes.strip_suffix(NO_DIFF.as_bytes());
    let without_diff = without_diff.filter(|above| above.ends_with(b"\n"));
    let text = log::decode_each_commit(DecodedText::new(without_diff.unwrap_or(bytes), None));
    let Some(mut record) = dialect::read_repository_commit(&text.lines(budget)?, budget) else {
        let cause = "the commit has no author or no committer";
        return Err(Error::Malformed(cause.into()));
    };
    if without_diff.is_some() {
        record.warn(Warning::MissingObjects);
    }
    conclude(Ok(vec![record]), false, budget)
}

fn conclude(
    read: Result<Vec<Record>, Error>,
    is_web_page: bool,
    budget: &Budget,
) -> Result<ParsedInput, Error> {
    // A reading that was cut short may have failed for that reason alone.
    budget.check()?;
    let mut records = read?;
    check_commit_count(&records)?;
    let files = records.iter().map(|record| record.files.len()).sum();
    Error::if_over(files, MAX_ITEMS, "files in one mail")?;
    for record in &mut records {
        identity::assign_id(record);
    }
    Ok(ParsedInput {
        records,
        is_web_page,
    })
}

fn without_utf_16(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) if !encoding.is_ascii_compatible() => {
            charset::to_utf_8(bytes, encoding).into()
        }
        _ => bytes.into(),
    }
}

/// Whether the text is one long line with CRs in it, as classic Mac OS saved files.
fn has_only_carriage_returns(bytes: &[u8]) -> bool {
    let end = memchr::memchr(b'\n', bytes).unwrap_or(bytes.len());
    let first_line = &bytes[..end];
    let is_only_line = end + 1 >= bytes.len();
    is_only_line && first_line.trim_ascii_end().contains(&b'\r') && !is_binary(first_line)
}
