//! Keeps text from mail from acting on whatever displays it.

use std::borrow::Cow;

/// Control characters, and those that reorder or break the text around them.
pub(crate) fn is_active(c: char) -> bool {
    match c {
        '\t' => false,
        // Marks of direction.
        '\u{61c}' | '\u{200e}' | '\u{200f}' => true,
        // Line and paragraph separators.
        '\u{2028}' | '\u{2029}' => true,
        // Embeddings, overrides and isolates, which can show code in another order than it runs in.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        // XML forbids these.
        '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    }
}

/// One line of text, with each active character spelt out as `^[` or `<U+202E>`.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) {
            out.push_str(&spelt_out(c));
        } else {
            out.push(c);
        }
    }
    out.into()
}

/// The same for a whole HTML or XML document whose text is already escaped.
pub fn escape_controls_in_markup(document: String) -> String {
    if !document.contains(is_active_in_markup) {
        return document;
    }
    let mut out = String::with_capacity(document.len());
    for c in document.chars() {
        if is_active_in_markup(c) {
            out.push_str(&spelt_out(c).replace('<', "&lt;"));
        } else {
            out.push(c);
        }
    }
    out
}

fn is_active_in_markup(c: char) -> bool {
    c != '\n' && is_active(c)
}

fn spelt_out(c: char) -> String {
    /// In caret notation, a control character and its letter differ in this bit.
    const CARET_BIT: u8 = 0x40;
    if c.is_ascii() {
        format!("^{}", char::from(c as u8 ^ CARET_BIT))
    } else {
        format!("<U+{:04X}>", u32::from(c))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn active_characters_are_spelt_out() {
        for (text, in_line, in_markup) in [
            ("a\té", "a\té", "a\té"),
            ("\x1b[0m\0\x7f", "^[[0m^@^?", "^[[0m^@^?"),
            ("a\r\n", "a^M^J", "a^M\n"),
            (
                "\u{9b}\u{202e}",
                "<U+009B><U+202E>",
                "&lt;U+009B>&lt;U+202E>",
            ),
        ] {
            assert_eq!(escape_controls(text), in_line);
            assert_eq!(escape_controls_in_markup(text.into()), in_markup);
        }
    }
}
