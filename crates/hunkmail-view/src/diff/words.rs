//! Which added line replaces which removed line, and which words differ between the two.

use std::ops::Range;

use hunkmail_parse::Line;
use similar::{Algorithm, DiffTag};

use super::limits::PaintLimits;

/// Comparing two lines can take the square of their length.
const MAX_LINE_BYTES: usize = 1000;
/// How many added lines to try for each removed one.
const LOOKAHEAD: usize = 6;

/// How a line differs from the one that it replaces or is replaced by.
#[derive(Clone, Default)]
pub(crate) struct WordChange {
    /// The bytes that differ. A line without a partner has none.
    pub ranges: Vec<Range<usize>>,
    /// For a removed line, the position of the added line that replaces it.
    pub partner: Option<usize>,
}

/// One change for each of a hunk's lines.
pub(crate) fn changes(lines: &[Line], limits: PaintLimits) -> Vec<WordChange> {
    let mut changes = vec![WordChange::default(); lines.len()];
    let mut start = 0;
    for run in lines.chunk_by(continues_run) {
        let positions = start..start + run.len();
        start = positions.end;
        let removed: Vec<usize> = positions
            .clone()
            .filter(|at| lines[*at].marker == '-')
            .collect();
        let added: Vec<usize> = positions.filter(|at| lines[*at].marker == '+').collect();
        pair_up(lines, &removed, &added, limits, &mut changes);
    }
    changes
}

/// A run is some removed lines and the added lines right below them.
fn continues_run(above: &Line, line: &Line) -> bool {
    !matches!(
        (above.marker, line.marker),
        (' ', _) | (_, ' ') | ('+', '-')
    )
}

/// Gives each removed line the next added line that is like it. Pairs never cross.
fn pair_up(
    lines: &[Line],
    removed: &[usize],
    added: &[usize],
    limits: PaintLimits,
    changes: &mut [WordChange],
) {
    let mut unpaired = added;
    for &old in removed {
        if !limits.allows_words() {
            return;
        }
        for (skipped, &new) in unpaired.iter().take(LOOKAHEAD).enumerate() {
            if let Some(found) = differences(lines[old].text, lines[new].text) {
                changes[old] = WordChange {
                    ranges: found.in_old,
                    partner: Some(new),
                };
                changes[new] = WordChange {
                    ranges: found.in_new,
                    partner: None,
                };
                unpaired = &unpaired[skipped + 1..];
                break;
            }
        }
    }
}

#[derive(Default)]
struct WordDifferences {
    in_old: Vec<Range<usize>>,
    in_new: Vec<Range<usize>>,
}

/// `None` if the lines share less than half their text.
fn differences(old: &str, new: &str) -> Option<WordDifferences> {
    if old.len().max(new.len()) > MAX_LINE_BYTES {
        return differing_middles(old, new);
    }
    let old_words = words(old);
    let new_words = words(new);
    let mut differences = WordDifferences::default();
    let mut shared = 0;
    for step in similar::capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        if step.tag() == DiffTag::Equal {
            shared += solid_bytes(&old_words[step.old_range()]);
        } else {
            differences
                .in_old
                .push(byte_range(&old_words, step.old_range()));
            differences
                .in_new
                .push(byte_range(&new_words, step.new_range()));
        }
    }
    let shared_in_both = 2 * shared;
    let all_in_both = solid_bytes(&old_words) + solid_bytes(&new_words);
    if 2 * shared_in_both < all_in_both {
        return None;
    }
    Some(differences)
}

/// Of long lines, all between their common start and their common end counts as changed.
fn differing_middles(old: &str, new: &str) -> Option<WordDifferences> {
    let same_bytes = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(same_bytes).sum();
    let from_the_end = old[start..].chars().rev().zip(new[start..].chars().rev());
    let end: usize = from_the_end.map_while(same_bytes).sum();
    if 4 * (start + end) < old.len() + new.len() {
        return None;
    }
    let mut differences = WordDifferences::default();
    differences.in_old.push(start..old.len() - end);
    differences.in_new.push(start..new.len() - end);
    Some(differences)
}

/// A common indent does not make two lines alike, so white space is not counted.
fn solid_bytes(words: &[&str]) -> usize {
    words.iter().map(|word| word.trim().len()).sum()
}

/// Where some of a line's words stand in the line.
fn byte_range(words: &[&str], some: Range<usize>) -> Range<usize> {
    let start: usize = words[..some.start].iter().map(|word| word.len()).sum();
    let length: usize = words[some].iter().map(|word| word.len()).sum();
    start..start + length
}

/// Identifiers whole, and every other character alone.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let length = if is_in_identifier(first) {
            rest.find(|c| !is_in_identifier(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let (word, after) = rest.split_at(length);
        words.push(word);
        rest = after;
    }
    words
}

fn is_in_identifier(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_identifiers_differ() {
        let found = differences("é = slow_turn(8);", "é = slow_turn(12, x);").unwrap();
        assert_eq!(found.in_old, [Range { start: 15, end: 16 }]);
        assert_eq!(found.in_new, [Range { start: 15, end: 20 }]);
    }

    #[test]
    fn the_change_in_a_long_line_is_found() {
        let long = "é,".repeat(1000);
        let found = differences(&format!("{long}8{long}"), &format!("{long}12{long}")).unwrap();
        assert_eq!(
            (found.in_old[0].clone(), found.in_new[0].clone()),
            (3000..3001, 3000..3002)
        );
        assert!(differences(&long, &"x".repeat(3000)).is_none());
    }

    #[test]
    fn lines_must_share_half_of_what_is_not_white_space() {
        assert!(differences("ab cd", "ab ef").is_some());
        assert!(differences("        ab cd", "        ab efg").is_none());
    }
}
