//! Names without their accents, so that `Müller` and `Muller` compare equal.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The text as someone would type it on a keyboard without accents.
pub fn without_accents(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let letters = text.nfd().filter(|c| !is_combining_mark(*c));
    // Composing again restores Hangul, which decomposes into letters and not into marks.
    Cow::Owned(letters.map(without_stroke).nfc().collect())
}

/// Unicode does not take these letters apart.
fn without_stroke(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'Ø' => 'O',
        'ł' => 'l',
        'Ł' => 'L',
        'đ' => 'd',
        'Đ' => 'D',
        'ı' => 'i',
        'ħ' => 'h',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::without_accents;

    #[test]
    fn accents_and_strokes_go_and_other_scripts_stay() {
        for (text, want) in [
            ("José Müller", "Jose Muller"),
            ("Jose\u{301}", "Jose"),
            ("øØłŁđĐıħ", "oOlLdDih"),
            ("Straße", "Straße"),
            ("등대", "등대"),
        ] {
            assert_eq!(without_accents(text), want);
        }
    }
}
