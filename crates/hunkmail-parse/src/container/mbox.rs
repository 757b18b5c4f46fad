//! Splits an mbox, a pipermail month or an MMDF mailbox as a stream.
//!
//! Not every writer escapes `From ` in a body, so a line opens a mail only if it carries
//! a time and a year and a header follows it.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::ControlFlow;

use memchr::memmem;

use super::{RawMail, Sink};
use crate::limits::MAX_MAIL_BYTES;
use crate::mail::{self, headers};
use crate::{Error, Source};

const MMDF_MARK: &[u8] = b"\x01\x01\x01\x01";
const CHUNK: usize = 256 << 10;
/// A separator and the start of the header below it fit in this.
const LOOKAHEAD: usize = 1024;
/// How far to look for the mail after an oversized one, which may be a compression bomb.
const MAX_SKIPPED: u64 = 4 * MAX_MAIL_BYTES as u64;

/// Whether a file that starts like this is a mailbox, perhaps below a title.
pub fn begins(head: &[u8]) -> bool {
    let head = mail::trim_start(head);
    let mut line_starts = memchr::memchr_iter(b'\n', head).take(8);
    head.starts_with(MMDF_MARK)
        || (head.starts_with(b"From ")
            && head
                .splitn(2, |b| *b == b'\n')
                .nth(1)
                .is_some_and(headers::starts_with_header))
        || (!headers::is_mail(head) && line_starts.any(|end| is_separator(&head[end + 1..])))
}

fn is_separator(bytes: &[u8]) -> bool {
    let bytes = &bytes[..bytes.len().min(LOOKAHEAD)];
    let Some(end) = memchr::memchr(b'\n', bytes) else {
        return false;
    };
    let (line, next) = (&bytes[..end], &bytes[end + 1..]);
    let words = || line.split(u8::is_ascii_whitespace);
    let is_time =
        |word: &[u8]| word.contains(&b':') && word.iter().all(|b| b.is_ascii_digit() || *b == b':');
    let is_year = |word: &[u8]| word.len() == 4 && word.iter().all(u8::is_ascii_digit);
    let dated = line.starts_with(b"From ") && words().any(is_time) && words().any(is_year);
    (dated || line.starts_with(MMDF_MARK))
        && (headers::starts_with_header(next) || next.starts_with(b">From "))
}

pub fn split(
    input: &mut dyn Read,
    source: &Source,
    sink: &mut Sink,
) -> Result<ControlFlow<()>, Error> {
    let mut splitter = Splitter {
        buffer: Vec::new(),
        start: 0,
        offset: source.offset,
        skipped: 0,
        source,
        sink,
    };
    let mut finder = None;
    let mut scanned = 0;
    loop {
        super::make_room(&mut splitter.buffer, MAX_MAIL_BYTES + 4 * CHUNK)?;
        // What arrived before a read error still counts, up to the last whole mail.
        let read = input.take(CHUNK as u64).read_to_end(&mut splitter.buffer);
        let at_end = !matches!(read, Ok(CHUNK));
        let finder = finder.get_or_insert_with(|| {
            let is_mmdf = mail::trim_start(&splitter.buffer).starts_with(MMDF_MARK);
            memmem::Finder::new(if is_mmdf {
                b"\n\x01\x01\x01\x01".as_slice()
            } else {
                b"\nFrom "
            })
        });
        let settled = splitter
            .buffer
            .len()
            .saturating_sub(if at_end { 0 } else { LOOKAHEAD });
        while let Some(next) = finder
            .find(&splitter.buffer[scanned..])
            .map(|at| scanned + at + 1)
            .filter(|next| *next <= settled)
        {
            scanned = next;
            if is_separator(&splitter.buffer[next..]) && splitter.emit(next).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        if at_end {
            read?;
            return Ok(splitter.emit(splitter.buffer.len()));
        }
        if splitter.skipped > 0 || settled - splitter.start > MAX_MAIL_BYTES {
            splitter.skip_to(settled)?;
        }
        splitter.buffer.drain(..splitter.start);
        scanned = settled - std::mem::take(&mut splitter.start);
    }
}

struct Splitter<'a, 'b> {
    buffer: Vec<u8>,
    /// Where the current mail begins in the buffer, and in the stream.
    start: usize,
    offset: u64,
    /// Bytes of the current mail that were thrown away because it is too large.
    skipped: u64,
    source: &'a Source,
    sink: &'a mut Sink<'b>,
}

impl Splitter<'_, '_> {
    fn emit(&mut self, end: usize) -> ControlFlow<()> {
        let bytes = &self.buffer[std::mem::replace(&mut self.start, end)..end];
        let source = Source {
            offset: self.offset,
            ..self.source.clone()
        };
        let length = bytes.len() as u64 + std::mem::take(&mut self.skipped);
        self.offset += length;
        if length > MAX_MAIL_BYTES as u64 {
            return (self.sink)(Err(Error::too_large().at(&source)));
        }
        let text = mail::trim_start(bytes);
        let is_title =
            source.offset == 0 && !text.starts_with(b"From ") && !text.starts_with(MMDF_MARK);
        if is_title {
            ControlFlow::Continue(())
        } else {
            (self.sink)(Ok(RawMail {
                bytes: bytes.to_vec(),
                source,
            }))
        }
    }

    fn skip_to(&mut self, end: usize) -> io::Result<()> {
        self.skipped += (end - std::mem::replace(&mut self.start, end)) as u64;
        if self.skipped > MAX_SKIPPED {
            return Err(io::Error::other(format!(
                "the mail at byte {} is {} and has no end in sight",
                self.offset,
                Error::too_large()
            )));
        }
        Ok(())
    }
}

/// Takes off what the mailbox added: one `>` before `From `, or MMDF's marks.
pub fn unescape(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mail = mail::trim_start(bytes);
    if let Some(mail) = mail.strip_prefix(MMDF_MARK) {
        let mail = mail.trim_ascii_end();
        return mail.strip_suffix(MMDF_MARK).unwrap_or(mail).into();
    }
    if !mail.starts_with(b"From ") {
        return bytes.into();
    }
    let mut out = Vec::new();
    let mut copied = 0;
    for at in memmem::find_iter(mail, b">From ") {
        if mail[..at].iter().rfind(|b| **b != b'>') == Some(&b'\n') {
            out.extend(&mail[copied..at]);
            copied = at + 1;
        }
    }
    if copied == 0 {
        return mail.into();
    }
    out.extend(&mail[copied..]);
    out.into()
}
