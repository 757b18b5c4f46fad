//! What an export recovered, and what it left out.

use std::collections::BTreeMap;

use hunkmail_parse::Status;

use super::commits::BranchHead;
use super::replayed::Replayed;
use crate::paths::{MAX_PATH_BYTES, joined};
use crate::replay::assessment::{Certainty, PathAtCommit, Strictness};
use crate::timeline::cause::{Flaw, FlawInCommit, commit_name};
use crate::timeline::commits::{MAIN_BRANCHES, TimelineCommit};
use crate::versions::hidden_copies::hidden_copies;
use crate::versions::tree::TreeEntry;
use crate::versions::trees::TreeWalk;

/// A file here is a path that some commit changes. Copies in a copied folder share its fate.
pub struct ExportReport {
    /// The mailed commits that the query picked.
    pub commits: usize,
    /// Those of them whose message or author's name an archive may have changed.
    pub altered_messages: usize,
    /// The references that the stream sets.
    pub references: Vec<String>,
    /// The files that are there at every commit which has them.
    pub recovered: usize,
    /// The files that were written though they are unproven, by path.
    pub unproven: Vec<DoubtfulPath>,
    /// The other files, by path.
    pub left_out: Vec<LeftOutFile>,
    /// How many of those a guess would write in more commits.
    pub guessable: usize,
    /// The folders that were copied with files that no mail names.
    pub unknown_folders: Vec<DoubtfulPath>,
    /// The places where commits are missing, or may be.
    pub gaps: Vec<FlawInCommit>,
    /// Some commits were read from a git repository, which has more than their records.
    pub is_from_repository: bool,
    /// The end of the main branch, or else of the latest one.
    pub tip: Option<FilesAtTip>,
}

/// The files at the last commit of a branch. Here each copy counts.
pub struct FilesAtTip {
    /// The branch.
    pub reference: String,
    /// What `show` calls the commit.
    pub commit: String,
    /// How many are known.
    pub known: usize,
    /// How many more a guess gives.
    pub unproven: usize,
    /// How many others the mail names.
    pub unknown: usize,
}

/// A file that some commits lack.
pub struct LeftOutFile {
    /// Its path.
    pub path: String,
    /// Why it first went missing.
    pub cause: FlawInCommit,
    /// How many versions it has.
    pub versions: usize,
    /// How many of them were written.
    pub written: usize,
}

/// A file or folder that may be wrong.
pub struct DoubtfulPath {
    /// Its path.
    pub path: String,
    /// The first reason to doubt it.
    pub cause: FlawInCommit,
}

#[derive(Default)]
struct FileTally {
    versions: usize,
    written: usize,
    /// Why the first unproven version that was written is so.
    doubt: Option<FlawInCommit>,
    is_guessable: bool,
    cause: Option<FlawInCommit>,
}

impl FileTally {
    fn note(&mut self, certainty: Certainty, strictness: Strictness) {
        match certainty {
            Certainty::Known => {}
            Certainty::Unproven(cause) if strictness == Strictness::Guess => {
                self.doubt.get_or_insert(cause);
            }
            Certainty::Unproven(cause) => {
                self.is_guessable = true;
                self.cause.get_or_insert(cause);
            }
            Certainty::Unknown(cause) => {
                self.cause.get_or_insert(cause);
            }
        }
    }
}

impl ExportReport {
    pub(super) fn new(replayed: &Replayed, heads: &[BranchHead]) -> ExportReport {
        let is_main = |head: &&BranchHead| {
            let branch = head.reference.strip_prefix("refs/heads/");
            branch.is_some_and(|branch| MAIN_BRANCHES.contains(&branch))
        };
        let latest = heads.iter().max_by_key(|head| head.step);
        let tip = heads.iter().find(is_main).or(latest);
        let commits = &replayed.timeline.commits[..=replayed.last_picked];
        let logs = replayed.picked.iter().map(|step| &replayed.logs[*step]);
        let mut report = ExportReport {
            commits: replayed.picked.len(),
            altered_messages: logs.filter(|log| log.may_be_altered).count(),
            unknown_folders: unknown_folders(replayed),
            references: heads.iter().map(|head| head.reference.clone()).collect(),
            recovered: 0,
            unproven: Vec::new(),
            guessable: 0,
            left_out: Vec::new(),
            gaps: commits.iter().filter_map(TimelineCommit::gap).collect(),
            is_from_repository: commits.iter().any(|own| own.record().is_from_repository()),
            tip: tip.map(|head| FilesAtTip::new(replayed, head)),
        };
        for (path, tally) in tallies(replayed) {
            if let Some(doubt) = tally.doubt {
                report.unproven.push(DoubtfulPath {
                    path: path.into(),
                    cause: doubt,
                });
            }
            report.guessable += usize::from(tally.is_guessable);
            if let Some(cause) = tally.cause {
                report.left_out.push(LeftOutFile {
                    path: path.into(),
                    cause,
                    versions: tally.versions,
                    written: tally.written,
                });
            } else {
                report.recovered += 1;
            }
        }
        report
    }
}

