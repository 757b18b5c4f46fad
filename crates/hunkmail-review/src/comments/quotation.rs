//! Finds which line of an original each quoted line of a reply is from.
//!
//! Clients wrap quoted lines, turn tabs into spaces and add `>`, so the texts are compared as words
//! and signs alone. Most quoted lines continue the one above them, and that tells one `+}` from
//! another. Where the writer has cut, a line is looked up anew. If several places then fit, the order
//! of the quotations may leave one. If it does not, the line has no origin.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::reply_text::{Marking, ReplyLine, is_omission};

/// A line whose rarest word the original has more often than this is not looked up.
const MOST_PLACES: usize = 256;
/// A line with fewer letters and digits, such as `}`, may fit by chance, so others do not go by it.
const LEAST_LETTERS: usize = 4;
/// A part of a line needs so many.
const LEAST_LETTERS_OF_A_PART: usize = 10;
/// Who drops a line or two from a quotation without saying so goes on within so many words and signs.
const NEAR_TOKENS: usize = 48;

/// A text that may be quoted.
#[derive(Default)]
pub(super) struct Original {
    tokens: Vec<u64>,
    /// For each token, the index of its line.
    line_of: Vec<usize>,
    occurrences: FxHashMap<u64, Vec<usize>>,
}

/// Whose a reply's line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Own,
    /// It is, or ends in, the original's line with this index.
    Line(usize),
    /// It is quoted, but from no certain line.
    Uncertain,
}

/// A quoted line that is not blank.
struct Piece {
    /// Among the reply's lines.
    index: usize,
    tokens: usize,
    letters: usize,
    /// The places where it may end, in order: each is the index of the token behind it.
    ends: Vec<usize>,
    /// They were found by going on from the piece before.
    continues: bool,
    /// The writer says something between the piece before and this one.
    follows_own_text: bool,
}

impl Original {
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>) -> Original {
        let mut original = Original::default();
        for (index, line) in lines.into_iter().enumerate() {
            for token in tokens(line) {
                let places = original.occurrences.entry(token).or_default();
                places.push(original.tokens.len());
                original.tokens.push(token);
                original.line_of.push(index);
            }
        }
        original
    }

    /// One for each line.
    pub fn origins(&self, lines: &[ReplyLine]) -> Vec<Origin> {
        let mut origins = Vec::new();
        for line in lines {
            origins.push(match line.marking {
                Marking::Quoted => Origin::Uncertain,
                Marking::Unmarked | Marking::Doubtful => Origin::Own,
            });
        }
        let mut pieces = self.pieces(lines);
        narrow_by_what_follows(&mut pieces);
        narrow_by_order(&mut pieces);
        narrow_by_what_follows(&mut pieces);
        for run in pieces.chunk_by(|_, next| next.continues) {
            let letters: usize = run.iter().map(|piece| piece.letters).sum();
            for piece in run {
                let is_enough = |end| {
                    letters >= LEAST_LETTERS_OF_A_PART
                        || (letters > 0 && self.is_between_lines(end))
                };
                origins[piece.index] = match piece.ends[..] {
                    [end] if is_enough(end) => Origin::Line(self.line_of[end - 1]),
                    _ => Origin::Uncertain,
                };
            }
        }
        origins
    }

    fn pieces(&self, lines: &[ReplyLine]) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let (mut follows_own_text, mut is_cut) = (false, false);
        for (index, line) in lines.iter().enumerate() {
            let words = tokens(line.content);
            if words.is_empty() {
                continue;
            }
            let letters = line.content.chars().filter(|it| it.is_alphanumeric());
            let letters = letters.count();
            let before = pieces.last().filter(|_| !is_cut);
            let mut starts = before.map_or(Vec::new(), |piece| piece.ends.clone());
            if line.marking == Marking::Unmarked {
                // Some clients wrap a quoted line, and give only its first part a `>`.
                starts.retain(|start| !follows_own_text && !self.is_between_lines(*start));
            }
            let mut ends = self.ends_from(&starts, &words);
            let continues = !ends.is_empty();
            let is_looked_up = line.marking != Marking::Unmarked && !is_omission(line.content);
            if !continues && is_looked_up {
                ends = self.look_up(&words, letters);
            }
            if ends.is_empty() && (line.marking != Marking::Quoted || !is_looked_up) {
                follows_own_text = true;
                is_cut |= is_omission(line.content);
                continue;
            }
            is_cut = false;
            pieces.push(Piece {
                index,
                tokens: words.len(),
                letters,
                ends,
                continues,
                follows_own_text: std::mem::take(&mut follows_own_text),
            });
        }
        pieces
    }

    /// Where the words end, for each start at which they stand. Only the ends of lines, if any is one.
    fn ends_from(&self, starts: &[usize], words: &[u64]) -> Vec<usize> {
        let mut ends = Vec::new();
        for &start in starts {
            if self.tokens[start..].starts_with(words) {
                ends.push(start + words.len());
            }
        }
        retain_if_any(&mut ends, |end| self.is_between_lines(end));
        ends
    }

    fn look_up(&self, words: &[u64], letters: usize) -> Vec<usize> {
        let places_of = |word| self.occurrences.get(word).map_or(&[][..], Vec::as_slice);
        let places = words.iter().map(places_of).enumerate();
        let Some((offset, rarest)) = places.min_by_key(|(_, places)| places.len()) else {
            return Vec::new();
        };
        if rarest.len() > MOST_PLACES {
            return Vec::new();
        }
        let starts = Vec::from_iter(rarest.iter().filter_map(|at| at.checked_sub(offset)));
        let mut ends = self.ends_from(&starts, words);
        let is_whole = |end| self.is_between_lines(end) && self.is_between_lines(end - words.len());
        if letters < LEAST_LETTERS_OF_A_PART {
            ends.retain(|end| self.is_between_lines(end - words.len()));
        }
        retain_if_any(&mut ends, is_whole);
        ends
    }

    fn is_between_lines(&self, token: usize) -> bool {
        token == 0 || self.line_of.get(token) != self.line_of.get(token - 1)
    }
}

