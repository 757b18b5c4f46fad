//! The value of `--limit`, where 0 stands for all.

use std::num::ParseIntError;
use std::str::FromStr;

#[derive(Clone, Copy)]
pub enum Limit {
    All,
    AtMost(usize),
}

impl Limit {
    /// `None` for all.
    pub fn count(self) -> Option<usize> {
        match self {
            Limit::All => None,
            Limit::AtMost(count) => Some(count),
        }
    }

    /// The first of the items.
    pub fn apply<T>(self, items: &[T]) -> &[T] {
        match self {
            Limit::AtMost(count) if count < items.len() => &items[..count],
            _ => items,
        }
    }
}

impl FromStr for Limit {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Limit, ParseIntError> {
        match text.parse()? {
            0 => Ok(Limit::All),
            count => Ok(Limit::AtMost(count)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_keeps_all() {
        for (text, kept) in [("0", 3), ("1", 1), ("3", 3), ("4", 3)] {
            let limit: Limit = text.parse().unwrap();
            assert_eq!(limit.apply(&['a', 'b', 'c']).len(), kept, "{text}");
        }
    }
}
