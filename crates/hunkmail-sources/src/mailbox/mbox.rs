//! The mailbox formats: how to know an mbox, a pipermail month, an MMDF or a Babyl file, and how a
//! mail is escaped or wrapped inside one.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};

use super::babyl;
use super::emlx::Emlx;
use super::separator::{
    MMDF_MARK, SEPARATOR_BYTES, Separator, is_time, is_year, opens_headers, past_blank_lines,
};
use crate::sniff::{is_mail, trim_start};

const MAX_TITLE_LINES: usize = 8;
/// The customary separator of a mail whose delivery is not known, in its two halves.
const NO_SENDER: &[u8] = b"From mboxrd@z";
const NO_DATE: &[u8] = b" Thu Jan  1 00:00:00 1970";

/// Whether a file that starts like this is a mailbox, perhaps below a title.
pub(crate) fn is_mailbox(head: &[u8]) -> bool {
    let head = trim_start(head);
    if Separator::of(head) != Separator::FromLine || Separator::FromLine.opens(head) {
        return true;
    }
    if head.starts_with(b"From ")
        && let Some(end) = memchr(b'\n', head)
        && opens_headers(&head[end + 1..])
    {
        return true;
    }
    let mut title_line_ends = memchr_iter(b'\n', head).take(MAX_TITLE_LINES);
    !is_mail(head) && title_line_ends.any(|end| Separator::FromLine.opens(&head[end + 1..]))
}

/// Whether the text at the top of a mailbox is a title, and not its first mail.
pub(crate) fn is_title(top: &[u8]) -> bool {
    let top = trim_start(top);
    if top.starts_with(babyl::OPTIONS) {
        return memmem::find(top, babyl::MARK).is_none();
    }
    !top.starts_with(b"From ") && Separator::of(top) == Separator::FromLine
}

/// Takes off what the mailbox added: one `>` before `From `, or what stands around the mail.
pub fn unescape(raw: &[u8]) -> Cow<'_, [u8]> {
    let mail = trim_start(raw);
    if let Some(mail) = unwrap(mail) {
        return mail;
    }
    if !mail.starts_with(b"From ") {
        return raw.into();
    }
    let mail = without_gap(mail);
    let mut unescaped = Vec::new();
    let mut copied = 0;
    for escape in memmem::find_iter(&mail, b">From ") {
        let before_marks = mail[..escape].iter().rfind(|byte| **byte != b'>');
        if before_marks == Some(&b'\n') {
            unescaped.extend(&mail[copied..escape]);
            copied = escape + 1;
        }
    }
    if copied == 0 {
        return mail;
    }
    unescaped.extend(&mail[copied..]);
    unescaped.into()
}

/// The mail inside the marks of MMDF, Babyl or `.emlx`, none of which escapes `From `.
fn unwrap(stored: &[u8]) -> Option<Cow<'_, [u8]>> {
    if let Some(mail) = stored.strip_prefix(MMDF_MARK) {
        let mail = mail.trim_ascii_end();
        return Some(mail.strip_suffix(MMDF_MARK).unwrap_or(mail).into());
    }
    match Emlx::parse(stored) {
        Some(emlx) => Some(emlx.mail.into()),
        None => babyl::mail_in(stored).map(Cow::Owned),
    }
}

/// The mail without blank lines between its `From ` line and its headers.
pub(crate) fn without_gap(mail: &[u8]) -> Cow<'_, [u8]> {
    if mail.starts_with(b"From ")
        && let Some(end) = memchr(b'\n', mail)
        && let Some(headers) = past_blank_lines(&mail[end + 1..])
    {
        return [&mail[..=end], headers].concat().into();
    }
    mail.into()
}

/// A raw mail as one entry of an mboxrd file: its only line that begins with `From ` is the first.
pub fn entry(raw: &[u8]) -> Vec<u8> {
    let stored = trim_start(raw);
    // What an mbox has escaped stays so, and its blank line at the end is the separator's.
    let is_from_mbox = stored.starts_with(b"From ");
    let mail = unwrap(stored).unwrap_or_else(|| without_gap(stored));
    let mail = trim_start(&mail);

    let mut entry = Vec::with_capacity(mail.len() + 128);
    let mut lines = mail.split_inclusive(|byte| *byte == b'\n').peekable();
    // A delivery agent may have kept the separator in a Maildir file, as `>From `.
    match lines.next_if(|line| line.starts_with(b"From ") || line.starts_with(b">From ")) {
        Some(line) => push_separator(&mut entry, line.strip_prefix(b">").unwrap_or(line)),
        None => push_separator(&mut entry, NO_SENDER),
    }
    // A saved page or a bare diff has no headers, and a reader may take only mail for an entry.
    if !lines.peek().is_some_and(|line| opens_headers(line)) {
        entry.extend(match mail.first() {
            Some(b'<') => b"Content-Type: text/html\n\n".as_slice(),
            _ => b"Content-Type: text/plain\n\n",
        });
    }
    for line in lines {
        let marks = line.iter().take_while(|byte| **byte == b'>').count();
        let is_escaped = is_from_mbox && marks > 0;
        if line[marks..].starts_with(b"From ") && !is_escaped {
            entry.push(b'>');
        }
        entry.extend(line);
    }

    if !entry.ends_with(b"\n") {
        entry.push(b'\n');
    }
    let ends_with_blank_line = entry.ends_with(b"\n\n") || entry.ends_with(b"\n\r\n");
    if !(is_from_mbox && ends_with_blank_line) {
        entry.push(b'\n');
    }
    entry
}

