//! The mailbox formats: what separates mails in an mbox, a pipermail month or an MMDF file, and
//! how a mail is escaped inside one.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};

use crate::sniff::{is_mail, starts_with_header, trim_start};

/// The line above and below each mail of an MMDF mailbox.
const MMDF_MARK: &[u8] = b"\x01\x01\x01\x01";
/// A separator and the start of the header below it fit in this.
pub(crate) const SEPARATOR_BYTES: usize = 1024;
const MAX_TITLE_LINES: usize = 8;

/// Whether a file that starts like this is a mailbox, perhaps below a title.
pub(crate) fn is_mailbox(head: &[u8]) -> bool {
    let head = trim_start(head);
    if head.starts_with(MMDF_MARK) {
        return true;
    }
    if head.starts_with(b"From ")
        && let Some(end) = memchr(b'\n', head)
        && starts_with_header(&head[end + 1..])
    {
        return true;
    }
    let mut title_line_ends = memchr_iter(b'\n', head).take(MAX_TITLE_LINES);
    !is_mail(head) && title_line_ends.any(|end| is_separator(&head[end + 1..]))
}

/// What to search for in a mailbox that starts like this: a line end and the start of a separator.
pub(crate) fn separator_start(head: &[u8]) -> &'static [u8] {
    if trim_start(head).starts_with(MMDF_MARK) {
        b"\n\x01\x01\x01\x01"
    } else {
        b"\nFrom "
    }
}

/// Whether the text at the top of a mailbox is a title, and not its first mail.
pub(crate) fn is_title(top: &[u8]) -> bool {
    let top = trim_start(top);
    !top.starts_with(b"From ") && !top.starts_with(MMDF_MARK)
}

/// Whether a mail opens here.
///
/// Not every writer escapes `From ` in a body, so the line must carry a time and a year, and a
/// header must follow it:
///
/// ```text
/// From ada at example.org  Mon Jun  3 09:00:00 2024
/// From: ada at example.org (Ada Lind)
/// ```
pub(crate) fn is_separator(bytes: &[u8]) -> bool {
    let bytes = &bytes[..bytes.len().min(SEPARATOR_BYTES)];
    let Some(end) = memchr(b'\n', bytes) else {
        return false;
    };
    let line = &bytes[..end];
    let below = &bytes[end + 1..];
    (is_dated_from_line(line) || line.starts_with(MMDF_MARK))
        && (starts_with_header(below) || below.starts_with(b">From "))
}

fn is_dated_from_line(line: &[u8]) -> bool {
    line.starts_with(b"From ")
        && line.split(u8::is_ascii_whitespace).any(is_time)
        && line.split(u8::is_ascii_whitespace).any(is_year)
}

fn is_time(word: &[u8]) -> bool {
    word.contains(&b':') && word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b':'))
}

fn is_year(word: &[u8]) -> bool {
    word.len() == 4 && word.iter().all(u8::is_ascii_digit)
}

/// Takes off what the mailbox added: one `>` before `From `, or MMDF's marks.
pub fn unescape(raw: &[u8]) -> Cow<'_, [u8]> {
    let mail = trim_start(raw);
    if let Some(mail) = mail.strip_prefix(MMDF_MARK) {
        let mail = mail.trim_ascii_end();
        return mail.strip_suffix(MMDF_MARK).unwrap_or(mail).into();
    }
    if !mail.starts_with(b"From ") {
        return raw.into();
    }
    let mut unescaped = Vec::new();
    let mut copied = 0;
    for escape in memmem::find_iter(mail, b">From ") {
        let before_marks = mail[..escape].iter().rfind(|byte| **byte != b'>');
        if before_marks == Some(&b'\n') {
            unescaped.extend(&mail[copied..escape]);
            copied = escape + 1;
        }
    }
    if copied == 0 {
        return mail.into();
    }
    unescaped.extend(&mail[copied..]);
    unescaped.into()
}

/// A raw mail as one entry of an mbox. One that came from an mbox is already escaped.
pub fn entry(raw: &[u8]) -> Vec<u8> {
    let mail = trim_start(raw);
    let mut entry = Vec::with_capacity(mail.len() + 64);
    if mail.starts_with(b"From ") {
        entry.extend(mail);
    } else {
        entry.extend(b"From mboxrd@z Thu Jan  1 00:00:00 1970\n");
        for line in mail.split_inclusive(|byte| *byte == b'\n') {
            let marks = line.iter().take_while(|byte| **byte == b'>').count();
            if line[marks..].starts_with(b"From ") {
                entry.push(b'>');
            }
            entry.extend(line);
        }
    }
    while !entry.ends_with(b"\n\n") && !entry.ends_with(b"\n\r\n") {
        entry.push(b'\n');
    }
    entry
}

#[cfg(test)]
mod tests {
    use super::{entry, is_separator, unescape};

    #[test]
    fn a_separator_has_a_date_and_a_header_below_it() {
        for (text, expected) in [
            ("From ada Mon Jun  3 09:00:00 2024\nTo: bo\n", true),
            ("From ada Mon Jun  3 09:00 2024\n>From ada\n", true),
            ("\x01\x01\x01\x01\nTo: bo\n", true),
            ("From ada Mon Jun  3 09:00:00 2024\n\n", false),
            ("From 2024 on\nNote: lamps\n", false),
            ("From 09:00 on\nNote: lamps\n", false),
        ] {
            assert_eq!(is_separator(text.as_bytes()), expected, "{text:?}");
        }
    }

    #[test]
    fn unescaping_an_entry_gives_the_mail_back() {
        let mail = b"To: bo\n\nFrom here\n>From there\na >From b\n\n";
        let entry = entry(mail);
        assert!(entry.ends_with(b"\n>From here\n>>From there\na >From b\n\n"));
        assert!(unescape(&entry).ends_with(mail));
    }
}
