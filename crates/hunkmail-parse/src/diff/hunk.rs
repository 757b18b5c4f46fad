//! Builds one hunk from checked lines, through unidiff.
//!
//! unidiff holds the ranges, the heading and the lines. It counts the lines, and says whether they
//! agree with the ranges; the record's hunk and the file's counts are read off it. Its own parser
//! is not used: it drops carriage returns and the remark below a last line without a newline.

use std::mem;

use crate::allowance;
use crate::record::{File, Hunk};
use crate::text::Line;

/// unidiff takes some 300 bytes for each line, so it gets a huge hunk piece by piece.
const LINES_IN_PIECE: usize = 4096;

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
    pub content: Line<'a>,
}

/// The lines that a hunk covers in the old or in the new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub start: u32,
    pub lines: u32,
}

impl Range {
    /// The old side of a new file.
    pub const ABSENT: Range = Range { start: 0, lines: 0 };
}

pub struct HunkBuilder {
    /// The latest lines. The first piece has the hunk's own header, and a later one declares
    /// the lines that are still due.
    piece: unidiff::Hunk,
    /// Those lines of the piece whose bytes were changed by decoding.
    originals: Vec<OriginalLine>,
    /// What the pieces before this one gave.
    earlier: Option<CountedHunk>,
}

struct OriginalLine {
    position_in_piece: usize,
    bytes: Vec<u8>,
}

impl HunkBuilder {
    pub fn new(old: Range, new: Range, heading: &str) -> HunkBuilder {
        HunkBuilder {
            piece: unidiff::Hunk::new(
                old.start as usize,
                old.lines as usize,
                new.start as usize,
                new.lines as usize,
                heading,
            ),
            originals: Vec::new(),
            earlier: None,
        }
    }

