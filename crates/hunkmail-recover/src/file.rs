//! One file at one commit, with the origin of each line: what `cat` and `blame` show.

use std::cmp::Reverse;
use std::collections::HashMap;

use hunkmail_engine::Records;
use hunkmail_parse::{Kind, Record, Status};

use crate::cause::{Cause, Flaw, commit_name};
use crate::choice::{Choice, Finder};
use crate::clues::Clues;
use crate::content::text::{Added, Line, Origin, Piece, Text};
use crate::hidden_copies::hidden_copies;
use crate::locate::{locate, step_of};
use crate::mailed::Content;
use crate::memory::TimelineMemory;
use crate::paths::{folder_of, is_within};
use crate::recovered::{Passage, RecoveredFile, RecoveredLine, Source};
use crate::replay::{Observer, Plan, Replay};
use crate::standard::Standard;
use crate::survey::survey;
use crate::timeline::{Step, Timeline};
use crate::tree::{Node, VersionId};
use crate::verdict::{Certainty, Verdict, View};
use crate::versions::{Base, Version, versions};
use hunkmail_commits::error::{Error, Result};
use hunkmail_commits::reference::resolve;

/// Which file to recover.
pub struct FileRequest<'a> {
    /// With or without Subversion's `trunk`, or the end of one file's path.
    pub path: &'a str,
    /// Any name of a commit. The default is the latest.
    pub at: Option<&'a str>,
    /// Which repository is meant, if several have the path.
    pub choice: Choice<'a>,
    /// Which lines are given.
    pub standard: Standard,
    /// Requests to the same state of the archive may share it.
    pub memory: &'a TimelineMemory,
}

/// Replays the file's history up to the commit.
pub fn recover_file(archive: &Records, request: &FileRequest) -> Result<RecoveredFile> {
    let mut finder = Finder::new(archive, request.choice)?;
    let at = request.at.map(|at| commit_named(&finder, at)).transpose()?;
    if let Some(at) = &at {
        finder = finder.within(&finder.name_of(at));
    }
    let located = locate(&finder, request.path, at.as_ref(), request.memory)?;
    let timeline = &*located.timeline;
    let views = match &at {
        Some(at) => Vec::from_iter(step_of(timeline, at)),
        None => tips(timeline),
    };

    let mut seen = HashMap::new();
    let versions = versions(timeline, |step, trees| {
        if views.contains(&step) {
            let tree = trees.of_line(timeline.commits[step].line);
            let found = located
                .spellings_at(step)
                .iter()
                .find_map(|path| Some((path, tree.get(path)?.clone(), tree.copied_above(path))));
            seen.insert(step, found);
        }
    });
    let history = History {
        timeline,
        versions: &versions,
        standard: request.standard,
    };
    for &step in &views {
        match seen.remove(&step).flatten() {
            Some((path, Node::File(version), copied)) => {
                return history.recover(&finder, version, View { step, path, copied });
            }
            Some((path, Node::Folder(_), _)) => return Err(Error::Folder(path.clone())),
            None => {}
        }
        if let Some(answer) = history.explain_absence(located.spellings_at(step), step) {
            return answer;
        }
    }
    Err(Error::FileNotMailed {
        path: request.path.into(),
        commits: match (&at, request.choice.repository) {
            (Some(at), _) => format!("mailed commit up to {}", commit_name(at)),
            (None, Some(_)) => "mailed commit of a repository of that name".into(),
            (None, None) => "mailed commit".into(),
        },
    })
}

fn commit_named(finder: &Finder, reference: &str) -> Result<Record> {
    let record = match resolve(finder.archive, reference) {
        Err(Error::Ambiguous(_, mut records)) => {
            records.retain(|record| finder.allows(record));
            if records.len() > 1 {
                return Err(Error::Ambiguous(reference.into(), records));
            }
            records.pop()
        }
        other => Some(other?).filter(|record| finder.allows(record)),
    };
    match record {
        Some(record) if record.kind == Kind::Commit => Ok(record),
        Some(_) => Err(Error::NoCommit(reference.into())),
        None => Err(Error::NotFound(reference.into())),
    }
}

