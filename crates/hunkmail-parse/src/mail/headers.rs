//! Finds the headers that matter in a mail's bytes: below a title and a mailbox's `From ` line,
//! and past the trace of servers.

use hunkmail_sources::sniff::{self, starts_with_header};
use memchr::memchr;

use crate::record::Revision;
use crate::text::starts_with_any_ignoring_case;

/// A title or a note that someone typed above a saved mail or log.
pub const MAX_TITLE_LINES: usize = 4;
const TRACE_HEADERS: [&str; 8] = [
    "received",
    "x-original-to",
    "return-path",
    "delivered-to",
    "dkim-",
    "arc-",
    "authentication-results",
    "x-spam-",
];
/// Long headers that nothing reads, wherever they stand.
const SERVERS_REPORTS: [&str; 6] = [
    "dkim-",
    "arc-",
    "x-spam-",
    "x-google-dkim-",
    "x-microsoft-",
    "x-forefront-",
];

/// Where the mail begins, at the top or below a short title.
pub fn mail_start(bytes: &[u8]) -> Option<usize> {
    sniff::mail_start(bytes, MAX_TITLE_LINES)
}

/// The length of the lines above the first header, such as a mailbox's `From ` line.
pub fn preamble_length(mail: &[u8]) -> usize {
    let mut length = 0;
    for line in mail.split_inclusive(|byte| *byte == b'\n') {
        if starts_with_header(line) || line == b"\n" {
            break;
        }
        length += line.len();
    }
    length
}

/// The first line of `git format-patch`, `From HASH Mon Sep 17 00:00:00 2001`, perhaps escaped by
/// a mailbox.
pub fn is_patch_separator(line: &[u8]) -> bool {
    let escapes = line.iter().take_while(|byte| **byte == b'>').count();
    line[escapes..].starts_with(b"From ")
        && line
            .trim_ascii_end()
            .ends_with(b" Mon Sep 17 00:00:00 2001")
}

/// The commit that such a line names.
pub fn commit_in(preamble: &[u8]) -> Option<Revision> {
    let lines = preamble.split(|byte| *byte == b'\n');
    lines
        .filter(|line| is_patch_separator(line))
        .find_map(|line| Revision::hash(str::from_utf8(line).ok()?.split(' ').nth(1)?))
}

/// The mail without the headers that servers put on top of it, which are often its larger part.
pub fn past_trace(mail: &[u8]) -> &[u8] {
    past(&TRACE_HEADERS, mail)
}

/// The headers from the first that is no signature and no report of a spam filter.
pub fn past_reports(headers: &[u8]) -> &[u8] {
    past(&SERVERS_REPORTS, headers)
}

fn past<'a>(names: &[&str], headers: &'a [u8]) -> &'a [u8] {
    let mut rest = headers;
    loop {
        let is_folded = rest.len() < headers.len() && matches!(rest, [b' ' | b'\t', ..]);
        if !is_folded && !starts_with_any_ignoring_case(rest, names) {
            break;
        }
        let Some(end) = memchr(b'\n', rest) else {
            break;
        };
        rest = &rest[end + 1..];
    }
    rest
}
