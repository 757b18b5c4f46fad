//! How two names compare. [`super::Identity`] weighs that together with the addresses.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::accents::without_accents;

/// Later words are a firm's or a title's.
const MAX_WORDS: usize = 4;
/// `Li Yang` and `Yang Li` are two people: of two short words, either may be the family name.
const MAX_LETTERS_IN_FIXED_ORDER: usize = 8;
/// What follows one of these is no part of the name: `Bo Berg - Coast Guard`.
const SEPARATORS: [&str; 2] = [" via ", " - "];

/// The words of a name, without case, accents and punctuation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct HashedName {
    /// With the family name last if a comma shows it, and then zeros.
    words: [u32; MAX_WORDS],
    /// The first two letters of each word that is in Latin letters.
    starts: [u16; MAX_WORDS],
    /// At least two words are more than an initial.
    is_full: bool,
    has_fixed_order: bool,
}

impl HashedName {
    pub fn of(written: &str) -> HashedName {
        let mut name = HashedName::default();
        let plain = without_accents(written).to_lowercase();
        let own = own_part(&plain);
        // `ada@example.org` may stand where a name should.
        if own.contains('@') && !own.trim().contains(' ') {
            return name;
        }
        let (family, given) = own.split_once(',').unwrap_or(("", own));
        let pieces = [given, family].map(|part| part.split(is_between_words));
        let mut word = String::new();
        let (mut count, mut long_words, mut letters) = (0, 0, 0);
        for piece in pieces.into_iter().flatten() {
            // `Chen-Yu` is one word.
            word.clear();
            word.extend(piece.chars().filter(|letter| letter.is_alphanumeric()));
            if word.is_empty() || count == MAX_WORDS {
                continue;
            }
            name.words[count] = xxh3_64(word.as_bytes()) as u32 | 1;
            if let Some(start) = word.as_bytes().first_chunk::<2>() {
                long_words += 1;
                if start.iter().all(u8::is_ascii_alphabetic) {
                    name.starts[count] = u16::from_le_bytes(*start);
                }
            }
            letters += word.len();
            count += 1;
        }
        name.is_full = long_words > 1;
        name.has_fixed_order = letters <= MAX_LETTERS_IN_FIXED_ORDER;
        name
    }

    pub fn is_empty(&self) -> bool {
        self.words().is_empty()
    }

    /// Whether they are equal, or one is a full name that the other has with more around it.
    pub fn agrees_with(&self, other: &HashedName) -> bool {
        let is_equal = !self.is_empty() && self.words == other.words;
        is_equal || self.is_within(other) || other.is_within(self)
    }

    fn is_within(&self, longer: &HashedName) -> bool {
        if !self.is_full {
            return false;
        }
        let mut words = self.words().iter();
        if self.has_fixed_order {
            let mut rest = longer.words.iter();
            return words.all(|word| rest.any(|its| its == word));
        }
        words.all(|word| longer.words.contains(word))
    }

    /// Whether they cannot be spellings of each other. That shows only if both are full names in
    /// Latin letters, and no two of their words begin alike: `Jürgen Groß` is `Juergen Gross`.
    pub fn contradicts(&self, other: &HashedName) -> bool {
        self.latin_starts().count() > 1
            && other.latin_starts().count() > 1
            && !self
                .latin_starts()
                .any(|start| other.starts.contains(start))
    }

    /// Whether it is a full name that has a word of the other.
    pub fn is_variant_of(&self, other: &HashedName) -> bool {
        self.is_full && self.words().iter().any(|word| other.words.contains(word))
    }

    /// Names that agree share one: each pair of words in either order, or else the only word.
    pub fn keys(&self) -> impl Iterator<Item = u64> + use<> {
        let words = self.words();
        let mut keys = [0; MAX_WORDS * (MAX_WORDS - 1) / 2];
        if let [only] = words {
            keys[0] = u64::from(*only);
        }
        let mut count = 0;
        for (position, &first) in words.iter().enumerate() {
            for &second in &words[position + 1..] {
                keys[count] = u64::from(first.min(second)) << 32 | u64::from(first.max(second));
                count += 1;
            }
        }
        keys.into_iter().filter(|key| *key != 0)
    }

    fn words(&self) -> &[u32] {
        &self.words[..self.words.partition_point(|word| *word != 0)]
    }

    fn latin_starts(&self) -> impl Iterator<Item = &u16> {
        self.starts.iter().filter(|start| **start != 0)
    }
}

/// `Bo Berg` of `[Coast] Bo Berg (he) via lamp-dev`.
fn own_part(name: &str) -> &str {
    let mut own = name;
    if own.starts_with(['(', '['])
        && let Some((_, after)) = own.split_once([')', ']'])
        && !after.is_empty()
    {
        own = after;
    }
    own = own.split(['(', '[', '|', '/']).next().unwrap_or(own);
    for separator in SEPARATORS {
        own = own.split(separator).next().unwrap_or(own);
    }
    own
}

fn is_between_words(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '.' | '_' | ',')
}
