//! Finds where a file changes between plain text and UTF-16, as it does when PowerShell's `>>`
//! appends to an mbox. What follows would pass for the text of the mail above, so it is refused.

use std::ops::ControlFlow;

use encoding_rs::Encoding;
use memchr::{memchr, memmem, memrchr};

use crate::error::{Cause, Error};
use crate::mailbox::ends_with_part_headers;
use crate::raw_mail::{RawMail, Sink};
use crate::sniff::{is_mail, trim_start};

/// The top of a mail fits in so much UTF-16.
const TOP_BYTES: usize = 16 << 10;
/// What the plain bytes `From` are as UTF-16, in either byte order.
const MISREAD_FROM: [&str; 2] = ["\u{7246}\u{6d6f}", "\u{4672}\u{6f6d}"];

/// Hands over the mail up to the `change` of encoding, if it has one, and an error for the rest.
pub fn hand_over(mut mail: RawMail, change: Option<usize>, sink: &mut Sink) -> ControlFlow<()> {
    let Some(change) = change else {
        return sink(Ok(mail));
    };
    let mut place = mail.place.clone();
    place.offset += change as u64;
    mail.bytes.truncate(change);
    sink(Ok(mail))?;
    sink(Err(Error::at(place, Cause::MixedEncodings)))
}

/// Where the encoding changes in bytes as the file has them.
pub fn change_in_raw(bytes: &[u8]) -> Option<usize> {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) if !encoding.is_ascii_compatible() => start_of_plain_mail(bytes),
        _ => start_of_utf_16(bytes),
    }
}

/// Where plain mail begins in text that was decoded from UTF-16.
pub fn change_in_decoded(text: &[u8]) -> Option<usize> {
    let mut signs = MISREAD_FROM.iter();
    signs.find_map(|sign| memmem::find(text, sign.as_bytes()))
}

fn start_of_plain_mail(utf_16: &[u8]) -> Option<usize> {
    let subject = memmem::find(utf_16, b"\nSubject: ")?;
    let last_nul = memrchr(0, &utf_16[..subject])?;
    Some((last_nul + 1).next_multiple_of(2))
}

fn start_of_utf_16(bytes: &[u8]) -> Option<usize> {
    let nul = memchr(0, bytes)?;
    let top = &bytes[nul.checked_sub(1)?..bytes.len().min(nul + TOP_BYTES)];
    let mut letters = top.get(1..11)?.chunks(2);
    if !letters.all(|letter| matches!(letter, [0, 1..=0xff])) {
        return None;
    }
    let start = match bytes[..nul] {
        [.., 0xff, 0xfe, _] => nul - 3,
        [.., 0xfe, 0xff] => nul - 2,
        _ => nul - 1,
    };
    let mut ascii = top.to_vec();
    ascii.retain(|byte| (1..0x80).contains(byte));
    let text = trim_start(&ascii);
    let is_appended = is_mail(text) || text.starts_with(b"commit ");
    (is_appended && start > 0 && !ends_with_part_headers(&bytes[..start])).then_some(start)
}
