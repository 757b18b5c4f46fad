//! Encodes text for a mail, so that it stays inside its header and `git am` gets its bytes back.

/// An encoded word may have 75 characters, with its 12 of frame and up to 12 for a last letter.
const MAX_WORD_BYTES: usize = 48;
/// A line may have 76 characters, with a last escape and the `=` of its soft break.
const MAX_COLUMN: usize = 72;

/// A name for the `From` header.
pub fn display_name(name: &str) -> String {
    if !is_plain(name) {
        encoded_words(name)
    } else if name.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ') {
        name.into()
    } else {
        format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
    }
}

/// Free text for a header: RFC 2047 words unless it is plain ASCII.
pub fn header_text(text: &str) -> String {
    if is_plain(text) {
        text.into()
    } else {
        encoded_words(text)
    }
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !text.contains("=?")
}

fn encoded_words(text: &str) -> String {
    let mut words = Vec::new();
    let mut word = String::new();
    for c in text.replace(char::is_control, " ").chars() {
        if word.len() > MAX_WORD_BYTES {
            words.push(std::mem::take(&mut word));
        }
        if c.is_ascii_alphanumeric() {
            word.push(c);
        } else {
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                word.push_str(&escape(byte));
            }
        }
    }
    words.push(word);
    format!("=?UTF-8?q?{}?=", words.join("?=\n =?UTF-8?q?"))
}

/// The `quoted_printable` crate will not do: it knows only CRLF as a line end, and leaves a file's
/// own CRLF unencoded.
pub fn quoted_printable(body: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::with_capacity(body.len());
    let mut column = 0;
    for (at, &byte) in body.iter().enumerate() {
        if byte == b'\n' {
            encoded.push(byte);
            column = 0;
            continue;
        }
        if column > MAX_COLUMN {
            encoded.extend(b"=\n");
            column = 0;
        }
        let needs_escape = match byte {
            b' ' | b'\t' => body.get(at + 1) == Some(&b'\n'),
            // A soft break must not leave "From " at the start of a line.
            b'F' => column == 0,
            b'=' => true,
            _ => !byte.is_ascii_graphic(),
        };
        if needs_escape {
            encoded.extend(escape(byte).as_bytes());
            column += 3;
        } else {
            encoded.push(byte);
            column += 1;
        }
    }
    encoded
}

fn escape(byte: u8) -> String {
    format!("={byte:02X}")
}

#[cfg(test)]
mod tests {
    use super::{display_name, quoted_printable};

    #[test]
    fn a_name_is_quoted_or_encoded_only_if_it_must_be() {
        for (name, expected) in [
            ("Ada Lind", "Ada Lind"),
            ("Lind, \"Ada\"", r#""Lind, \"Ada\"""#),
            ("Bø", "=?UTF-8?q?B=C3=B8?="),
            ("a\nb", "=?UTF-8?q?a=20b?="),
            ("=?a", "=?UTF-8?q?=3D=3Fa?="),
        ] {
            assert_eq!(display_name(name), expected);
        }
    }

    #[test]
    fn line_ends_and_a_leading_from_are_protected() {
        assert_eq!(quoted_printable(b"a=b \nc\r\n"), b"a=3Db=20\nc=0D\n");
        let long_line = "x".repeat(73) + "From x\n";
        assert!(quoted_printable(long_line.as_bytes()).ends_with(b"x=\n=46rom x\n"));
    }
}
