//! The line that opens each mail of a mailbox, in the forms that clients and archives write.

use memchr::memchr;

use super::babyl;
use crate::sniff::{
    UTF_8_BOM, header_lines, starts_with_header, starts_with_mail_header, trim_start,
};

/// The line above and below each mail of an MMDF mailbox.
pub const MMDF_MARK: &[u8] = b"\x01\x01\x01\x01";
/// A separator and the start of the header below it fit in this.
pub const SEPARATOR_BYTES: usize = 1024;
/// What clients write where they know no sender.
const NO_SENDER: [&[u8]; 3] = [b"-", b"MAILER-DAEMON", b"nobody"];

/// What opens each mail. One mailbox keeps to one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// `From ada@example.org Mon Jun  3 09:00:00 2024`
    FromLine,
    /// Four control characters.
    Mmdf,
    /// Two others, in a file of Rmail.
    Babyl,
    /// `X-Envelope-From: ada@example.org`, in some of the IETF's archives.
    EnvelopeHeader,
    /// `2024`, which is all that others of them have left of the `From ` line.
    Year,
}

impl Separator {
    /// The kind that a mailbox has if it starts like this.
    pub fn of(head: &[u8]) -> Separator {
        let head = trim_start(head);
        if head.starts_with(MMDF_MARK) {
            Separator::Mmdf
        } else if head.starts_with(babyl::OPTIONS) || Separator::Babyl.opens(head) {
            Separator::Babyl
        } else if Separator::EnvelopeHeader.opens(head) {
            Separator::EnvelopeHeader
        } else if Separator::Year.opens(head) {
            Separator::Year
        } else {
            Separator::FromLine
        }
    }

    /// What to search for. [`Separator::start`] tells whether a find begins a line.
    pub fn needle(self) -> &'static [u8] {
        match self {
            Separator::FromLine => b"From ",
            Separator::Mmdf => b"\n\x01\x01\x01\x01",
            Separator::Babyl => b"\n\x1f\x0c",
            Separator::EnvelopeHeader => b"\nX-Envelope-From: ",
            Separator::Year => b"\n",
        }
    }

    /// Where the separator begins, if its needle was found right behind these bytes.
    ///
    /// Where saved files were joined, each may bring its byte-order mark, and the one above may
    /// lack its last line end or have it in UTF-16.
    pub fn start(self, above: &[u8]) -> Option<usize> {
        if self != Separator::FromLine {
            Some(above.len() + 1)
        } else if above.ends_with(b"\n") || above.ends_with(b"\0\n\0") {
            Some(above.len())
        } else {
            above.strip_suffix(UTF_8_BOM).map(<[u8]>::len)
        }
    }

    /// Whether the mail so far can end above this kind of separator.
    pub fn may_follow(self, mail: &[u8]) -> bool {
        match self {
            // An export may put its own `From ` line above the one that the mail came with.
            Separator::FromLine => {
                !mail.starts_with(b"From ") || memchr(b'\n', mail) != Some(mail.len() - 1)
            }
            Separator::Mmdf | Separator::Babyl => true,
            Separator::EnvelopeHeader | Separator::Year => {
                mail.ends_with(b"\n\n\n") || mail.ends_with(b"\n\r\n\r\n")
            }
        }
    }

    /// Whether a mail opens here.
    pub fn opens(self, bytes: &[u8]) -> bool {
        let bytes = &bytes[..bytes.len().min(SEPARATOR_BYTES)];
        let Some(end) = memchr(b'\n', bytes) else {
            return false;
        };
        let line = &bytes[..end];
        let below = &bytes[end + 1..];
        match self {
            Separator::FromLine => is_from_line(line, below),
            Separator::Mmdf => line.starts_with(MMDF_MARK) && opens_headers(below),
            Separator::Babyl => {
                line.starts_with(babyl::MARK) && matches!(below, [b'0' | b'1', b',', ..])
            }
            Separator::EnvelopeHeader => {
                line.starts_with(b"X-Envelope-From: ") && starts_with_header(below)
            }
            // With spaces behind it, the number is the length of an `.emlx` file.
            Separator::Year => {
                is_year(line.strip_suffix(b"\r").unwrap_or(line)) && starts_with_mail_header(below)
            }
        }
    }
}

