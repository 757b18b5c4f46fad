//! The one rule for which charset some bytes are in.
//!
//! Valid UTF-8 is taken as such, whatever the label: a mailer labels its own words, not the files
//! in a diff. Any other text has one charset, which is its label or else chardetng's guess.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// chardetng is slow, so it sees only so much on either side of the first byte that is not UTF-8.
const GUESS_WITHIN_BYTES: usize = 8 << 10;

/// The name of the charset in which hunkmail reads these bytes, as for a `Content-Type` header.
///
/// ```
/// assert_eq!(hunkmail_parse::charset_of(b"et fyrt\xe5rn p\xe5 \xf8ya"), "windows-1252");
/// ```
pub fn charset_of(bytes: &[u8]) -> &'static str {
    encoding_of(bytes, None).name()
}

/// The charset that a label names. `us-ascii`, which mailparse also reports for no label at all,
/// says nothing about 8-bit bytes.
pub fn of_label(label: &str) -> Option<&'static Encoding> {
    if label.eq_ignore_ascii_case("us-ascii") {
        return None;
    }
    Encoding::for_label_no_replacement(label.as_bytes())
}

pub fn encoding_of(bytes: &[u8], label: Option<&'static Encoding>) -> &'static Encoding {
    let Err(error) = str::from_utf8(bytes) else {
        return UTF_8;
    };
    if let Some(label) = label
        && label != UTF_8
    {
        return label;
    }
    let start = error.valid_up_to().saturating_sub(GUESS_WITHIN_BYTES);
    let end = bytes.len().min(error.valid_up_to() + GUESS_WITHIN_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], false);
    detector.guess(None, Utf8Detection::Deny)
}

/// The one place where bytes become text. UTF-8 is borrowed.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&'static Encoding>) -> Cow<'a, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => {
            encoding_of(bytes, label)
                .decode_without_bom_handling(bytes)
                .0
        }
    }
}

/// Recodes text such as UTF-16, in which not even a line end can be found without decoding.
pub fn to_utf_8(bytes: &[u8], encoding: &'static Encoding) -> Vec<u8> {
    let (text, _encoding, _had_errors) = encoding.decode(bytes);
    text.into_owned().into_bytes()
}

#[cfg(test)]
mod tests {
    use encoding_rs::ISO_8859_2;

    use super::*;

    #[test]
    fn a_label_counts_only_for_text_that_is_not_utf_8() {
        for (bytes, label, expected) in [
            (&b"fyrt\xc3\xa5rn"[..], Some(ISO_8859_2), "fyrtårn"),
            (b"\xb3\xf3d\xbc", Some(ISO_8859_2), "łódź"),
            (b"fyrt\xe5rn p\xe5 \xf8ya", None, "fyrtårn på øya"),
            (b"fyrt\xe5rn p\xe5 \xf8ya", Some(UTF_8), "fyrtårn på øya"),
        ] {
            assert_eq!(decode(bytes, label), expected);
        }
    }

    #[test]
    fn the_guess_is_made_where_the_foreign_text_is() {
        let russian = "На острове снова зажёгся старый маяк.";
        let (encoded, ..) = encoding_rs::WINDOWS_1251.encode(russian);
        let bytes = ["lamp\n".repeat(10_000).as_bytes(), &encoded].concat();
        assert!(decode(&bytes, None).ends_with(russian));
    }
}
