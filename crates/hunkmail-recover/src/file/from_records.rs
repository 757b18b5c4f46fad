//! Replays one file from its repository's records.
//!
//! That takes the whole timeline, as for an export. A change to a copy of the file on some branch, or
//! a number that was given out twice, bears on what is known of it, and no search by path finds those.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use hunkmail_engine::Records;
use hunkmail_parse::{Record, Status};

use super::recovered::{BlameOrigin, BlamedChange, Passage, RecoveredFile, RecoveredLine};
use super::request::FileRequest;
use crate::content::text::{Added, FilePiece, FileText, LineVersion};
use crate::error::{Error, Result};
use crate::paths::{folder_of, is_within, touched_paths, trimmed, without_trunk};
use crate::replay::assessment::{Assessment, Certainty, PathAtCommit, Strictness};
use crate::replay::change::FileState;
use crate::replay::corrections::Corrections;
use crate::replay::first_pass::find_corrections;
use crate::replay::run::{ReplayListener, ReplayPlan};
use crate::search::commits::SharedHead;
use crate::search::path::PathSearch;
use crate::timeline::cause::{Flaw, FlawInCommit, commit_name};
use crate::timeline::commits::{Timeline, TimelineStep};
use crate::timeline::system::System;
use crate::versions::hidden_copies::hidden_copies;
use crate::versions::history::{Base, VersionHistory};
use crate::versions::tree::{TreeEntry, VersionId};

pub fn recover(
    mut search: PathSearch,
    request: &FileRequest,
    at: Option<&Record>,
) -> Result<RecoveredFile> {
    let path = trimmed(request.path);
    let name = search.full_name(path)?;
    let touching = search.touching_or_copying(path, &name)?;
    search.commits.count_by_repository(&touching).expect_one()?;
    let mut sample = touching.first().cloned();
    if sample.is_none() {
        let makers = search.adding_folder_above(path)?;
        if !search.commits.count_by_repository(&makers).has_several() {
            sample = makers.first().cloned();
        }
    }
    let commits = &search.commits;
    let timeline = match at.or(sample.as_deref()) {
        Some(sample) => request.cache.get_or_build(commits.name_of(sample), || {
            Ok(Timeline::new(commits.all_commits(sample)?))
        })?,
        None => Arc::default(),
    };

    let steps = match at {
        Some(at) => Vec::from_iter(timeline.step_of(at)),
        None => tips(&timeline),
    };
    let spellings = spellings(path, &name, &touching);
    let names_trunk = name != path && name == without_trunk(path);
    let spellings_at = |step: TimelineStep| match timeline.commits[step].system {
        // In Subversion, `trunk/a.c` and `a.c` are two files.
        System::Subversion if names_trunk => &spellings[..1],
        _ => &spellings[..],
    };
    let mut trees = HashMap::new();
    let history = VersionHistory::new(&timeline, |step, tree| {
        if steps.contains(&step) {
            trees.insert(step, tree.clone());
        }
    });

    let recovery = FileRecovery {
        archive: commits.archive,
        history: &history,
        request,
    };
    for step in steps {
        let tree = &trees[&step];
        for path in spellings_at(step) {
            let copied = tree.copied_above(path);
            match tree.get(path) {
                Some(TreeEntry::File(version)) => {
                    return recovery.replay(*version, PathAtCommit { step, path, copied });
                }
                Some(TreeEntry::Folder(_)) => return Err(Error::Folder(path.clone())),
                None => {}
            }
        }
        if let Some(answer) = recovery.explain_absence(spellings_at(step), step) {
            return answer;
        }
    }
    Err(Error::FileNotMailed {
        path: request.path.into(),
        commits: match (at, request.repository) {
            (Some(at), _) => format!("mailed commit up to {}", commit_name(at)),
            (None, Some(_)) => "mailed commit of a repository of that name".into(),
            (None, None) if !request.git.is_empty() => "commit in the archive".into(),
            (None, None) => "mailed commit".into(),
        },
    })
}

