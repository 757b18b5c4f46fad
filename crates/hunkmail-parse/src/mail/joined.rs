//! Mails that follow each other with no separator, as `cat *.eml` leaves them. An mbox has them
//! too, where its writer escaped a separator that had no blank line above it.
//!
//! A person who pastes a mail announces it, and seldom keeps all of its headers. So a mail begins
//! at a complete block of headers that nothing introduces, and that is in no MIME part.

use hunkmail_sources::sniff::{starts_with_header, starts_with_mail_header, without_bom};
use memchr::{memchr_iter, memmem};

use super::entity::Entity;
use super::headers::{self, is_patch_separator};
use crate::text::starts_with_any_ignoring_case;

const BASIC_HEADERS: [&str; 3] = ["from:", "date:", "subject:"];
const SIGNS_OF_DELIVERY: [&str; 4] = ["from ", "received:", "return-path:", "delivered-to:"];

/// The first mail, and the bytes from the second on, if there is one.
pub fn split_first(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut line_starts = memchr_iter(b'\n', bytes).map(|end| end + 1);
    let body_start =
        line_starts.find(|&at| matches!(bytes[at..], [b'\n', ..] | [b'\r', b'\n', ..]))?;
    let (top, body) = bytes.split_at(body_start);
    // This spares nearly every mail the rest.
    if mentions_id(top) && !mentions_id(body) {
        return None;
    }

    let mut first = HeaderRun::at(0);
    for line in top.split(|byte| *byte == b'\n') {
        first.add(line);
    }
    let content_type = Entity::parse(&top[headers::preamble_length(top)..])
        .ok()?
        .content_type;
    let second = if let Some(boundary) = content_type.params.get("boundary") {
        let closing_line = format!("--{}--", boundary.trim_end());
        let end = memmem::find(body, closing_line.as_bytes())? + closing_line.len();
        end + start_of_mail(&body[end..], Above::Parts, &first)?
    } else if content_type.mimetype.starts_with("message/") {
        return None;
    } else {
        start_of_mail(body, Above::NoWords, &first)?
    };
    let (first, rest) = bytes.split_at(body_start + second);
    Some((first, without_bom(rest)))
}

fn mentions_id(bytes: &[u8]) -> bool {
    let mut words = memmem::find_iter(bytes, b"essage-").map(|at| &bytes[at..]);
    words.any(|word| starts_with_any_ignoring_case(word, &["essage-id:"]))
}

fn start_of_mail(text: &[u8], mut above: Above, first: &HeaderRun) -> Option<usize> {
    let mut block: Option<HeaderRun> = None;
    let mut is_below_diff = false;
    let mut at = 0;
    for whole_line in text.split_inclusive(|byte| *byte == b'\n') {
        let line = without_bom(whole_line);
        if line.trim_ascii().is_empty() {
            if let Some(block) = block.take()
                && block.opens_mail(first, above, is_below_diff)
            {
                return Some(block.start);
            }
        } else if let Some(block) = &mut block
            && (matches!(line, [b' ' | b'\t', ..]) || starts_with_header(line))
        {
            block.add(line);
        } else if starts_with_mail_header(line) || is_mbox_separator(line) {
            block.insert(HeaderRun::at(at)).add(line);
        } else {
            block = None;
            above = Above::of(line.trim_ascii_end());
            is_below_diff |= line.starts_with(b"@@ -");
        }
        at += whole_line.len();
    }
    None
}

/// What stands above a block of headers.
#[derive(Clone, Copy)]
enum Above {
    Text,
    /// The line that closes the last MIME part.
    Parts,
    /// The top of the body or a bare rule, below which a patch or a digest has its headers.
    NoWords,
    /// `This is what I got:`, `---- Original Message ----`, scissors, or a digest's `Message: 2`.
    Introduction,
}

impl Above {
    fn of(line: &[u8]) -> Above {
        const MARKS: [&str; 6] = ["---", "===", "___", "8<", ">8", "message: "];
        let is_in_diff = matches!(line, [b'+' | b'-' | b' ', ..]);
        // A signature may end with `-- Ada Lind`.
        let is_framed = line.starts_with(b"--") && line.ends_with(b"--");
        if line.iter().all(|byte| b"-=_ ".contains(byte)) {
            Above::NoWords
        } else if (line.ends_with(b":") && !is_in_diff)
            || is_framed
            || starts_with_any_ignoring_case(line.trim_ascii_start(), &MARKS)
            || is_patch_separator(line)
        {
            Above::Introduction
        } else {
            Above::Text
        }
    }
}

