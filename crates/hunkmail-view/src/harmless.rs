//! Keeps text from mail from acting on whatever displays it.

use std::borrow::Cow;

/// Control characters, and those that reorder or break the text around them.
pub(crate) fn is_active(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// One line of text, with each active character spelt out as `^[` or `<U+202E>`.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            _ if !is_active(c) => out.push(c),
            '\0'..='\x7f' => out.extend(['^', char::from(c as u8 ^ 0x40)]),
            _ => out.push_str(&format!("<U+{:04X}>", u32::from(c))),
        }
    }
    out.into()
}

/// The same for a whole HTML or XML document whose text is already escaped.
pub fn harmless_markup(document: String) -> String {
    let is_unwanted = |c: char| c != '\n' && is_active(c);
    if !document.contains(is_unwanted) {
        return document;
    }
    let mut out = String::with_capacity(document.len());
    for c in document.chars() {
        if is_unwanted(c) {
            out.push_str(&harmless(&c.to_string()).replace('<', "&lt;"))
        } else {
            out.push(c)
        }
    }
    out
}
