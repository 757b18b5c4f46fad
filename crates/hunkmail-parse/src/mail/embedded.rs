//! Mails inside a mail's text: digests, inline forwards and pasted `git format-patch` output.

use hunkmail_sources::sniff;

use super::headers::is_patch_separator;
use crate::text::{self, TextLine};

/// How far down a digest's table of contents may begin.
const DIGEST_HEADING_LINES: usize = 40;
/// Mailman's rule between the mails of a digest has exactly this many hyphens.
const DIGEST_RULE_BYTES: usize = 30;
/// How far below its mark an inner mail's `From:` may stand.
const HEADER_LINES: usize = 20;

/// A mail's body, cut above each mail inside it.
pub struct SplitBody<'l, 'a> {
    /// The lines above the first inner mail.
    pub own_lines: &'l [TextLine<'a>],
    pub inner_mails: Vec<Vec<u8>>,
    /// There are inner mails, and they were collected by a list and not passed on by a person.
    pub is_digest: bool,
}

pub fn split_body<'l, 'a>(lines: &'l [TextLine<'a>]) -> SplitBody<'l, 'a> {
    let has_table_of_contents = text::first(lines, DIGEST_HEADING_LINES)
        .iter()
        .any(|line| line.starts_with("Today's Topics:"));
    let sections = if has_table_of_contents {
        text::sections(lines, opens_digested_mail)
    } else {
        text::sections(lines, opens_forwarded_mail)
    };
    let inner_lines: usize = sections.iter().map(|section| section.len()).sum();

    let mut inner_mails = Vec::new();
    for mut section in sections {
        // git's `From ` line names the commit. Any other mark is no part of the mail.
        if !is_patch_separator(section[0].raw) {
            section = text::skip_blank(&section[1..]);
        }
        if has_table_of_contents {
            section = above_closing_rule(section);
        }
        inner_mails.push(text::mailed_bytes(section));
    }
    SplitBody {
        own_lines: &lines[..lines.len() - inner_lines],
        is_digest: has_table_of_contents && !inner_mails.is_empty(),
        inner_mails,
    }
}

/// Mailman 2.1 opens each mail with a rule, and Mailman 2.0 with `--__--__--`:
///
/// ```text
/// ------------------------------
///
/// Message: 2
/// From: Ada <ada@example.org>
/// ```
fn opens_digested_mail(lines: &[TextLine]) -> bool {
    let is_mark = lines[0].is_rule('-', DIGEST_RULE_BYTES) || lines[0].starts_with("--__--__--");
    is_mark && has_headers(&lines[1..])
}

fn opens_forwarded_mail(lines: &[TextLine]) -> bool {
    let is_mark = is_patch_separator(lines[0].raw) || is_forward_mark(&lines[0]);
    is_mark && has_headers(&lines[1..])
}

/// `Begin forwarded message:` or `----- Forwarded message from Ada -----`.
fn is_forward_mark(line: &str) -> bool {
    if !line.starts_with("---") {
        return line.starts_with("Begin forwarded message");
    }
    let words = line.trim_start_matches(['-', ' ']);
    words.starts_with("Forwarded message") || words.starts_with("Forwarded Message")
}

fn has_headers(lines: &[TextLine]) -> bool {
    let (block, _) = text::paragraph(text::first(lines, HEADER_LINES));
    let Some(first) = block.first() else {
        return false;
    };
    sniff::starts_with_header(first.raw) && text::field(block, "From").is_some()
}

/// The digest's own footer follows its last mail, below one more rule.
fn above_closing_rule<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let is_rule =
        |line: &TextLine| line.len() == DIGEST_RULE_BYTES && line.is_rule('-', DIGEST_RULE_BYTES);
    match lines.iter().rposition(is_rule) {
        Some(rule) => &lines[..rule],
        None => lines,
    }
}

/// The mails of an attachment, which may be the whole output of `git format-patch --stdout`.
pub fn split_mailbox(bytes: &[u8]) -> Vec<&[u8]> {
    if !bytes.starts_with(b"From ") {
        return vec![bytes];
    }
    let mut mails = Vec::new();
    let mut start = 0;
    for line_end in memchr::memmem::find_iter(bytes, b"\nFrom ") {
        let next = line_end + 1;
        if sniff::is_mail(&bytes[next..]) {
            mails.push(&bytes[start..next]);
            start = next;
        }
    }
    mails.push(&bytes[start..]);
    mails
}
