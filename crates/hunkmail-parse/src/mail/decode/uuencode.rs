//! Files that uuencode wrote into a mail's text, as was usual before MIME.
//!
//! ```text
//! begin 644 lamp.diff
//! %;&%M<`H`
//! `
//! end
//! ```
//!
//! `uuencode -m` writes base64 between `begin-base64 644 lamp.diff` and `====`.

use std::ops::Range;
use std::sync::LazyLock;

use data_encoding::{BASE64, Encoding, Specification};
use memchr::memmem::Finder;

use crate::charset;

/// What a line's first character, which gives their number, can say.
const MOST_BYTES_IN_LINE: usize = 63;

/// Base64 with the characters from the space on. A backtick stands for the space.
static UUENCODE: LazyLock<Encoding> = LazyLock::new(|| {
    let mut specification = Specification::new();
    specification.symbols.extend(' '..='_');
    specification.translate.from.push('`');
    specification.translate.to.push(' ');
    specification.encoding().expect("a valid alphabet")
});

pub struct EncodedFile {
    /// Where its lines stand in the text.
    pub place: Range<usize>,
    pub name: String,
    pub bytes: Vec<u8>,
    /// A line could not be decoded, or the end is missing. `bytes` are those above it.
    pub is_damaged: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Alphabet {
    Uuencode,
    Base64,
}

/// The files in the text, in order. `at_mask` is what an archive wrote for `@`.
pub fn files(text: &[u8], at_mask: Option<&str>) -> Vec<EncodedFile> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new("begin"));
    let mut files: Vec<EncodedFile> = Vec::new();
    for start in FINDER.find_iter(text) {
        if start == 0 || text[start - 1] == b'\n' {
            files.extend(read_file(text, start, at_mask));
        }
    }
    files
}

fn read_file(text: &[u8], start: usize, at_mask: Option<&str>) -> Option<EncodedFile> {
    let mut lines = text[start..].split_inclusive(|byte| *byte == b'\n');
    let opening = lines.next()?;
    let (alphabet, name) = read_opening(opening)?;
    let mut file = EncodedFile {
        place: start..start + opening.len(),
        name,
        bytes: Vec::new(),
        is_damaged: true,
    };
    for line in lines {
        let digits = line.trim_ascii_end();
        if digits == b"end" || digits == b"====" {
            file.place.end += line.len();
            file.is_damaged = false;
            break;
        }
        let decoded = match alphabet {
            Alphabet::Uuencode => decode_line(digits, at_mask),
            Alphabet::Base64 => BASE64.decode(digits).ok(),
        };
        let Some(bytes) = decoded else {
            break;
        };
        file.bytes.extend(bytes);
        file.place.end += line.len();
    }
    (!file.bytes.is_empty()).then_some(file)
}

/// The alphabet and the file's name in `begin 644 lamp.diff`.
fn read_opening(line: &[u8]) -> Option<(Alphabet, String)> {
    let line = charset::decode(line, None);
    let (word, rest) = line.split_once(' ')?;
    let (mode, name) = rest.split_once(' ')?;
    u32::from_str_radix(mode, 8).ok()?;
    let alphabet = match word {
        "begin" => Alphabet::Uuencode,
        "begin-base64" => Alphabet::Base64,
        _ => return None,
    };
    Some((alphabet, name.trim().into()))
}

fn decode_line(line: &[u8], at_mask: Option<&str>) -> Option<Vec<u8>> {
    let mut line = str::from_utf8(line).ok()?.to_owned();
    // The alphabet has no small letters, so here the mask cannot be the word itself.
    if let Some(mask) = at_mask {
        line = line.replace(mask, "@");
    }
    let Some((&first, digits)) = line.as_bytes().split_first() else {
        return Some(Vec::new());
    };
    let count = match first {
        b'`' => 0,
        _ => usize::from(first.checked_sub(b' ')?),
    };
    let digits_due = count.div_ceil(3) * 4;
    // Some encoders end each line with a check digit.
    if count > MOST_BYTES_IN_LINE || digits.len() > digits_due + 1 {
        return None;
    }
    // Mail programs strip the spaces at a line's end.
    let mut digits = digits.to_vec();
    digits.resize(digits_due, b' ');
    let mut bytes = UUENCODE.decode(&digits).ok()?;
    bytes.truncate(count);
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::files;

    #[test]
    fn a_file_is_decoded_in_each_spelling() {
        for (lines, bytes, is_damaged) in [
            ("begin 644 a b\n%;&%M<`H`\n`\nend\n", &b"lamp\n"[..], false),
            (
                "begin 0644 a b\r\n%;&%M< H\r\n\r\nend\r\n",
                b"lamp\n",
                false,
            ),
            ("begin 644 a b\n%;&%M<`H`X\nend\n", b"lamp\n", false),
            ("begin 644 a b\n#82 at I\nend\n", b"a()", false),
            ("begin-base64 644 a b\nbGFtcAo=\n====\n", b"lamp\n", false),
            ("begin 644 a b\n%;&%M<`H`\n", b"lamp\n", true),
        ] {
            let text = format!("Above\n{lines}below\n");
            let found = files(text.as_bytes(), Some(" at "));
            let [file] = &found[..] else {
                panic!("{lines}")
            };
            assert_eq!(&text[file.place.clone()], lines);
            assert_eq!(file.name, "a b");
            assert_eq!((&file.bytes[..], file.is_damaged), (bytes, is_damaged));
        }
    }

    #[test]
    fn prose_quotations_and_lines_of_a_diff_are_no_files() {
        for text in [
            "begin 100 times\nand then\nend\n",
            "begin with this\n%;&%M<`H`\nend\n",
            "> begin 644 a\n> %;&%M<`H`\n> end\n",
            "+begin 644 a\n+%;&%M<`H`\n+end\n",
        ] {
            assert!(files(text.as_bytes(), None).is_empty(), "{text}");
        }
    }
}
