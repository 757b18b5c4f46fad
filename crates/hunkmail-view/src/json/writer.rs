//! Writes a value as one line of JSON, which is safe to print on a terminal.

use std::io::{self, Write};

use serde::Serialize;

use crate::escape::is_active;

/// The value on one line, ended by a newline.
pub fn line(value: &impl Serialize) -> Vec<u8> {
    let mut out = Vec::with_capacity(2048);
    // Neither a `Vec` nor these types can fail.
    let _ = write_line(&mut out, value);
    out
}

/// As [`line`], for a value that may be too large to hold as text.
pub fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut *out,
        EscapeActive,
    ))?;
    out.write_all(b"\n")
}

/// JSON demands escapes only below U+0020, but a terminal obeys more characters than those.
struct EscapeActive;

impl serde_json::ser::Formatter for EscapeActive {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if is_below_delete(fragment) {
            return out.write_all(fragment.as_bytes());
        }
        for c in fragment.chars() {
            if is_active(c) {
                write!(out, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(out, "{c}")?;
            }
        }
        Ok(())
    }
}

/// The loop never ends early, so that the compiler can test many bytes at once.
fn is_below_delete(text: &str) -> bool {
    let mut is_below = true;
    for byte in text.bytes() {
        is_below &= byte < b'\x7f';
    }
    is_below
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_a_terminal_obeys_is_escaped() {
        let json = super::line(&["é\x1b\u{9b}\u{202e}", "\x7f"]);
        let want = concat!(r#"["é\u001b\u009b\u202e","\u007f"]"#, "\n");
        assert_eq!(String::from_utf8(json).unwrap(), want);
    }
}
