//! The `Content-Length` of a mail in an mbox. Solaris, mutt and Dovecot write it, and may then
//! leave the `From ` lines of the body unescaped.
//!
//! The header may as well be the sender's, or outdated. So it counts only if it ends the mail
//! exactly where the next one begins, or the mailbox ends.

use memchr::{memchr, memchr_iter};

use super::separator::{SEPARATOR_BYTES, Separator};
use crate::sniff::{header_lines, starts_with_ignoring_case, without_bom};

const HEADER: &str = "content-length:";
/// So much is read ahead to check a length.
const MAX_BODY_BYTES: usize = 16 << 20;
/// So much is counted again, for a mailbox that was saved with CRLF after its lengths were written.
const MAX_RECOUNTED_BYTES: usize = 256 << 10;

/// What a mail's `Content-Length` says of its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeclaredLength {
    /// More of the mailbox must be read to tell.
    Unchecked,
    /// There is none, or it does not fit.
    Unusable,
    /// The length of the mail with its headers.
    Fitting(usize),
}

impl DeclaredLength {
    /// That of the mail which opens `mailbox`. With `is_whole`, no more bytes will follow.
    pub fn of(mailbox: &[u8], is_whole: bool) -> DeclaredLength {
        let Some(body) = DeclaredBody::of(mailbox) else {
            return DeclaredLength::Unusable;
        };
        let may_be_converted =
            mailbox[..body.start].ends_with(b"\r\n") && body.length <= MAX_RECOUNTED_BYTES;
        let most = body.length * if may_be_converted { 2 } else { 1 };
        if !is_whole && mailbox.len() < body.start + most + SEPARATOR_BYTES {
            return DeclaredLength::Unchecked;
        }
        let mut end = body.start + body.length;
        if may_be_converted && !ends_mail(mailbox, end) {
            end = body.start + length_with_returns(&mailbox[body.start..], body.length);
        }
        if ends_mail(mailbox, end) {
            DeclaredLength::Fitting(end)
        } else {
            DeclaredLength::Unusable
        }
    }
}

/// A body as its headers describe it.
struct DeclaredBody {
    start: usize,
    length: usize,
}

impl DeclaredBody {
    fn of(mail: &[u8]) -> Option<DeclaredBody> {
        let mut header_bytes = 0;
        let mut value = None;
        for line in header_lines(mail) {
            header_bytes += line.len();
            if starts_with_ignoring_case(line, HEADER) {
                value = Some(&line[HEADER.len()..]);
            }
        }
        let length = str::from_utf8(value?).ok()?.trim().parse().ok()?;
        let start = header_bytes + memchr(b'\n', &mail[header_bytes..])? + 1;
        (length <= MAX_BODY_BYTES).then_some(DeclaredBody { start, length })
    }
}

/// The length of what were `length` bytes before each line end got a CR.
fn length_with_returns(body: &[u8], mut length: usize) -> usize {
    let reach = &body[..body.len().min(2 * length)];
    for line_end in memchr_iter(b'\n', reach) {
        if line_end > length {
            break;
        }
        length += 1;
    }
    length
}

fn ends_mail(mailbox: &[u8], end: usize) -> bool {
    let Some(rest) = mailbox.get(end..) else {
        return false;
    };
    let next = rest[..rest.len().min(SEPARATOR_BYTES)].trim_ascii_start();
    next.is_empty() || Separator::FromLine.opens(without_bom(next))
}