    /// A hunk of lines that were mailed without a header. It starts at line 0, which no file has.
    pub fn at_unknown_place(lines: &[MarkedLine]) -> HunkBuilder {
        let range_without = |absent: Marker| {
            let is_counted =
                |line: &&MarkedLine| ![absent, Marker::NoNewline].contains(&line.marker);
            Range {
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
    pub fn push(&mut self, marker: Marker, content: Line) {
        if self.piece.len() == LINES_IN_PIECE {
            self.earlier = Some(self.take_piece());
            self.piece = piece_after(&self.piece);
        }
        // A carriage return belongs to the patched file, so the hunk keeps it.
        let value = if content.raw.ends_with(b"\r") {
            [content.text, "\r"].concat()
        } else {
            content.text.to_owned()
        };
        if value.as_bytes() != content.raw {
            self.originals.push(OriginalLine {
                position_in_piece: self.piece.len(),
                bytes: content.raw.to_vec(),
            });
        }
        let line_type = marker.line_type().to_owned();
        self.piece.append(unidiff::Line::new(value, line_type));
    }

    pub fn finish(mut self) -> CountedHunk {
        self.take_piece()
    }

    /// The hunk from its header to the end of the piece.
    fn take_piece(&mut self) -> CountedHunk {
        let mut counted = match self.earlier.take() {
            Some(earlier) => earlier,
            None => CountedHunk::from_header(&mut self.piece),
        };
        let lines = self.piece.lines();
        append_original(&mut counted.hunk, lines, mem::take(&mut self.originals));
        append_text(&mut counted.hunk, lines);
        counted.added += self.piece.added() as u64;
        counted.removed += self.piece.removed() as u64;
        counted.is_whole = self.piece.is_valid();
        counted
    }
}

/// An empty piece that declares the lines which `full` leaves due.
fn piece_after(full: &unidiff::Hunk) -> unidiff::Hunk {
    let context = full.lines().iter().filter(|line| line.is_context()).count();
    // A count that is overrun wraps around, and so is never met.
    let old_due = full.source_length.wrapping_sub(context + full.removed());
    let new_due = full.target_length.wrapping_sub(context + full.added());
    unidiff::Hunk::new(0, old_due, 0, new_due, "")
}

fn append_text(hunk: &mut Hunk, lines: &[unidiff::Line]) {
    let value_bytes: usize = lines.iter().map(|line| line.value.len()).sum();
    hunk.text.reserve(value_bytes + lines.len() * "+\n".len());
    for line in lines {
        hunk.text.push_str(&line.line_type);
        hunk.text.push_str(&line.value);
        hunk.text.push('\n');
    }
}

/// From its first line that decoding changed, a hunk also keeps all its lines as they were mailed.
fn append_original(hunk: &mut Hunk, lines: &[unidiff::Line], originals: Vec<OriginalLine>) {
    if hunk.original.is_none() && !originals.is_empty() {
        hunk.original = Some(hunk.text.clone().into_bytes());
    }
    let Some(mailed) = &mut hunk.original else {
        return;
    };
    let mut originals = originals.into_iter().peekable();
    for (at, line) in lines.iter().enumerate() {
        mailed.extend_from_slice(line.line_type.as_bytes());
        match originals.next_if(|original| original.position_in_piece == at) {
            Some(original) => mailed.extend_from_slice(&original.bytes),
            None => mailed.extend_from_slice(line.value.as_bytes()),
        }
        mailed.push(b'\n');
    }
}

/// A hunk, with what unidiff says of it.
pub struct CountedHunk {
    hunk: Hunk,
    added: u64,
    removed: u64,
    /// It has just the lines that its ranges declare.
    pub is_whole: bool,
}

impl CountedHunk {
    fn from_header(first_piece: &mut unidiff::Hunk) -> CountedHunk {
        // The casts lose nothing, since each number came from a `Range`.
        let hunk = Hunk {
            old_start: first_piece.source_start as u32,
            old_lines: first_piece.source_length as u32,
            new_start: first_piece.target_start as u32,
            new_lines: first_piece.target_length as u32,
            heading: mem::take(&mut first_piece.section_header),
            ..Hunk::default()
        };
        CountedHunk {
            hunk,
            added: 0,
            removed: 0,
            is_whole: false,
        }
    }

    pub fn add_to(self, file: &mut File) {
        file.added += self.added;
        file.removed += self.removed;
        file.incomplete |= !self.is_whole;
        allowance::charge(size_of::<Hunk>());
        // Most files have one hunk, and a first push would make room for four.
        if file.hunks.is_empty() {
            file.hunks.reserve_exact(1);
        }
        file.hunks.push(self.hunk);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Enough pairs of lines to fill more than two pieces.
    const PAIRS: u32 = LINES_IN_PIECE as u32 + 5;

    /// A context line and an added line, `PAIRS` times over.
    fn huge_hunk(declared_new_lines: u32) -> HunkBuilder {
        let old = Range {
            start: 7,
            lines: PAIRS,
        };
        let new = Range {
            start: 9,
            lines: declared_new_lines,
        };
        let mut hunk = HunkBuilder::new(old, new, "int main()");
        for _ in 0..PAIRS {
            hunk.push(Marker::Context, Line::new("wick"));
            hunk.push(Marker::Added, Line::new("lens"));
        }
        hunk
    }

    #[test]
    fn a_hunk_of_several_pieces_keeps_its_header_lines_and_counts() {
        let counted = huge_hunk(2 * PAIRS).finish();
        assert!(counted.is_whole);
        assert_eq!((counted.added, counted.removed), (PAIRS.into(), 0));
        assert_eq!(counted.hunk.range(), "@@ -7,4101 +9,8202 @@");
        assert_eq!(counted.hunk.heading, "int main()");
        assert_eq!(counted.hunk.text, " wick\n+lens\n".repeat(PAIRS as usize));
        assert_eq!(counted.hunk.original, None);
    }

    #[test]
    fn too_few_or_too_many_lines_are_noticed_across_pieces() {
        for declared in [0, 10, 2 * PAIRS - 1, 2 * PAIRS + 1] {
            assert!(!huge_hunk(declared).finish().is_whole, "{declared}");
        }
    }

    #[test]
    fn a_late_line_in_another_charset_keeps_the_whole_hunk_as_mailed() {
        let mut hunk = huge_hunk(2 * PAIRS + 1);
        hunk.push(
            Marker::Added,
            Line {
                text: "tårn",
                raw: b"t\xe5rn\r",
            },
        );
        let hunk = hunk.finish().hunk;

        let above = " wick\n+lens\n".repeat(PAIRS as usize);
        assert_eq!(hunk.text, format!("{above}+tårn\r\n"));
        assert_eq!(
            hunk.original,
            Some([above.as_bytes(), b"+t\xe5rn\r\n"].concat())
        );
    }
}
