//! Which words differ between a removed line and the added line that replaces it.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

pub type Ranges = Vec<Range<usize>>;

const MAX_LINE_BYTES: usize = 1000;
/// How many added lines to try for each removed one.
const LOOKAHEAD: usize = 6;

/// For a run of removed lines and the added lines below it: the positions of each pair of alike
/// lines, and the parts of each that differ.
pub fn pair_up(removed: &[&str], added: &[&str]) -> Vec<(usize, usize, Ranges, Ranges)> {
    let mut pairs = Vec::new();
    let mut next = 0;
    for (old_at, old) in removed.iter().enumerate() {
        let mut candidates = added.iter().enumerate().skip(next).take(LOOKAHEAD);
        if let Some((new_at, (old, new))) =
            candidates.find_map(|(at, new)| Some((at, differences(old, new)?)))
        {
            pairs.push((old_at, new_at, old, new));
            next = new_at + 1;
        }
    }
    pairs
}

/// `None` if the lines share less than half their text.
fn differences(old: &str, new: &str) -> Option<(Ranges, Ranges)> {
    if old.len().max(new.len()) > MAX_LINE_BYTES {
        return None;
    }
    let (old_words, new_words) = (words(old), words(new));
    let bytes = |words: &[&str], range: Range<usize>| {
        let length = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
        length(&words[..range.start])..length(&words[..range.end])
    };
    let (mut old_ranges, mut new_ranges, mut shared) = (Vec::new(), Vec::new(), 0);
    for step in similar::capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let (tag, in_old, in_new) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            shared += old_words[in_old]
                .iter()
                .map(|word| word.trim().len())
                .sum::<usize>();
        } else {
            old_ranges.push(bytes(&old_words, in_old));
            new_ranges.push(bytes(&new_words, in_new));
        }
    }
    let solid = old_words
        .iter()
        .chain(&new_words)
        .map(|word| word.trim().len())
        .sum::<usize>();
    (4 * shared >= solid).then_some((old_ranges, new_ranges))
}

/// Identifiers whole, and every other character alone.
fn words(line: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let length = if is_word(first) {
            rest.find(|c| !is_word(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}
