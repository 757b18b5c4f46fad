//! Where in a record a comment stands.

use hunkmail_parse::{File, Line, Record};

/// The order of places is the order in which a record is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum CommentPlace {
    /// It is about the whole record, or its line is not certain.
    Whole,
    /// Below the line of the log message with this index.
    Message(usize),
    /// In the diff.
    Diff {
        /// The index among the record's files.
        file: usize,
        /// `None` for the file as a whole.
        line: Option<LineIndex>,
    },
}

/// A line of a file's diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LineIndex {
    /// Among the file's hunks.
    pub hunk: usize,
    /// Among that hunk's lines.
    pub line: usize,
}

impl CommentPlace {
    /// Below a line of the diff.
    pub fn at_line(file: usize, hunk: usize, line: usize) -> CommentPlace {
        let line = Some(LineIndex { hunk, line });
        CommentPlace::Diff { file, line }
    }

    /// Below a file's heading.
    pub fn at_file(file: usize) -> CommentPlace {
        CommentPlace::Diff { file, line: None }
    }

    /// The file that it lies in.
    pub fn file_in(self, record: &Record) -> Option<&File> {
        match self {
            CommentPlace::Diff { file, .. } => record.files.get(file),
            _ => None,
        }
    }

    /// Whether at most one line is between them, as a blank one may be in a quotation.
    pub(super) fn is_just_above(self, other: CommentPlace) -> bool {
        let [one_below, two_below] = [1, 2].map(|lines| self.moved_down(lines));
        other == one_below || other == two_below
    }

    fn moved_down(self, lines: usize) -> CommentPlace {
        match self {
            CommentPlace::Message(line) => CommentPlace::Message(line + lines),
            CommentPlace::Diff {
                file,
                line: Some(at),
            } => CommentPlace::at_line(file, at.hunk, at.line + lines),
            _ => self,
        }
    }
}

/// A line that a comment may stand at.
#[derive(Clone, Copy, Debug)]
pub struct PlacedLine<'a> {
    /// Its place in its record.
    pub place: CommentPlace,
    /// Without a marker.
    pub text: &'a str,
    /// Its marker and numbers, unless it is of the log message.
    pub in_diff: Option<Line<'a>>,
}

impl PlacedLine<'_> {
    /// Whether the patch wrote or removed it, and does not only show it as context.
    pub(super) fn is_patchs_own(&self) -> bool {
        self.in_diff.is_none_or(|line| line.marker != ' ')
    }

    pub(super) fn marker(&self) -> Option<char> {
        self.in_diff.map(|line| line.marker)
    }

    /// As a mail has it.
    pub fn with_marker(&self) -> String {
        String::from_iter(self.marker()) + self.text
    }
}

pub(super) fn message_lines(record: &Record) -> Vec<PlacedLine<'_>> {
    let mut lines = Vec::new();
    for (index, text) in record.message.lines().enumerate() {
        lines.push(PlacedLine {
            place: CommentPlace::Message(index),
            text,
            in_diff: None,
        });
    }
    lines
}

/// Without `\ No newline at end of file`, which is no line of the file.
pub(crate) fn file_lines(record: &Record, file: usize) -> Vec<PlacedLine<'_>> {
    let mut lines = Vec::new();
    for (hunk_index, hunk) in record.files[file].hunks.iter().enumerate() {
        for (index, line) in hunk.lines().enumerate() {
            if line.marker != '\\' {
                lines.push(PlacedLine {
                    place: CommentPlace::at_line(file, hunk_index, index),
                    text: line.text,
                    in_diff: Some(line),
                });
            }
        }
    }
    lines
}
