//! What a word is. The matcher and the index share these rules, so that they agree.
//!
//! A token is a run of letters and digits, or one Chinese, Japanese or Korean character.
//! A word matches a whole token or a run of its camelCase parts.

use std::ops::Range;
use std::sync::OnceLock;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::terms::bad_value::BadValue;
use crate::terms::pattern::{LetterCase, Pattern};
use crate::terms::text::normal_forms;

/// Tokens with more parts than this are data, such as base 64, and are not split.
const MAX_PARTS: usize = 8;
/// Longer words are not split either, and are indexed by their start alone.
pub const MAX_WORD_CHARS: usize = 48;

/// The one character that stands for all that a case-insensitive regex takes as equal to `c`.
#[inline]
pub fn fold(c: char) -> char {
    /// Latin, Greek and Cyrillic, which are too common to look up each time.
    static COMMON: [OnceLock<char>; 0x530] = [const { OnceLock::new() }; 0x530];
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    match COMMON.get(c as usize) {
        Some(folded) => *folded.get_or_init(|| smallest_case(c)),
        None => smallest_case(c),
    }
}

fn smallest_case(c: char) -> char {
    if stands_alone(c) {
        return c;
    }
    let mut cases = ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
    cases.case_fold_simple();
    match cases.ranges().first() {
        Some(smallest) => smallest.start().to_ascii_lowercase(),
        None => c,
    }
}

/// Scripts that put no spaces between words.
fn stands_alone(c: char) -> bool {
    matches!(
        c,
        '\u{e00}'..='\u{e7f}' // Thai
        | '\u{3040}'..='\u{9fff}' // Kana and Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{f900}'..='\u{faff}' // Han, compatibility forms
        | '\u{ff66}'..='\u{ff9f}' // Half-width katakana
        | '\u{20000}'..='\u{3ffff}' // Rare Han
    )
}

/// Whether the character makes one token with its like on either side.
#[inline]
fn joins(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        c.is_alphanumeric() && !stands_alone(c)
    }
}

/// What a byte is to the cutting of ASCII text.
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
    Tokens { rest: text }
}

struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    /// Nearly all text is ASCII, which needs no decoding.
    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let bytes = self.rest.as_bytes();
        let start = bytes.iter().position(|byte| kind_of(*byte) != Byte::Gap)?;
        let end = match bytes[start..]
            .iter()
            .position(|byte| kind_of(*byte) != Byte::Word)
        {
            Some(length) => start + length,
            None => bytes.len(),
        };
        if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
            return self.next_by_characters();
        }
        Some(self.cut(start..end))
    }
}

impl<'a> Tokens<'a> {
    fn next_by_characters(&mut self) -> Option<&'a str> {
        self.rest = &self.rest[self.rest.find(char::is_alphanumeric)?..];
        let first = self.rest.chars().next()?;
        let length = if joins(first) {
            self.rest.find(|c| !joins(c)).unwrap_or(self.rest.len())
        } else {
            first.len_utf8()
        };
        Some(self.cut(0..length))
    }

    /// Returns this part of the rest, and goes on behind it.
    #[inline]
    fn cut(&mut self, token: Range<usize>) -> &'a str {
        let (through_token, after) = self.rest.split_at(token.end);
        self.rest = after;
        &through_token[token.start..]
    }
}

#[inline]
fn kind_of(byte: u8) -> Byte {
    BYTE_KINDS[usize::from(byte)]
}

/// Where a token's parts begin and end: `parseHTTPHeader` has 0, 5, 9 and 15.
/// It is an array, because indexing makes one for every token with a capital inside.
struct Cuts {
    offsets: [usize; MAX_PARTS + 1],
    count: usize,
}

impl Cuts {
    fn of(token: &str) -> Cuts {
        if token.len() > MAX_WORD_CHARS {
            return Cuts::unsplit(token);
        }
        let mut cuts = Cuts::at_start();
        for at in 1..token.len() {
            if begins_part(token.as_bytes(), at) {
                if cuts.count == MAX_PARTS {
                    return Cuts::unsplit(token);
                }
                cuts.push(at);
            }
        }
        cuts.push(token.len());
        cuts
    }

    fn unsplit(token: &str) -> Cuts {
        let mut cuts = Cuts::at_start();
        cuts.push(token.len());
        cuts
    }

    fn at_start() -> Cuts {
        Cuts {
            offsets: [0; MAX_PARTS + 1],
            count: 1,
        }
    }

    fn push(&mut self, offset: usize) {
        self.offsets[self.count] = offset;
        self.count += 1;
    }

    fn all(&self) -> &[usize] {
        &self.offsets[..self.count]
    }
}

