//! The numbers that lynx puts before each link, and its list of them at the end of the page:
//!
//! ```text
//! [7]diff --git a/lamp.c b/lamp.c
//! +int period = periods[8];
//!
//! References
//!
//!    7. https://example.org/
//! ```

use crate::text::{self, TextLine};

/// A link without text gets a number, but no mark.
const MOST_UNMARKED: usize = 3;

/// The lines above the list of links, if there is one.
pub fn above_list<'l, 'a>(lines: &'l [TextLine<'a>]) -> Option<&'l [TextLine<'a>]> {
    let heading = lines.iter().rposition(|line| line.text == "References")?;
    let mut entries = text::skip_blank(&lines[heading + 1..]).iter();
    let first =
        entries.find(|line| line.trim() != "Visible links:" && line.trim() != "Visible links")?;
    let (number, target) = first.strip_prefix(' ')?.trim_start().split_once(". ")?;
    (number.parse::<u32>().is_ok() && target.contains(':')).then_some(&lines[..heading])
}

/// Takes the marks out of a page's lines, which must come in order. Code has numbers in brackets
/// too, but they seldom go on with the count.
#[derive(Default)]
pub struct LinkMarks {
    last: usize,
}

impl LinkMarks {
    pub fn remove(&mut self, line: &str) -> String {
        let mut pieces = line.split('[');
        let mut plain = String::from(pieces.next().unwrap_or_default());
        let mut pieces = pieces.peekable();
        while let Some(piece) = pieces.next() {
            if let Some((digits, after)) = piece.split_once(']')
                && let Ok(number) = digits.parse::<usize>()
                && let Some(next) = after.chars().next().or(pieces.peek().map(|_| '['))
                && self.is_mark(number, plain.chars().last(), next)
            {
                self.last = number;
                plain.push_str(after);
            } else {
                plain.push('[');
                plain.push_str(piece);
            }
        }
        plain
    }

    fn is_mark(&self, number: usize, before: Option<char>, after: char) -> bool {
        if number <= self.last || number - self.last > 1 + MOST_UNMARKED {
            return false;
        }
        if before.is_some_and(|c| c.is_alphanumeric() || c == '_') {
            // cgit's `[3]summary[4]refs`, but not `periods[4].on`.
            return after.is_alphanumeric();
        }
        !after.is_whitespace() && !";,:=)".contains(after)
    }
}

#[cfg(test)]
mod tests {
    use super::LinkMarks;

    #[test]
    fn marks_go_and_code_stays() {
        for (dumped, expected) in [
            ("[1]summary[2]refs [3][ date ]", "summaryrefs [ date ]"),
            ("[[1]Date Prev][[2]Date Next]", "[Date Prev][Date Next]"),
            ("a[1] = b[1].c[1][2]; [1]x", "a[1] = b[1].c[1][2]; x"),
            ("see [1] and [40]x", "see [1] and [40]x"),
        ] {
            assert_eq!(LinkMarks::default().remove(dumped), expected);
        }
    }
}
