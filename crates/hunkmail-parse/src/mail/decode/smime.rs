//! Takes the content out of an opaque S/MIME signature (RFC 5652). The signature is not checked.
//!
//! The content stands near the top, behind two object identifiers, so the BER is read as a flat
//! run of elements and no tree is built. Mailers that stream cut the content into pieces.

const END_OF_CONTENTS: u8 = 0x00;
const OCTET_STRING: u8 = 0x04;
const OBJECT_IDENTIFIER: u8 = 0x06;
const OCTET_STRING_IN_PIECES: u8 = 0x24;
const SEQUENCE: u8 = 0x30;
const EXPLICIT_CONTENT: u8 = 0xa0;
/// The bit of a tag that says that the element holds others.
const CONSTRUCTED: u8 = 0x20;
/// The bit of a length's first byte that says that the others count the bytes of the length.
const LONG_LENGTH: u8 = 0x80;

/// 1.2.840.113549.1.7.1
const DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01";
/// 1.2.840.113549.1.7.2
const SIGNED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";

/// What was signed. `None` for anything else, such as encrypted data, and if the content is cut.
pub fn signed_content(mut bytes: &[u8]) -> Option<Vec<u8>> {
    let rest = &mut bytes;
    if take_element(rest)?.tag != SEQUENCE || !take_element(rest)?.is_identifier(SIGNED_DATA) {
        return None;
    }
    while !take_element(rest)?.is_identifier(DATA) {}
    if take_element(rest)?.tag != EXPLICIT_CONTENT {
        return None;
    }
    let mut content = Vec::new();
    while let Some(&(OCTET_STRING | OCTET_STRING_IN_PIECES | END_OF_CONTENTS)) = rest.first() {
        content.extend(take_element(rest)?.value);
    }
    let is_followed_by_signers = !rest.is_empty();
    (is_followed_by_signers && !content.is_empty()).then_some(content)
}

struct Element<'a> {
    tag: u8,
    /// Empty if the element holds others, which are the next to be taken.
    value: &'a [u8],
}

impl Element<'_> {
    fn is_identifier(&self, identifier: &[u8]) -> bool {
        self.tag == OBJECT_IDENTIFIER && self.value == identifier
    }
}

fn take_element<'a>(rest: &mut &'a [u8]) -> Option<Element<'a>> {
    let tag = *rest.split_off_first()?;
    let length = take_length(rest)?;
    let value = match tag & CONSTRUCTED {
        0 => rest.split_off(..length)?,
        _ => &[],
    };
    Some(Element { tag, value })
}

fn take_length(rest: &mut &[u8]) -> Option<usize> {
    let first = *rest.split_off_first()?;
    if first & LONG_LENGTH == 0 {
        return Some(first.into());
    }
    let mut length: usize = 0;
    for digit in rest.split_off(..usize::from(first - LONG_LENGTH))? {
        length = length.checked_mul(256)? + usize::from(*digit);
    }
    Some(length)
}

#[cfg(test)]
mod tests {
    use super::{DATA, SIGNED_DATA, signed_content};

    fn signed(content: &[u8]) -> Vec<u8> {
        let version_and_digests = b"\xa0\x80\x30\x80\x02\x01\x01\x31\x00\x30\x80\x06\x09";
        [
            b"\x30\x80\x06\x09",
            SIGNED_DATA,
            version_and_digests,
            DATA,
            content,
        ]
        .concat()
    }

    #[test]
    fn the_content_is_whole_or_absent() {
        let lamp = Some(&b"lamp"[..]);
        for (content, expected) in [
            (&b"\xa0\x06\x04\x04lamp\x31\x00"[..], lamp),
            (b"\xa0\x08\x04\x82\x00\x04lamp\xa0\x00", lamp),
            (
                b"\xa0\x80\x24\x80\x04\x02la\x04\x02mp\0\0\0\0\x31\x00",
                lamp,
            ),
            (b"\xa0\x80\x24\x80\x04\x02la", None),
            (b"\xa0\x06\x04\x04la", None),
            (b"\xa0\x02\x30\x00", None),
            (
                b"\xa0\x80\x04\x89\xff\xff\xff\xff\xff\xff\xff\xff\xff",
                None,
            ),
        ] {
            assert_eq!(
                signed_content(&signed(content)).as_deref(),
                expected,
                "{content:?}"
            );
        }
        assert_eq!(signed_content(b"0 lamps"), None);
    }
}
