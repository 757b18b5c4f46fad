//! Tells mail from other bytes by their first lines.
//!
//! A mail parser cannot do this, since it takes any first line for a header.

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
/// How the headers begin that mail has and prose does not.
const MAIL_HEADER_OPENINGS: [&str; 19] = [
    "x-",
    "content-",
    "list-",
    "resent-",
    "arc-",
    "dkim-",
    "cc:",
    "bcc:",
    "sender:",
    "reply-to:",
    "in-reply-to:",
    "references:",
    "mime-version:",
    "delivered-to:",
    "envelope-to:",
    "authentication-results:",
    "user-agent:",
    "status:",
    "path:",
];
const MAX_NAME_BYTES: usize = 80;
const MAX_HEADER_LINES: usize = 2000;

pub(crate) const UTF_8_BOM: &[u8] = b"\xef\xbb\xbf";
const BYTE_ORDER_MARKS: [&[u8]; 3] = [UTF_8_BOM, b"\xff\xfe", b"\xfe\xff"];

/// The bytes without a byte-order mark and leading blank lines.
pub fn trim_start(bytes: &[u8]) -> &[u8] {
    let bytes = without_bom(bytes);
    let white_space = &bytes[..bytes.len() - bytes.trim_ascii_start().len()];
    match memchr::memrchr(b'\n', white_space) {
        Some(end) => &bytes[end + 1..],
        None => bytes,
    }
}

/// The bytes without UTF-8's byte-order mark.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(UTF_8_BOM).unwrap_or(bytes)
}

/// Whether a file that starts like this is no text. UTF-16 has NUL bytes too, and so may a mail.
pub fn is_binary(head: &[u8]) -> bool {
    let has_bom = BYTE_ORDER_MARKS.iter().any(|mark| head.starts_with(mark));
    head.contains(&0) && !has_bom && !is_mail(trim_start(head))
}

/// Whether the bytes open with `Name:`.
pub fn starts_with_header(bytes: &[u8]) -> bool {
    header_name(bytes).is_some()
}

/// Whether the bytes open with a header that is common in mail, unlike `Note:` or `Index:`.
pub fn starts_with_mail_header(bytes: &[u8]) -> bool {
    let has_opening = |opening: &&str| starts_with_ignoring_case(bytes, opening);
    starts_with_header(bytes)
        && (is_mail_header(bytes) || MAIL_HEADER_OPENINGS.iter().any(has_opening))
}

/// Where a mail's headers begin: at the top, or below at most so many lines that someone typed.
pub fn mail_start(bytes: &[u8], max_title_lines: usize) -> Option<usize> {
    let mut start = 0;
    for _ in 0..=max_title_lines {
        if is_mail(&bytes[start..]) {
            return Some(start);
        }
        start += memchr::memchr(b'\n', &bytes[start..])? + 1;
    }
    None
}

/// Whether the bytes open with a mail's headers.
pub fn is_mail(bytes: &[u8]) -> bool {
    let header_lines = header_lines(bytes).take(MAX_HEADER_LINES);
    // An escaped `>From ` line may stand between a mailbox's separator and the headers.
    if bytes.starts_with(b"From ") {
        return header_lines.take(3).any(starts_with_header);
    }
    if !starts_with_header(bytes) {
        return false;
    }
    // One known header is not enough. A Subversion notice opens like this:
    //
    //     Author: ada
    //     Date: Mon Jun  3 09:00:00 2024
    let known = header_lines.filter(|line| is_mail_header(line));
    known.take(2).count() == 2
}

/// The lines above the first blank one, with their line ends.
pub(crate) fn header_lines(mail: &[u8]) -> impl Iterator<Item = &[u8]> {
    mail.split_inclusive(|byte| *byte == b'\n')
        .take_while(|line| !line.trim_ascii().is_empty())
}

pub(crate) fn starts_with_ignoring_case(bytes: &[u8], opening: &str) -> bool {
    bytes[..bytes.len().min(opening.len())].eq_ignore_ascii_case(opening.as_bytes())
}

fn is_mail_header(line: &[u8]) -> bool {
    let Some(name) = header_name(line) else {
        return false;
    };
    MAIL_HEADERS
        .iter()
        .any(|known| known.as_bytes().eq_ignore_ascii_case(name))
}

fn header_name(line: &[u8]) -> Option<&[u8]> {
    let colon = memchr::memchr(b':', &line[..line.len().min(MAX_NAME_BYTES)])?;
    let name = &line[..colon];
    let is_name = name.first()?.is_ascii_alphabetic()
        && name
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'));
    is_name.then_some(name)
}

#[cfg(test)]
mod tests {
    use super::{is_binary, is_mail};

    #[test]
    fn mail_has_a_separator_or_two_known_headers() {
        for (text, expected) in [
            ("From: ada@example.org\nSubject: lamp\n", true),
            ("X-Lamp: on\nto: ada@example.org\nDATE: today\n", true),
            ("From ada\nX-Lamp: on\n", true),
            ("From ada\n>From ada\nX-Lamp: on\n", true),
            ("From here on\nit is prose\n", false),
            ("Author: ada\nDate: today\n", false),
            ("From: ada@example.org\n\nSubject: lamp\n", false),
            ("A title\nFrom: ada@example.org\nSubject: lamp\n", false),
            ("", false),
        ] {
            assert_eq!(is_mail(text.as_bytes()), expected, "{text:?}");
        }
    }

    #[test]
    fn a_nul_byte_marks_binary_data_unless_it_is_in_mail_or_utf_16() {
        assert!(is_binary(b"\x7fELF\0"));
        assert!(!is_binary(b"\xff\xfeF\0r\0"));
        assert!(!is_binary(b"\nFrom: ada\nSubject: lamp\n\n\0"));
    }
}
