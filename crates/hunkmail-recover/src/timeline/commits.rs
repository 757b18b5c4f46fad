//! The timeline itself, and what it tells of the way from one commit to another.

use std::sync::Arc;

use hunkmail_parse::{File, Record};

use super::cause::{Flaw, FlawInCommit};
use super::system::System;

/// What a main branch may be called.
pub const MAIN_BRANCHES: [&str; 3] = ["main", "master", "default"];

/// A commit's position in its timeline.
pub type TimelineStep = usize;
/// A line of development's position in its timeline.
pub type LineId = usize;

#[derive(Default)]
pub struct Timeline {
    pub commits: Vec<TimelineCommit>,
    pub lines: Vec<DevelopmentLine>,
}

pub struct TimelineCommit {
    /// The heads of its mails. A mailer may split a large commit, and the first has the log.
    pub records: Vec<Arc<Record>>,
    /// Folders come before what is in them, and a deletion before what replaces it.
    pub changes: Vec<FileInCommit>,
    pub system: System,
    pub line: LineId,
    /// The latest commit before it that the archive has.
    pub parent: Option<TimelineStep>,
    /// A merge's other parents.
    pub merged: Vec<TimelineStep>,
    pub continuity: Continuity,
}

/// Where a changed file stands in a commit's records.
#[derive(Clone, Copy)]
pub struct FileInCommit {
    pub part: usize,
    pub file: usize,
}

/// What is known of changes between a commit and its parent, besides those that it names.
#[derive(PartialEq)]
pub enum Continuity {
    /// There are none.
    Direct,
    /// Nothing would tell of them: CVS numbers no commits, and most git hooks name no parent.
    Untold,
    /// There are, or may well be.
    Gap(Flaw),
}

/// Commits that follow one another. Subversion has one line, since its branches are folders.
pub struct DevelopmentLine {
    pub system: System,
    pub branch: String,
    pub steps: Vec<TimelineStep>,
    /// The merge that took its last commit into another line.
    pub merged_at: Option<TimelineStep>,
    /// Those steps that come after a gap.
    pub(super) gaps: Vec<TimelineStep>,
    /// The same, and those where nothing would tell of one.
    pub(super) possible_gaps: Vec<TimelineStep>,
}

impl TimelineCommit {
    pub fn record(&self) -> &Record {
        &self.records[0]
    }

    pub fn file(&self, change: FileInCommit) -> &File {
        &self.records[change.part].files[change.file]
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.changes.iter().map(|change| self.file(*change))
    }

    /// The files and folders that it copies or renames.
    pub fn copies(&self) -> impl Iterator<Item = &File> {
        self.files().filter(|file| file.old_path.is_some())
    }

    /// Its number, if it is Subversion's.
    pub fn number(&self) -> Option<u64> {
        match self.system {
            System::Subversion => self.record().svn_revision,
            _ => None,
        }
    }

    pub fn cause(&self, flaw: Flaw) -> FlawInCommit {
        FlawInCommit::new(flaw, self.record())
    }

    /// The gap right before it.
    pub fn gap(&self) -> Option<FlawInCommit> {
        match &self.continuity {
            Continuity::Gap(flaw) => Some(self.cause(flaw.clone())),
            Continuity::Direct | Continuity::Untold => None,
        }
    }
}

impl DevelopmentLine {
    pub fn is_main(&self) -> bool {
        MAIN_BRANCHES.contains(&self.branch.as_str())
    }
}

impl Timeline {
    /// The record's commit. Of several announcements, the timeline may have kept another.
    pub fn step_of(&self, record: &Record) -> Option<TimelineStep> {
        let has_record =
            |commit: &TimelineCommit| commit.records.iter().any(|own| own.id == record.id);
        let is_same = |commit: &TimelineCommit| {
            let own = commit.record();
            match &record.revision {
                Some(_) => own.revision == record.revision,
                None => own.date == record.date && own.title == record.title,
            }
        };
        let step = self.commits.iter().position(has_record);
        step.or_else(|| self.commits.iter().position(is_same))
    }

    /// The commit that a line branches off from.
    pub fn fork_of(&self, line: LineId) -> Option<TimelineStep> {
        self.commits[self.lines[line].steps[0]].parent
    }

    /// The commit from whose tree the one at `step` copies a file or folder.
    pub fn origin_of(&self, copy: &File, step: TimelineStep) -> Option<TimelineStep> {
        let Some(number) = copy.from_revision else {
            return self.commits[step].parent;
        };
        let steps = &self.lines[self.commits[step].line].steps;
        let count = steps
            .partition_point(|&other| other < step && self.commits[other].number() <= Some(number));
        steps[..count].last().copied()
    }

    /// The first gap on the way from `start` to `end`.
    pub fn gap_between(&self, start: TimelineStep, end: TimelineStep) -> Option<FlawInCommit> {
        self.commits[self.first_between(start, end, |line| &line.gaps)?].gap()
    }

    /// The first commit on the way from `start` to `end` before which a mail could be missing.
    pub fn possible_gap_between(
        &self,
        start: TimelineStep,
        end: TimelineStep,
    ) -> Option<TimelineStep> {
        self.first_between(start, end, |line| &line.possible_gaps)
    }

    fn first_between(
        &self,
        start: TimelineStep,
        end: TimelineStep,
        list: fn(&DevelopmentLine) -> &[TimelineStep],
    ) -> Option<TimelineStep> {
        let mut first = None;
        let mut top = Some(end);
        while let Some(end) = top
            && end > start
        {
            let line = self.commits[end].line;
            let steps = list(&self.lines[line]);
            if let Some(&step) = steps.get(steps.partition_point(|step| *step <= start))
                && step <= end
            {
                first = Some(step);
            }
            top = self.fork_of(line);
        }
        first
    }
}
