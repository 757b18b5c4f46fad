//! The charset in which a browser should read bytes that are passed on unchanged.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// ISO-2022-JP has only bytes below 128, and switches alphabets with this one.
const ESCAPE: u8 = 0x1b;
const MAX_SAMPLED_BYTES: usize = 64 << 10;

/// Mail is often labelled wrongly, so bytes that are UTF-8 count for more than a label.
pub fn of_mail(bytes: &[u8]) -> &'static Encoding {
    let is_utf_8 = str::from_utf8(bytes).is_ok();
    let may_be_shifted = bytes.is_ascii() && bytes.contains(&ESCAPE);
    if is_utf_8 && !may_be_shifted {
        return UTF_8;
    }
    declared(bytes).unwrap_or_else(|| of_text(bytes))
}

pub fn of_text(bytes: &[u8]) -> &'static Encoding {
    let Err(error) = str::from_utf8(bytes) else {
        return UTF_8;
    };
    let start = error.valid_up_to().saturating_sub(MAX_SAMPLED_BYTES / 2);
    let end = bytes.len().min(start + MAX_SAMPLED_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

/// The first label of the mail or one of its parts that can explain bytes that are not UTF-8.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let mail = mailparse::parse_mail(bytes).ok()?;
    for part in mail.parts() {
        let label = &part.ctype.charset;
        // The headers are ASCII, so UTF-16 cannot be meant for the whole mail.
        if !label.eq_ignore_ascii_case("us-ascii")
            && let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes())
            && encoding.output_encoding() != UTF_8
        {
            return Some(encoding);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_decide_and_then_the_label() {
        for (label, body, expected) in [
            ("koi8-r", &b"\xcd\xc1\xd1\xcb"[..], "KOI8-R"),
            ("koi8-r", "fyrtårn".as_bytes(), "UTF-8"),
            ("iso-2022-jp", b"\x1b$BEtBf\x1b(B", "ISO-2022-JP"),
            ("us-ascii", b"\x1b[1m", "UTF-8"),
            ("utf-8", b"et fyrt\xe5rn p\xe5 \xf8ya", "windows-1252"),
            ("utf-16", b"et fyrt\xe5rn p\xe5 \xf8ya", "windows-1252"),
        ] {
            let header = format!("Content-Type: text/plain; charset={label}\n\n");
            let mail = [header.as_bytes(), body].concat();
            assert_eq!(of_mail(&mail).name(), expected, "{label}");
        }
    }
}
