//! Undoes transfer encodings and `format=flowed` without changing a patch's bytes.

use std::borrow::Cow;

use mailparse::body::Body;
use mailparse::{ParsedContentType, ParsedMail};

/// The part's content. `damaged` is set if some of it is lost.
pub fn decode<'a>(part: &ParsedMail<'a>, damaged: &mut bool) -> Cow<'a, [u8]> {
    match part.get_body_encoded() {
        Body::QuotedPrintable(body) => quoted_printable(body.get_raw()).into(),
        Body::Base64(body) => body
            .get_decoded()
            .unwrap_or_else(|_| base64_with_footer(body.get_raw(), damaged))
            .into(),
        Body::SevenBit(body) | Body::EightBit(body) => tail(part, body.get_raw()),
        Body::Binary(body) => tail(part, body.get_raw()),
    }
}

/// The body again, borrowed from the mail's bytes and not from the parsed tree.
fn tail<'a>(part: &ParsedMail<'a>, body: &[u8]) -> Cow<'a, [u8]> {
    part.raw_bytes[part.raw_bytes.len().saturating_sub(body.len())..].into()
}

/// mailparse's decoder ends every line with CRLF and drops raw 8-bit bytes and trailing spaces.
fn quoted_printable(mut rest: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(rest.len());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    while let Some(at) = memchr::memchr(b'=', rest) {
        out.extend(&rest[..at]);
        rest = &rest[at + 1..];
        let padding = rest.iter().take_while(|b| b" \t\r".contains(b)).count();
        if let (Some(high), Some(low)) = (rest.first().and_then(digit), rest.get(1).and_then(digit))
        {
            out.push((high * 16 + low) as u8);
            rest = &rest[2..];
        } else if rest.get(padding).is_none_or(|b| *b == b'\n') {
            rest = rest.get(padding + 1..).unwrap_or_default();
        } else {
            out.push(b'=');
        }
    }
    out.extend(rest);
    out
}

/// Some lists append their footer, unencoded, to a base64 body.
fn base64_with_footer(raw: &[u8], damaged: &mut bool) -> Vec<u8> {
    let is_base64 = |line: &&[u8]| {
        line.trim_ascii()
            .iter()
            .all(|b| b.is_ascii_alphanumeric() || b"+/=".contains(b))
    };
    let length: usize = raw
        .split_inclusive(|b| *b == b'\n')
        .take_while(is_base64)
        .map(<[u8]>::len)
        .sum();
    let mut encoded: Vec<u8> = raw[..length]
        .iter()
        .copied()
        .filter(|b| !b.is_ascii_whitespace())
        .collect();
    *damaged |= !encoded.len().is_multiple_of(4);
    encoded.truncate(encoded.len() / 4 * 4);
    let decoded = match Body::new(
        &encoded,
        &ParsedContentType::default(),
        &Some("base64".into()),
    ) {
        Body::Base64(body) => body.get_decoded().ok(),
        _ => None,
    };
    *damaged |= decoded.is_none();
    decoded.map_or(raw.to_vec(), |decoded| [&decoded, &raw[length..]].concat())
}

/// RFC 3676: a leading space is padding, and a trailing one means that the line goes on.
pub fn unflow(bytes: &[u8], delete_space: bool) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    let mut open_depth = None;
    for line in bytes
        .strip_suffix(b"\n")
        .unwrap_or(bytes)
        .split(|b| *b == b'\n')
    {
        let depth = line.iter().take_while(|b| **b == b'>').count();
        let text = line[depth..].strip_prefix(b" ").unwrap_or(&line[depth..]);
        if open_depth != Some(depth) {
            out.extend(open_depth.map(|_| b'\n'));
            out.extend(
                &line[..if depth > 0 {
                    line.len() - text.len()
                } else {
                    0
                }],
            );
        }
        // A lone space is an empty context line far more often than the start of a paragraph.
        let flows = text.ends_with(b" ") && text != b"-- " && text != b" ";
        out.extend(&text[..text.len() - usize::from(flows && delete_space)]);
        open_depth = flows.then_some(depth);
        out.extend((!flows).then_some(b'\n'));
    }
    out
}
