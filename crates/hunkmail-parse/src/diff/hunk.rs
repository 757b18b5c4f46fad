//! Builds one hunk from checked lines, through unidiff.
//!
//! The record's ranges, heading, lines and counts are all read out of unidiff's hunk, which also says
//! whether it is whole. Its parser of text is not used: that drops carriage returns and the remark
//! below a last line without a newline, and takes five times as long.

use std::cell::Cell;

use crate::record::{File, Hunk};
use crate::text::TextLine;

/// unidiff takes some 200 bytes for each line, so it gets a huge hunk piece by piece.
const LINES_IN_PIECE: usize = 4096;
/// A longer line's memory is not used again.
const MAX_SPARE_LINE_BYTES: usize = 256;

thread_local! {
    /// Lines that earlier hunks are done with. Each of unidiff's lines has two strings, and making
    /// those anew would be the largest cost of parsing.
    static SPARE_LINES: Cell<Vec<unidiff::Line>> = Cell::default();
}

/// What the first character of a hunk's line says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Context,
    Removed,
    Added,
    /// `\ No newline at end of file`, in any language.
    NoNewline,
}

impl Marker {
    /// The marker of a line in a unified hunk. An empty line is context that lost its space.
    pub fn of(line: &str) -> Option<Marker> {
        match line.as_bytes() {
            [] | [b' ', ..] => Some(Marker::Context),
            [b'-', ..] => Some(Marker::Removed),
            [b'+', ..] => Some(Marker::Added),
            [b'\\', b' ', ..] => Some(Marker::NoNewline),
            _ => None,
        }
    }

    fn line_type(self) -> &'static str {
        match self {
            Marker::Context => unidiff::LINE_TYPE_CONTEXT,
            Marker::Removed => unidiff::LINE_TYPE_REMOVED,
            Marker::Added => unidiff::LINE_TYPE_ADDED,
            Marker::NoNewline => "\\",
        }
    }
}

/// One line of a hunk, taken apart.
pub struct MarkedLine<'a> {
    pub marker: Marker,
    pub content: TextLine<'a>,
}

/// The lines that a hunk covers in the old or in the new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HunkRange {
    pub start: u32,
    pub lines: u32,
}

impl HunkRange {
    /// The old side of a new file.
    pub const ABSENT: HunkRange = HunkRange { start: 0, lines: 0 };
}

pub struct HunkBuilder {
    /// The latest lines. The first piece has the hunk's own header, and a later one declares the
    /// lines that were still due.
    piece: unidiff::Hunk,
    /// What the pieces before this one gave. Its `original` is ahead, and has all lines so far.
    hunk: Hunk,
    added: usize,
    removed: usize,
    spare_lines: Vec<unidiff::Line>,
}

impl HunkBuilder {
    pub fn new(old: HunkRange, new: HunkRange, heading: &str) -> HunkBuilder {
        let [old_start, old_lines, new_start, new_lines] =
            [old.start, old.lines, new.start, new.lines].map(|number| number as usize);
        let piece = unidiff::Hunk::new(old_start, old_lines, new_start, new_lines, heading);
        HunkBuilder {
            hunk: without_lines(&piece),
            piece,
            added: 0,
            removed: 0,
            spare_lines: SPARE_LINES.take(),
        }
    }

    /// A hunk of lines that were mailed without a header. It starts at line 0, which no file has.
    pub fn at_unknown_place(lines: &[MarkedLine]) -> HunkBuilder {
        let range_without = |absent: Marker| {
            let is_counted =
                |line: &&MarkedLine| ![absent, Marker::NoNewline].contains(&line.marker);
            HunkRange {
                start: 0,
                lines: lines.iter().filter(is_counted).count() as u32,
            }
        };
        let old = range_without(Marker::Added);
        let new = range_without(Marker::Removed);
        let mut hunk = HunkBuilder::new(old, new, "");
        for line in lines {
            hunk.push(line.marker, line.content);
        }
        hunk
    }

    /// `content` is the line without its marker.
    pub fn push(&mut self, marker: Marker, content: TextLine) {
        if self.piece.len() == LINES_IN_PIECE {
            self.close_piece();
        }
        let mut line = self.spare_lines.pop().unwrap_or_else(empty_line);
        let mut value = std::mem::take(&mut line.value);
        content.with_return().as_ref().clone_into(&mut value);
        // From its first line that decoding changed, a hunk also keeps its lines as they were mailed.
        if self.hunk.original.is_none() && value.as_bytes() != content.raw {
            self.close_piece();
            self.hunk.original = Some(self.hunk.text.clone().into_bytes());
        }
        let line_type = marker.line_type();
        if let Some(original) = &mut self.hunk.original {
            original.extend(line_type.as_bytes());
            original.extend(content.raw);
            original.push(b'\n');
        }
        // `append` makes up to two copies of the value that nothing can read, so it comes afterwards.
        line_type.clone_into(&mut line.line_type);
        self.piece.append(line);
        if let Some(line) = self.piece.lines_mut().last_mut() {
            line.value = value;
        }
    }

