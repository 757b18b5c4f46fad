//! Follows one path back through a timeline, across renames and copies of it or of its folders.
//!
//! It passes each commit once, so it ends however often a folder was replaced.

use std::collections::{BTreeSet, HashSet};

use hunkmail_parse::{File, Status};

use super::commits::{FileInCommit, Timeline, TimelineCommit, TimelineStep};
use super::system::System;
use crate::paths::{MAX_PATH_BYTES, below, is_within, prefixes, touched_paths, without_trunk};

#[derive(Default)]
pub struct PathHistory {
    /// Newest first.
    pub commits: Vec<PathChange>,
    /// Every path that the file or folder had on the way, or may have had.
    pub paths: BTreeSet<String>,
}

/// A commit that changed the file or folder.
pub struct PathChange {
    pub step: TimelineStep,
    pub changes: Vec<FileInCommit>,
    /// Its path after the commit.
    pub path: String,
}

/// What the file is called at the commit that was reached.
#[derive(Clone)]
struct PathNames {
    path: String,
    without_trunk: String,
    system: Option<System>,
    /// Its later paths, without `trunk`. git's commits have no strict order, and a rename may be
    /// announced again after the commits that build on it.
    later: HashSet<String>,
}

/// Goes back one commit at a time.
#[derive(Clone)]
struct PathFollower<'t> {
    timeline: &'t Timeline,
    names: PathNames,
    /// What was committed between a copy and the revision that it was made from is not in it.
    last_number: Option<u64>,
}

/// With `crosses_moves`, it goes on with the origin of a rename or copy.
pub fn follow(timeline: &Timeline, path: &str, crosses_moves: bool) -> PathHistory {
    let mut history = PathHistory::default();
    history.paths.insert(path.into());
    let mut follower = PathFollower {
        timeline,
        names: PathNames {
            path: path.into(),
            without_trunk: without_trunk(path),
            system: None,
            later: HashSet::new(),
        },
        last_number: None,
    };
    // The copy of a folder does not say which files it had. Other mail must show that.
    let mut is_there = false;
    for (step, commit) in timeline.commits.iter().enumerate().rev() {
        let Some(path) = follower.path_in(commit) else {
            continue;
        };
        let mut mover = mover_of(commit, &path).filter(|_| crosses_moves);
        if let Some(folder) = mover.filter(|mover| mover.path != path) {
            is_there = is_there
                || is_left_at(commit, &path) == Some(true)
                || follower
                    .clone()
                    .finds_original(step, &path, folder, &mut history.paths);
            mover = mover.filter(|_| is_there);
        }
        if let Some(change) = follower.pass(step, path, mover, &mut history.paths) {
            is_there = mover.is_some() || !is_added(commit, &change);
            history.commits.push(change);
        }
    }
    history
}

impl PathFollower<'_> {
    /// The path as the commit spells it. `None` if the commit has no part in the file.
    fn path_in(&self, commit: &TimelineCommit) -> Option<String> {
        if self.last_number.is_some() && commit.number() > self.last_number {
            return None;
        }
        Some(self.names.spelling_in(commit))
    }

    /// Goes back over the commit, and to the mover's origin. Notes the paths that it meets.
    fn pass(
        &mut self,
        step: TimelineStep,
        path: String,
        mover: Option<&File>,
        paths: &mut BTreeSet<String>,
    ) -> Option<PathChange> {
        let commit = &self.timeline.commits[step];
        let names = &mut self.names;
        names.drop_vacated(commit);
        let mut changes = commit.changes.clone();
        changes.retain(|change| {
            let file = commit.file(*change);
            names.are_touched_by(file) || mover.is_some_and(|mover| std::ptr::eq(mover, file))
        });
        if changes.is_empty() {
            return None;
        }

        names.move_to(path.clone(), commit.system);
        paths.insert(path.clone());
        if let Some(mover) = mover
            && let Some(origin) = origin(mover, &path)
        {
            if commit.system == System::Git {
                names.later.insert(names.without_trunk.clone());
                // With `a` to `b` and `b` to `c` in one commit, what was `b` before is now `c`.
                names.drop_vacated(commit);
            }
            self.last_number = mover.from_revision;
            paths.insert(origin.clone());
            names.move_to(origin, commit.system);
        }
        Some(PathChange {
            step,
            changes,
            path,
        })
    }

    /// Whether earlier mail leaves the path in the folder that the commit at `step` copies.
    fn finds_original(
        mut self,
        step: TimelineStep,
        path: &str,
        folder: &File,
        paths: &mut BTreeSet<String>,
    ) -> bool {
        self.pass(step, path.into(), Some(folder), paths);
        for (step, commit) in self.timeline.commits[..step].iter().enumerate().rev() {
            let Some(path) = self.path_in(commit) else {
                continue;
            };
            if let Some(is_left) = is_left_at(commit, &path) {
                return is_left;
            }
            let mover = mover_of(commit, &path);
            self.pass(step, path, mover, paths);
        }
        false
    }
}

