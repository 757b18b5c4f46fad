//! Finds quoted-printable that no header declares. Some archivers drop a mail's
//! `Content-Transfer-Encoding` and keep its body as it was sent:
//!
//! ```text
//! @@ -1,2 +1,2 @@
//! =20
//! -int period =3D 8;
//! +int period =3D seconds_for_one_turn(lamp, gear) + seconds_of_darkness(lam=
//! p);
//! ```
//!
//! A patch may just as well be about such text, so the escapes alone prove nothing.

use crate::budget::Budget;
use crate::diff::{self, Style};
use crate::mail::decode::transfer;
use crate::mail::footer;
use crate::record::File;
use crate::text::{DecodedText, TextLine, mailed_bytes};

/// An encoder fills a line to 76 columns before it breaks it, unless an escape would not fit.
const SHORTEST_BROKEN_LINE: usize = 73;

pub enum Escapes {
    NotEncoded,
    /// The diff is as sound with its escapes as without them.
    Unsure,
    Decoded(Vec<u8>),
}

pub fn examine(lines: &[TextLine], budget: &Budget) -> Escapes {
    // A list adds its footer after the encoding.
    let (body, list_footer) = lines.split_at(footer::above_list_footer(lines).len());
    if !has_only_escapes(body) || body.iter().any(names_the_encoding) {
        return Escapes::NotEncoded;
    }
    let mut bytes = transfer::quoted_printable(&mailed_bytes(body));
    bytes.extend(mailed_bytes(list_footer));
    let text = DecodedText::new(&bytes, None);
    let Ok(decoded) = text.lines(budget) else {
        return Escapes::NotEncoded;
    };

    let mailed_files = diff::parse(lines, Style::Plain, budget).files;
    let as_mailed = sound_hunks(&mailed_files);
    let once_decoded = sound_hunks(&diff::parse(&decoded, Style::Plain, budget).files);
    if once_decoded > as_mailed || (once_decoded == as_mailed && shows_an_encoder(body)) {
        Escapes::Decoded(bytes)
    } else if once_decoded > 0 && mailed_files.iter().any(has_escaped_equals_sign) {
        Escapes::Unsure
    } else {
        Escapes::NotEncoded
    }
}

/// Whether there is a `=`, and each opens an escape or ends its line. Most mail fails at its first.
fn has_only_escapes(lines: &[TextLine]) -> bool {
    let is_digit = |byte: &u8| matches!(byte, b'0'..=b'9' | b'A'..=b'F');
    let mut has_escape = false;
    for line in lines {
        for at in memchr::memchr_iter(b'=', line.as_bytes()) {
            match &line.as_bytes()[at + 1..] {
                [] => {}
                [high, low, ..] if is_digit(high) && is_digit(low) => {}
                _ => return false,
            }
            has_escape = true;
        }
    }
    has_escape
}

/// The header of a mail inside the text, whose escapes are its own.
fn names_the_encoding(line: &TextLine) -> bool {
    let line = line.to_ascii_lowercase();
    line.contains("content-transfer-encoding: quoted-printable")
}

/// How many hunks meet their counts with no repair.
fn sound_hunks(files: &[File]) -> usize {
    files
        .iter()
        .filter(|file| !file.incomplete && !file.reconstructed)
        .map(|file| file.hunks.len())
        .sum()
}

fn has_escaped_equals_sign(file: &File) -> bool {
    file.hunks.iter().any(|hunk| hunk.text.contains("=3D"))
}

/// Whether an escape stands where no file's content can: as a rule, a blank line, or a break
/// before a line with no marker.
fn shows_an_encoder(lines: &[TextLine]) -> bool {
    for (at, line) in lines.iter().enumerate() {
        if line.starts_with("=3D=3D=3D") || line.text == "=20" {
            return true;
        }
        if line.len() >= SHORTEST_BROKEN_LINE
            && line.ends_with('=')
            // Base 64 has no spaces, and ends in `=` too.
            && line.contains(' ')
            && let Some(next) = lines.get(at + 1)
            && !next.is_empty()
            && !next.starts_with([' ', '\t', '+', '-', '>', '@', '\\'])
        {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(hunk: &str) -> String {
        let body = format!("--- a/a\n+++ b/a\n{hunk}");
        let lines: Vec<TextLine> = body.lines().map(TextLine::new).collect();
        match examine(&lines, &Budget::new(0).unwrap()) {
            Escapes::NotEncoded => "not encoded".into(),
            Escapes::Unsure => "unsure".into(),
            Escapes::Decoded(bytes) => {
                String::from_utf8(bytes).unwrap()["--- a/a\n+++ b/a\n".len()..].into()
            }
        }
    }

    #[test]
    fn the_counts_say_whether_escapes_are_the_files_own() {
        let cases = [
            ("@@ -1 +1 @@\n-a =3D=\n 1\n+b", "@@ -1 +1 @@\n-a = 1\n+b\n"),
            (
                "@@ -1 +1,2 @@\n=20\n+t=C3=A5rn",
                "@@ -1 +1,2 @@\n \n+tårn\n",
            ),
            (
                "@@ -1 +1 @@\n=2Da\n+b\n___\nlamp mailing list\n?a=41&b=c",
                "@@ -1 +1 @@\n-a\n+b\n___\nlamp mailing list\n?a=41&b=c\n",
            ),
            ("@@ -1 +1 @@\n-a =3D 1\n+a =3D 2", "unsure"),
            ("@@ -1 +1 @@\n-a =3D 1\n+a = 1", "not encoded"),
            ("@@ -1 +1 @@\n-a\n+b\n\nSee -Werror=3Dall", "not encoded"),
            ("@@ -1 +1 @@\n-width=20\n+width=40", "not encoded"),
            ("@@ -0,0 +1,2 @@\n+int a =\n+  1;", "not encoded"),
            (
                "@@ -0,0 +1,2 @@\n+Content-Transfer-Encoding: quoted-printable\n+a=3Db",
                "not encoded",
            ),
        ];
        for (hunk, expected) in cases {
            assert_eq!(verdict(hunk), expected, "{hunk}");
        }
    }
}
