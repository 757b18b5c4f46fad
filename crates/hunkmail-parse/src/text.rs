//! Bytes to lines of text. The mailed bytes are kept beside the text, since a patch must
//! apply to a file in whatever encoding that file has.

use std::borrow::Cow;
use std::ops::Deref;

use encoding_rs::Encoding;

use crate::budget::{Budget, MAX_COMMITS, MAX_LINES};
use crate::charset::decode;
use crate::error::Error;

/// With its space it opens a signature. Without, it may be anything, such as grep's separator.
pub const SIGNATURE_MARK: &str = "-- ";

/// One line. It dereferences to its text.
#[derive(Clone, Copy, Debug)]
pub struct TextLine<'a> {
    /// Without LF or CRLF.
    pub text: &'a str,
    /// As mailed, without LF.
    pub raw: &'a [u8],
}

impl<'a> TextLine<'a> {
    pub fn new(text: &'a str) -> Self {
        TextLine {
            text,
            raw: text.as_bytes(),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    /// The value of `Key: value`, whatever the key's letter case and indent.
    pub fn value(&self, key: &str) -> Option<&'a str> {
        let (name, rest) = self.text.trim_start().split_at_checked(key.len())?;
        if !name.eq_ignore_ascii_case(key) {
            return None;
        }
        Some(rest.strip_prefix(':')?.trim())
    }

    pub fn after(&self, prefix: &str) -> Option<&'a str> {
        self.text.strip_prefix(prefix)
    }

    /// Whether the line is `mark`, at least `least` times over.
    pub fn is_rule(&self, mark: char, least: usize) -> bool {
        let text = self.text.trim();
        text.len() >= least && text.chars().all(|c| c == mark)
    }

    /// The text with the carriage return at its end, if it has one. That is the patched file's own.
    pub fn with_return(&self) -> Cow<'a, str> {
        if self.raw.ends_with(b"\r") {
            [self.text, "\r"].concat().into()
        } else {
            self.text.into()
        }
    }

    /// The line without its first `count` bytes, which must be ASCII.
    pub fn skip(&self, count: usize) -> TextLine<'a> {
        TextLine {
            text: self.text.get(count..).unwrap_or_default(),
            raw: self.raw.get(count..).unwrap_or_default(),
        }
    }
}

impl Deref for TextLine<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.text
    }
}

/// The decoded text of one part of a mail.
pub struct DecodedText<'a> {
    bytes: &'a [u8],
    label: Option<&'static Encoding>,
    decoded: Cow<'a, str>,
}

impl<'a> DecodedText<'a> {
    pub fn new(bytes: &'a [u8], label: Option<&'static Encoding>) -> Self {
        DecodedText {
            bytes,
            label,
            decoded: decode(bytes, label),
        }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn is_utf_8(&self) -> bool {
        matches!(self.decoded, Cow::Borrowed(_))
    }

    /// The same text, with each piece decoded by itself. The pieces begin at these lines' offsets.
    pub fn decoded_in_pieces(self, starts: &[usize]) -> DecodedText<'a> {
        let mut decoded = String::with_capacity(self.decoded.len());
        let mut start = 0;
        for &end in starts.iter().chain([&self.bytes.len()]) {
            decoded.push_str(&decode(&self.bytes[start..end], self.label));
            start = end;
        }
        DecodedText {
            decoded: decoded.into(),
            ..self
        }
    }

    /// The lines, without empty ones at either end.
    pub fn lines(&self, budget: &Budget) -> Result<Vec<TextLine<'_>>, Error> {
        let line_ends = memchr::memchr_iter(b'\n', self.bytes).count();
        Error::if_over(line_ends, MAX_LINES, "lines in one mail")?;
        budget.charge(line_ends * size_of::<TextLine>());
        budget.check()?;
        let mut lines = Vec::with_capacity(line_ends + 1);
        // Decoding keeps every LF, so the mailed lines and the decoded ones stay in step.
        let mut raw_lines = self.bytes.split(|byte| *byte == b'\n');
        let line_ends = memchr::memchr_iter(b'\n', self.decoded.as_bytes());
        let mut start = 0;
        for end in line_ends.chain([self.decoded.len()]) {
            let text = &self.decoded[start..end];
            start = end + 1;
            let raw = match self.decoded {
                Cow::Borrowed(_) => text.as_bytes(),
                Cow::Owned(_) => raw_lines.next().unwrap_or_default(),
            };
            if lines.is_empty() && text.trim().is_empty() {
                continue;
            }
            let text = text.strip_suffix('\r').unwrap_or(text);
            lines.push(TextLine { text, raw });
        }
        while lines.last().is_some_and(|line| line.is_empty()) {
            lines.pop();
        }
        Ok(lines)
    }
}

/// The lines as they were mailed, each with a line end.
pub fn mailed_bytes(lines: &[TextLine]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for line in lines {
        bytes.extend(line.raw);
        bytes.push(b'\n');
    }
    bytes
}

/// Turns each CRLF into LF if the text as a whole was saved with CRLF.
/// A patched file's own carriage return, then doubled, survives.
pub fn unix_lines(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !is_saved_with_crlf(bytes) {
        return bytes.into();
    }
    let mut unix = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        if let Some(text) = line.strip_suffix(b"\r\n") {
            unix.extend(text);
            unix.push(b'\n');
        } else {
            unix.extend(line);
        }
    }
    unix.into()
}