/// A piece must end where the next one begins, if that continues it. Below a comment the writer may
/// have cut, so there a mere `+` or `}` that fits says nothing.
fn narrow_by_what_follows(pieces: &mut [Piece]) {
    let mut letters_below = 0;
    for index in (1..pieces.len()).rev() {
        let [above, piece] = &mut pieces[index - 1..=index] else {
            continue;
        };
        letters_below += piece.letters;
        if !piece.continues {
            letters_below = 0;
        } else if !piece.follows_own_text || letters_below >= LEAST_LETTERS_OF_A_PART {
            retain_if_any(&mut above.ends, |end| {
                piece.ends.binary_search(&(end + piece.tokens)).is_ok()
            });
        }
    }
}

/// People quote from the top down, so a piece lies between the certain ones around it.
fn narrow_by_order(pieces: &mut [Piece]) {
    let certain_end = |piece: &Piece| match piece.ends[..] {
        [end] if piece.letters >= LEAST_LETTERS => Some(end),
        _ => None,
    };
    let (mut above, mut follows_certain) = (0, false);
    for piece in &mut *pieces {
        retain_if_any(&mut piece.ends, |end| end > above);
        if follows_certain && !piece.follows_own_text {
            retain_if_any(&mut piece.ends, |end| {
                end <= above + piece.tokens + NEAR_TOKENS
            });
        }
        follows_certain = certain_end(piece).is_some();
        above = certain_end(piece).unwrap_or(above);
    }
    let mut below = usize::MAX;
    for piece in pieces.iter_mut().rev() {
        retain_if_any(&mut piece.ends, |end| end < below);
        below = certain_end(piece).unwrap_or(below);
    }
}

fn retain_if_any(ends: &mut Vec<usize>, is_better: impl Fn(usize) -> bool) {
    if ends.iter().any(|end| is_better(*end)) {
        ends.retain(|end| is_better(*end));
    }
}

/// A hash of each word, and of each sign but `>`, which a client may have moved into the line.
fn tokens(line: &str) -> Vec<u64> {
    let mut tokens = Vec::new();
    for part in line.split_inclusive(|it: char| !it.is_alphanumeric()) {
        let word = part.trim_end_matches(|it: char| !it.is_alphanumeric());
        let sign = part[word.len()..].trim();
        for token in [word, sign] {
            if !token.is_empty() && token != ">" {
                tokens.push(xxh3_64(token.as_bytes()));
            }
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::Record;

    use super::{Origin, Original};
    use crate::comments::reply_text::reply_lines;

    const PATCH: [&str; 9] = [
        "+if (fog) {",
        "+\tsound(horn->low, twice);",
        "+\treturn 0;",
        "+}",
        "+if (night) {",
        "+\tlight(lamp);",
        "+\treturn 0;",
        "+}",
        " stop(all);",
    ];

    /// For each line of the reply: that of the patch, `.` if it is the writer's, or `?`.
    #[test]
    fn a_quoted_line_has_a_certain_origin_or_none() {
        for (reply, want) in [
            ("> +    light(lamp);\nWhy?", "5."),
            ("> > +light(lamp);\n>> + return 0;\n> > +}", "567"),
            ("> + sound(horn->low,\n> twice);\nWhy?", "11."),
            ("> + sound(horn->low,\ntwice);\nWhy?", "11."),
            ("> +if (fog) { > + sound(horn->low, twice);", "1"),
            ("| +light(lamp);\n| a table", "5."),
            ("-----Original Message-----\n+light(lamp);\nWhy?", "?5."),
            ("> + return 0;\n> +}\nWhy?", "??."),
            ("> + return 0;\nWhy?\n> +}\n> +if (night) {", "2.34"),
            ("> +if (night) {\n[...]\n> + return 0;\nWhy?", "4.6."),
            ("> + return 0;\nWhy?\n> + light(lamp);", "2.5"),
            ("> +if (fog) {\n> ...\n> + return 0;", "0??"),
            (
                "> +if (fog) {\n> +sound(horn->low, twice);\n[...]\n> + return 0;",
                "01.?",
            ),
            ("> + light(bulb);\n> lamp", "??"),
        ] {
            let mut mail = Record::default();
            mail.message = reply.into();
            let mut got = String::new();
            for origin in Original::new(PATCH).origins(&reply_lines(&mail)) {
                match origin {
                    Origin::Own => got += ".",
                    Origin::Line(line) => got += &line.to_string(),
                    Origin::Uncertain => got += "?",
                }
            }
            assert_eq!(got, want, "{reply}");
        }
    }
}
