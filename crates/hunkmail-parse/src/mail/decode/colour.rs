//! Takes a terminal's colour codes out of a diff that was saved with them, as by `git diff --color`.

use std::sync::LazyLock;

use regex::bytes::Regex;

const ESCAPE: u8 = 0x1b;

/// The text without the codes, or `None` if it has no coloured diff.
///
/// Codes in a patched file or a pasted log are content. They never stand before a diff's own marks.
pub fn without_codes(bytes: &[u8]) -> Option<Vec<u8>> {
    static COLOURED_HUNK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m-u)^(\x1b\[[0-9;]*m)+(@@+ -[0-9]|diff --git |\*\*\* [0-9])")
            .expect("a valid pattern")
    });

    memchr::memchr(ESCAPE, bytes)?;
    COLOURED_HUNK.is_match(bytes).then(|| strip(bytes))
}

/// Takes the codes out of a text that is known to be coloured.
pub fn strip(bytes: &[u8]) -> Vec<u8> {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\x1b\[[0-9;]*[mK]").expect("a valid pattern"));

    let mut plain = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        if matches!(line[0], b'+' | b'-') {
            plain.extend(line);
        } else {
            plain.extend(&*CODE.replace_all(line, b""));
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::without_codes;

    #[test]
    fn codes_go_only_where_they_colour_a_diff() {
        for (text, expected) in [
            (
                "^[36m@@ -1 +1 @@^[m\n^[32m+^[m^[32ma^[m\n b^[m\n",
                Some("@@ -1 +1 @@\n+a\n b\n"),
            ),
            (
                "^[0m^[1;35m@@ -1 +1 @@^[0;0m\n^[31m-a^[K\n",
                Some("@@ -1 +1 @@\n-a\n"),
            ),
            (
                "^[1mdiff --git a b^[m\n+^[1ma\n",
                Some("diff --git a b\n+^[1ma\n"),
            ),
            ("@@ -1 +1 @@\n+echo ^[31mred\n", None),
            ("^[32m OK ^[m Started\n", None),
        ] {
            let escaped = |text: &str| text.replace('^', "\x1b").into_bytes();
            assert_eq!(
                without_codes(&escaped(text)),
                expected.map(escaped),
                "{text:?}"
            );
        }
    }
}