    /// Whether it has just the lines that its ranges declare.
    pub fn is_whole(&self) -> bool {
        self.piece.is_valid()
    }

    pub fn add_to(mut self, file: &mut File) {
        file.incomplete |= !self.is_whole();
        self.close_piece();
        file.added += self.added as u64;
        file.removed += self.removed as u64;
        // Most files have one hunk, and a first push would make room for four.
        if file.hunks.is_empty() {
            file.hunks.reserve_exact(1);
        }
        file.hunks.push(self.hunk);
        SPARE_LINES.set(self.spare_lines);
    }

    /// Moves the piece's lines into the hunk, and begins one for the lines that are still due.
    fn close_piece(&mut self) {
        let (piece, text) = (&self.piece, &mut self.hunk.text);
        let value_bytes: usize = piece.lines().iter().map(|line| line.value.len()).sum();
        text.reserve(value_bytes + piece.len() * "+\n".len());
        let mut context = 0;
        for line in piece.lines() {
            text.extend([&line.line_type, &line.value, "\n"]);
            context += usize::from(line.is_context());
        }
        self.added += piece.added();
        self.removed += piece.removed();
        // A count that is overrun wraps around, and so is never met.
        let old_due = piece.source_length.wrapping_sub(context + piece.removed());
        let new_due = piece.target_length.wrapping_sub(context + piece.added());
        for line in self.piece.lines_mut() {
            if line.value.capacity() <= MAX_SPARE_LINE_BYTES {
                self.spare_lines.push(std::mem::replace(line, empty_line()));
            }
        }
        self.piece = unidiff::Hunk::new(0, old_due, 0, new_due, "");
    }
}

fn empty_line() -> unidiff::Line {
    unidiff::Line::new("", "")
}

/// The casts lose nothing, since each number came from a [`HunkRange`].
fn without_lines(first_piece: &unidiff::Hunk) -> Hunk {
    Hunk {
        old_start: first_piece.source_start as u32,
        old_lines: first_piece.source_length as u32,
        new_start: first_piece.target_start as u32,
        new_lines: first_piece.target_length as u32,
        heading: first_piece.section_header.clone(),
        ..Hunk::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Enough pairs of lines to fill more than two pieces.
    const PAIRS: u32 = LINES_IN_PIECE as u32 + 5;

    /// A context line and an added line, `PAIRS` times over, and then one more added line.
    fn huge_file(declared_new_lines: u32, last: TextLine) -> File {
        let range = |start, lines| HunkRange { start, lines };
        let mut hunk = HunkBuilder::new(range(7, PAIRS), range(9, declared_new_lines), "main()");
        for _ in 0..PAIRS {
            hunk.push(Marker::Context, TextLine::new("wick"));
            hunk.push(Marker::Added, TextLine::new("lens"));
        }
        hunk.push(Marker::Added, last);
        let mut file = File::default();
        hunk.add_to(&mut file);
        file
    }

    #[test]
    fn too_few_or_too_many_lines_are_noticed_across_pieces() {
        for declared in [0, 10, 2 * PAIRS, 2 * PAIRS + 1, 2 * PAIRS + 2] {
            let file = huge_file(declared, TextLine::new("oil"));
            assert_eq!(file.incomplete, declared != 2 * PAIRS + 1, "{declared}");
            assert_eq!((file.added, file.removed), (u64::from(PAIRS) + 1, 0));
            assert_eq!(file.hunks[0].original, None);
        }
    }

    #[test]
    fn a_late_line_in_another_charset_keeps_the_whole_hunk_as_mailed() {
        let last = TextLine {
            text: "tårn",
            raw: b"t\xe5rn\r",
        };
        let hunk = huge_file(2 * PAIRS + 1, last).hunks.remove(0);
        let above = " wick\n+lens\n".repeat(PAIRS as usize);
        assert_eq!(
            (&*hunk.range(), &*hunk.heading),
            ("@@ -7,4101 +9,8203 @@", "main()")
        );
        assert_eq!(hunk.text, format!("{above}+tårn\r\n"));
        assert_eq!(
            hunk.mailed_bytes(),
            [above.as_bytes(), b"+t\xe5rn\r\n"].concat()
        );
    }
}
