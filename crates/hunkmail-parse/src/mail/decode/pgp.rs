//! Takes the text out of an inline PGP signature (RFC 4880, section 7), which is not checked.
//!
//! ```text
//! -----BEGIN PGP SIGNED MESSAGE-----
//! Hash: SHA256
//!
//! - -int period = 8;
//! +int period = 12;
//! -----BEGIN PGP SIGNATURE-----
//! ```

use std::sync::LazyLock;

use memchr::memmem::Finder;

const BEGIN_TEXT: &[u8] = b"-----BEGIN PGP SIGNED MESSAGE-----";
const BEGIN_SIGNATURE: &[u8] = b"-----BEGIN PGP SIGNATURE-----";
const END_SIGNATURE: &[u8] = b"-----END PGP SIGNATURE-----";
const ARMOUR_HEADERS: [&[u8]; 4] = [b"Hash:", b"Charset:", b"Comment:", b"NotDashEscaped:"];
/// Below such a line, signed text may be a committed file, which CVS mails without any marks.
const FILE_OPENINGS: [&[u8]; 2] = [b"--- NEW FILE", b"Index: "];

#[derive(Clone, Copy)]
enum ArmourSection {
    Outside,
    ArmourHeaders,
    SignedText,
    Signature,
}

/// The text without its armour and its escaped dashes, or `None` if none of it is signed.
pub fn without_armour(bytes: &[u8]) -> Option<Vec<u8>> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(BEGIN_TEXT));
    FINDER.find(bytes)?;

    let mut text = Vec::with_capacity(bytes.len());
    let mut place = ArmourSection::Outside;
    let mut is_signed = false;
    let mut has_escaped_dashes = true;
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        let trimmed = line.trim_ascii_end();
        match place {
            ArmourSection::Outside if trimmed == BEGIN_TEXT => {
                is_signed = true;
                has_escaped_dashes = true;
                place = ArmourSection::ArmourHeaders;
            }
            ArmourSection::Outside if !is_signed && has_opening(line, &FILE_OPENINGS) => {
                return None;
            }
            ArmourSection::Outside => text.extend(line),
            ArmourSection::ArmourHeaders if has_opening(line, &ARMOUR_HEADERS) => {
                // GnuPG has this option for the sake of patches.
                has_escaped_dashes &= !line.starts_with(b"NotDashEscaped:");
            }
            ArmourSection::ArmourHeaders if trimmed.is_empty() => place = ArmourSection::SignedText,
            ArmourSection::SignedText if trimmed == BEGIN_SIGNATURE => {
                place = ArmourSection::Signature
            }
            ArmourSection::ArmourHeaders | ArmourSection::SignedText => {
                place = ArmourSection::SignedText;
                match line.strip_prefix(b"- ") {
                    Some(unescaped) if has_escaped_dashes => text.extend(unescaped),
                    _ => text.extend(line),
                }
            }
            ArmourSection::Signature if trimmed == END_SIGNATURE => place = ArmourSection::Outside,
            ArmourSection::Signature => {}
        }
    }
    is_signed.then_some(text)
}

fn has_opening(line: &[u8], openings: &[&[u8]]) -> bool {
    openings.iter().any(|opening| line.starts_with(opening))
}

#[cfg(test)]
mod tests {
    use super::without_armour;

    #[test]
    fn only_the_signed_text_is_unescaped() {
        for (text, expected) in [
            ("<Hash: SHA1\n\n- -a\n- - b\n>", Some("-a\n- b\n")),
            ("- a\n<\n- -b\n>- c\n<\n- -d\n>", Some("- a\n-b\n- c\n-d\n")),
            ("<NotDashEscaped: yes\n\n- a\n>", Some("- a\n")),
            ("<Hash: SHA1\n\n- -cut", Some("-cut")),
            ("+<+\n+- -a\n", None),
            ("--- NEW FILE: a.asc ---\n<\n- -a\n>", None),
            ("- a\n", None),
        ] {
            let signature = "-----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n";
            let mailed = text
                .replace('<', "-----BEGIN PGP SIGNED MESSAGE-----\n")
                .replace('>', signature);
            let found = without_armour(mailed.as_bytes());
            assert_eq!(found.as_deref(), expected.map(str::as_bytes), "{text:?}");
        }
    }
}
