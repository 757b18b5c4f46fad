//! A file as `cat` and `blame` show it.

use std::ops::Range;

use hunkmail_parse::Record;

use super::standard::Standard;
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
    /// The strictest standard that trusts its number of lines.
    pub(super) end_admitted_by: Standard,
}

impl RecoveredFile {
    /// Turns the lines that do not meet the standard into gaps, and says how many they were.
    pub fn keep_lines_that_meet(&mut self, standard: Standard) -> usize {
        let mut hidden = 0;
        let mut kept = Vec::with_capacity(self.passages.len());
        for passage in std::mem::take(&mut self.passages) {
            let (first, count) = match passage {
                Passage::Gap { first, count } => (first, count),
                Passage::Line(line) if line.admitted_by > standard => {
                    hidden += 1;
                    (line.number, Some(1))
                }
                Passage::Line(_) => {
                    kept.push(passage);
                    continue;
                }
            };
            match kept.last_mut() {
                Some(Passage::Gap { count: before, .. }) => {
                    *before = before.zip(count).map(|(before, count)| before + count);
                }
                _ => kept.push(Passage::Gap { first, count }),
            }
        }
        if self.end_admitted_by > standard {
            let first = match kept.last() {
                Some(Passage::Gap { first, .. }) => *first,
                Some(Passage::Line(line)) => line.number + 1,
                None => 1,
            };
            kept.pop_if(|last| matches!(last, Passage::Gap { .. }));
            kept.push(Passage::Gap { first, count: None });
        }
        self.passages = kept;
        hidden
    }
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
    /// The strictest standard that trusts it.
    pub admitted_by: Standard,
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
