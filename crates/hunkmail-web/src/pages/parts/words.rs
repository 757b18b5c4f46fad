//! Numbers and states as a page words them.

use hunkmail_parse::Record;
use hunkmail_view::label;

/// `1,076,350`.
pub fn number(value: impl ToString) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (position, digit) in digits.char_indices() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 patch` or `1,024 patches`.
pub fn count(value: impl ToString, noun: &str) -> String {
    let number = number(value);
    let ending = match number.as_str() {
        "1" => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

pub fn states(record: &Record) -> Vec<&'static str> {
    label::states(record.standing.unwrap_or_default())
}

/// A reply goes by its subject, and so would look like what it answers.
pub fn subject(record: &Record) -> &str {
    record.subject.as_deref().unwrap_or(label::title(record))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_grouped_and_nouns_agree() {
        assert_eq!(count(1, "patch"), "1 patch");
        assert_eq!(count(999, "patch"), "999 patches");
        assert_eq!(count(1_076_350, "record"), "1,076,350 records");
        assert_eq!(count(0, "line"), "0 lines");
    }
}