/// The ends of the lines: the main ones first, and the latest first.
fn tips(timeline: &Timeline) -> Vec<Step> {
    let mut lines: Vec<_> = timeline.lines.iter().collect();
    lines.sort_by_key(|line| Reverse((line.is_main(), line.steps.last())));
    lines
        .iter()
        .filter_map(|line| line.steps.last().copied())
        .collect()
}

struct History<'t> {
    timeline: &'t Timeline,
    versions: &'t [Version],
    standard: Standard,
}

/// Keeps the content of one version.
struct Catcher {
    wanted: VersionId,
    content: Option<Content>,
}

impl Observer for Catcher {
    const BLAMES: bool = true;

    fn version(&mut self, version: VersionId, content: &Content, _: &Verdict) -> Result<()> {
        if version == self.wanted {
            self.content = Some(content.clone());
        }
        Ok(())
    }
}

/// Which of a file's lines are in doubt, besides the masked ones.
#[derive(Default)]
struct Doubted {
    all_lines: bool,
    /// Those that were last seen before this version.
    seen_before: Option<Origin>,
}

impl Doubted {
    fn spares(&self, seen: Option<Origin>) -> bool {
        !self.all_lines && seen >= self.seen_before
    }

    fn spares_line(&self, line: Line) -> bool {
        !line.is_masked && self.spares(Some(line.seen))
    }
}