/// No first line of a mail or diff belongs to a patched file, so a CR there marks a CRLF save.
fn is_saved_with_crlf(bytes: &[u8]) -> bool {
    let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
    // A `From ` line is the mailbox's, and may end differently from the mail below it.
    let first = lines.find(|line| !line.starts_with(b"From "));
    first.is_some_and(|line| line.ends_with(b"\r\n"))
}

/// Whether the bytes start with one of the ASCII prefixes.
pub fn starts_with_any_ignoring_case(bytes: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| {
        let start = &bytes[..bytes.len().min(prefix.len())];
        start.eq_ignore_ascii_case(prefix.as_bytes())
    })
}

/// Joins lines into prose, without blank lines at either end. Of the spaces that end a line, only
/// that of a signature's mark stays.
pub fn join<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines.into_iter().skip_while(|line| line.trim().is_empty()) {
        let is_mark = line == SIGNATURE_MARK;
        text.push_str(if is_mark { line } else { line.trim_end() });
        text.push('\n');
    }
    text.truncate(text.trim_end().len());
    text
}

/// The lines as one text, without blank lines at either end.
pub fn prose(lines: &[TextLine]) -> String {
    join(lines.iter().map(|line| line.text))
}

/// Prose that a tool indented as a whole.
pub fn unindent(lines: &[TextLine], indent: &str) -> String {
    let unindented = lines
        .iter()
        .map(|line| line.after(indent).unwrap_or(line.text));
    join(unindented)
}

/// The value of the first `Key: value` line.
pub fn field<'a>(lines: &[TextLine<'a>], key: &str) -> Option<&'a str> {
    lines.iter().find_map(|line| line.value(key))
}

/// Splits before the first line that `test` picks; with none, the second half is empty.
pub fn split_before<'l, 'a>(
    lines: &'l [TextLine<'a>],
    test: impl FnMut(&TextLine<'a>) -> bool,
) -> (&'l [TextLine<'a>], &'l [TextLine<'a>]) {
    lines.split_at(lines.iter().position(test).unwrap_or(lines.len()))
}

/// The first paragraph, and the lines after it.
pub fn paragraph<'l, 'a>(lines: &'l [TextLine<'a>]) -> (&'l [TextLine<'a>], &'l [TextLine<'a>]) {
    split_before(skip_blank(lines), TextLine::is_blank)
}

/// The lines from the first that is not blank.
pub fn skip_blank<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    split_before(lines, |line| !line.is_blank()).1
}

/// A line of spaces stays, since it may be part of a file.
pub fn without_trailing_empty<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    match lines.iter().rposition(|line| !line.is_empty()) {
        Some(last) => &lines[..=last],
        None => &[],
    }
}

pub fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

pub fn is_capitalised(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase)
        && word.len() > 1
        && letters.all(char::is_lowercase)
}

/// The lines from the `count`th on.
pub fn skip<'l, 'a>(lines: &'l [TextLine<'a>], count: usize) -> &'l [TextLine<'a>] {
    lines.get(count..).unwrap_or_default()
}

/// The first `count` lines, or all if there are fewer.
pub fn first<'l, 'a>(lines: &'l [TextLine<'a>], count: usize) -> &'l [TextLine<'a>] {
    &lines[..lines.len().min(count)]
}

/// Cuts the lines into sections, each opened by a line at which `opens` holds for the rest.
///
/// Lines above the first section are left out. There is at most one section more than a mail may
/// have commits, which is enough for the mail to be refused.
pub fn sections<'l, 'a>(
    lines: &'l [TextLine<'a>],
    opens: impl Fn(&[TextLine<'a>]) -> bool,
) -> Vec<&'l [TextLine<'a>]> {
    let starts = (0..lines.len()).filter(|at| opens(&lines[*at..]));
    cut_at(lines, starts.take(MAX_COMMITS + 1).collect())
}

/// As [`sections`], where each is about a file, and so there may be any number.
pub fn file_sections<'l, 'a>(
    lines: &'l [TextLine<'a>],
    opens: impl Fn(&[TextLine<'a>]) -> bool,
) -> Vec<&'l [TextLine<'a>]> {
    cut_at(
        lines,
        (0..lines.len()).filter(|at| opens(&lines[*at..])).collect(),
    )
}

fn cut_at<'l, 'a>(lines: &'l [TextLine<'a>], mut starts: Vec<usize>) -> Vec<&'l [TextLine<'a>]> {
    starts.push(lines.len());
    starts
        .windows(2)
        .map(|pair| &lines[pair[0]..pair[1]])
        .collect()
}

#[cfg(test)]
mod tests {
    use encoding_rs::SHIFT_JIS;

    use super::{Budget, DecodedText, unix_lines};

    #[test]
    fn half_a_character_does_not_swallow_its_line_end() {
        let text = DecodedText::new(b"\na\x93\n\x93\x94\r\n\n", Some(SHIFT_JIS));
        let lines = text.lines(&Budget::new(0).unwrap()).unwrap();
        assert_eq!(lines.len(), 2);
        assert_eq!(lines[1].text, "灯");
        assert_eq!(lines[1].raw, b"\x93\x94\r");
    }

    #[test]
    fn the_first_line_tells_whether_crlf_is_the_line_end() {
        for (saved, expected) in [
            ("a\r\nb\r\r\n", "a\nb\r\n"),
            ("a\nb\r\n", "a\nb\r\n"),
            ("From ada\na\r\n", "From ada\na\n"),
        ] {
            assert_eq!(unix_lines(saved.as_bytes()), expected.as_bytes());
        }
    }
}
