//! Finds the headers that matter: below a title, and past the trace of servers.

use hunkmail_sources::sniff::is_mail;

/// A title or a note that someone typed above a saved mail.
const MAX_TITLE_LINES: usize = 4;

/// Where the mail begins, at the top or below a short title.
pub fn mail_start(bytes: &[u8]) -> Option<usize> {
    let line_starts = memchr::memchr_iter(b'\n', bytes).map(|end| end + 1);
    std::iter::once(0)
        .chain(line_starts.take(MAX_TITLE_LINES))
        .find(|start| is_mail(&bytes[*start..]))
}

/// The mail without the headers that servers put on top of it, which are often its larger part.
pub fn past_trace(bytes: &[u8]) -> &[u8] {
    const TRACE: [&str; 8] = [
        "received",
        "x-original-to",
        "return-path",
        "delivered-to",
        "dkim-",
        "arc-",
        "authentication-results",
        "x-spam-",
    ];
    let is_trace = |line: &[u8]| {
        TRACE.iter().any(|name| {
            line.get(..name.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
        })
    };
    let mut rest = bytes;
    while (is_trace(rest)
        || (rest.len() < bytes.len() && matches!(rest.first(), Some(b' ' | b'\t'))))
        && let Some(end) = memchr::memchr(b'\n', rest)
    {
        rest = &rest[end + 1..];
    }
    rest
}
