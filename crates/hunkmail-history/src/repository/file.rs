//! One file at one commit, with the origin of each line: what `cat` and `blame` show.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use hunkmail_parse::{Kind, Record, Status};
use hunkmail_query::engine::Records;

use super::cause::{Flaw, commit_name};
use super::choice::{Census, Choice, commits_beside};
use super::content::text::{Piece, Text};
use super::gather::Gatherer;
use super::paths::{bridged, is_within, trimmed};
use super::replay::{Observer, Plan, Replay};
use super::system::System;
use super::timeline::{Step, Timeline};
use super::trail::{Start, touched_paths, trail};
use super::tree::{Node, VersionId};
use super::verdict::{Certainty, Verdict};
use super::versions::{Base, Version, versions};
use crate::error::{Error, Result};
use crate::keys::{repository, subversion_key};
use crate::reference::resolve;

/// Which file to recover.
pub struct FileRequest<'a> {
    /// With or without Subversion's `trunk`, or the end of one file's path.
    pub path: &'a str,
    /// Any name of a commit. The default is the latest.
    pub at: Option<&'a str>,
    /// Which repository is meant, if several have the path.
    pub choice: Choice<'a>,
}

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

/// Replays the file's history up to the commit.
pub fn recover_file(archive: &Records, request: &FileRequest) -> Result<RecoveredFile> {
    let at = request
        .at
        .map(|at| commit_named(archive, at, &request.choice))
        .transpose()?;
    let name_of_repository = at.as_ref().map(repository);
    let choice = Choice {
        repository: name_of_repository.as_deref().or(request.choice.repository),
        ..request.choice
    };
    let Gathered {
        timeline,
        spellings,
    } = gather(archive, request.path, at.as_ref(), choice)?;
    let views = match &at {
        Some(at) => Vec::from_iter(step_of(&timeline, at)),
        None => tips(&timeline),
    };

    let mut seen = HashMap::new();
    let versions = versions(&timeline, |step, trees| {
        if views.contains(&step) {
            let tree = trees.of_line(timeline.commits[step].line);
            let found = spellings
                .iter()
                .find_map(|path| Some((path, tree.get(path)?.clone())));
            seen.insert(step, found);
        }
    });
    let history = History {
        timeline: &timeline,
        versions: &versions,
    };
    for &step in &views {
        match seen.remove(&step).flatten() {
            Some((path, Node::File(version))) => {
                return history.recover(archive, &choice, path, version, step);
            }
            Some((path, Node::Folder(_))) => return Err(Error::Folder(path.clone())),
            None => {}
        }
        if let Some(answer) = history.explain_absence(&spellings, step) {
            return answer;
        }
    }
    Err(Error::NoFile {
        path: request.path.into(),
        reason: match &at {
            Some(at) => format!("no mail up to {} has it", commit_name(at)),
            None => "no commit changes it".into(),
        },
    })
}

fn commit_named(archive: &Records, reference: &str, choice: &Choice) -> Result<Record> {
    let record = match resolve(archive, reference) {
        Err(Error::Ambiguous(_, mut records)) if choice.repository.is_some() => {
            records.retain(|record| choice.allows(record));
            if records.len() > 1 {
                return Err(Error::Ambiguous(reference.into(), records));
            }
            records.pop()
        }
        other => Some(other?).filter(|record| choice.allows(record)),
    };
    match record {
        Some(record) if record.kind == Kind::Commit => Ok(record),
        Some(_) => Err(Error::NoCommit(reference.into())),
        None => Err(Error::NotFound(reference.into())),
    }
}

/// Of several announcements of a commit, the timeline may have kept another.
fn step_of(timeline: &Timeline, record: &Record) -> Option<Step> {
    let same_commit = || {
        let mut heads = timeline.commits.iter().map(|commit| commit.record());
        heads.position(|head| match &record.revision {
            Some(_) => head.revision == record.revision,
            None => head.date == record.date && head.title == record.title,
        })
    };
    timeline.step_of(record.id).or_else(same_commit)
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

struct Gathered {
    timeline: Timeline,
    /// What the path may be called in the repository, the likeliest first.
    spellings: Vec<String>,
}

fn gather(archive: &Records, given: &str, at: Option<&Record>, choice: Choice) -> Result<Gathered> {
    let path = trimmed(given);
    let mut gatherer = Gatherer::new(archive, choice, Kind::Commit);
    let name = gatherer.full_name(path)?;
    let touching = gatherer.touching(path, &name)?;
    let spellings = spellings(path, &name, &touching);
    let mut census = Census::default();
    for record in &touching {
        census.add(record);
    }
    census.expect_one()?;
    let Some(sample) = at.or(touching.first().copied()).cloned() else {
        let timeline = Timeline::new(Vec::new());
        return Ok(Gathered {
            timeline,
            spellings,
        });
    };

    let system = System::of(&sample);
    let name_of_repository = repository(&sample);
    let choice = Choice {
        repository: Some(&name_of_repository),
        ..choice
    };
    let all_commits = commits_beside(&sample)?;
    // Numbers and dates give any few commits their order. Parents order only all of them.
    let has_own_order = matches!(system, System::Subversion | System::Cvs);
    if !has_own_order || touching.iter().any(|record| System::of(record) != system) {
        let timeline = Timeline::new(choice.heads(archive, &all_commits)?);
        return Ok(Gathered {
            timeline,
            spellings,
        });
    }

    let mut gatherer = gatherer.within(&name_of_repository);
    match at {
        Some(at) => gatherer.add(at.clone()),
        None => choice.search(archive, &all_commits, |latest| {
            if System::of(&latest) != system {
                return ControlFlow::Continue(());
            }
            gatherer.add(latest);
            ControlFlow::Break(())
        })?,
    }
    let mut timeline = gatherer.finish(|timeline| {
        let last = at.and_then(|at| step_of(timeline, at));
        let mut paths = BTreeSet::new();
        for path in &spellings {
            let start = Start {
                path,
                system: Some(system),
                last: last.unwrap_or(usize::MAX),
                follows: true,
            };
            paths.append(&mut trail(timeline, &start).paths);
        }
        paths
    })?;
    timeline.close_gaps(|number| {
        choice.check_deadline()?;
        Ok(archive.count_related(subversion_key(&name_of_repository, number))? > 0)
    })?;
    Ok(Gathered {
        timeline,
        spellings,
    })
}

fn spellings(path: &str, name: &str, touching: &[&Record]) -> Vec<String> {
    let mut spellings = vec![path.to_string()];
    let touched = touching
        .iter()
        .flat_map(|record| &record.files)
        .flat_map(touched_paths);
    let same_name = touched.filter(|own| bridged(own) == name);
    for spelling in same_name.map(String::from).chain([format!("trunk/{name}")]) {
        if !spellings.contains(&spelling) {
            spellings.push(spelling);
        }
    }
    spellings
}

struct History<'t> {
    timeline: &'t Timeline,
    versions: &'t [Version],
}

