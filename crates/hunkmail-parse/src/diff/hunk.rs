//! Builds one hunk from checked lines. unidiff holds the lines, counts them and says whether
//! they agree with the declared ranges.

use crate::text::Line;
use crate::{File, Hunk};

/// A side of a hunk header: the first line and the number of lines.
pub type Range = (u32, u32);

pub struct Builder {
    hunk: unidiff::Hunk,
    /// The mailed bytes of those lines that were not UTF-8, by position.
    originals: Vec<(usize, Vec<u8>)>,
    bytes: usize,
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
        Read { hunk, used, repaired: false, combined: false }
    }
}

impl Builder {
    pub fn new(old: Range, new: Range, heading: &str) -> Builder {
        let hunk = unidiff::Hunk::new(old.0 as usize, old.1 as usize, new.0 as usize, new.1 as usize, heading);
        Builder { hunk, originals: Vec::new(), bytes: 0 }
    }

    /// `content` is the line without its marker.
    pub fn push(&mut self, marker: char, content: Line) {
        let ending = if content.raw.ends_with(b"\r") { "\r" } else { "" };
        let value = [content.text, ending].concat();
        if !std::ptr::eq(content.text.as_bytes(), content.raw) && value.as_bytes() != content.raw {
            self.originals.push((self.hunk.len(), content.raw.to_vec()));
        }
        self.bytes += value.len() + 2;
        self.hunk.append(unidiff::Line::new(value, marker.into()));
    }

    /// Adds the hunk to the file, and says whether it is whole.
    pub fn add_to(self, file: &mut File) -> bool {
        let Builder { hunk, originals, bytes } = self;
        let mut text = String::with_capacity(bytes);
        for line in hunk.lines() {
            text.extend([&line.line_type, &line.value, "\n"]);
        }
        let original = (!originals.is_empty()).then(|| {
            let mut originals = originals.iter().peekable();
            let mut mailed = Vec::with_capacity(bytes);
            for (at, line) in hunk.lines().iter().enumerate() {
                let value =
                    originals.next_if(|(position, _)| *position == at).map_or(line.value.as_bytes(), |(_, raw)| raw);
                mailed.extend([line.line_type.as_bytes(), value, b"\n"].concat());
            }
            mailed
        });
        file.added += hunk.added() as u64;
        file.removed += hunk.removed() as u64;
        let is_whole = hunk.is_valid();
        file.incomplete |= !is_whole;
        file.hunks.push(Hunk {
            old_start: hunk.source_start as u32,
            old_lines: hunk.source_length as u32,
            new_start: hunk.target_start as u32,
            new_lines: hunk.target_length as u32,
            heading: hunk.section_header,
            text,
            original,
        });
        is_whole
    }
}
