//! Bytes to lines of text. The mailed bytes are kept beside the text, since a patch must
//! apply to a file in whatever encoding that file has.

use std::borrow::Cow;
use std::ops::Deref;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::Error;
use crate::limits::MAX_LINES;

/// One line. It dereferences to its text.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Without LF or CRLF.
    pub text: &'a str,
    /// As mailed, without LF.
    pub raw: &'a [u8],
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str) -> Self {
        Line {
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
        name.eq_ignore_ascii_case(key)
            .then_some(rest)?
            .strip_prefix(':')
            .map(str::trim)
    }

    pub fn after(&self, prefix: &str) -> Option<&'a str> {
        self.text.strip_prefix(prefix)
    }

    /// Whether the line is `mark`, at least `least` times over.
    pub fn is_rule(&self, mark: char, least: usize) -> bool {
        let text = self.text.trim();
        text.len() >= least && text.chars().all(|c| c == mark)
    }

    /// The line without its first `count` bytes, which must be ASCII.
    pub fn skip(&self, count: usize) -> Line<'a> {
        Line {
            text: self.text.get(count..).unwrap_or_default(),
            raw: self.raw.get(count..).unwrap_or_default(),
        }
    }
}

impl Deref for Line<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.text
    }
}

/// The decoded text of one part of a mail.
pub struct Text<'a> {
    bytes: &'a [u8],
    decoded: Cow<'a, str>,
}

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8], label: Option<&'static Encoding>) -> Self {
        Text {
            bytes,
            decoded: decode(bytes, label),
        }
    }

    /// The lines, without empty ones at either end.
    pub fn lines(&self) -> Result<Vec<Line<'_>>, Error> {
        let mut lines = Vec::with_capacity(check_line_count(self.bytes)? + 1);
        let mut raw_lines = self.bytes.split(|b| *b == b'\n');
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', self.decoded.as_bytes()).chain([self.decoded.len()]) {
            let text = &self.decoded[std::mem::replace(&mut start, end + 1)..end];
            let raw = match self.decoded {
                Cow::Borrowed(_) => text.as_bytes(),
                Cow::Owned(_) => raw_lines.next().unwrap_or_default(),
            };
            if !lines.is_empty() || !text.trim().is_empty() {
                lines.push(Line {
                    text: text.strip_suffix('\r').unwrap_or(text),
                    raw,
                });
            }
        }
        lines.truncate(
            lines
                .iter()
                .rposition(|line| !line.is_empty())
                .map_or(0, |last| last + 1),
        );
        Ok(lines)
    }
}

pub fn check_line_count(bytes: &[u8]) -> Result<usize, Error> {
    let count = memchr::memchr_iter(b'\n', bytes).count();
    if count > MAX_LINES {
        Err(Error::Limit {
            limit: MAX_LINES,
            what: "lines in one mail",
        })
    } else {
        Ok(count)
    }
}

/// The one place where bytes become text. A commit mail mixes the log's encoding with each
/// file's, so lines that are UTF-8 stay so; the rest follow the label, or else chardetng.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&'static Encoding>) -> Cow<'a, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let lines = || bytes.split_inclusive(|b| *b == b'\n');
    let encoding = label.filter(|label| *label != UTF_8).unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        for line in lines()
            .filter(|line| str::from_utf8(line).is_err())
            .take(200)
        {
            detector.feed(&line[..line.len().min(1024)], false);
        }
        detector.guess(None, Utf8Detection::Deny)
    });
    let line_text = |line| {
        str::from_utf8(line)
            .map_or_else(|_| encoding.decode_without_bom_handling(line).0, Cow::from)
    };
    lines().map(line_text).collect::<String>().into()
}

/// Turns each CRLF into LF. A file's own carriage return, then doubled, survives.
pub fn strip_carriage_returns(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|b| *b == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => out.extend([text, b"\n"].into_iter().flatten()),
            None => out.extend(line),
        }
    }
    out
}

pub fn first_line_has_crlf(bytes: &[u8]) -> bool {
    memchr::memchr(b'\n', bytes).is_some_and(|end| bytes[..end].ends_with(b"\r"))
}

/// Joins lines into prose, without blank lines at either end.
pub fn join<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines.into_iter().skip_while(|line| line.trim().is_empty()) {
        text.push_str(line.trim_end());
        text.push('\n');
    }
    text.truncate(text.trim_end().len());
    text
}

pub fn prose(lines: &[Line]) -> String {
    join(lines.iter().map(|line| line.text))
}

/// Prose that a tool indented as a whole.
pub fn unindent(lines: &[Line], indent: &str) -> String {
    join(
        lines
            .iter()
            .map(|line| line.after(indent).unwrap_or(line.text)),
    )
}

/// The value of the first `Key: value` line.
pub fn field<'a>(lines: &[Line<'a>], key: &str) -> Option<&'a str> {
    lines.iter().find_map(|line| line.value(key))
}

/// Splits before the first line that `test` picks; with none, the second half is empty.
pub fn split_before<'l, 'a>(
    lines: &'l [Line<'a>],
    test: impl FnMut(&Line<'a>) -> bool,
) -> (&'l [Line<'a>], &'l [Line<'a>]) {
    lines.split_at(lines.iter().position(test).unwrap_or(lines.len()))
}

/// The first paragraph, and the lines after it.
pub fn paragraph<'l, 'a>(lines: &'l [Line<'a>]) -> (&'l [Line<'a>], &'l [Line<'a>]) {
    split_before(skip_blank(lines), Line::is_blank)
}

pub fn skip_blank<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    split_before(lines, |line| !line.is_blank()).1
}

/// A line of spaces stays, since it may be part of a file.
pub fn without_trailing_empty<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    match lines.iter().rposition(|line| !line.is_empty()) {
        Some(last) => &lines[..=last],
        None => &[],
    }
}

pub fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

/// The lines from the `count`th on.
pub fn skip<'l, 'a>(lines: &'l [Line<'a>], count: usize) -> &'l [Line<'a>] {
    lines.get(count..).unwrap_or_default()
}

pub fn first<'l, 'a>(lines: &'l [Line<'a>], count: usize) -> &'l [Line<'a>] {
    &lines[..lines.len().min(count)]
}

/// Cuts the lines into sections, each opened by a line at which `opens` holds for the rest.
pub fn sections<'l, 'a>(
    lines: &'l [Line<'a>],
    opens: impl Fn(&[Line<'a>]) -> bool,
) -> Vec<&'l [Line<'a>]> {
    let mut starts: Vec<_> = (0..lines.len()).filter(|at| opens(&lines[*at..])).collect();
    starts.truncate(crate::limits::MAX_COMMITS + 1);
    starts.push(lines.len());
    starts
        .windows(2)
        .map(|pair| &lines[pair[0]..pair[1]])
        .collect()
}

/// No first line of a mail or diff belongs to a patched file, so a CR there marks a CRLF save.
pub fn unix_lines(bytes: &[u8]) -> Cow<'_, [u8]> {
    let first_header = if bytes.starts_with(b"From ") {
        bytes.splitn(2, |b| *b == b'\n').last().unwrap_or(bytes)
    } else {
        bytes
    };
    if first_line_has_crlf(first_header) {
        strip_carriage_returns(bytes).into()
    } else {
        bytes.into()
    }
}
