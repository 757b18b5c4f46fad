//! Mails inside a mail's text: digests, inline forwards and pasted `git format-patch` output.

use hunkmail_sources::sniff;

use crate::text::{self, Line};

pub struct InnerMail {
    pub bytes: Vec<u8>,
    pub in_digest: bool,
}

/// The mail's own lines, and the mails below them.
pub fn split_text<'l, 'a>(lines: &'l [Line<'a>]) -> (&'l [Line<'a>], Vec<InnerMail>) {
    let in_digest = text::first(lines, 40)
        .iter()
        .any(|line| line.starts_with("Today's Topics:"));
    let opens = |rest: &[Line]| {
        let marked = match in_digest {
            true => rest[0].is_rule('-', 30) || rest[0].starts_with("--__--__--"),
            false => is_patch_separator(&rest[0]) || is_forward_mark(&rest[0]),
        };
        marked && has_headers(text::skip_blank(text::first(&rest[1..], 20)))
    };
    let sections = text::sections(lines, opens);
    let own = lines.len() - sections.iter().map(|section| section.len()).sum::<usize>();
    let inner = sections.into_iter().map(|section| {
        let section = if is_patch_separator(&section[0]) {
            section
        } else {
            text::skip_blank(&section[1..])
        };
        let end = section
            .iter()
            .rposition(|line| in_digest && line.is_rule('-', 30) && line.len() == 30)
            .unwrap_or(section.len());
        let bytes = section[..end]
            .iter()
            .flat_map(|line| [line.raw, b"\n"])
            .flatten()
            .copied()
            .collect();
        InnerMail { bytes, in_digest }
    });
    (&lines[..own], inner.collect())
}

/// An attachment may be the whole output of `git format-patch --stdout`.
pub fn split_mailbox(bytes: &[u8]) -> Vec<&[u8]> {
    let opens = |at: &usize| bytes.starts_with(b"From ") && sniff::is_mail(&bytes[*at..]);
    let mut starts = vec![0];
    starts.extend(
        memchr::memmem::find_iter(bytes, b"\nFrom ")
            .map(|at| at + 1)
            .filter(opens),
    );
    starts.push(bytes.len());
    starts
        .windows(2)
        .map(|pair| &bytes[pair[0]..pair[1]])
        .collect()
}

fn is_patch_separator(line: &str) -> bool {
    line.trim_start_matches('>').starts_with("From ")
        && line.trim_end().ends_with(" Mon Sep 17 00:00:00 2001")
}

fn is_forward_mark(line: &str) -> bool {
    let words = line.trim_start_matches(['-', ' ']);
    line.starts_with("Begin forwarded message")
        || (line.starts_with("---")
            && (words.starts_with("Forwarded message") || words.starts_with("Forwarded Message")))
}

fn has_headers(lines: &[Line]) -> bool {
    let (block, _) = text::split_before(lines, Line::is_blank);
    block
        .first()
        .is_some_and(|line| sniff::starts_with_header(line.raw))
        && text::field(block, "From").is_some()
}
