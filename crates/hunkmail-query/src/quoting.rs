//! Quoted values. `\"` and `\\` are the only escapes, so `"\n"` is a backslash and an `n`.

/// The text as a quoted value, which is always literal.
pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', r#"\""#);
    format!("\"{escaped}\"")
}

/// The value inside the quotes that the text begins with, and the text behind them.
pub(crate) fn unquote(text: &str) -> Option<(String, &str)> {
    let mut chars = text.strip_prefix('"')?.chars();
    let mut value = String::new();
    loop {
        match chars.next()? {
            '"' => return Some((value, chars.as_str())),
            '\\' if chars.as_str().starts_with(['"', '\\']) => value.push(chars.next()?),
            other => value.push(other),
        }
    }
}

/// The same for the quotes that phones and word processors put in. They know no escapes.
pub(crate) fn unquote_typographic(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix(['“', '”', '„', '«', '»'])?;
    let (value, after) = inside.split_once(['“', '”', '«', '»', '"'])?;
    (!value.trim().is_empty()).then_some((value, after))
}

/// The same for single quotes around several words. `'a'`, `' '` and `'a 'b` are code.
pub(crate) fn unquote_single(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix(['\'', '‘', '‚'])?;
    for (at, mark) in inside.match_indices(['\'', '’', '‘']) {
        let (value, after) = (&inside[..at], &inside[at + mark.len()..]);
        let is_apostrophe =
            value.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic);
        if !is_apostrophe {
            let is_phrase = value.trim() == value && value.contains(char::is_whitespace);
            return is_phrase.then_some((value, after));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_is_undone() {
        for text in ["", "a b", r#"puts("\n");"#, r"\", r#"\""#, "é\""] {
            assert_eq!(unquote(&(quote(text) + " x")), Some((text.into(), " x")));
        }
    }

    #[test]
    fn other_backslashes_are_text() {
        assert_eq!(unquote(r#""a\n""#), Some((r"a\n".into(), "")));
        assert_eq!(unquote(r#""a\""#), None);
    }
}
