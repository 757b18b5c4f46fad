//! The second spelling of a line in which an archive may have written " at " for `@`.
//!
//! Only the author knew which was meant, so such a line matches as it was mailed, and also with
//! every mask read as `@`. Both spellings have the same words, but for the mask's own.

use std::ops::Range;

use hunkmail_parse::{File, Line, masked_at_signs};

/// A line as it was mailed, with what is needed to unmask it.
#[derive(Clone, Copy)]
pub(crate) struct MailedLine<'a> {
    pub text: &'a str,
    /// What stood before the text in the mail.
    marker: char,
    mask: Option<&'a str>,
}

impl<'a> MailedLine<'a> {
    pub fn new(text: &'a str, mask: Option<&'a str>) -> Self {
        MailedLine {
            text,
            marker: ' ',
            mask,
        }
    }

    pub fn in_hunk(file: &'a File, line: Line<'a>) -> Self {
        MailedLine {
            text: line.text,
            marker: line.marker,
            mask: file.at_mask.as_deref(),
        }
    }

    /// Whether `visit` returns true for either spelling.
    #[inline]
    pub fn any_spelling(self, mut visit: impl FnMut(&str) -> bool) -> bool {
        visit(self.text) || self.unmasked().is_some_and(|line| visit(&line.text))
    }

    /// The higher of the two spellings' counts.
    pub fn most(self, count: impl Fn(&str) -> usize) -> usize {
        match self.unmasked() {
            Some(line) => count(self.text).max(count(&line.text)),
            None => count(self.text),
        }
    }

    /// What `find` finds in either spelling, as parts of the mailed text.
    pub fn find_all(self, find: impl Fn(&str) -> Vec<Range<usize>>) -> Vec<Range<usize>> {
        let mut ranges = find(self.text);
        if let Some(line) = self.unmasked() {
            for range in find(&line.text) {
                ranges.push(line.mailed_offset(range.start)..line.mailed_offset(range.end));
            }
        }
        ranges
    }

    #[inline]
    fn unmasked(self) -> Option<Unmasked> {
        let mask = self.mask?;
        // The index has the words as they were mailed, and these masks run into the next one.
        if !self.text.contains(mask) || matches!(mask, " at" | "در") {
            return None;
        }
        Unmasked::new(self, mask)
    }
}

struct Unmasked {
    text: String,
    /// Where in `text` each restored `@` stands.
    signs: Vec<usize>,
    /// How many bytes longer the mask is than `@`.
    growth: usize,
}

impl Unmasked {
    fn new(line: MailedLine, mask: &str) -> Option<Unmasked> {
        let mut unmasked = Unmasked {
            text: String::with_capacity(line.text.len()),
            signs: Vec::new(),
            growth: mask.len().checked_sub(1)?,
        };
        let mailed = format!("{}{}", line.marker, line.text);
        let mut copied = line.marker.len_utf8();
        for at in masked_at_signs(&mailed, mask) {
            unmasked.text.push_str(&mailed[copied..at]);
            unmasked.signs.push(unmasked.text.len());
            unmasked.text.push('@');
            copied = at + mask.len();
        }
        if unmasked.signs.is_empty() {
            return None;
        }
        unmasked.text.push_str(&mailed[copied..]);
        Some(unmasked)
    }

    fn mailed_offset(&self, offset: usize) -> usize {
        let signs_before = self.signs.partition_point(|sign| *sign < offset);
        offset + signs_before * self.growth
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::{Record, Warning};

    use crate::node::Query;
    use crate::samples::{commit, file, matches};

    fn sample() -> Record {
        let hunk = "  at rest\n+uart at 1000, led at 2 {\n+ at Override\n-pin at 7";
        let mut board = file("board.dts", &[hunk]);
        board.hunks[0].heading = "bus at 0".into();
        board.at_mask = Some(" at ".into());
        let mut record = commit("Move port at 9", vec![board]);
        record.warnings.push(Warning::MaskedAt);
        record
    }

    #[test]
    fn a_masked_line_is_found_by_either_spelling() {
        let record = sample();
        let mut unflagged = sample();
        unflagged.files[0].at_mask = None;
        unflagged.warnings.clear();
        for query in [
            "added:uart@1000",
            "added:/^@Override$/",
            "removed:pin@7",
            "body:led@2",
            "function:bus@0",
            "introduced:led@2",
            "dropped:pin@7",
            "message:port@9",
            "uart@1000",
            "port@9",
        ] {
            assert!(matches(query, &record), "{query}");
            assert!(!matches(query, &unflagged), "{query}");
        }
        assert!(matches(r#"added:"uart at 1000""#, &record));
        assert!(!matches("context:@rest", &record));
        assert!(!matches("removed:uart@1000", &record));
    }

    #[test]
    fn a_match_is_marked_in_the_mailed_text() {
        let record = sample();
        for (query, want) in [
            ("added:uart@1000", "uart at 1000"),
            ("added:led@", "led at "),
            ("added:@2", " at 2"),
            ("added:@Over", " at Over"),
            ("function:s@0", "s at 0"),
            ("port@9", "port at 9"),
        ] {
            let parsed = Query::parse(query).unwrap();
            let places: Vec<_> = parsed.places(&record).collect();
            let [place] = &places[..] else {
                panic!("{query}: {places:?}")
            };
            assert_eq!(place.ranges.len(), 1, "{query}");
            assert_eq!(&place.text[place.ranges[0].clone()], want, "{query}");
        }
    }
}