impl FilesAtTip {
    fn new(replayed: &Replayed, head: &BranchHead) -> FilesAtTip {
        let BranchHead { step, root, .. } = head;
        let commit = &replayed.timeline.commits[*step];
        let mut tip = FilesAtTip {
            reference: head.reference.clone(),
            commit: commit_name(commit.record()),
            known: 0,
            unproven: 0,
            unknown: 0,
        };
        let mut trees = TreeWalk::new(replayed.timeline);
        for step in 0..=*step {
            trees.advance(step);
        }
        let tree = trees.of_line(root.line);
        let mut due = Vec::from_iter(
            tree.at(&root.folder)
                .map(|entry| (root.folder.clone(), entry)),
        );
        while let Some((path, entry)) = due.pop() {
            match entry {
                _ if path.len() >= MAX_PATH_BYTES => {}
                TreeEntry::Folder(_) if replayed.root_of(commit, &path) != *root => {}
                TreeEntry::Folder(folder) => {
                    due.extend(
                        folder
                            .entries()
                            .map(|(name, entry)| (joined(&path, name), entry.clone())),
                    );
                }
                TreeEntry::File(version) => {
                    let at = PathAtCommit {
                        step: *step,
                        path: &path,
                        copied: tree.copied_above(&path),
                    };
                    match replayed.certainty(version, at) {
                        Certainty::Known => tip.known += 1,
                        Certainty::Unproven(_) => tip.unproven += 1,
                        Certainty::Unknown(_) => tip.unknown += 1,
                    }
                }
            }
        }
        tip
    }
}

fn unknown_folders(replayed: &Replayed) -> Vec<DoubtfulPath> {
    let mut folders = Vec::new();
    for id in hidden_copies(replayed.history) {
        let version = &replayed.history[id];
        if version.step <= replayed.last_picked {
            folders.push(DoubtfulPath {
                path: version.file.path.clone(),
                cause: version.commit.cause(Flaw::CopyHidden),
            });
        }
    }
    folders
}

fn tallies<'t>(replayed: &Replayed<'t>) -> BTreeMap<&'t str, FileTally> {
    let (timeline, versions) = (replayed.timeline, &replayed.history.versions);
    let (strictness, last_picked) = (replayed.request.strictness, replayed.last_picked);
    // A version stands until the commit before its path's next change, or to the end of its line.
    let mut replaced_at = vec![None; versions.len()];
    for version in versions {
        if let Some(before) = version.displaced.or(version.base.version())
            && version.file.status != Status::Copied
        {
            replaced_at[before].get_or_insert(version.step);
        }
    }

    let mut tallies: BTreeMap<&str, FileTally> = BTreeMap::new();
    for (id, version) in versions.iter().enumerate() {
        if version.step > last_picked || replayed.assessments.get(id).is_none() {
            continue;
        }
        let last = match replaced_at[id] {
            Some(step) => timeline.commits[step].parent,
            None => timeline.lines[version.commit.line].steps.last().copied(),
        };
        let path = &version.file.path;
        let tally = tallies.entry(path).or_default();
        tally.versions += 1;
        let at = |step| {
            let copied = None;
            replayed.certainty(id, PathAtCommit { step, path, copied })
        };
        let at_first = at(version.step);
        tally.written += usize::from(at_first.shortfall(strictness).is_none());
        tally.note(at_first, strictness);
        tally.note(
            at(last.unwrap_or(version.step).min(last_picked)),
            strictness,
        );
    }
    tallies
}
