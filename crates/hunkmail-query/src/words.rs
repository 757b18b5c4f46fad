//! What a word is. The matcher and the index share these rules, so that they agree.
//!
//! A token is a run of letters and digits, or one Chinese, Japanese or Korean character.
//! A word matches a whole token or a run of its camelCase parts.

use std::ops::Range;
use std::sync::LazyLock;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::pattern::{Pattern, Refusal};

/// Tokens with more parts or characters than this are data, such as base 64, and are not split.
const MAX_PARTS: usize = 8;
/// Longer words are indexed by their start alone.
pub const MAX_WORD_CHARS: usize = 48;

/// The one character that stands for all that a case-insensitive regex takes as equal to `c`.
#[inline]
pub fn fold(c: char) -> char {
    /// Latin, Greek and Cyrillic, which are too common to look up each time.
    static COMMON: LazyLock<Vec<char>> =
        LazyLock::new(|| ('\0'..'\u{530}').map(smallest_case).collect());
    if c.is_ascii() {
        c.to_ascii_lowercase()
    } else {
        COMMON
            .get(c as usize)
            .copied()
            .unwrap_or_else(|| smallest_case(c))
    }
}

fn smallest_case(c: char) -> char {
    if stands_alone(c) {
        return c;
    }
    let mut cases = ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
    cases.case_fold_simple();
    cases
        .ranges()
        .first()
        .map_or(c, |range| range.start().to_ascii_lowercase())
}

/// Scripts that put no spaces between words: Thai, kana, Han and Hangul.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

#[inline]
fn joins(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        c.is_alphanumeric() && !stands_alone(c)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Gap,
    Word,
    NotAscii,
}

const BYTE_KINDS: [Byte; 256] = {
    let mut kinds = [Byte::NotAscii; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        kinds[byte as usize] = if byte.is_ascii_alphanumeric() {
            Byte::Word
        } else {
            Byte::Gap
        };
        byte += 1;
    }
    kinds
};

/// The tokens of a text.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        // Nearly all text is ASCII, which needs no decoding.
        let bytes = rest.as_bytes();
        let start = bytes
            .iter()
            .position(|byte| BYTE_KINDS[usize::from(*byte)] != Byte::Gap)?;
        let length = bytes[start..]
            .iter()
            .position(|byte| BYTE_KINDS[usize::from(*byte)] != Byte::Word);
        let end = length.map_or(bytes.len(), |length| start + length);
        if bytes.get(end).is_none_or(u8::is_ascii) {
            let (before, after) = rest.split_at(end);
            rest = after;
            return Some(&before[start..]);
        }
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let first = rest.chars().next()?;
        let length = if joins(first) {
            rest.find(|c| !joins(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        Some(token)
    })
}

/// Where a token's parts begin and end: `parseHTTPHeader` has 0, 5, 9 and 15.
struct Cuts {
    offsets: [usize; MAX_PARTS + 1],
    count: usize,
}

impl Cuts {
    fn of(token: &str) -> Cuts {
        let mut cuts = Cuts {
            offsets: [0; MAX_PARTS + 1],
            count: 1,
        };
        let bytes = token.as_bytes();
        for at in (1..bytes.len()).take_while(|_| bytes.len() <= MAX_WORD_CHARS) {
            let ends_acronym = || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase()
                && (bytes[at - 1].is_ascii_lowercase() || ends_acronym())
            {
                if cuts.count == MAX_PARTS {
                    cuts.count = 1;
                    break;
                }
                cuts.offsets[cuts.count] = at;
                cuts.count += 1;
            }
        }
        cuts.offsets[cuts.count] = bytes.len();
        cuts.count += 1;
        cuts
    }

    fn all(&self) -> &[usize] {
        &self.offsets[..self.count]
    }
}