/// Writes a `From ` line so that it ends with a time and a year, as git demands.
fn push_separator(entry: &mut Vec<u8>, line: &[u8]) {
    if line.len() > SEPARATOR_BYTES / 2 {
        return push_separator(entry, NO_SENDER);
    }
    if ends_with_time_and_year(line) {
        entry.extend(line.strip_suffix(b"\n").unwrap_or(line));
    } else {
        entry.extend(line.trim_ascii_end());
        entry.extend(NO_DATE);
    }
    entry.push(b'\n');
}

/// `From ada Mon Jun  3 09:00:00 2024`
fn ends_with_time_and_year(line: &[u8]) -> bool {
    let mut words = line.trim_ascii_end().rsplit(|byte| *byte == b' ');
    let (Some(year), Some(time)) = (words.next(), words.next()) else {
        return false;
    };
    let has_seconds = matches!(time, [_, _, b':', _, _, b':', _, _]);
    is_year(year) && year[0] != b'0' && is_time(time) && has_seconds
}

#[cfg(test)]
mod tests {
    use super::{Separator, entry, unescape};

    #[test]
    fn an_entry_has_one_separator_and_escapes_each_line_once() {
        const KNOWN: &str = "From ada Mon Jun  3 09:00:00 2024";
        const UNKNOWN: &str = "From mboxrd@z Thu Jan  1 00:00:00 1970";
        for (raw, expected) in [
            (
                "To: bo\n\nFrom a\n>From b\nc >From d\n\n",
                "UNKNOWN\nTo: bo\n\n>From a\n>>From b\nc >From d\n\n\n",
            ),
            (
                "KNOWN\nTo: bo\n\nFrom a\n>From b\n>>From c\n\n",
                "KNOWN\nTo: bo\n\n>From a\n>From b\n>>From c\n\n",
            ),
            (
                "KNOWN\r\nTo: bo\r\n\r\nFrom a\r\n\r\n",
                "KNOWN\r\nTo: bo\r\n\r\n>From a\r\n\r\n",
            ),
            ("KNOWN\nTo: bo\n\nFrom a", "KNOWN\nTo: bo\n\n>From a\n\n"),
            (
                ">KNOWN\nTo: bo\n\n>From a\n",
                "KNOWN\nTo: bo\n\n>>From a\n\n",
            ),
            (
                "\x01\x01\x01\x01\nTo: bo\n\nFrom a\n\x01\x01\x01\x01\n",
                "UNKNOWN\nTo: bo\n\n>From a\n\n",
            ),
            (
                "\x01\x01\x01\x01\nKNOWN\nTo: bo\n\n>From a\n\x01\x01\x01\x01\n",
                "KNOWN\nTo: bo\n\n>>From a\n\n",
            ),
            ("KNOWN\n\nTo: bo\nCc: cy\n", "KNOWN\nTo: bo\nCc: cy\n\n"),
            (
                "\x1f\x0c\n0,,\n*** EOOH ***\nTo: bo\n\x1f",
                "UNKNOWN\nTo: bo\n\n",
            ),
            ("7         \nTo: bo\n<?xml?>", "UNKNOWN\nTo: bo\n\n"),
            (
                "From ada\nTo: bo\n",
                "From ada Thu Jan  1 00:00:00 1970\nTo: bo\n\n",
            ),
            (
                "From 1 Mon Jun 03 09:00:00 +0000 2024\nTo: bo\n",
                "From 1 Mon Jun 03 09:00:00 +0000 2024 Thu Jan  1 00:00:00 1970\nTo: bo\n\n",
            ),
            (
                "<html>\nFrom a\n",
                "UNKNOWN\nContent-Type: text/html\n\n<html>\n>From a\n\n",
            ),
            ("--- a\n", "UNKNOWN\nContent-Type: text/plain\n\n--- a\n\n"),
        ] {
            let fill = |text: &str| text.replace("UNKNOWN", UNKNOWN).replace("KNOWN", KNOWN);
            let written = entry(fill(raw).as_bytes());
            assert_eq!(String::from_utf8_lossy(&written), fill(expected), "{raw:?}");
            assert!(Separator::FromLine.opens(&written), "{raw:?}");
            assert_eq!(entry(&written), written, "{raw:?}");
        }
    }

    #[test]
    fn unescaping_an_entry_gives_the_mail_back() {
        let mail = b"To: bo\n\nFrom here\n>From there\na >From b\n";
        assert!(unescape(&entry(mail)).ends_with(&[mail, &b"\n"[..]].concat()));
    }
}
