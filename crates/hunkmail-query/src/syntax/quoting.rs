//! Quoted values. `\"` and `\\` are the only escapes, so `"\n"` is a backslash and an `n`.

/// The text as a quoted value, which is always literal.
pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', r#"\""#);
    format!("\"{escaped}\"")
}

/// The value inside the quotes that the text begins with, and the text behind them.
pub(super) fn unquote(text: &str) -> Option<(String, &str)> {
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
