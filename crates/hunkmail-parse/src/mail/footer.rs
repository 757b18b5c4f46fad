//! Where a mail's own text ends, and what a list or signature added begins.

use crate::field::trailers::is_trailer;
use crate::text::{self, SIGNATURE_MARK, TextLine};

const FOOTER_PHRASES: [&str; 6] = [
    " mailing list",
    "To unsubscribe",
    "You received this message because",
    "Mailing list info",
    "sf.net email is sponsored",
    "This automatic notification",
];
/// pipermail writes this where it took out an attachment.
const SCRUBBED_PART: &str = "-------------- next part --------------";
const MAX_FOOTER_LINES: usize = 12;

/// The text without the footer that a list appended.
pub fn without_footer(text: &str) -> &str {
    let mut own = text;
    let mut end_of_line_above = text.len();
    let mut below = "";
    for line in text.rsplit('\n').take(MAX_FOOTER_LINES) {
        end_of_line_above = end_of_line_above.saturating_sub(line.len() + 1);
        if opens_footer(line, below) {
            own = &text[..end_of_line_above];
        }
        below = line;
    }
    own.trim_end()
}

/// The lines above the footer that a list appended.
pub fn above_list_footer<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    for at in lines.len().saturating_sub(MAX_FOOTER_LINES)..lines.len() {
        let below = lines.get(at + 1).map_or("", |line| line.text);
        if opens_footer(&lines[at], below) {
            return &lines[..at];
        }
    }
    lines
}

/// The lines above the signature and the list's footer. Archives strip the space of its mark.
pub fn above_signature<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    above_mark(lines, |line| line.trim_end() == "--")
}

/// As [`above_signature`], for lines that may end in a log message, where `--` is the author's.
pub fn above_exact_signature<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    above_mark(lines, |line| line == SIGNATURE_MARK)
}

/// No signature has trailers, so a mark above one is part of the text.
fn above_mark<'l, 'a>(lines: &'l [TextLine<'a>], is_mark: fn(&str) -> bool) -> &'l [TextLine<'a>] {
    let lines = above_list_footer(lines);
    let mut own = lines;
    for (at, line) in lines.iter().enumerate().rev().take(MAX_FOOTER_LINES) {
        if is_mark(line) {
            own = &lines[..at];
        } else if is_trailer(line) && line.value("E-mail").is_none() {
            break;
        }
    }
    own
}

/// The lines below the signature's mark, less the version that git signs its patches with.
pub fn signature<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let below_mark = text::skip(above_list_footer(lines), above_signature(lines).len() + 1);
    match below_mark {
        [first, rest @ ..] if is_version(first) => rest,
        _ => below_mark,
    }
}

/// `2.45.2`, or `2.39.3 (Apple Git-146)`.
pub fn is_version(line: &str) -> bool {
    let mut numbers = line.split('.');
    let is_number = |word: &str| word.parse::<u8>().is_ok();
    numbers.next().is_some_and(is_number) && numbers.next().is_some_and(is_number)
}

/// A footer opens with a rule and a phrase that lists use:
///
/// ```text
/// _______________________________________________
/// lamp-commits mailing list
/// ```
fn opens_footer(line: &str, below: &str) -> bool {
    let line = line.trim_end();
    if line == SCRUBBED_PART {
        return true;
    }
    let is_rule = !line.is_empty() && line.bytes().all(|byte| matches!(byte, b'-' | b'_'));
    is_rule && FOOTER_PHRASES.iter().any(|phrase| below.contains(phrase))
}
