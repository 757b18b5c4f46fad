//! A file as `cat` and `blame` show it.

use std::ops::Range;

use hunkmail_parse::Record;

use super::verdict::Certainty;

/// What the mail gives of a file.
pub struct RecoveredFile {
    /// As the repository spells it.
    pub path: String,
    /// What `show` calls the commit at which it is seen.
    pub commit: String,
    /// How far to trust it.
    pub certainty: Certainty,
    /// The known lines, one after another. Unless the file is unknown, these are all of it.
    pub bytes: Vec<u8>,
    /// From the top down.
    pub passages: Vec<Passage>,
    /// The changes that brought its lines.
    pub sources: Vec<Source>,
}

/// A line, or lines that no mail shows.
pub enum Passage {
    /// A line.
    Line(RecoveredLine),
    /// Unknown lines.
    Gap {
        /// The number of the first.
        first: u64,
        /// `None` for the rest of a file whose length is unknown, which may be no line at all.
        count: Option<u64>,
    },
}

/// One line of a [`RecoveredFile`].
pub struct RecoveredLine {
    /// From 1.
    pub number: u64,
    /// Its place in the file's bytes, with the line end.
    pub bytes: Range<usize>,
    /// Its position among the file's sources. `None` if no mail shows its addition.
    pub source: Option<usize>,
    /// An archive may have changed it.
    pub is_masked: bool,
}

/// A change that brought some lines.
pub struct Source {
    /// The commit's head, without its files.
    pub record: Record,
    /// What `show` calls the commit.
    pub commit: String,
    /// The file's path then.
    pub path: String,
}
