//! Cuts a mail or MIME part into headers and body, and a multipart's body into its parts.
//!
//! mailparse reads each header, with its parameters. Its own tree is not used, since it builds all
//! parts before any limit can be checked, refuses a whole mail for one stray line in one part, and
//! ends a part at any line that only begins with the boundary. The tests hold both against it.

use hunkmail_sources::sniff::{starts_with_header, starts_with_mail_header};
use mailparse::{MailHeader, MailHeaderMap, ParsedContentDisposition, ParsedContentType};
use memchr::{memchr, memmem};

use super::headers::past_reports;
use crate::budget::{MAX_HEADER_BYTES, MAX_ITEMS};
use crate::error::Error;

/// A mail or one part of it, still encoded.
pub struct Entity<'a> {
    pub headers: Vec<MailHeader<'a>>,
    pub content_type: ParsedContentType,
    pub body: &'a [u8],
}

impl<'a> Entity<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Entity<'a>, Error> {
        let body_start =
            end_of_sound_headers(bytes).unwrap_or_else(|| end_of_broken_headers(bytes));
        let (header_block, body) = bytes.split_at(body_start);
        if header_block.len() > MAX_HEADER_BYTES {
            return Err(Error::Limit {
                limit: MAX_HEADER_BYTES >> 20,
                what: "MiB of headers",
            });
        }
        let headers = parse_headers(header_block);
        let content_type = match headers.get_first_value("Content-Type") {
            Some(value) => mailparse::parse_content_type(&value),
            None => ParsedContentType::default(),
        };
        Ok(Entity {
            headers,
            content_type,
            body,
        })
    }

    pub fn media_type(&self) -> &str {
        &self.content_type.mimetype
    }

    pub fn disposition(&self) -> ParsedContentDisposition {
        match self.headers.get_first_value("Content-Disposition") {
            Some(value) => mailparse::parse_content_disposition(&value),
            None => ParsedContentDisposition::default(),
        }
    }

    pub fn file_name(&self) -> Option<String> {
        let own = self.disposition().params.remove("filename");
        own.or_else(|| self.content_type.params.get("name").cloned())
    }

    /// Whether this is the empty part that Apple Mail leaves in a `.partial.emlx` file.
    pub fn is_kept_apart(&self) -> bool {
        self.body.trim_ascii().is_empty()
            && self
                .headers
                .get_first_header("X-Apple-Content-Length")
                .is_some()
    }

    /// In lower case, and without a comment or parameter behind it.
    pub fn transfer_encoding(&self) -> Option<String> {
        let value = self.headers.get_first_value("Content-Transfer-Encoding")?;
        let name = value.trim().split([' ', ';', '(']).next()?;
        Some(name.trim_matches('"').to_ascii_lowercase())
    }

    /// The bytes of each part. There are none if this is no multipart, or its boundary never occurs.
    pub fn parts(&self) -> Vec<&'a [u8]> {
        match self.content_type.params.get("boundary") {
            Some(boundary) if self.media_type().starts_with("multipart") => {
                split_parts(self.body, boundary.trim_end())
            }
            _ => Vec::new(),
        }
    }
}

/// Below the first empty line, if there are only headers above it.
fn end_of_sound_headers(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        let line = first_line(&bytes[at..]);
        let is_folded = at > 0 && matches!(line, [b' ' | b'\t', ..]);
        at += line.len();
        if matches!(line, b"" | b"\n" | b"\r\n") {
            return Some(at);
        }
        if !is_folded && !starts_with_header(line) {
            return None;
        }
    }
}

/// Stray lines between a mail's headers are skipped. Below the last of them, they are the body of a
/// writer who left out the empty line.
fn end_of_broken_headers(bytes: &[u8]) -> usize {
    let mut at = 0;
    let mut end_of_known_headers = 0;
    let mut is_in_known_header = false;
    let mut stray_lines = 0;
    while at < bytes.len() {
        let line = first_line(&bytes[at..]);
        at += line.len();
        if line == b"\n" || line == b"\r\n" {
            // A single stray line is the badly folded end of a header.
            if stray_lines == 1 && end_of_known_headers > 0 {
                return at;
            }
            break;
        }
        let is_folded = at > line.len() && matches!(line[0], b' ' | b'\t');
        if !is_folded {
            is_in_known_header = starts_with_mail_header(line);
        }
        if is_in_known_header {
            end_of_known_headers = at;
            stray_lines = 0;
        } else if !is_folded && !starts_with_header(line) {
            stray_lines += 1;
        }
    }
    if stray_lines > 0 {
        end_of_known_headers
    } else {
        at
    }
}