/// Not every writer escapes `From ` in a body, so a header must follow the line. Unless the line
/// has a time and a year, it must be no prose and the header one that mail has. Thunderbird writes:
///
/// ```text
/// From
/// X-Mozilla-Status: 0001
/// ```
fn is_from_line(line: &[u8], below: &[u8]) -> bool {
    let Some(stamp) = line.strip_prefix(b"From ") else {
        return false;
    };
    if words(stamp).any(is_time) && words(stamp).any(is_year) {
        return opens_headers(below) || past_blank_lines(below).is_some();
    }
    is_sender_and_date(stamp) && starts_with_mail_header(past_second_from_line(below))
}

/// Whether the bytes open with a header, perhaps below a second `From ` line.
pub fn opens_headers(bytes: &[u8]) -> bool {
    bytes.starts_with(b">From ") || starts_with_header(past_second_from_line(bytes))
}

/// The mail's headers, where a converter has left blank lines between them and the `From ` line.
/// A body may begin there too, so one header is not enough.
pub fn past_blank_lines(below: &[u8]) -> Option<&[u8]> {
    let headers = trim_start(below);
    let is_block = header_lines(headers).nth(1).is_some();
    (headers.len() < below.len() && starts_with_mail_header(headers) && is_block).then_some(headers)
}

fn past_second_from_line(bytes: &[u8]) -> &[u8] {
    let is_from_line = bytes.starts_with(b"From ") || bytes.starts_with(b">From ");
    match memchr(b'\n', bytes) {
        Some(end) if is_from_line => &bytes[end + 1..],
        _ => bytes,
    }
}

/// A sender and a date in any spelling. The date may be missing, or both.
fn is_sender_and_date(stamp: &[u8]) -> bool {
    let mut words = words(stamp);
    let Some(sender) = words.next() else {
        return true;
    };
    let is_address = sender.contains(&b'@') && !sender.ends_with(b":");
    let is_sender = is_address || NO_SENDER.contains(&sender);
    match words.next_back() {
        None => is_sender,
        Some(last) => is_sender && !last.ends_with(b":") && stamp.windows(5).any(is_clock),
    }
}

fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

fn is_clock(text: &[u8]) -> bool {
    text[2] == b':' && is_time(text)
}

pub fn is_time(word: &[u8]) -> bool {
    word.contains(&b':') && word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b':'))
}

pub fn is_year(word: &[u8]) -> bool {
    word.len() == 4 && word.iter().all(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::Separator;

    #[test]
    fn a_separator_is_no_prose_and_has_a_header_below_it() {
        for (text, expected) in [
            ("From ada Mon Jun  3 09:00:00 2024\nTo: bo\n", true),
            ("From ada Mon Jun  3 09:00 2024\n>From ada\n", true),
            ("From ada Mon Jun  3 09:00 2024\nFrom - \nTo: bo\n", true),
            ("From \r\nX-Mozilla-Status: 0001\r\n", true),
            ("From - \nReceived: by a\n", true),
            ("From MAILER-DAEMON\nDate: today\n", true),
            ("From ada@example.org\nFrom: ada@example.org\n", true),
            ("From ada@example.org 2024-06-03T09:00:00Z\nTo: bo\n", true),
            ("From ada@example.org Mon Jun 3 09:00 24\nTo: bo\n", true),
            ("\x01\x01\x01\x01\nTo: bo\n", true),
            ("X-Envelope-From: ada\nTo: bo\n", true),
            ("2024\nMessage-Id: <1@a>\n", true),
            ("\x1f\x0c\n0, unseen,,\n", true),
            ("From ada Mon Jun  3 09:00 2024\n\nTo: bo\nCc: cy\n", true),
            ("From ada Mon Jun  3 09:00 2024\n\nTo: bo\n\nHi\n", false),
            ("From ada Mon Jun  3 09:00:00 2024\n\n", false),
            ("2024      \nMessage-Id: <1@a>\n", false),
            ("From 2024 on\nNote: lamps\n", false),
            ("From 09:00 on\nNote: lamps\n", false),
            ("From \nhttp://example.org\n", false),
            ("From ada@example.org:\nSubject: lamps\n", false),
            ("From ada@example.org I got this\nSubject: lamps\n", false),
            ("From Ada\nSubject: lamps\n", false),
            ("2024\nNote: lamps\n", false),
        ] {
            let bytes = text.as_bytes();
            assert_eq!(Separator::of(bytes).opens(bytes), expected, "{text:?}");
        }
    }
}
