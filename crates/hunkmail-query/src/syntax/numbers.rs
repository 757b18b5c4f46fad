//! Ranges of counts in queries: `5`, `>100`, `<=3` and `10..20`.

use std::ops::RangeInclusive;

pub(super) fn range(text: &str) -> Option<RangeInclusive<i64>> {
    if let Some(ends) = text.split_once("..") {
        return match ends {
            ("", to) => Some(0..=number(to)?),
            (from, "") => Some(number(from)?..=i64::MAX),
            (from, to) => Some(number(from)?..=number(to)?),
        };
    }
    let (operator, digits) = text.split_at(text.find(|c| !matches!(c, '<' | '=' | '>'))?);
    let bound = number(digits)?;
    match operator {
        "" | "=" => Some(bound..=bound),
        ">" => Some(bound + 1..=i64::MAX),
        ">=" => Some(bound..=i64::MAX),
        "<" => Some(0..=bound - 1),
        "<=" => Some(0..=bound),
        _ => None,
    }
}

/// It is read as 32 bits, so that one more or less cannot overflow.
fn number(text: &str) -> Option<i64> {
    text.parse::<u32>().ok().map(i64::from)
}

#[cfg(test)]
mod tests {
    use super::range;

    #[test]
    fn both_ends_are_included() {
        for (text, want) in [
            ("5", 5..=5),
            ("=5", 5..=5),
            (">5", 6..=i64::MAX),
            (">=5", 5..=i64::MAX),
            ("<5", 0..=4),
            ("<=5", 0..=5),
            ("10..20", 10..=20),
            ("10..", 10..=i64::MAX),
            ("..20", 0..=20),
        ] {
            assert_eq!(range(text), Some(want), "{text}");
        }
        assert!(range("<0").unwrap().is_empty());
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "..",
            ">",
            "=>5",
            ">1..2",
            "-1",
            "1.5",
            "1..2..3",
            "4294967296",
        ] {
            assert_eq!(range(text), None, "{text}");
        }
    }
}