/// With its line end.
fn first_line(bytes: &[u8]) -> &[u8] {
    match memchr(b'\n', bytes) {
        Some(end) => &bytes[..=end],
        None => bytes,
    }
}

fn parse_headers(mut block: &[u8]) -> Vec<MailHeader<'_>> {
    let mut headers = Vec::new();
    while !block.is_empty() {
        match mailparse::parse_header(block) {
            Ok((header, length)) => {
                headers.push(header);
                block = &block[length..];
            }
            Err(_) => block = &block[first_line(block).len()..],
        }
        block = past_reports(block);
    }
    headers
}

/// A part that no boundary closes runs to the end.
fn split_parts<'a>(body: &'a [u8], boundary: &str) -> Vec<&'a [u8]> {
    let delimiter = format!("--{boundary}");
    let mut parts = Vec::new();
    let mut part_start = None;
    let later_lines = memmem::find_iter(body, b"\n--").map(|line_end| line_end + 1);
    for line_start in [0].into_iter().chain(later_lines) {
        let line = first_line(&body[line_start..]);
        let is_last = match line
            .strip_prefix(delimiter.as_bytes())
            .map(<[u8]>::trim_ascii)
        {
            Some(b"") => false,
            Some(b"--") => true,
            _ => continue,
        };
        parts.extend(part_start.map(|start| without_line_end(&body[start..line_start])));
        // One part too many is enough for the mail to be refused.
        if is_last || parts.len() > MAX_ITEMS {
            return parts;
        }
        part_start = Some(line_start + line.len());
    }
    parts.extend(part_start.map(|start| &body[start..]));
    parts
}

/// The line end above a boundary belongs to the boundary.
fn without_line_end(part: &[u8]) -> &[u8] {
    let part = part.strip_suffix(b"\n").unwrap_or(part);
    part.strip_suffix(b"\r").unwrap_or(part)
}

#[cfg(test)]
mod tests {
    use super::Entity;

    #[test]
    fn the_body_is_found_without_an_empty_line_above_it() {
        for (text, body) in [
            ("To: bo\nLamp: on\n\nbody", "body"),
            ("To: bo\r\n\r\nbody", "body"),
            ("\nTo: bo\n", "To: bo\n"),
            ("To: bo,\ncy,\ndi\nCc: ed\n\nbody", "body"),
            ("Subject: badly\nfolded\n\nbody", "body"),
            (" stray\nContent-Type: text/plain\n\nbody", "body"),
            (
                "To: bo,\n cy\nAcked-by: cy\n---\ndiff\n\n",
                "Acked-by: cy\n---\ndiff\n\n",
            ),
            ("To: bo\nbody\n", "body\n"),
            (" indented\n\ntext", " indented\n\ntext"),
            ("Index: a\n===\n", "Index: a\n===\n"),
        ] {
            let entity = Entity::parse(text.as_bytes()).unwrap();
            assert_eq!(str::from_utf8(entity.body), Ok(body), "{text:?}");
        }
    }

    /// Once mailparse gets every row right, its tree can take the place of ours.
    #[test]
    fn parts_are_cut_as_mailparse_cuts_them_unless_it_misreads_them() {
        for (body, expected, mailparse_agrees) in [
            (
                "top\n--b\n1\n--b \r\n2\r\n--b--\nend",
                &["1", "2"][..],
                true,
            ),
            ("--b\n--b\ncut", &["", "cut"], true),
            ("--c\n1\n", &[], true),
            (
                "--b\n--b.ALT\n1\n--b.ALT--\n--b--",
                &["--b.ALT\n1\n--b.ALT--"],
                false,
            ),
            (
                "--b\n\n1\n--b\n no headers\n--b--",
                &["\n1", " no headers"],
                false,
            ),
        ] {
            let mail = format!("Content-Type: multipart/mixed; boundary=b\n\n{body}");
            let parts = Entity::parse(mail.as_bytes()).unwrap().parts();
            let expected: Vec<_> = expected.iter().map(|part| part.as_bytes()).collect();
            assert_eq!(parts, expected, "{body:?}");

            let agrees = mailparse::parse_mail(mail.as_bytes())
                .is_ok_and(|tree| tree.subparts.iter().map(|part| part.raw_bytes).eq(parts));
            assert_eq!(agrees, mailparse_agrees, "{body:?}");
        }
    }
}
