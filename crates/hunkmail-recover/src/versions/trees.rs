//! Walks a timeline, and keeps each line's tree: which version of a file stands at which path.

use hunkmail_parse::{File, Status};
use rustc_hash::FxHashMap;

use super::tree::{FileTree, TreeEntry, VersionId};
use crate::timeline::commits::{LineId, Timeline, TimelineCommit, TimelineStep};
use crate::timeline::system::System;

pub struct TreeWalk<'t> {
    timeline: &'t Timeline,
    of_lines: Vec<FileTree>,
    next_version: VersionId,
    /// What later commits will take from the tree after a step. Only that is kept.
    later_uses: FxHashMap<TimelineStep, Vec<LaterUse<'t>>>,
    /// What was kept for a copy, by the copy's version.
    origins: FxHashMap<VersionId, TreeEntry>,
}

enum LaterUse<'t> {
    Copy { version: VersionId, path: &'t str },
    Fork(LineId),
}

/// What one change did to the tree.
#[derive(Clone, Copy)]
pub enum TreeEffect {
    /// It made or deleted a file, starting from this version if the tree had one.
    OnFile(Option<VersionId>),
    /// It made, copied or deleted a folder.
    OnFolder,
    /// It changed only properties.
    Nothing,
}

impl<'t> TreeWalk<'t> {
    pub fn new(timeline: &'t Timeline) -> TreeWalk<'t> {
        let mut later_uses: FxHashMap<TimelineStep, Vec<LaterUse>> = FxHashMap::default();
        for line in 0..timeline.lines.len() {
            if let Some(parent) = timeline.fork_of(line) {
                later_uses
                    .entry(parent)
                    .or_default()
                    .push(LaterUse::Fork(line));
            }
        }
        let mut version = 0;
        for (step, commit) in timeline.commits.iter().enumerate() {
            for file in commit.files() {
                if let Some(path) = &file.old_path
                    && let Some(source) = timeline.origin_of(file, step)
                {
                    let later_use = LaterUse::Copy { version, path };
                    later_uses.entry(source).or_default().push(later_use);
                }
                version += 1;
            }
        }
        TreeWalk {
            timeline,
            of_lines: vec![FileTree::default(); timeline.lines.len()],
            next_version: 0,
            later_uses,
            origins: FxHashMap::default(),
        }
    }

    /// The line's tree after its latest commit so far.
    pub fn of_line(&self, line: LineId) -> &FileTree {
        &self.of_lines[line]
    }

    /// Carries out the commit, and says what each of its changes did. Steps must come in order.
    pub fn advance(&mut self, step: TimelineStep) -> Vec<TreeEffect> {
        let commit = &self.timeline.commits[step];
        let tree = &mut self.of_lines[commit.line];
        // git renames all files at once, so another may take the old name.
        for file in commit.files() {
            if let (Status::Renamed, Some(old_path)) = (file.status, &file.old_path) {
                tree.remove(old_path);
            }
        }
        let mut effects = Vec::with_capacity(commit.changes.len());
        for file in commit.files() {
            let version = self.next_version;
            self.next_version += 1;
            if is_on_other_branch(commit, file) {
                effects.push(TreeEffect::OnFile(None));
            } else if commit.system == System::Cvs && file.directory {
                // CVS announces a folder whenever someone adds it, even if it is there.
                effects.push(TreeEffect::Nothing);
            } else {
                let origin = match self.origins.remove(&version) {
                    Some(TreeEntry::Folder(folder)) => {
                        Some(TreeEntry::Folder(folder.copied_at(step)))
                    }
                    other => other,
                };
                effects.push(change(tree, file, version, origin));
            }
        }

        for later_use in self.later_uses.remove(&step).unwrap_or_default() {
            let tree = &self.of_lines[commit.line];
            match later_use {
                LaterUse::Fork(line) => self.of_lines[line] = tree.clone(),
                LaterUse::Copy { version, path } => {
                    if let Some(entry) = tree.get(path) {
                        self.origins.insert(version, entry.clone());
                    }
                }
            }
        }
        effects
    }
}

/// A CVS commit on several branches names none, but only the trunk's revisions are like `1.7`.
pub fn is_on_other_branch(commit: &TimelineCommit, file: &File) -> bool {
    let is_branch_revision = |revision: &String| revision.matches('.').count() > 1;
    commit.system == System::Cvs
        && commit.record().branch.is_none()
        && file.new_revision.as_ref().is_some_and(is_branch_revision)
}

/// Whether the mail says that the content stayed as it was.
pub fn keeps_content(file: &File) -> bool {
    file.added + file.removed == 0 && !file.incomplete && !file.binary
}

fn change(
    tree: &mut FileTree,
    file: &File,
    version: VersionId,
    origin: Option<TreeEntry>,
) -> TreeEffect {
    let path = &file.path;
    let start = match file.status {
        Status::Copied | Status::Renamed => origin,
        Status::Added => None,
        _ => tree.get(path).cloned(),
    };
    let is_folder = match start {
        Some(TreeEntry::Folder(_)) => file.added == 0,
        Some(TreeEntry::File(_)) => false,
        None => file.directory,
    };
    let before = match start {
        Some(TreeEntry::File(before)) => Some(before),
        _ => None,
    };
    let keeps_mode = file.new_mode.is_none() || before.is_none();
    if file.status == Status::Modified && (is_folder || (keeps_content(file) && keeps_mode)) {
        return TreeEffect::Nothing;
    }

    match start {
        _ if file.status == Status::Deleted => tree.remove(path),
        _ if !is_folder => tree.put(path, TreeEntry::File(version)),
        Some(folder) => tree.put(path, folder),
        // A new folder is empty, even where it replaces another.
        None => tree.remove(path),
    }
    if is_folder {
        TreeEffect::OnFolder
    } else {
        TreeEffect::OnFile(before)
    }
}
