//! Joins the pieces of lines that a mail server found too long.
//!
//! SMTP allows 998 bytes in a line. sendmail breaks a longer one after 989, and adds `!` and a
//! space. Postfix adds only the space, and a program with a fixed buffer adds nothing:
//!
//! ```text
//! +depths = 1000 1001 … 1194 11!
//!  95 1196
//! ```
//!
//! The second piece looks like a context line. So this module only offers ways to join the lines,
//! and a hunk's counts say whether one is right.

use super::joined::{JoinedLines, Seam, Tail};
use crate::text::TextLine;

/// An archiver that writes `?` for each foreign character shortens a piece, but not below this.
const SHORTEST_PIECE: usize = 900;
const MARK: char = '!';
/// With the mark.
const SENDMAIL_WIDTH: usize = 990;
/// sendmail's limit for its `relay` mailer.
const RELAY_WIDTH: usize = 2040;
/// What fits in a buffer of 2,048 bytes. A space below such a piece is the line's own.
const BUFFER_WIDTH: usize = 2047;
/// How far an archiver's changes may have moved the end of a marked piece.
const SLACK: usize = 20;
const SPLIT: Seam = Seam::Fold {
    mark: None,
    indent: None,
};

/// What tells that a line goes on in the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldSign {
    /// sendmail's width, its mark and its space. This alone needs no counts to confirm it.
    Sendmail,
    /// The width at which a server that adds no mark broke every longer line.
    Widest(usize),
    Mark,
    AtLimit,
    NearLimit,
}

/// The surest first.
pub const SIGNS: [FoldSign; 3] = [FoldSign::Mark, FoldSign::AtLimit, FoldSign::NearLimit];

impl FoldSign {
    fn is_between(self, piece: &TextLine, next: &TextLine) -> bool {
        if !is_long(piece) {
            return false;
        }
        let width = width_as_sent(piece);
        match self {
            FoldSign::Sendmail => {
                matches!(width, SENDMAIL_WIDTH | RELAY_WIDTH)
                    && piece.ends_with(MARK)
                    && next.starts_with(' ')
            }
            FoldSign::Widest(widest) => {
                width == widest && (widest == BUFFER_WIDTH || next.starts_with(' '))
            }
            FoldSign::Mark => piece.ends_with(MARK) && !next.is_empty(),
            FoldSign::AtLimit => is_limit(width) || is_limit(piece.raw.len()),
            FoldSign::NearLimit => matches!(width, 950..=1050 | 2000..=2100) && !next.is_empty(),
        }
    }

    fn has_mark(self) -> bool {
        matches!(self, FoldSign::Sendmail | FoldSign::Mark)
    }
}

/// Whether the line may be a piece of a longer one.
pub fn is_long(line: &TextLine) -> bool {
    line.raw.len() >= SHORTEST_PIECE
}

fn is_limit(width: usize) -> bool {
    matches!(width, 989 | 990 | 997..=1000 | 1023 | 1024 | 2040 | 2046..=2048)
}

/// pipermail later wrote ` at ` for the `@` of whatever looked like an address.
fn width_as_sent(piece: &TextLine) -> usize {
    let width = piece.raw.len();
    if is_limit(width) {
        return width;
    }
    width.saturating_sub(piece.matches(" at ").count() * (" at ".len() - "@".len()))
}

/// The lines, joined wherever the sign is seen; `None` if it never is.
pub fn undo<'a>(lines: &[TextLine<'a>], sign: FoldSign) -> Option<JoinedLines<'a>> {
    let folds: Vec<usize> = (1..lines.len())
        .filter(|&at| sign.is_between(&lines[at - 1], &lines[at]))
        .collect();
    if folds.is_empty() {
        return None;
    }
    let seam = Seam::Fold {
        mark: sign.has_mark().then_some(MARK),
        indent: indent(lines, &folds, sign),
    };
    Some(JoinedLines::new(lines, &tails(lines, sign, seam)))
}

/// For text that has no counts, only a server's exact width is evidence enough.
pub fn undo_without_counts<'a>(lines: &[TextLine<'a>]) -> Option<JoinedLines<'a>> {
    const POSTFIX_WIDTHS: [usize; 2] = [990, 998];
    let long_lines = lines.iter().filter(|line| is_long(line));
    let widest = long_lines.map(width_as_sent).max()?;
    let joined = undo(lines, FoldSign::Sendmail);
    if joined.is_none() && (widest == BUFFER_WIDTH || POSTFIX_WIDTHS.contains(&widest)) {
        return undo(lines, FoldSign::Widest(widest));
    }
    joined
}

/// The white space that the server put before each later piece. It does so always or never.
fn indent(lines: &[TextLine], folds: &[usize], sign: FoldSign) -> Option<char> {
    if let [only] = *folds
        && !sign.has_mark()
        && lines[only - 1].raw.len() > RELAY_WIDTH
    {
        return None;
    }
    [' ', '\t'].into_iter().find(|&indent| {
        folds
            .iter()
            .all(|&at| lines[at].is_empty() || lines[at].starts_with(indent))
    })
}

