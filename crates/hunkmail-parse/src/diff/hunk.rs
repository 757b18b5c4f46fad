//! Builds one hunk from checked lines. unidiff holds the lines, counts them and says whether
//! they agree with the declared ranges.

use crate::text::Line;
use crate::{File, Hunk};

/// unidiff takes some 300 bytes for each line, so it gets a huge hunk piece by piece.
const LINES_AT_ONCE: usize = 4096;

/// A side of a hunk header: the first line and the number of lines.
pub type Range = (u32, u32);

pub struct Builder {
    /// The pieces that unidiff has finished with.
    hunk: Hunk,
    added: u64,
    removed: u64,
    /// The latest lines, under the counts that are still due.
    piece: unidiff::Hunk,
    /// The mailed bytes of those lines of the piece that were not UTF-8, by position.
    originals: Vec<(usize, Vec<u8>)>,
}

/// A hunk, and what it took to read it.
pub struct Read {
    pub hunk: Builder,
    pub used: usize,
    pub repaired: bool,
    pub combined: bool,
}

impl Read {
    pub fn clean(hunk: Builder, used: usize) -> Read {
        Read {
            hunk,
            used,
            repaired: false,
            combined: false,
        }
    }
}

impl Builder {
    pub fn new(
        (old_start, old_lines): Range,
        (new_start, new_lines): Range,
        heading: &str,
    ) -> Builder {
        Builder {
            hunk: Hunk {
                old_start,
                old_lines,
                new_start,
                new_lines,
                heading: heading.into(),
                ..Hunk::default()
            },
            added: 0,
            removed: 0,
            piece: unidiff::Hunk::new(
                old_start as usize,
                old_lines as usize,
                new_start as usize,
                new_lines as usize,
                "",
            ),
            originals: Vec::new(),
        }
    }

    /// `content` is the line without its marker.
    pub fn push(&mut self, marker: char, content: Line) {
        if self.piece.len() == LINES_AT_ONCE {
            self.take_piece();
            let context = self
                .piece
                .lines()
                .iter()
                .filter(|line| line.is_context())
                .count();
            // A count that is overrun wraps around, and so is never met.
            let old_due = self
                .piece
                .source_length
                .wrapping_sub(context + self.piece.removed());
            let new_due = self
                .piece
                .target_length
                .wrapping_sub(context + self.piece.added());
            self.piece = unidiff::Hunk::new(0, old_due, 0, new_due, "");
        }
        let ending = if content.raw.ends_with(b"\r") {
            "\r"
        } else {
            ""
        };
        let value = [content.text, ending].concat();
        if !std::ptr::eq(content.text.as_bytes(), content.raw) && value.as_bytes() != content.raw {
            self.originals
                .push((self.piece.len(), content.raw.to_vec()));
        }
        self.piece.append(unidiff::Line::new(value, marker.into()));
    }

    fn take_piece(&mut self) {
        let Hunk { text, original, .. } = &mut self.hunk;
        if original.is_some() || !self.originals.is_empty() {
            let mailed = original.get_or_insert_with(|| text.clone().into_bytes());
            let mut originals = self.originals.drain(..).peekable();
            for (at, line) in self.piece.lines().iter().enumerate() {
                let raw = originals.next_if(|(position, _)| *position == at);
                let value = raw.as_ref().map_or(line.value.as_bytes(), |(_, raw)| raw);
                mailed.extend([line.line_type.as_bytes(), value, b"\n"].concat());
            }
        }
        text.reserve(
            self.piece
                .lines()
                .iter()
                .map(|line| line.value.len() + 2)
                .sum(),
        );
        for line in self.piece.lines() {
            text.extend([&line.line_type, &line.value, "\n"]);
        }
        self.added += self.piece.added() as u64;
        self.removed += self.piece.removed() as u64;
    }

    /// Adds the hunk to the file, and says whether it is whole.
    pub fn add_to(mut self, file: &mut File) -> bool {
        self.take_piece();
        file.added += self.added;
        file.removed += self.removed;
        let is_whole = self.piece.is_valid();
        file.incomplete |= !is_whole;
        file.hunks.push(self.hunk);
        is_whole
    }
}
