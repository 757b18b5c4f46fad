//! What the readers share on the way down a mail: the files so far, and the state of the last.

use std::collections::HashSet;

use super::found::Diff;
use super::hunk::HunkBuilder;
use crate::budget::Budget;
use crate::mail::footer;
use crate::record::{File, Hunk, Warning};
use crate::text::{self, TextLine};

/// Which tool's own file headers to expect, beside those that mean the same everywhere.
///
/// In any other mail, such a header is more likely to be prose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// Every file has a header, also a binary one.
    Subversion,
    /// `--- NEW FILE: lamp.c ---` opens a file, and `RCS file:` gives a file's whole path.
    Cvs,
}

/// Whether the next header belongs to the last file. One file may have several:
///
/// ```text
/// Index: lamp.c
/// diff -u -r1.1 -r1.2
/// --- lamp.c
/// +++ lamp.c
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HeaderState {
    /// The next header opens another file.
    Ended,
    /// More may follow, and may improve on the path that `Index:` gave.
    AfterIndex,
    /// More may follow, but the true path is known.
    AfterPath,
}

/// How the lines of a hunk were come by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HunkOrigin {
    AsMailed,
    /// Damage was undone, as the hunk's own counts demand.
    Repaired,
    /// A merge's hunk was reduced to the change against the first parent.
    FirstParent,
}

/// How a file's hunks are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HunkFormat {
    Unified,
    Context,
}

pub struct DiffSplitter<'a> {
    pub style: Style,
    pub budget: &'a Budget,
    pub files: Vec<File>,
    pub headers: HeaderState,
    /// Of the last file.
    pub format: HunkFormat,
    /// The deletions in the latest diffstat.
    pub stated_deletions: Option<usize>,
    /// The words in a CVS notice's lists of files, if it is known to have any.
    pub listed_words: HashSet<&'a str>,
    warnings: Vec<Warning>,
    /// The lines that no reader knew.
    stray: Vec<TextLine<'a>>,
    /// How many of them stand above the last file or hunk.
    stray_within: usize,
    /// The lines that were read by a guess, each after a line break.
    guessed: String,
}

impl<'a> DiffSplitter<'a> {
    pub fn new(style: Style, budget: &'a Budget) -> Self {
        DiffSplitter {
            style,
            budget,
            files: Vec::new(),
            headers: HeaderState::Ended,
            format: HunkFormat::Unified,
            stated_deletions: None,
            listed_words: HashSet::new(),
            warnings: Vec::new(),
            stray: Vec::new(),
            stray_within: 0,
            guessed: String::new(),
        }
    }

    /// Begins a file. It replaces the same file from an `Index:` line just above:
    ///
    /// ```text
    /// Index: lamp.orig/src/lamp.c
    /// diff --git a/src/lamp.c b/src/lamp.c
    /// ```
    pub fn open(&mut self, file: File, headers: HeaderState) {
        if self.headers == HeaderState::AfterIndex
            && let Some(indexed) = self.files.last()
            && (file.path.ends_with(&indexed.path) || indexed.path.ends_with(&file.path))
        {
            self.files.pop();
        }
        self.push_file(file);
        self.stray_within = self.stray.len();
        self.headers = headers;
    }

    pub fn push_file(&mut self, file: File) {
        self.budget.charge_file(&file);
        self.files.push(file);
    }

    /// Adds a hunk to the last file. Readers look for a hunk only once there is a file.
    pub fn add_hunk(&mut self, hunk: HunkBuilder, reading: HunkOrigin) {
        let Some(file) = self.files.last_mut() else {
            return;
        };
        file.reconstructed |= reading == HunkOrigin::Repaired;
        file.combined |= reading == HunkOrigin::FirstParent;
        self.budget.charge(size_of::<Hunk>());
        let is_whole = hunk.is_whole();
        hunk.add_to(file);
        self.stray_within = self.stray.len();

        self.headers = HeaderState::Ended;
        if !is_whole {
            self.warn(Warning::CutHunk);
        }
        if reading == HunkOrigin::Repaired {
            self.warn(Warning::DamagedHunk);
        }
    }

    pub fn warn(&mut self, warning: Warning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Keeps a line that belongs to no file, so that a search still finds it.
    pub fn keep_stray(&mut self, line: TextLine<'a>) {
        // `+++ lamp.c` is a name, and `+------+` the border of a table.
        if line.starts_with('+') && !line.starts_with("+++") && !line.starts_with("+--") {
            self.warn(Warning::StrayDiffLines);
        }
        let follows_text = self.stray.last().is_some_and(|last| !last.is_blank());
        if follows_text || !line.is_blank() {
            self.budget.charge(size_of::<TextLine>());
            self.stray.push(line);
        }
    }

    /// Keeps a line as it was mailed, because its reading may be wrong.
    pub fn keep_guessed(&mut self, line: &str) {
        self.guessed.push('\n');
        self.guessed.push_str(line);
    }

    pub fn into_diff(self, start: usize) -> Diff {
        Diff {
            signature: text::prose(footer::signature(&self.stray)),
            stray_within: text::prose(&self.stray[..self.stray_within]),
            files: self.files,
            start,
            stray: text::prose(footer::above_signature(&self.stray)) + &self.guessed,
            warnings: self.warnings,
        }
    }
}
