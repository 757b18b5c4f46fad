//! A file as `cat` and `blame` show it.

use std::ops::Range;

use hunkmail_parse::Record;

use crate::replay::assessment::Certainty;
use crate::timeline::cause::commit_name;

/// What the archive gives of a file. Unless a guess was asked for, it has only proven lines.
pub struct RecoveredFile {
    /// As the repository spells it.
    pub path: String,
    /// What `show` calls the commit at which it is seen.
    pub commit: String,
    /// How far to trust it.
    pub certainty: Certainty,
    /// It was read from a git repository, and not replayed.
    pub is_from_git: bool,
    /// What the passages point into.
    pub bytes: Vec<u8>,
    /// From the top down.
    pub passages: Vec<Passage>,
    /// The changes that brought its lines.
    pub changes: Vec<BlamedChange>,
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
    pub(super) fn keep_proven_lines(&mut self, is_end_proven: bool) {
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
    /// Where it came from.
    pub origin: BlameOrigin,
    /// Its number in the commit that brought it, if that is known.
    pub first_number: Option<u32>,
    /// An archive may have changed it.
    pub is_masked: bool,
    /// The mail vouches for it.
    pub is_proven: bool,
}

/// What blame says of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlameOrigin {
    /// The position among the file's changes.
    Commit(usize),
    /// It was there before the file's first mail, or before a shallow clone's first commit.
    OlderThanMail,
    /// A mail is missing or damaged, so it may be of any age.
    Untraced,
}

/// A change that brought some lines.
pub struct BlamedChange {
    /// The commit's head, without its files.
    pub record: Record,
    /// Otherwise the record is made from git's words, and has no id.
    pub is_indexed: bool,
    /// What `show` calls the commit.
    pub commit: String,
    /// The file's path then.
    pub path: String,
}

impl BlamedChange {
    pub(super) fn new(mut record: Record, path: &str) -> BlamedChange {
        record.files = Vec::new();
        BlamedChange {
            commit: commit_name(&record),
            record,
            is_indexed: true,
            path: path.into(),
        }
    }
}