/// A capital begins a part after a small letter, `parse|HTTP`, and before one, `HTTP|Header`.
fn begins_part(token: &[u8], at: usize) -> bool {
    token[at].is_ascii_uppercase()
        && (token[at - 1].is_ascii_lowercase()
            || token.get(at + 1).is_some_and(u8::is_ascii_lowercase))
}

/// Calls `each` with every piece of the token that a word can match.
pub fn for_each_form<'a>(token: &'a str, mut each: impl FnMut(&'a str)) {
    let has_capital_inside = token.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    if !has_capital_inside {
        each(token);
        return;
    }
    let cuts = Cuts::of(token);
    for (index, &start) in cuts.all().iter().enumerate() {
        for &end in &cuts.all()[index + 1..] {
            each(&token[start..end]);
        }
    }
}

/// Appends the form in which a word is indexed.
#[inline]
pub fn push_folded(out: &mut String, word: &str) {
    if word.len() <= MAX_WORD_CHARS && word.is_ascii() {
        for byte in word.bytes() {
            // The mask shows the compiler that the character takes one byte.
            out.push(char::from(byte.to_ascii_lowercase() & 0x7f));
        }
    } else {
        out.extend(word.chars().take(MAX_WORD_CHARS).map(fold));
    }
}

/// Whether a word may begin or end here: at the edge of a token, or between two of its parts.
fn is_boundary(text: &str, at: usize) -> bool {
    let before = joined_bytes(text[..at].chars().rev());
    let after = joined_bytes(text[at..].chars());
    if before == 0 || after == 0 {
        return true;
    }
    let token = &text[at - before..at + after];
    Cuts::of(token).all().contains(&before)
}

/// How far a token goes on. One character past the longest token that is split tells enough.
fn joined_bytes(chars: impl Iterator<Item = char>) -> usize {
    chars
        .take(MAX_WORD_CHARS + 1)
        .take_while(|c| joins(*c))
        .map(char::len_utf8)
        .sum()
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
    /// Whole words, with any space or punctuation between them.
    pub(crate) fn whole(text: &str) -> Result<Phrase, BadValue> {
        let mut sources = Vec::new();
        for form in normal_forms(text) {
            let words: Vec<String> = form.split_whitespace().map(regex::escape).collect();
            sources.push(words.join("[[:space:][:punct:]]+"));
        }
        let Ok(pattern) = Pattern::compile(&sources.join("|"), LetterCase::Ignored) else {
            return Err(BadValue::new("this phrase is too long"));
        };
        Ok(Phrase {
            text: text.into(),
            is_prefix: false,
            pattern,
        })
    }

    /// The same, but the last word may go on.
    pub(crate) fn prefix(text: &str) -> Result<Phrase, BadValue> {
        Ok(Phrase {
            is_prefix: true,
            ..Phrase::whole(text)?
        })
    }

    /// The pattern, without the rule that it begin and end at word boundaries.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.find_at(text, 0).is_some()
    }

    pub(crate) fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        std::iter::successors(self.find_at(text, 0), |last| self.find_at(text, last.end))
    }

    fn find_at(&self, text: &str, mut start: usize) -> Option<Range<usize>> {
        loop {
            let found = self.pattern.find_at(text, start)?;
            if found.is_empty() {
                return None;
            }
            if is_boundary(text, found.start) && (self.is_prefix || is_boundary(text, found.end)) {
                return Some(found);
            }
            // A match at boundaries may overlap this one.
            start = text.ceil_char_boundary(found.start + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(word: &str, text: &str) -> bool {
        let phrase = match word.strip_suffix('*') {
            Some(stem) => Phrase::prefix(stem),
            None => Phrase::whole(word),
        };
        phrase.unwrap().is_in(text)
    }

    #[test]
    fn tokens_are_runs_of_letters_and_digits() {
        for (text, want) in [
            ("lamp->period_ms = 12;", "lamp period ms 12"),
            ("  café—naïve x", "café naïve x"),
            ("x灯台y", "x 灯 台 y"),
            ("— …", ""),
        ] {
            assert_eq!(tokens(text).collect::<Vec<_>>().join(" "), want);
        }
    }

    #[test]
    fn forms_are_runs_of_parts_unless_the_token_is_data() {
        let long = format!("{}Lamp", "x".repeat(45));
        for (token, want) in [
            ("Lamp", "Lamp"),
            ("LAMP", "LAMP"),
            ("toXMLText", "to toXML toXMLText XML XMLText Text"),
            ("aBcDeFgHiJkLmNoPq", "aBcDeFgHiJkLmNoPq"),
            (&long, &long),
        ] {
            let mut forms = Vec::new();
            for_each_form(token, |form| forms.push(form));
            assert_eq!(forms.join(" "), want);
        }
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
    fn a_phrase_may_overlap_a_near_miss() {
        assert!(finds("on on", "moon on on"));
        assert!(!finds("on on", "moon on"));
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
