//! Counts and lists in words, so that errors, reports and pages all agree on `1 patch` and
//! `2 patches`. It depends on nothing, since messages are written in every layer.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

use std::fmt::Display;

/// `1 patch`, `2 patches`, `3 more replies`. The noun must have a regular plural.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    if number == "1" {
        return format!("1 {noun}");
    }
    if let Some(stem) = noun.strip_suffix('y')
        && !stem.ends_with(['a', 'e', 'o', 'u'])
    {
        return format!("{number} {stem}ies");
    }
    if noun.ends_with(['s', 'x']) || noun.ends_with("ch") || noun.ends_with("sh") {
        return format!("{number} {noun}es");
    }
    format!("{number} {noun}s")
}

/// `1,076,350`. Only the site groups digits, since scripts read the terminal's numbers.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (position, digit) in digits.char_indices() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `a, b and 3 more`, with at most `most` items named.
pub fn first_few(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(most);
    let named: Vec<String> = first.map(|item| item.to_string()).collect();
    match items.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_noun_agrees_with_its_number() {
        for (number, noun, expected) in [
            (0, "line", "0 lines"),
            (1, "patch", "1 patch"),
            (999, "patch", "999 patches"),
            (2, "address", "2 addresses"),
            (2, "more reply", "2 more replies"),
            (2, "day", "2 days"),
            (1_076_350, "record", "1,076,350 records"),
        ] {
            assert_eq!(count(grouped(number), noun), expected);
        }
    }

    #[test]
    fn a_long_list_is_cut() {
        assert_eq!(first_few(1..=2, 2), "1, 2");
        assert_eq!(first_few(1..=5, 2), "1, 2 and 3 more");
    }
}