/// Each program on the way folds the pieces of the one before, which leaves short pieces. A buffer,
/// a relay and a last server give 990, 990 and 64 bytes with marks, and 9 without.
fn tails(lines: &[TextLine], sign: FoldSign, seam: Seam) -> Vec<Tail> {
    let mark_width = usize::from(sign.has_mark());
    let mut tails = Vec::new();
    // Of the line's own bytes in the pieces above.
    let mut width_above = 0;
    for at in 1..lines.len() {
        let (piece, next) = (&lines[at - 1], &lines[at]);
        let is_tail = width_above > 0;
        if !is_tail && !is_long(piece) {
            continue;
        }
        let width = (width_above + width_as_sent(piece)).saturating_sub(usize::from(is_tail));
        let ends_relays_piece = is_tail
            && sign.has_mark()
            && width.abs_diff(RELAY_WIDTH) <= SLACK
            && piece.ends_with(MARK);
        if ends_relays_piece {
            tails.push(Tail { at, seam });
            width_above = RELAY_WIDTH - mark_width;
        } else if sign.is_between(piece, next) {
            tails.push(Tail { at, seam });
            width_above = width.saturating_sub(mark_width);
        } else {
            if is_tail && width_above < BUFFER_WIDTH && width == BUFFER_WIDTH {
                tails.push(Tail { at, seam: SPLIT });
            }
            width_above = 0;
        }
    }
    tails
}

/// Finds sendmail's folds among breaks that were all taken for carriage returns. It folded the
/// lines while they were whole, so a piece's width is that of several mailed lines.
pub fn find_among_returns(lines: &[TextLine], tails: &mut [Tail]) {
    let fold = Seam::Fold {
        mark: Some(MARK),
        indent: Some(' '),
    };
    let mut piece_width = 0;
    // Of the line's own bytes, as a relay or a buffer counted them.
    let mut own_width = 0;
    let mut is_relayed = false;
    let mut last_tail = 0;
    for tail in tails {
        if tail.at != last_tail + 1 {
            (piece_width, own_width, is_relayed) = (0, 0, false);
        }
        last_tail = tail.at;
        let above = &lines[tail.at - 1];
        piece_width += width_as_sent(above);
        own_width += width_as_sent(above);
        let is_marked = above.ends_with(MARK) && lines[tail.at].starts_with(' ');
        if is_marked && own_width.abs_diff(RELAY_WIDTH) <= SLACK {
            tail.seam = fold;
            (piece_width, own_width, is_relayed) = (0, RELAY_WIDTH - "! ".len(), true);
        } else if is_marked && piece_width.abs_diff(SENDMAIL_WIDTH) <= SLACK {
            tail.seam = fold;
            (piece_width, own_width) = (0, own_width.saturating_sub("! ".len()));
        } else if is_relayed && own_width == BUFFER_WIDTH {
            tail.seam = SPLIT;
            (piece_width, own_width, is_relayed) = (0, 0, false);
        } else {
            piece_width += "\r".len();
            own_width += "\r".len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `#` stands for as many letters as bring its line to the width.
    fn undone(mailed: &str, width: usize, sign: FoldSign) -> Option<String> {
        let texts: Vec<String> = mailed
            .split('\n')
            .map(|line| line.replace('#', &"x".repeat(width + 1 - line.len())))
            .collect();
        let lines: Vec<TextLine> = texts.iter().map(|text| TextLine::new(text)).collect();
        let joined = undo(&lines, sign)?;
        let texts: Vec<&str> = joined.lines().iter().map(|line| line.text).collect();
        Some(texts.join("\n").replace('x', ""))
    }

    #[test]
    fn a_piece_that_was_folded_again_is_joined_too() {
        let mailed = format!("+a#!\n b#!\n {}c!\n dxxxxxxx\n-e!\n f", "x".repeat(61));
        assert_eq!(
            undone(&mailed, 990, FoldSign::Mark).unwrap(),
            "+abcd-e!\n f"
        );
    }

    #[test]
    fn only_what_the_server_added_is_taken_out() {
        let cases = [
            ("+a#b!\n c\n d", 990, FoldSign::Sendmail, Some("+abc\n d")),
            ("+a#b!\n c", 985, FoldSign::Sendmail, None),
            ("+a at b#!\n c", 993, FoldSign::Sendmail, Some("+a at bc")),
            ("+a#b!\n  c#!\n d", 985, FoldSign::Mark, Some("+ab cd")),
            ("+a#b!\nc", 2040, FoldSign::Mark, Some("+abc")),
            ("+a#b!\n c", 80, FoldSign::Mark, None),
            ("+a#b\n c", 990, FoldSign::Mark, None),
            ("+a#b\n c", 998, FoldSign::AtLimit, Some("+abc")),
            ("+a#b\n\tc", 998, FoldSign::AtLimit, Some("+abc")),
            ("+a#!\n b#\n c", 990, FoldSign::AtLimit, Some("+a!bc")),
            ("+a#\n b#\n-c", 998, FoldSign::AtLimit, Some("+a b-c")),
            ("+a#b\n c", 2047, FoldSign::AtLimit, Some("+ab c")),
            ("+a#b\n\n c", 2047, FoldSign::AtLimit, Some("+ab\n c")),
            ("+a#b\n c", 975, FoldSign::AtLimit, None),
            ("+a#b\n c", 975, FoldSign::NearLimit, Some("+abc")),
            ("+a#b\n c", 1500, FoldSign::NearLimit, None),
        ];
        for (mailed, width, sign, expected) in cases {
            let undone = undone(mailed, width, sign);
            assert_eq!(undone.as_deref(), expected, "{mailed:?} {width} {sign:?}");
        }
    }
}