/// What the path may be called in the repository, the likeliest first.
fn spellings(path: &str, name: &str, touching: &[SharedHead]) -> Vec<String> {
    let mut spellings = vec![path.to_string()];
    let files = touching.iter().flat_map(|record| &record.files);
    let same_name = files
        .flat_map(touched_paths)
        .filter(|own| without_trunk(own) == name);
    for spelling in same_name.map(String::from).chain([format!("trunk/{name}")]) {
        if !spellings.contains(&spelling) {
            spellings.push(spelling);
        }
    }
    spellings
}

/// The ends of the lines that were not merged: the main ones first, and the latest first.
fn tips(timeline: &Timeline) -> Vec<TimelineStep> {
    let mut lines: Vec<_> = timeline.lines.iter().collect();
    lines.retain(|line| line.merged_at.is_none());
    lines.sort_by_key(|line| Reverse((line.is_main(), line.steps.last())));
    lines
        .iter()
        .filter_map(|line| line.steps.last().copied())
        .collect()
}

struct FileRecovery<'a> {
    archive: &'a Records,
    history: &'a VersionHistory<'a>,
    request: &'a FileRequest<'a>,
}

/// Keeps one version from a replay.
struct WantedVersion {
    id: VersionId,
    state: Option<FileState>,
}

impl ReplayListener for WantedVersion {
    fn version(&mut self, id: VersionId, state: &FileState, _: &Assessment) -> Result<()> {
        if id == self.id {
            self.state = Some(state.clone());
        }
        Ok(())
    }
}

impl<'a> FileRecovery<'a> {
    fn replay(&self, id: VersionId, at: PathAtCommit) -> Result<RecoveredFile> {
        let timeline = self.history.timeline;
        let mut wanted = WantedVersion { id, state: None };
        let assessments = self.plan(id)?.run(self.archive, &mut wanted)?;
        let (Some(assessment), Some(state)) = (assessments.get(id), wanted.state) else {
            let cause = timeline.commits[at.step].cause(Flaw::StartNotMailed);
            return Ok(self.unknown_file(at.step, at.path, cause));
        };
        let certainty = match assessment.certainty(timeline, at) {
            // A missing mail has changed it, in any of its lines.
            Certainty::Unknown(cause) if state.text.is_whole() => {
                return Ok(self.unknown_file(at.step, at.path, cause));
            }
            certainty => certainty,
        };
        let is_any_proven = assessment.doubt_of_all_lines(timeline, at).is_none();
        let proven_since = state.doubt.map(|doubt| doubt.since);
        let is_proven = |seen: Option<LineVersion>| is_any_proven && seen >= proven_since;
        Ok(self.file(at.step, at.path, certainty, &state.text, is_proven))
    }

