//! A few bytes that stand for a set of lines or words, and still tell how alike two sets are.
//!
//! Each item sets one bit. Of a large set only the items with the lowest hashes do, so that it
//! never fills more than half of the bits, and two large sets still pick the same items.

use hunkmail_parse::{Record, is_trailer};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Shorter words, such as "the" and "is", are in every message.
const MIN_MESSAGE_WORD_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "[u8; BYTES]", into = "[u8; BYTES]")]
#[serde(bound(
    serialize = "[u8; BYTES]: Serialize",
    deserialize = "[u8; BYTES]: Deserialize<'de>"
))]
pub(crate) struct Signature<const BYTES: usize> {
    bytes: [u8; BYTES],
    /// How many bits are set. Counting them anew would be most of a comparison's work.
    size: u16,
}

pub(crate) type WordSignature = Signature<16>;
pub(crate) type LineSignature = Signature<32>;

impl<const BYTES: usize> From<[u8; BYTES]> for Signature<BYTES> {
    fn from(bytes: [u8; BYTES]) -> Self {
        let size = common_bits(&bytes, &bytes) as u16;
        Signature { bytes, size }
    }
}

impl<const BYTES: usize> From<Signature<BYTES>> for [u8; BYTES] {
    fn from(signature: Signature<BYTES>) -> Self {
        signature.bytes
    }
}

impl<const BYTES: usize> Signature<BYTES> {
    const BITS: u32 = 8 * BYTES as u32;

    fn of(mut hashes: Vec<u64>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        let mut bytes = [0; BYTES];
        for hash in hashes.into_iter().take(Self::BITS as usize / 2) {
            let bit = hash as u32 % Self::BITS;
            bytes[bit as usize / 8] |= 1 << (bit % 8);
        }
        bytes.into()
    }

    /// It grows with the set, up to about two fifths of the bits.
    pub fn size(&self) -> u32 {
        self.size.into()
    }

    /// In percent: 100 for equal sets, 67 if a third of each is replaced, 0 if either is empty.
    pub fn similarity(&self, other: &Self) -> u32 {
        let (own, its) = (self.size(), other.size());
        self.percent_beyond_chance(other, (own + its) * Self::BITS / 2)
    }

    /// How many of its items the other set has, in percent.
    pub fn share_in(&self, other: &Self) -> u32 {
        self.percent_beyond_chance(other, self.size() * Self::BITS)
    }

    pub fn without(mut self, other: &Self) -> Self {
        for (own, its) in self.bytes.iter_mut().zip(other.bytes) {
            *own &= !its;
        }
        self.bytes.into()
    }

    /// Unrelated sets have some bits in common too. All counts are scaled by the number of bits.
    fn percent_beyond_chance(&self, other: &Self, most: u32) -> u32 {
        let by_chance = self.size() * other.size();
        let common = common_bits(&self.bytes, &other.bytes) * Self::BITS;
        100 * common.saturating_sub(by_chance) / most.saturating_sub(by_chance).max(1)
    }
}

fn common_bits<const BYTES: usize>(a: &[u8; BYTES], b: &[u8; BYTES]) -> u32 {
    let mut count = 0;
    for (in_a, in_b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        count += (u64::from_le_bytes(*in_a) & u64::from_le_bytes(*in_b)).count_ones();
    }
    count
}

impl WordSignature {
    /// Without the words that mark a version, as in `RFC: turn more slowly v2`.
    pub fn of_title(title: &str) -> WordSignature {
        let mut hashes = Vec::new();
        for word in words(&title.to_lowercase()) {
            let number = word.strip_prefix('v').unwrap_or_default();
            if word != "rfc" && number.parse::<u8>().is_err() {
                hashes.push(xxh3_64(word.as_bytes()));
            }
        }
        Signature::of(hashes)
    }

    /// Without the title and the trailers.
    pub fn of_message(message: &str) -> WordSignature {
        let mut hashes = Vec::new();
        for line in message.lines().skip(1).filter(|line| !is_trailer(line)) {
            for word in words(line).filter(|word| word.len() >= MIN_MESSAGE_WORD_BYTES) {
                hashes.push(xxh3_64(word.as_bytes()));
            }
        }
        Signature::of(hashes)
    }
}

impl LineSignature {
    /// The added and removed lines, less those such as `}`. The file and the indentation do not
    /// count, since a new version may move the code.
    pub fn of_changed_lines(patch: &Record) -> LineSignature {
        let mut hashes = Vec::new();
        for hunk in patch.files.iter().flat_map(|file| &file.hunks) {
            for line in hunk.lines() {
                let text = line.text.trim_ascii();
                if matches!(line.marker, '+' | '-') && text.contains(char::is_alphanumeric) {
                    hashes.push(xxh3_64_with_seed(text.as_bytes(), line.marker.into()));
                }
            }
        }
        Signature::of(hashes)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|letter: char| !letter.is_alphanumeric());
    pieces.filter(|piece| !piece.is_empty())
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn set(items: Range<u64>) -> LineSignature {
        Signature::of(items.map(|item| xxh3_64(&item.to_le_bytes())).collect())
    }

    #[test]
    fn the_estimate_is_near_the_true_share_for_sets_of_any_size() {
        for size in [10, 100, 1000, 10_000] {
            for percent in [0, 30, 70, 100] {
                let shift = size * (100 - percent) / 100;
                let estimate = set(0..size).similarity(&set(shift..shift + size));
                let error = u64::from(estimate).abs_diff(percent);
                assert!(error <= 20, "{estimate} for {percent}% of {size}");
            }
        }
        assert_eq!(set(0..0).similarity(&set(0..0)), 0);
        assert_eq!(set(0..10).share_in(&set(0..100)), 100);
    }

    #[test]
    fn marks_of_a_version_do_not_change_a_title() {
        let marked = WordSignature::of_title("RFC: Turn more slowly v2");
        let plain = WordSignature::of_title("turn more slowly");
        assert_eq!(marked.similarity(&plain), 100);
    }
}