/// Keeps the text of one version.
struct Catcher {
    wanted: VersionId,
    text: Rc<Text>,
}

impl Observer for Catcher {
    const BLAMES: bool = true;

    fn version(&mut self, version: VersionId, text: &Rc<Text>, _: &Verdict) -> Result<()> {
        if version == self.wanted {
            self.text = text.clone();
        }
        Ok(())
    }
}

impl History<'_> {
    fn recover(
        &self,
        archive: &Records,
        choice: &Choice,
        path: &str,
        version: VersionId,
        step: Step,
    ) -> Result<RecoveredFile> {
        let mut catcher = Catcher {
            wanted: version,
            text: Rc::new(Text::unseen()),
        };
        let verdicts = Replay::run(archive, choice, &self.plan(version), &mut catcher)?;
        let certainty = match &verdicts[version] {
            Some(verdict) => verdict.at(self.timeline, self.versions[version].step, step),
            None => Certainty::Unknown(self.timeline.commits[step].cause(Flaw::StartNotMailed)),
        };
        // A missing mail may have changed any of its lines.
        if matches!(certainty, Certainty::Unknown(_)) && catcher.text.is_whole() {
            catcher.text = Rc::new(Text::unseen());
        }
        Ok(self.file(path, step, certainty, &catcher.text))
    }

    /// The version with those before it, and those after it, which may refute it.
    fn plan(&self, version: VersionId) -> Plan<'_> {
        let mut wanted = BTreeSet::new();
        let mut later = HashSet::from([version]);
        for (id, other) in self.versions.iter().enumerate().skip(version) {
            let is_heir = other
                .base
                .version()
                .is_some_and(|base| later.contains(&base));
            if id == version || is_heir || other.displaced == Some(version) {
                later.insert(id);
                let mut next = Some(id);
                while let Some(id) = next.filter(|id| wanted.insert(*id)) {
                    next = self.versions[id].base.version();
                }
            }
        }
        let mut steps: Vec<Step> = wanted.iter().map(|id| self.versions[*id].step).collect();
        steps.dedup();
        Plan {
            timeline: self.timeline,
            versions: self.versions,
            wanted: Vec::from_iter(wanted),
            steps,
        }
    }

    /// Why the tree at the step lacks the path. `None` if the step's line never had it.
    fn explain_absence(&self, spellings: &[String], step: Step) -> Option<Result<RecoveredFile>> {
        let commits = &self.timeline.commits;
        let mut answer = None;
        for version in self.versions {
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
                    let certainty = Certainty::Unknown(commit.cause(flaw.clone()));
                    return Some(Ok(self.file(&file.path, step, certainty, &Text::unseen())));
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
                    continue;
                }
                _ => continue,
            };
            let path = spellings[0].clone();
            answer = Some(Err(Error::NoFile { path, reason }));
        }
        answer
    }

    fn file(&self, path: &str, step: Step, certainty: Certainty, text: &Text) -> RecoveredFile {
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
            let source = line.origin.map(|origin| {
                *positions.entry(origin).or_insert_with(|| {
                    sources.push(self.source(origin as VersionId));
                    sources.len() - 1
                })
            });
            let end = offset + line.length as usize;
            passages.push(Passage::Line(RecoveredLine {
                number,
                bytes: offset..end,
                source,
                is_masked: line.is_masked,
            }));
            (number, offset) = (number + 1, end);
        }
        if text.is_open_ended {
            let (first, count) = (number, None);
            passages.push(Passage::Gap { first, count });
        }
        RecoveredFile {
            path: path.into(),
            commit: commit_name(self.timeline.commits[step].record()),
            certainty,
            bytes: text.bytes.clone(),
            passages,
            sources,
        }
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