    /// All versions that descend from the same first one, since any may tell something of it.
    fn plan(&self, id: VersionId) -> Result<ReplayPlan<'a>> {
        let (history, strictness) = (self.history, self.request.strictness);
        let mut firsts: Vec<VersionId> = Vec::with_capacity(history.versions.len());
        let mut families = Vec::new();
        for (other, version) in history.versions.iter().enumerate() {
            firsts.push(version.base.version().map_or(other, |base| firsts[base]));
            // A change that names another base refutes the version that stood at its path.
            if other == id || version.displaced == Some(id) {
                families.push(firsts[other]);
            }
        }
        let mut wanted = Vec::from_iter(0..firsts.len());
        wanted.retain(|id| families.contains(&firsts[*id]));
        let mut steps: Vec<TimelineStep> = wanted.iter().map(|id| history[*id].step).collect();
        steps.dedup();
        Ok(ReplayPlan {
            history,
            wanted,
            steps,
            corrections: match strictness {
                Strictness::Strict => Corrections::default(),
                Strictness::Guess => find_corrections(self.archive, history, strictness)?,
            },
            strictness,
            blames: self.request.blames,
        })
    }

    /// Why the tree at the step lacks the path. `None` if the step's line never had it.
    fn explain_absence(
        &self,
        spellings: &[String],
        step: TimelineStep,
    ) -> Option<Result<RecoveredFile>> {
        let timeline = self.history.timeline;
        let hidden_copies = hidden_copies(self.history);
        let is_on = |own: &str| spellings.iter().any(|path| is_within(path, own));
        let unknown = |path, cause| Some(Ok(self.unknown_file(step, path, cause)));
        let mut answer = None;
        for (id, version) in self.history.versions.iter().enumerate() {
            let (commit, file) = (version.commit, version.file);
            if commit.line != timeline.commits[step].line {
                // git's merges do not name the files that they take from the other side.
                if let Some(merge) = timeline.lines[commit.line].merged_at
                    && merge <= step
                    && is_on(&file.path)
                    && let Some(gap) = timeline.commits[merge].gap()
                {
                    answer = unknown(&file.path, gap);
                }
                continue;
            }
            if version.step > step {
                // A later change shows that the file was there.
                if let (None, Base::Unknown(flaw)) = (&answer, &version.base)
                    && is_on(&file.path)
                    && file.old_path.is_none()
                {
                    return unknown(&file.path, commit.cause(flaw.clone()));
                }
                continue;
            }
            let reason = match (file.status, &file.old_path) {
                (Status::Deleted, _) if is_on(&file.path) => format!("deleted {}", file.path),
                (Status::Renamed, Some(old)) if is_on(old) => {
                    format!("renamed {old} to {}", file.path)
                }
                (Status::Added | Status::Copied, _) if is_on(&file.path) => {
                    answer = None;
                    let is_inside = |path: &&String| is_within(folder_of(path), &file.path);
                    if hidden_copies.contains(&id)
                        && let Some(path) = spellings.iter().find(is_inside)
                    {
                        answer = unknown(path, commit.cause(Flaw::CopyHidden));
                    }
                    continue;
                }
                _ => continue,
            };
            answer = Some(Err(Error::NoFile {
                path: spellings[0].clone(),
                reason: format!("{} {reason}", commit_name(commit.record())),
            }));
        }
        answer
    }

    fn unknown_file(&self, step: TimelineStep, path: &str, cause: FlawInCommit) -> RecoveredFile {
        let certainty = Certainty::Unknown(cause);
        self.file(step, path, certainty, &FileText::unseen(), |_| true)
    }

    /// `is_proven` is asked with the version that last showed a line, or the file's end.
    fn file(
        &self,
        step: TimelineStep,
        path: &str,
        certainty: Certainty,
        text: &FileText,
        is_proven: impl Fn(Option<LineVersion>) -> bool,
    ) -> RecoveredFile {
        let mut changes = Vec::new();
        let mut positions = HashMap::new();
        let mut passages = Vec::with_capacity(text.pieces.len());
        let (mut number, mut offset) = (1, 0);
        for piece in &text.pieces {
            let line = match *piece {
                FilePiece::Line(line) => line,
                FilePiece::Unseen(count) => {
                    let (first, count) = (number, Some(count.into()));
                    passages.push(Passage::Gap { first, count });
                    number += count.unwrap_or_default();
                    continue;
                }
            };
            let mut first_number = None;
            let origin = match line.added {
                Added::Untraced => BlameOrigin::Untraced,
                Added::BeforeMail => BlameOrigin::OlderThanMail,
                Added::In {
                    version: id,
                    number,
                } => {
                    first_number = Some(number);
                    let position = *positions.entry(id).or_insert(changes.len());
                    if position == changes.len() {
                        let version = &self.history[id as VersionId];
                        let record = version.commit.record().clone();
                        changes.push(BlamedChange::new(record, &version.file.path));
                    }
                    BlameOrigin::Commit(position)
                }
            };
            let end = offset + line.length as usize;
            passages.push(Passage::Line(RecoveredLine {
                number,
                bytes: offset..end,
                origin,
                first_number,
                is_masked: line.is_masked,
                is_proven: !line.is_masked && is_proven(Some(line.seen)),
            }));
            (number, offset) = (number + 1, end);
        }
        if text.is_open_ended {
            let (first, count) = (number, None);
            passages.push(Passage::Gap { first, count });
        }
        let mut file = RecoveredFile {
            path: path.into(),
            commit: commit_name(self.history.timeline.commits[step].record()),
            certainty,
            is_from_git: false,
            bytes: text.bytes.clone(),
            passages,
            changes,
            withheld_lines: 0,
        };
        if self.request.strictness == Strictness::Strict && file.certainty != Certainty::Known {
            file.keep_proven_lines(is_proven(text.end_seen));
        }
        file
    }
}