impl History<'_> {
    fn recover(&self, finder: &Finder, version: VersionId, view: View) -> Result<RecoveredFile> {
        let mut catcher = Catcher {
            wanted: version,
            content: None,
        };
        let clues = match self.standard {
            Standard::Strict => Clues::default(),
            Standard::Guess => survey(finder, self.timeline, self.versions, self.standard)?,
        };
        let verdicts = Replay::run(finder, &self.plan(version, &clues), &mut catcher)?;
        let (Some(verdict), Some(content)) = (&verdicts[version], catcher.content) else {
            let cause = self.timeline.commits[view.step].cause(Flaw::StartNotMailed);
            return Ok(self.unknown_file(view, cause));
        };
        match verdict.at(self.timeline, view) {
            // A missing mail has changed it, in any of its lines.
            Certainty::Unknown(cause) if content.text.is_whole() => {
                Ok(self.unknown_file(view, cause))
            }
            certainty => {
                let doubted = Doubted {
                    all_lines: verdict.doubt_of_all_lines(self.timeline, view).is_some(),
                    seen_before: content.doubt.as_ref().map(|doubt| doubt.since),
                };
                Ok(self.file(view, certainty, &content.text, &doubted))
            }
        }
    }

    fn unknown_file(&self, view: View, cause: Cause) -> RecoveredFile {
        self.file(
            view,
            Certainty::Unknown(cause),
            &Text::unseen(),
            &Doubted::default(),
        )
    }

    /// All versions that descend from the same first one, since any may tell something of it.
    fn plan<'p>(&'p self, version: VersionId, clues: &'p Clues) -> Plan<'p> {
        let mut firsts: Vec<VersionId> = Vec::with_capacity(self.versions.len());
        for (id, version) in self.versions.iter().enumerate() {
            firsts.push(version.base.version().map_or(id, |base| firsts[base]));
        }
        // A change that names another base refutes the version that stood at its path.
        let mut families = vec![firsts[version]];
        for (id, other) in self.versions.iter().enumerate() {
            if other.displaced == Some(version) {
                families.push(firsts[id]);
            }
        }
        let mut wanted = Vec::from_iter(0..self.versions.len());
        wanted.retain(|id| families.contains(&firsts[*id]));
        let mut steps: Vec<Step> = wanted.iter().map(|id| self.versions[*id].step).collect();
        steps.dedup();
        Plan {
            timeline: self.timeline,
            versions: self.versions,
            wanted,
            steps,
            clues,
            standard: self.standard,
        }
    }

    /// Why the tree at the step lacks the path. `None` if the step's line never had it.
    fn explain_absence(&self, spellings: &[String], step: Step) -> Option<Result<RecoveredFile>> {
        let commits = &self.timeline.commits;
        let hidden_copies = hidden_copies(self.timeline, self.versions);
        let mut answer = None;
        for (id, version) in self.versions.iter().enumerate() {
            let (commit, file) = (&commits[version.step], version.file(self.timeline));
            let is_on = |own: &str| spellings.iter().any(|path| is_within(path, own));
            if commit.line != commits[step].line {
                continue;
            }
            if version.step > step {
                // A later change shows that the file was there.
                if let (None, Base::Unknown(flaw)) = (&answer, &version.base)
                    && is_on(&file.path)
                    && file.old_path.is_none()
                {
                    let view = View {
                        step,
                        path: &file.path,
                        copied: None,
                    };
                    return Some(Ok(self.unknown_file(view, commit.cause(flaw.clone()))));
                }
                continue;
            }
            let name = commit_name(commit.record());
            let reason = match (file.status, &file.old_path) {
                (Status::Deleted, _) if is_on(&file.path) => {
                    format!("{name} deleted {}", file.path)
                }
                (Status::Renamed, Some(old)) if is_on(old) => {
                    format!("{name} renamed {old} to {}", file.path)
                }
                (Status::Added | Status::Copied, _) if is_on(&file.path) => {
                    answer = None;
                    let is_inside = |path: &&String| is_within(folder_of(path), &file.path);
                    if hidden_copies.contains(&id)
                        && let Some(path) = spellings.iter().find(is_inside)
                    {
                        let copied = None;
                        let cause = commit.cause(Flaw::CopyHidden);
                        answer = Some(Ok(self.unknown_file(View { step, path, copied }, cause)));
                    }
                    continue;
                }
                _ => continue,
            };
            let path = spellings[0].clone();
            answer = Some(Err(Error::NoFile { path, reason }));
        }
        answer
    }

    fn file(
        &self,
        view: View,
        certainty: Certainty,
        text: &Text,
        doubted: &Doubted,
    ) -> RecoveredFile {
        let mut sources = Vec::new();
        let mut positions = HashMap::new();
        let mut passages = Vec::with_capacity(text.pieces.len());
        let (mut number, mut offset) = (1, 0);
        for piece in &text.pieces {
            let line = match *piece {
                Piece::Line(line) => line,
                Piece::Unseen(count) => {
                    let (first, count) = (number, Some(count.into()));
                    passages.push(Passage::Gap { first, count });
                    number += count.unwrap_or_default();
                    continue;
                }
            };
            let source = match line.added {
                Added::In(origin) => Some(*positions.entry(origin).or_insert_with(|| {
                    sources.push(self.source(origin as VersionId));
                    sources.len() - 1
                })),
                Added::BeforeMail | Added::Untraced => None,
            };
            let end = offset + line.length as usize;
            passages.push(Passage::Line(RecoveredLine {
                number,
                bytes: offset..end,
                source,
                is_masked: line.is_masked,
                is_older_than_mail: line.added == Added::BeforeMail,
                is_proven: doubted.spares_line(line),
            }));
            (number, offset) = (number + 1, end);
        }
        if text.is_open_ended {
            let (first, count) = (number, None);
            passages.push(Passage::Gap { first, count });
        }
        let mut file = RecoveredFile {
            path: view.path.into(),
            commit: commit_name(self.timeline.commits[view.step].record()),
            certainty,
            bytes: text.bytes.clone(),
            passages,
            sources,
            withheld_lines: 0,
        };
        if self.standard == Standard::Strict && file.certainty != Certainty::Known {
            file.keep_proven_lines(doubted.spares(text.end_seen));
        }
        file
    }

    fn source(&self, version: VersionId) -> Source {
        let version = &self.versions[version];
        let mut record = self.timeline.commits[version.step].record().clone();
        record.files = Vec::new();
        Source {
            commit: commit_name(&record),
            record,
            path: version.file(self.timeline).path.clone(),
        }
    }
}
