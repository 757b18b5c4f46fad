//! The mailbox formats: how to know an mbox, a pipermail month or an MMDF file, and how a mail is
//! escaped inside one.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};

use crate::separator::{MMDF_MARK, Separator, opens_headers};
use crate::sniff::{is_mail, trim_start};

const MAX_TITLE_LINES: usize = 8;

/// Whether a file that starts like this is a mailbox, perhaps below a title.
pub(crate) fn is_mailbox(head: &[u8]) -> bool {
    let head = trim_start(head);
    if Separator::of(head) != Separator::FromLine {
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
    !top.starts_with(b"From ") && Separator::of(top) == Separator::FromLine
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
    use super::{entry, unescape};

    #[test]
    fn unescaping_an_entry_gives_the_mail_back() {
        let mail = b"To: bo\n\nFrom here\n>From there\na >From b\n\n";
        let entry = entry(mail);
        assert!(entry.ends_with(b"\n>From here\n>>From there\na >From b\n\n"));
        assert!(unescape(&entry).ends_with(mail));
    }
}