/// Whether something is at the path after the commit. `None` if the commit does not tell.
fn is_left_at(commit: &TimelineCommit, path: &str) -> Option<bool> {
    let mut is_left = None;
    // Folders come before what is in them, and a deletion before what replaces it.
    for file in commit.files() {
        if is_within(path, &file.path) && file.status == Status::Deleted {
            is_left = Some(false);
        } else if is_within(&file.path, path) {
            is_left = Some(true);
        } else if is_within(path, &file.path) && file.old_path.is_some() {
            is_left = None;
        }
    }
    is_left
}

/// Whether the commit adds all that it does to the path, so that nothing need have been there.
fn is_added(commit: &TimelineCommit, change: &PathChange) -> bool {
    let mut files = change.changes.iter().map(|own| commit.file(*own));
    files.all(|file| file.status == Status::Added || file.old_path.is_some())
}

/// The rename or copy that brought the path into being, be it of the path or of a folder above.
fn mover_of<'c>(commit: &'c TimelineCommit, path: &str) -> Option<&'c File> {
    let makes_path = |file: &&File| {
        let is_new = matches!(
            file.status,
            Status::Added | Status::Copied | Status::Renamed
        );
        is_new && is_within(path, &file.path)
    };
    // The changes are sorted by path, so the last is the deepest.
    let maker = commit.files().filter(makes_path).last()?;
    maker.old_path.is_some().then_some(maker)
}

fn origin(mover: &File, path: &str) -> Option<String> {
    let origin = format!("{}{}", mover.old_path.as_ref()?, below(path, &mover.path)?);
    (origin.len() < MAX_PATH_BYTES).then_some(origin)
}

impl PathNames {
    fn move_to(&mut self, path: String, system: System) {
        self.without_trunk = without_trunk(&path);
        self.later.remove(&self.without_trunk);
        self.path = path;
        self.system = Some(system);
    }

    /// The path as this commit's system would spell it: with `trunk`, or without.
    fn spelling_in(&self, commit: &TimelineCommit) -> String {
        if self.system == Some(commit.system) {
            return self.path.clone();
        }
        let is_on_path =
            |file: &File| is_within(&self.path, &file.path) || is_within(&file.path, &self.path);
        if commit.files().any(is_on_path) {
            return self.path.clone();
        }
        let mut paths = commit.files().flat_map(touched_paths).flat_map(prefixes);
        if let Some(path) = paths.find(|path| without_trunk(path) == self.without_trunk) {
            return path.into();
        }
        let is_in_layout = |part| matches!(part, "trunk" | "branches" | "tags");
        if commit.system == System::Subversion && !self.path.split('/').any(is_in_layout) {
            return format!("trunk/{}", self.path);
        }
        self.path.clone()
    }

    /// What had a later path before it was renamed or deleted is another file.
    fn drop_vacated(&mut self, commit: &TimelineCommit) {
        if self.later.is_empty() {
            return;
        }
        for file in commit.files() {
            match (file.status, &file.old_path) {
                (Status::Deleted, _) => self.later.remove(&without_trunk(&file.path)),
                (Status::Renamed, Some(old_path)) => self.later.remove(&without_trunk(old_path)),
                _ => false,
            };
        }
    }

    fn are_touched_by(&self, file: &File) -> bool {
        touched_paths(file).any(|path| {
            let name = without_trunk(path);
            is_within(path, &self.path)
                || is_within(&name, &self.without_trunk)
                || self.later.contains(&name)
        })
    }
}
