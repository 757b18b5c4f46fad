//! Decodes the RFC 2047 words of a header, such as `=?utf-8?q?B=C3=B8?=`.
//!
//! mailparse holds to the standard, which mailers do not: they glue words to each other and to
//! text, leave out base64's padding, and cut a character in two between words.

use data_encoding::BASE64_NOPAD;
use encoding_rs::Encoding;

use super::transfer;
use crate::charset;

/// The standard allows 75, but some mailers write a whole header as one word.
const MAX_WORD_BYTES: usize = 1000;

/// A header's text on one line, with its words decoded.
pub fn decode_words(text: &str) -> String {
    let text = one_line(text);
    if !text.contains("=?") {
        return text;
    }
    let mut decoded = String::new();
    let mut rest = text.as_str();
    while let Some(at) = rest.find("=?") {
        decoded.push_str(&rest[..at]);
        rest = &rest[at..];
        match take_run(&mut rest) {
            Some(run) => decoded.push_str(&run),
            None => {
                decoded.push_str("=?");
                rest = &rest["=?".len()..];
            }
        }
    }
    decoded.push_str(rest);
    one_line(&decoded)
}

fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let mut start = 0;
    for end in memchr::memchr3_iter(b'\n', b'\r', b'\t', text.as_bytes()).chain([text.len()]) {
        let piece = text[start..end].trim();
        if !piece.is_empty() && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(piece);
        start = end + 1;
    }
    line
}

/// Words that follow each other. The spaces between them are no part of the text.
fn take_run(rest: &mut &str) -> Option<String> {
    let mut word = EncodedWord::parse(rest)?;
    let mut run = String::new();
    while let Some(next) = EncodedWord::parse(word.following.trim_start_matches(' ')) {
        if word.goes_on_in(&next) {
            word.bytes.extend(next.bytes);
            word.following = next.following;
        } else {
            run.push_str(&word.text());
            word = next;
        }
    }
    run.push_str(&word.text());
    *rest = word.following;
    Some(run)
}

struct EncodedWord<'a> {
    charset: &'a str,
    bytes: Vec<u8>,
    /// The rest of the header.
    following: &'a str,
}

impl<'a> EncodedWord<'a> {
    fn parse(text: &'a str) -> Option<EncodedWord<'a>> {
        let start = &text[..text.floor_char_boundary(MAX_WORD_BYTES)];
        let (label, rest) = start.strip_prefix("=?")?.split_once('?')?;
        let (method, rest) = rest.split_once('?')?;
        let (payload, after) = rest.split_once("?=")?;
        let following = &text[start.len() - after.len()..];
        let bytes = match method {
            "q" | "Q" => transfer::quoted_printable(payload.replace('_', "=20").as_bytes()),
            "b" | "B" => {
                let digits = payload.replace([' ', '='], "");
                BASE64_NOPAD.decode(digits.as_bytes()).ok()?
            }
            _ => return None,
        };
        Some(EncodedWord {
            // RFC 2231 adds a language: `utf-8*nb`.
            charset: label.split('*').next()?,
            bytes,
            following,
        })
    }

    /// A word of ISO-2022-JP that has shifted back to ASCII is whole. encoding_rs takes a second
    /// shift right behind that for an error.
    fn goes_on_in(&self, next: &EncodedWord) -> bool {
        let has_shifted_back = self.bytes.ends_with(b"\x1b(B") || self.bytes.ends_with(b"\x1b(J");
        self.charset.eq_ignore_ascii_case(next.charset) && !has_shifted_back
    }

    fn text(&self) -> String {
        match Encoding::for_label_no_replacement(self.charset.as_bytes()) {
            Some(encoding) if !encoding.is_ascii_compatible() => {
                encoding.decode(&self.bytes).0.into_owned()
            }
            label => charset::decode(&self.bytes, label).into_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::decode_words;

    #[test]
    fn words_are_decoded_as_mailers_write_them() {
        for (header, expected) in [
            ("a =?utf-8?q?B=C3=B8_c?= d", "a Bø c d"),
            (
                "=?utf-8?q?a?=\n\t=?iso-8859-1?Q?=F8?=  =?utf-8?q?_b?=",
                "aø b",
            ),
            ("=?utf-8?q?a?==?utf-8?q?b?=", "ab"),
            ("[x]=?utf-8?q?=C3=B8?=y", "[x]øy"),
            ("\"=?utf-8?b?QsO4?=\"", "\"Bø\""),
            ("=?utf-8?b?w7g?= =?UTF-8?B?w7g=?=", "øø"),
            ("=?utf-8?q?=C3?= =?UTF-8?b?uA==?=", "ø"),
            ("=?shift_jis?q?=93?= =?shift_jis?q?=94?=", "灯"),
            (
                "=?iso-2022-jp?b?GyRCRXQbKEI=?= =?iso-2022-jp?b?GyRCRXQbKEI=?=",
                "灯灯",
            ),
            ("=?iso-8859-2*pl?q?=B3?=", "ł"),
            ("=?x-unknown?q?=C3=B8?=", "ø"),
            ("=?utf-8?q?is it on??=", "is it on?"),
            ("=?utf-8?q?a=0D=0Ab?=", "a b"),
            (
                "a =? b =?utf-8?b?!?= =?utf-8?q?cut",
                "a =? b =?utf-8?b?!?= =?utf-8?q?cut",
            ),
        ] {
            assert_eq!(decode_words(header), expected, "{header}");
        }
    }
}
