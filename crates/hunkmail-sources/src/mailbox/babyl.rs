//! Babyl, the mailbox of Emacs's Rmail. A mail that was shown has its headers twice: as they
//! came, and as they were shown.
//!
//! ```text
//! ^_^L
//! 1, answered,, lamps
//! Received: by example.org
//! From: ada@example.org
//!
//! *** EOOH ***
//! From: ada@example.org
//!
//! The body.
//! ```

use memchr::{memchr, memmem};

use crate::sniff::header_lines;

/// How the file begins.
pub const OPTIONS: &[u8] = b"BABYL OPTIONS:";
/// The line above each mail.
pub const MARK: &[u8] = b"\x1f\x0c";
const END_OF_FILE: &[u8] = b"\x1f";
const END_OF_ORIGINAL_HEADERS: &[u8] = b"\n*** EOOH ***";

/// The mail with the headers that it came with. `None` if it is not from a Babyl file.
pub fn mail_in(entry: &[u8]) -> Option<Vec<u8>> {
    let from_labels = next_line(entry.strip_prefix(MARK)?);
    let last_mail = from_labels.trim_ascii_end().strip_suffix(END_OF_FILE);
    let from_labels = last_mail.unwrap_or(from_labels);

    let Some(end) = memmem::find(from_labels, END_OF_ORIGINAL_HEADERS) else {
        return Some(next_line(from_labels).into());
    };
    let original = next_line(&from_labels[..=end]);
    let shown = next_line(&from_labels[end + 1..]);
    let was_shown = from_labels.starts_with(b"1") && !original.trim_ascii().is_empty();
    if !was_shown {
        return Some(shown.into());
    }
    let original = &original[..header_bytes(original)];
    Some([original, &shown[header_bytes(shown)..]].concat())
}

/// Whether Rmail's own labels, which end at `,,`, have `deleted`.
pub fn is_deleted(entry: &[u8]) -> bool {
    let from_labels = next_line(entry);
    let line = &from_labels[..from_labels.len() - next_line(from_labels).len()];
    let own_labels = &line[..memmem::find(line, b",,").unwrap_or(0)];
    own_labels
        .split(|byte| *byte == b',')
        .any(|label| label.trim_ascii() == b"deleted")
}

fn next_line(bytes: &[u8]) -> &[u8] {
    match memchr(b'\n', bytes) {
        Some(end) => &bytes[end + 1..],
        None => b"",
    }
}

fn header_bytes(mail: &[u8]) -> usize {
    header_lines(mail).map(<[u8]>::len).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mail_has_its_headers_once() {
        for below_mark in [
            "1,,\nTo: bo\nCc: cy\n\n*** EOOH ***\nTo: bo\n\nHello\n",
            "1,,\nTo: bo\nCc: cy\n\n*** EOOH ***\n\nHello\n\x1f",
            "1,,\nTo: bo\nCc: cy\n*** EOOH ***\nTo: bo\n\nHello\n\x1f\n",
            "1,,\n*** EOOH ***\nTo: bo\nCc: cy\n\nHello\n",
            "0, unseen,,\nSummary-line: 3-Jun\n*** EOOH ***\nTo: bo\nCc: cy\n\nHello\n",
        ] {
            let mail = mail_in(format!("\x1f\x0c\n{below_mark}").as_bytes()).unwrap();
            assert_eq!(mail, b"To: bo\nCc: cy\n\nHello\n", "{below_mark:?}");
        }
    }

    #[test]
    fn a_label_of_the_users_does_not_delete() {
        assert!(is_deleted(b"\x1f\x0c\n1, answered, deleted,, lamps,\n"));
        assert!(!is_deleted(b"\x1f\x0c\n1, answered,, deleted,\n"));
    }
}