/// Lines that may be the headers of a mail.
#[derive(Default)]
struct HeaderRun {
    start: usize,
    has_basic_header: [bool; BASIC_HEADERS.len()],
    has_id: bool,
    was_delivered: bool,
}

impl HeaderRun {
    fn at(start: usize) -> HeaderRun {
        HeaderRun {
            start,
            ..HeaderRun::default()
        }
    }

    fn add(&mut self, line: &[u8]) {
        for (at, name) in BASIC_HEADERS.into_iter().enumerate() {
            self.has_basic_header[at] |= starts_with_any_ignoring_case(line, &[name]);
        }
        self.has_id |= starts_with_any_ignoring_case(line, &["message-id:"]);
        self.was_delivered |= starts_with_any_ignoring_case(line, &SIGNS_OF_DELIVERY);
    }

    fn opens_mail(&self, first: &HeaderRun, above: Above, is_below_diff: bool) -> bool {
        if self.has_basic_header.contains(&false) {
            return false;
        }
        match above {
            Above::Introduction => false,
            Above::Parts => true,
            Above::NoWords => self.was_delivered,
            Above::Text if self.was_delivered => true,
            // Patches that were never sent have no Message-ID, but each ends with its diff.
            Above::Text if is_below_diff => self.has_id || !first.has_id,
            // The log in a notice may cite the headers of the mail that brought the patch.
            Above::Text => self.has_id && !first.was_delivered,
        }
    }
}

fn is_mbox_separator(line: &[u8]) -> bool {
    let has_year = line.trim_ascii_end().last().is_some_and(u8::is_ascii_digit);
    line.starts_with(b"From ") && has_year && !is_patch_separator(line)
}

#[cfg(test)]
mod tests {
    use super::split_first;

    const UNSENT: &str = "From: a@example.org\nDate: today\nSubject: a\n\nHi\n";
    const PARTS: &str = "To: bo\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nHi\n";

    #[test]
    fn a_mail_begins_at_whole_headers_that_nothing_announces() {
        let sent = format!("Message-Id: <1@a>\n{UNSENT}");
        let delivered = format!("Received: by a\n\tfor b\n{sent}");
        for (first, second, is_split) in [
            (sent.clone(), sent.as_str(), true),
            (format!("{sent}Signed-off-by: Ada\n"), &sent, true),
            (format!("{sent}+if lit:\n"), &sent, true),
            (format!("{sent}-- \n2.45.0\n\n"), &sent, true),
            (format!("{sent}-----\n"), &delivered, true),
            (format!("{sent}-----\n"), &sent, false),
            (format!("{PARTS}--b--\n"), &sent, true),
            (format!("{PARTS}\n"), &delivered, false),
            ("To: bo\n\n".into(), &delivered, true),
            ("To: bo\n\n".into(), &sent, false),
            ("Content-Type: message/rfc822\n\n".into(), &delivered, false),
            (format!("{sent}I got this:\n\n"), &delivered, false),
            (format!("{sent}-- >8 --\n"), &delivered, false),
            (
                format!("{sent}From 1a Mon Sep 17 00:00:00 2001\n"),
                &sent,
                false,
            ),
            (format!("{UNSENT}@@ -0,0 +1 @@\n+a\n"), UNSENT, true),
            (format!("{sent}@@ -0,0 +1 @@\n+a\n"), UNSENT, false),
            (format!("{sent}\t-- Ada Lind\n"), &delivered, true),
            (UNSENT.into(), UNSENT, false),
            (delivered.clone(), &sent, false),
            (format!("{delivered}@@ -0,0 +1 @@\n+a\n"), &sent, true),
        ] {
            let joined = format!("{first}{second}");
            let found = split_first(joined.as_bytes()).map(|(first, _)| first);
            assert_eq!(found, is_split.then_some(first.as_bytes()), "{joined}");
        }
    }
}
