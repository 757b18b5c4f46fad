//! Tells a header block from other text. mailparse takes any first line for a header.

const MAIL_HEADERS: [&str; 8] = [
    "from",
    "subject",
    "date",
    "to",
    "message-id",
    "received",
    "return-path",
    "content-type",
];
/// A title or a note that someone typed above a saved mail.
const MAX_TITLE_LINES: usize = 4;

fn header_name(line: &[u8]) -> Option<&[u8]> {
    let name = &line[..line.iter().take(80).position(|b| *b == b':')?];
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    (name.first()?.is_ascii_alphabetic() && name.iter().all(is_name)).then_some(name)
}

pub fn starts_with_header(bytes: &[u8]) -> bool {
    header_name(bytes).is_some()
}

/// Whether the bytes open with a mail's headers. One known header is not enough: Subversion's
/// `Author:` and `Date:` lines look like headers too.
pub fn is_mail(bytes: &[u8]) -> bool {
    let mut lines = bytes
        .split(|b| *b == b'\n')
        .take_while(|line| !line.trim_ascii().is_empty())
        .take(2000);
    if bytes.starts_with(b"From ") {
        return lines.take(3).any(starts_with_header);
    }
    let is_known = |name: &&[u8]| {
        MAIL_HEADERS
            .iter()
            .any(|known| known.as_bytes().eq_ignore_ascii_case(name))
    };
    starts_with_header(bytes)
        && lines
            .by_ref()
            .filter_map(header_name)
            .filter(is_known)
            .nth(1)
            .is_some()
}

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
