//! Undoes transfer encodings and `format=flowed` without changing a patch's bytes.

use std::borrow::Cow;

use data_encoding::BASE64_MIME_PERMISSIVE;
use mailparse::body::Body;

use super::uuencode;
use crate::mail::entity::Entity;

/// The content of one part.
pub struct Decoded<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// Some of it is lost, or still encoded.
    pub is_damaged: bool,
}

pub fn decode<'a>(part: &Entity<'a>) -> Decoded<'a> {
    let encoding = part.transfer_encoding();
    // No standard names it, so it is `x-uuencode`, `uuencode` or `x-uue`.
    if encoding.as_ref().is_some_and(|name| name.contains("uue"))
        && let Some(file) = uuencode::files(part.body, None).into_iter().next()
    {
        return Decoded {
            bytes: file.bytes.into(),
            is_damaged: file.is_damaged,
        };
    }
    let bytes = match Body::new(part.body, &part.content_type, &encoding) {
        Body::QuotedPrintable(body) => quoted_printable(body.get_raw()).into(),
        Body::Base64(body) => match body.get_decoded() {
            Ok(bytes) => bytes.into(),
            Err(_) => return base64_with_footer(body.get_raw()),
        },
        Body::SevenBit(_) | Body::EightBit(_) | Body::Binary(_) => part.body.into(),
    };
    Decoded {
        bytes,
        is_damaged: false,
    }
}

/// mailparse's decoder ends every line with CRLF and drops raw 8-bit bytes and trailing spaces.
pub fn quoted_printable(mut rest: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(b'=', rest) {
        decoded.extend(&rest[..at]);
        rest = &rest[at + 1..];
        if let Some(byte) = leading_hex_byte(rest) {
            decoded.push(byte);
            rest = &rest[2..];
        } else if let Some(next_line) = after_soft_break(rest) {
            rest = next_line;
        } else {
            // The sender left it unescaped: `if (a == b)`.
            decoded.push(b'=');
        }
    }
    decoded.extend(rest);
    decoded
}

fn leading_hex_byte(bytes: &[u8]) -> Option<u8> {
    let [high, low] = *bytes.first_chunk()?;
    let high = char::from(high).to_digit(16)?;
    let low = char::from(low).to_digit(16)?;
    u8::try_from(high * 16 + low).ok()
}

/// The next line, if this one has only white space left.
fn after_soft_break(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        match rest {
            [b' ' | b'\t' | b'\r', more @ ..] => rest = more,
            [b'\n', next_line @ ..] => return Some(next_line),
            [] => return Some(rest),
            _ => return None,
        }
    }
}

/// Some lists append their footer, unencoded, to a base64 body:
///
/// ```text
/// K2ludCBwZXJpb2QgPSAxMjsK
/// _______________________________________________
/// lamp-dev mailing list
/// ```
fn base64_with_footer(raw: &[u8]) -> Decoded<'static> {
    let lines = raw.split_inclusive(|byte| *byte == b'\n');
    let length = lines
        .take_while(|line| is_base64(line))
        .map(<[u8]>::len)
        .sum();
    let (encoded, footer) = raw.split_at(length);

    let mut digits = encoded.to_vec();
    digits.retain(|byte| !byte.is_ascii_whitespace());
    let (whole_groups, cut_group) = digits.as_chunks::<4>();
    let Ok(mut bytes) = BASE64_MIME_PERMISSIVE.decode(whole_groups.as_flattened()) else {
        return Decoded {
            bytes: raw.to_vec().into(),
            is_damaged: true,
        };
    };
    bytes.extend(footer);
    Decoded {
        bytes: bytes.into(),
        is_damaged: !cut_group.is_empty(),
    }
}

fn is_base64(line: &[u8]) -> bool {
    line.trim_ascii()
        .iter()
        .all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte))
}

/// What becomes of the space that ends a flowed line.
#[derive(Clone, Copy)]
pub enum SoftSpace {
    Keep,
    /// `delsp=yes`
    Delete,
}

/// RFC 3676: a leading space is padding, and a trailing one means that the line goes on.
pub fn unflow(bytes: &[u8], soft_space: SoftSpace) -> Vec<u8> {
    let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    let mut joined = Vec::with_capacity(bytes.len() + 1);
    // How deeply the line above is quoted, if it goes on.
    let mut open_depth = None;
    for line in bytes.split(|byte| *byte == b'\n') {
        let depth = line.iter().take_while(|byte| **byte == b'>').count();
        let text = line[depth..].strip_prefix(b" ").unwrap_or(&line[depth..]);
        if open_depth != Some(depth) {
            if open_depth.is_some() {
                joined.push(b'\n');
            }
            if depth > 0 {
                let quote_marks = &line[..line.len() - text.len()];
                joined.extend(quote_marks);
            }
        }
        joined.extend(text);
        if goes_on(text) {
            if let SoftSpace::Delete = soft_space {
                joined.pop();
            }
            open_depth = Some(depth);
        } else {
            joined.push(b'\n');
            open_depth = None;
        }
    }
    joined
}

/// A lone space is an empty context line far more often than the start of a paragraph.
fn goes_on(text: &[u8]) -> bool {
    text.ends_with(b" ") && text != b"-- " && text != b" "
}

#[cfg(test)]
mod tests {
    use super::{SoftSpace, base64_with_footer, quoted_printable, unflow};

    #[test]
    fn quoted_printable_keeps_what_is_no_escape() {
        for (encoded, expected) in [
            ("a=3Db=c3=A5\n", "a=bå\n"),
            ("a=\nb= \r\nc=", "abc"),
            ("a == z \nå\n", "a == z \nå\n"),
        ] {
            assert_eq!(quoted_printable(encoded.as_bytes()), expected.as_bytes());
        }
    }

    #[test]
    fn base64_is_decoded_up_to_a_footer() {
        for (encoded, expected, is_damaged) in [
            ("bGFt\ncAo=\n-- \nlist\n", "lamp\n-- \nlist\n", false),
            ("bGFt\ncA\n", "lam", true),
            ("b===\n-- \n", "b===\n-- \n", true),
        ] {
            let decoded = base64_with_footer(encoded.as_bytes());
            assert_eq!(decoded.bytes, expected.as_bytes(), "{encoded:?}");
            assert_eq!(decoded.is_damaged, is_damaged, "{encoded:?}");
        }
    }

    #[test]
    fn flowed_lines_are_joined_within_one_depth_of_quoting() {
        for (flowed, expected) in [
            ("a \nb\n", "a b\n"),
            ("> a \n> b \nc\n", "> a b \nc\n"),
            ("  context\n  \n+new\n", " context\n \n+new\n"),
            ("-- \nAda\n", "-- \nAda\n"),
        ] {
            assert_eq!(
                unflow(flowed.as_bytes(), SoftSpace::Keep),
                expected.as_bytes()
            );
        }
        assert_eq!(unflow(b"la \nmp\n", SoftSpace::Delete), b"lamp\n");
    }
}
