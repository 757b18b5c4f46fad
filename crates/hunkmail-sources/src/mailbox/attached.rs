//! Tells the `From ` line of an attached or pasted patch or mail from the separator of the next mail, in a
//! mailbox whose writer did not escape it.
//!
//! ```text
//! --cut
//! Content-Type: text/x-patch
//!
//! From 3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c Mon Sep 17 00:00:00 2001
//! ```

use memchr::{memchr, memmem};

use super::separator::SEPARATOR_BYTES;
use crate::sniff::{header_lines, starts_with_ignoring_case};

/// The headers of a MIME part fit in this.
const PART_HEADER_BYTES: usize = 1024;

/// What is known of the MIME parts of one mail, while more of it arrives.
#[derive(Default)]
pub struct OpenParts {
    /// The line that ends the last part, once it was looked for and found.
    closing_line: Option<Vec<u8>>,
    /// How much of the mail is known to be without that line.
    open_bytes: usize,
    /// The mail has no parts, and a patch was pasted into its body.
    has_pasted_patch: bool,
}

impl OpenParts {
    /// Whether the `From ` line that opens `rest` belongs to the mail above it.
    ///
    /// A mail that was cut short never closes its parts, so that alone does not decide.
    pub fn hold(&mut self, mail: &[u8], rest: &[u8]) -> bool {
        if !is_format_patch_line(rest) && !ends_with_part_headers(mail) {
            return false;
        }
        if self.has_pasted_patch {
            return is_unsent_patch(rest);
        }
        if self.closing_line.is_none() {
            self.closing_line = closing_line(mail);
        }
        let Some(closing_line) = &self.closing_line else {
            self.has_pasted_patch = is_unsent_patch(rest) && announces_patch(mail);
            return self.has_pasted_patch;
        };
        let is_closed = memmem::find(&mail[self.open_bytes..], closing_line).is_some();
        self.open_bytes = mail.len();
        !is_closed
    }
}

fn is_format_patch_line(bytes: &[u8]) -> bool {
    let line = &bytes[..memchr(b'\n', bytes).unwrap_or(bytes.len())];
    line.trim_ascii_end()
        .ends_with(b" Mon Sep 17 00:00:00 2001")
}

/// A file from `git format-patch` has no Message-ID, and so was no mail of its own.
fn is_unsent_patch(bytes: &[u8]) -> bool {
    let top = &bytes[..bytes.len().min(SEPARATOR_BYTES)];
    let header_bytes: usize = header_lines(top).map(<[u8]>::len).sum();
    is_format_patch_line(top) && header_bytes < top.len() && header(top, "message-id:").is_none()
}

/// Whether a sent mail has "patch" in its subject, and so far no diff.
fn announces_patch(mail: &[u8]) -> bool {
    let Some(subject) = header(mail, "subject:") else {
        return false;
    };
    !is_format_patch_line(mail)
        && header(mail, "message-id:").is_some()
        && memmem::find(&subject.to_ascii_lowercase(), b"patch").is_some()
        && memmem::find(mail, b"\n@@ -").is_none()
        && memmem::find(mail, b"\ndiff ").is_none()
}

/// The first line of the header.
fn header<'a>(mail: &'a [u8], opening: &str) -> Option<&'a [u8]> {
    header_lines(mail).find(|line| starts_with_ignoring_case(line, opening))
}

pub fn ends_with_part_headers(mail: &[u8]) -> bool {
    let tail = &mail[mail.len().saturating_sub(PART_HEADER_BYTES)..];
    let mut has_header = false;
    for line in tail.trim_ascii_end().rsplit(|byte| *byte == b'\n') {
        if line.starts_with(b"--") {
            return has_header;
        }
        if line.trim_ascii().is_empty() {
            return false;
        }
        has_header |= starts_with_ignoring_case(line, "content-");
    }
    false
}

/// `--cut--`, if the mail's headers have `boundary="cut"` and a part has begun.
fn closing_line(mail: &[u8]) -> Option<Vec<u8>> {
    let boundary = header_lines(mail).find_map(boundary_in)?;
    let delimiter = [b"\n--", boundary].concat();
    memmem::find(mail, &delimiter)?;
    Some([&delimiter[..], b"--"].concat())
}

fn boundary_in(line: &[u8]) -> Option<&[u8]> {
    const PARAMETER: &[u8] = b"boundary=";
    let at = memmem::find(&line.to_ascii_lowercase(), PARAMETER)?;
    let value = line[at + PARAMETER.len()..].trim_ascii();
    match value.strip_prefix(b"\"") {
        Some(quoted) => quoted.split(|byte| *byte == b'"').next(),
        None => value.split(|byte| *byte == b';').next(),
    }
}
