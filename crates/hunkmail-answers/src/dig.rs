//! From a commit, a mail or a line of a file to the review behind it.

use hunkmail_archive::Index;
use hunkmail_commits::Error as HistoryError;
use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Kind, Record};
use hunkmail_recover::{
    BlameOrigin, Error as RecoveryError, Passage, RecoveredLine, Strictness, TimelineCache,
};
use hunkmail_review::{DugLine, Story, Thread, commits_of_mail};
use hunkmail_view::label;

use crate::error::{Error, Result};
use crate::file::{WantedFile, keep_lines};
use crate::reference::record_in_thread;

/// A commit to tell of.
pub struct DigStart {
    /// It is whole.
    pub commit: Record,
    /// The line that led to it.
    pub line: Option<LineInCommit>,
}

/// Where a line stood in the commit that wrote it.
pub struct LineInCommit {
    /// From the top of the repository.
    pub path: String,
    /// From 1.
    pub number: u32,
}

/// The commits that one argument of `dig` leads to.
pub struct DigStarts {
    /// Oldest first.
    pub starts: Vec<DigStart>,
    /// Why there is none, or how the argument was read.
    pub note: Option<String>,
}

/// Which of the archive's files a `PATH:LINE` means, if its path does not tell.
#[derive(Clone, Copy)]
pub struct FileChoice<'a> {
    /// Any name of a commit. The default is the latest.
    pub at: Option<&'a str>,
    /// Needed if several have the path.
    pub repository: Option<&'a str>,
}

/// All that `dig` tells of a commit.
pub struct Dig {
    /// Its patches and their review.
    pub story: Story,
    line: Option<(LineInCommit, Thread)>,
}

/// The two parts of `PATH:LINE`.
pub fn path_and_line(reference: &str) -> Option<(&str, u32)> {
    let (path, line) = reference.rsplit_once(':')?;
    Some((path, line.parse().ok()?))
}

impl DigStarts {
    /// A commit stands for itself, and a mail for the commits that it led to.
    pub fn of_record(records: &Records, record: Record) -> Result<DigStarts> {
        let mut note = None;
        let commits = if record.kind == Kind::Commit {
            vec![record]
        } else {
            let commits = commits_of_mail(records, &record)?;
            if commits.is_empty() {
                let mail = label::reference(&record);
                note = Some(format!("{mail} leads to no commit in the archive"));
            }
            commits
        };
        let starts = commits
            .into_iter()
            .map(|commit| DigStart { commit, line: None });
        Ok(DigStarts {
            starts: starts.collect(),
            note,
        })
    }

    /// The name of a record, or else `PATH:LINE` in the archive's own copy of a file. So `lamp:42` is
    /// a Subversion revision, if there is one.
    pub fn named(
        index: &Index,
        reference: &str,
        choice: FileChoice,
        cache: &TimelineCache,
    ) -> Result<DigStarts> {
        match (record_in_thread(index, reference), path_and_line(reference)) {
            (
                Err(Error::Recovery(RecoveryError::Lookup(HistoryError::NotFound(_)))),
                Some((path, line @ 1..)),
            ) => {
                let wanted = WantedFile {
                    path,
                    at: choice.at,
                    repository: choice.repository,
                    strictness: Strictness::Strict,
                    blames: true,
                    partial: true,
                };
                DigStarts::of_line(index, wanted, line.into(), cache)
            }
            (record, _) => DigStarts::of_record(index, record?),
        }
    }

    fn of_line(
        index: &Index,
        wanted: WantedFile,
        line: u64,
        cache: &TimelineCache,
    ) -> Result<DigStarts> {
        let mut file = wanted.recover(index, cache)?;
        keep_lines(&mut file, &(line..=line))?;
        let place = format!("{}:{line}", file.path);
        if let Passage::Line(RecoveredLine {
            origin: BlameOrigin::Commit(position),
            first_number: Some(number),
            ..
        }) = file.passages[0]
            && let change = &file.changes[position]
            && change.is_indexed
            && let Some(commit) = index.with_id(change.record.id, Detail::Whole)?
        {
            let path = change.path.clone();
            let line = Some(LineInCommit { path, number });
            return Ok(DigStarts {
                starts: vec![DigStart { commit, line }],
                note: Some(format!(
                    "{place} is counted in the archive's file at {}, from which a checkout may differ; \
                     it was line {number} of {} in the commit that wrote it",
                    file.commit, change.path
                )),
            });
        }
        Err(Error::UntracedLine(place))
    }
}

impl Dig {
    /// Finds the patches, and gathers what was said of them.
    pub fn of(records: &Records, start: DigStart) -> Result<Dig> {
        let Some(place) = start.line else {
            let story = Story::of(records, start.commit)?;
            return Ok(Dig { story, line: None });
        };
        let thread = Thread::around(records, &start.commit)?;
        Ok(Dig {
            story: Story::in_thread(records, start.commit, &thread)?,
            line: Some((place, thread)),
        })
    }

    /// The line that led to the commit, with the comments on it.
    pub fn line(&self) -> Option<DugLine<'_>> {
        let (LineInCommit { path, number }, thread) = self.line.as_ref()?;
        Some(DugLine::of(thread, &self.story.commit, path, *number))
    }
}
