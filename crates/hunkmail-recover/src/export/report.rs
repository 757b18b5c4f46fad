//! What an export recovered, and what it left out.

use std::collections::BTreeMap;

use hunkmail_parse::Status;

use super::commits::Head;
use super::place::Place;
use super::replayed::Replayed;
use super::request::ExportRequest;
use crate::cause::{Cause, Flaw, commit_name};
use crate::hidden_copies::hidden_copies;
use crate::paths::{MAX_PATH_BYTES, joined};
use crate::standard::Standard;
use crate::timeline::Link;
use crate::tree::Node;
use crate::trees::Trees;
use crate::verdict::{Certainty, View};
use crate::versions::Version;

/// The names of a main branch.
const MAIN_REFERENCES: [&str; 3] = ["refs/heads/main", "refs/heads/master", "refs/heads/default"];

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
    pub unproven: Vec<Unproven>,
    /// The other files, by path.
    pub left_out: Vec<LeftOut>,
    /// How many of those a guess would write in more commits.
    pub guessable: usize,
    /// The folders that were copied with files that no mail names.
    pub unknown_folders: Vec<UnknownFolder>,
    /// The places where commits are missing, or may be.
    pub gaps: Vec<Cause>,
    /// The end of the main branch, or else of the latest one.
    pub tip: Option<Tip>,
}

/// The files at the last commit of a branch. Here each copy counts.
pub struct Tip {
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
pub struct LeftOut {
    /// Its path.
    pub path: String,
    /// Why it first went missing.
    pub cause: Cause,
    /// How many versions it has.
    pub versions: usize,
    /// How many of them were written.
    pub written: usize,
}

/// A folder of which the export has only the files that commits add to it.
pub struct UnknownFolder {
    /// Its path.
    pub path: String,
    /// The commit that made it.
    pub cause: Cause,
}

/// A file that some commits have without proof.
pub struct Unproven {
    /// Its path.
    pub path: String,
    /// The first reason to doubt it.
    pub cause: Cause,
}

#[derive(Default)]
struct Fate {
    versions: usize,
    written: usize,
    /// Why the first unproven version that was written is so.
    doubt: Option<Cause>,
    is_guessable: bool,
    cause: Option<Cause>,
}

impl Fate {
    fn note(&mut self, certainty: Certainty, standard: Standard) {
        match certainty {
            Certainty::Known => {}
            Certainty::Unproven(cause) if standard == Standard::Guess => {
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
    pub(super) fn new(
        replayed: &Replayed,
        request: &ExportRequest,
        heads: &[Head],
    ) -> ExportReport {
        let main = heads
            .iter()
            .find(|head| MAIN_REFERENCES.contains(&head.reference.as_str()));
        let tip = main.or(heads.iter().max_by_key(|head| head.step));
        let mut gaps = Vec::new();
        for commit in &replayed.timeline.commits[..=replayed.last_picked()] {
            if let Link::Gap(flaw) = &commit.link {
                gaps.push(commit.cause(flaw.clone()));
            }
        }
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
            gaps,
            tip: tip.map(|head| Tip::new(replayed, request, head)),
        };
        for (path, fate) in fates(replayed, request.standard) {
            if let Some(doubt) = fate.doubt {
                report.unproven.push(Unproven {
                    path: path.into(),
                    cause: doubt,
                });
            }
            report.guessable += usize::from(fate.is_guessable);
            if let Some(cause) = fate.cause {
                report.left_out.push(LeftOut {
                    path: path.into(),
                    cause,
                    versions: fate.versions,
                    written: fate.written,
                });
            } else {
                report.recovered += 1;
            }
        }
        report
    }
}

impl Tip {
    fn new(replayed: &Replayed, request: &ExportRequest, head: &Head) -> Tip {
        let Head { step, place, .. } = head;
        let commit = &replayed.timeline.commits[*step];
        let mut tip = Tip {
            reference: head.reference.clone(),
            commit: commit_name(commit.record()),
            known: 0,
            unproven: 0,
            unknown: 0,
        };
        let mut trees = Trees::new(replayed.timeline);
        for step in 0..=*step {
            trees.advance(step);
        }
        let tree = trees.of_line(place.line);
        let mut due = Vec::from_iter(tree.at(&place.root).map(|node| (place.root.clone(), node)));
        while let Some((path, node)) = due.pop() {
            match node {
                _ if path.len() >= MAX_PATH_BYTES => {}
                Node::Folder(_) if Place::of(&path, commit, request.layout) != *place => {}
                Node::Folder(folder) => {
                    due.extend(
                        folder
                            .entries()
                            .map(|(name, node)| (joined(&path, name), node.clone())),
                    );
                }
                Node::File(version) => {
                    let view = View {
                        step: *step,
                        path: &path,
                        copied: tree.copied_above(&path),
                    };
                    match replayed.certainty(version, view) {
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

fn unknown_folders(replayed: &Replayed) -> Vec<UnknownFolder> {
    let mut folders = Vec::new();
    for id in hidden_copies(replayed.timeline, replayed.versions) {
        let version = &replayed.versions[id];
        if version.step <= replayed.last_picked() {
            folders.push(UnknownFolder {
                path: version.file(replayed.timeline).path.clone(),
                cause: replayed.timeline.commits[version.step].cause(Flaw::CopyHidden),
            });
        }
    }
    folders
}

fn fates<'t>(replayed: &Replayed<'t>, standard: Standard) -> BTreeMap<&'t str, Fate> {
    let Replayed {
        timeline, versions, ..
    } = *replayed;
    // A version stands until the commit before its path's next change, or to the end of its line.
    let mut replaced_at = vec![None; versions.len()];
    for version in versions {
        if let Some(before) = version.displaced.or(version.base.version())
            && version.file(timeline).status != Status::Copied
        {
            replaced_at[before].get_or_insert(version.step);
        }
    }

    let mut fates: BTreeMap<&str, Fate> = BTreeMap::new();
    let last_picked = replayed.last_picked();
    let is_written = |version: &&Version| version.step <= last_picked;
    for (id, version) in versions.iter().take_while(is_written).enumerate() {
        if replayed.verdicts[id].is_none() {
            continue;
        }
        let commit = &timeline.commits[version.step];
        let last = match replaced_at[id] {
            Some(step) => timeline.commits[step].parent,
            None => timeline.lines[commit.line].steps.last().copied(),
        };
        let path = &version.file(timeline).path;
        let fate = fates.entry(path).or_default();
        fate.versions += 1;
        let at = |step| {
            let copied = None;
            replayed.certainty(id, View { step, path, copied })
        };
        let at_first = at(version.step);
        fate.written += usize::from(at_first.shortfall(standard).is_none());
        fate.note(at_first, standard);
        fate.note(at(last.unwrap_or(version.step).min(last_picked)), standard);
    }
    fates
}