/// Calls `each` with every piece of the token that a word can match.
pub fn for_each_form<'a>(token: &'a str, mut each: impl FnMut(&'a str)) {
    if !token.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) {
        return each(token);
    }
    let cuts = Cuts::of(token);
    for (index, start) in cuts.all().iter().enumerate() {
        cuts.all()[index + 1..]
            .iter()
            .for_each(|end| each(&token[*start..*end]));
    }
}

/// Appends the form in which a word is indexed.
#[inline]
pub fn push_folded(out: &mut String, word: &str) {
    if word.len() <= MAX_WORD_CHARS && word.is_ascii() {
        word.bytes()
            .for_each(|byte| out.push(char::from(byte.to_ascii_lowercase() & 0x7f)));
    } else {
        out.extend(word.chars().take(MAX_WORD_CHARS).map(fold));
    }
}

fn is_boundary(text: &str, at: usize) -> bool {
    // Looking one character past the longest token that is split is enough to know it is longer.
    let joined = |chars: &mut dyn Iterator<Item = char>| {
        chars
            .take(MAX_WORD_CHARS + 1)
            .take_while(|c| joins(*c))
            .map(char::len_utf8)
            .sum::<usize>()
    };
    let (before, after) = (
        joined(&mut text[..at].chars().rev()),
        joined(&mut text[at..].chars()),
    );
    before == 0
        || after == 0
        || Cuts::of(&text[at - before..at + after])
            .all()
            .contains(&before)
}

/// A word, a prefix or a phrase.
#[derive(Debug)]
pub struct Phrase {
    /// As it was typed, without a final `*`.
    pub text: String,
    /// The last word may go on.
    pub is_prefix: bool,
    pattern: Pattern,
}

impl Phrase {
    pub(crate) fn new(text: &str, is_prefix: bool) -> Result<Phrase, Refusal> {
        let source = text
            .split_whitespace()
            .map(regex::escape)
            .collect::<Vec<_>>()
            .join("[[:space:][:punct:]]+");
        let pattern = Pattern::compile(&source, true)
            .map_err(|_| ("this phrase is too long".to_string(), None))?;
        Ok(Phrase {
            text: text.into(),
            is_prefix,
            pattern,
        })
    }

    /// The pattern, without the rule that it begin and end at word boundaries.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    pub(crate) fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut start = 0;
        std::iter::from_fn(move || {
            loop {
                let found = self
                    .pattern
                    .find_at(text, start)
                    .filter(|found| !found.is_empty())?;
                if is_boundary(text, found.start)
                    && (self.is_prefix || is_boundary(text, found.end))
                {
                    start = found.end;
                    return Some(found);
                }
                start = text.ceil_char_boundary(found.start + 1);
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Phrase, fold, joins};

    fn finds(word: &str, text: &str) -> bool {
        Phrase::new(word.trim_end_matches('*'), word.ends_with('*'))
            .unwrap()
            .find_all(text)
            .next()
            .is_some()
    }

    #[test]
    fn identifiers_match_whole_or_by_parts() {
        for word in [
            "lamp",
            "LAMP_PERIOD",
            "period",
            "http",
            "parsehttp",
            "HTTPHeader",
            "hea*",
            "set lamp",
        ] {
            assert!(finds(word, "set_lamp_period(parseHTTPHeader)"), "{word}");
        }
        for word in ["amp", "perio", "ttp", "eriod*", "lamp.period"] {
            assert!(!finds(word, "set_lamp_period(parseHTTPHeader)"), "{word}");
        }
        assert!(finds("灯台", "新しい灯台のコード"));
    }

    #[test]
    fn letters_that_fold_together_tokenize_alike() {
        for c in '\0'..'\u{1f000}' {
            assert_eq!(joins(c), joins(fold(c)), "{c:?}");
        }
        assert_eq!([fold('\u{212a}'), fold('ſ'), fold('ı')], ['k', 's', 'ı']);
        assert_eq!(fold('ς'), fold('Σ'));
    }
}
