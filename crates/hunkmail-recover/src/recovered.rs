//! A file as `cat` and `blame` show it.

use std::ops::Range;

use hunkmail_parse::Record;

use crate::verdict::Certainty;

/// What the mail gives of a file. It has only the lines that meet the standard that was asked for.
pub struct RecoveredFile {
    /// As the repository spells it.
    pub path: String,
    /// What `show` calls the commit at which it is seen.
    pub commit: String,
    /// How far to trust it.
    pub certainty: Certainty,
    /// What the passages point into.
    pub bytes: Vec<u8>,
    /// From the top down.
    pub passages: Vec<Passage>,
    /// The changes that brought its lines.
    pub sources: Vec<Source>,
    /// How many lines are gaps here, which a guess would give.
    pub withheld_lines: usize,
}

impl RecoveredFile {
    /// Whether some of its lines are a guess.
    pub fn has_unproven_lines(&self) -> bool {
        let is_unproven =
            |passage: &Passage| matches!(passage, Passage::Line(line) if !line.is_proven);
        self.passages.iter().any(is_unproven)
    }

    /// Turns the lines that are not proven into gaps, and what follows if the end is not.
    pub(crate) fn keep_proven_lines(&mut self, is_end_proven: bool) {
        let mut kept = Vec::with_capacity(self.passages.len());
        for passage in std::mem::take(&mut self.passages) {
            let (first, count) = match passage {
                Passage::Gap { first, count } => (first, count),
                Passage::Line(line) if !line.is_proven => {
                    self.withheld_lines += 1;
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
        if !is_end_proven {
            let first = match kept.last() {
                Some(Passage::Gap { first, .. }) => *first,
                Some(Passage::Line(line)) => line.number + 1,
                None => 1,
            };
            kept.pop_if(|last| matches!(last, Passage::Gap { .. }));
            kept.push(Passage::Gap { first, count: None });
        }
        self.passages = kept;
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
    /// It was there before the file's first mail. Any other line without a source may be of any age.
    pub is_older_than_mail: bool,
    /// An archive may have changed it.
    pub is_masked: bool,
    /// The mail vouches for it.
    pub is_proven: bool,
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
