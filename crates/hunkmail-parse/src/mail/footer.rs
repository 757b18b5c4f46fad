//! Where a mail's own text ends, and what a list or signature added begins.

use crate::text::Line;

const FOOTER_PHRASES: [&str; 6] = [
    " mailing list",
    "To unsubscribe",
    "You received this message because",
    "Mailing list info",
    "sf.net email is sponsored",
    "This automatic notification",
];
const MAX_FOOTER_LINES: usize = 12;

/// The text without the footer that a list appended.
pub fn without_footer(text: &str) -> &str {
    let mut own = text;
    let mut end = text.len();
    let mut below = "";
    for line in text.rsplit('\n').take(MAX_FOOTER_LINES) {
        end = end.saturating_sub(line.len() + 1);
        if opens_footer(line, below) {
            own = &text[..end];
        }
        below = line;
    }
    own.trim_end()
}

fn opens_footer(line: &str, below: &str) -> bool {
    let line = line.trim_end();
    let is_rule = !line.is_empty() && line.bytes().all(|b| b"-_".contains(&b));
    line == "-------------- next part --------------"
        || (is_rule && FOOTER_PHRASES.iter().any(|phrase| below.contains(phrase)))
}

/// The lines above the footer that a list appended.
pub fn above_list_footer<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    let ends = |at: &usize| {
        opens_footer(
            &lines[*at],
            lines.get(at + 1).map_or("", |below| below.text),
        )
    };
    &lines[..(lines.len().saturating_sub(MAX_FOOTER_LINES)..lines.len())
        .find(ends)
        .unwrap_or(lines.len())]
}

/// The lines above the signature and the list's footer.
pub fn above_signature<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    let lines = above_list_footer(lines);
    let is_mark = |at: &usize| lines[*at].trim_end() == "--";
    &lines[..(lines.len().saturating_sub(MAX_FOOTER_LINES)..lines.len())
        .find(is_mark)
        .unwrap_or(lines.len())]
}
