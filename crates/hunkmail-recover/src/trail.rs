//! Follows one path back through a timeline, across renames and copies of it or of its folders.
//!
//! It passes each commit once, so it ends however often a folder was replaced.

use std::collections::{BTreeSet, HashSet};

use hunkmail_parse::{File, Status};

use crate::paths::{MAX_PATH_BYTES, below, bridged, is_within, prefixes};
use crate::system::System;
use crate::timeline::{Change, Commit, Step, Timeline};

#[derive(Default)]
pub struct Trail {
    /// Newest first.
    pub stops: Vec<Stop>,
    /// Every path that the file or folder had on the way, or may have had.
    pub paths: BTreeSet<String>,
}

/// A commit that changed the file or folder.
pub struct Stop {
    pub step: Step,
    pub changes: Vec<Change>,
    /// Its path after the commit.
    pub path: String,
}

/// What the file is called at the commit that the trail has reached.
#[derive(Clone)]
struct Names {
    path: String,
    bridged: String,
    system: Option<System>,
    /// Its later bridged paths. git's commits have no strict order, and a rename may be announced
    /// again after the commits that build on it.
    later: HashSet<String>,
}

/// Goes back one commit at a time.
#[derive(Clone)]
struct Walker<'t> {
    timeline: &'t Timeline,
    names: Names,
    /// What was committed between a copy and the revision that it was made from is not in it.
    last_number: Option<u64>,
}

/// With `follows`, the trail goes on with the origin of a rename or copy.
pub fn trail(timeline: &Timeline, path: &str, follows: bool) -> Trail {
    let mut trail = Trail::default();
    trail.paths.insert(path.into());
    let mut walker = Walker {
        timeline,
        names: Names {
            path: path.into(),
            bridged: bridged(path),
            system: None,
            later: HashSet::new(),
        },
        last_number: None,
    };
    // The copy of a folder does not say which files it had. Other mail must show that.
    let mut is_there = false;
    for (step, commit) in timeline.commits.iter().enumerate().rev() {
        let Some(path) = walker.path_in(commit) else {
            continue;
        };
        let mut mover = mover_of(commit, &path).filter(|_| follows);
        if let Some(folder) = mover.filter(|mover| mover.path != path) {
            is_there = is_there
                || is_left_at(commit, &path) == Some(true)
                || walker
                    .clone()
                    .finds_original(step, &path, folder, &mut trail.paths);
            mover = mover.filter(|_| is_there);
        }
        if let Some(stop) = walker.pass(step, path, mover, &mut trail.paths) {
            is_there = mover.is_some() || !is_added(commit, &stop);
            trail.stops.push(stop);
        }
    }
    trail
}

impl Walker<'_> {
    /// The path as the commit spells it. `None` if the commit has no part in the file.
    fn path_in(&self, commit: &Commit) -> Option<String> {
        if self.last_number.is_some() && commit.number() > self.last_number {
            return None;
        }
        Some(self.names.spelling_in(commit))
    }

    /// Goes back over the commit, and to the mover's origin. Notes the paths that it meets.
    fn pass(
        &mut self,
        step: Step,
        path: String,
        mover: Option<&File>,
        paths: &mut BTreeSet<String>,
    ) -> Option<Stop> {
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
                names.later.insert(names.bridged.clone());
                // With `a` to `b` and `b` to `c` in one commit, what was `b` before is now `c`.
                names.drop_vacated(commit);
            }
            self.last_number = mover.from_revision;
            paths.insert(origin.clone());
            names.move_to(origin, commit.system);
        }
        Some(Stop {
            step,
            changes,
            path,
        })
    }

    /// Whether earlier mail leaves the path in the folder that the commit at `step` copies.
    fn finds_original(
        mut self,
        step: Step,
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
fn is_left_at(commit: &Commit, path: &str) -> Option<bool> {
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

/// Whether the commit adds all that it does at the stop, so that nothing need have been there.
fn is_added(commit: &Commit, stop: &Stop) -> bool {
    let mut files = stop.changes.iter().map(|change| commit.file(*change));
    files.all(|file| file.status == Status::Added || file.old_path.is_some())
}

/// The rename or copy that brought the path into being, be it of the path or of a folder above.
fn mover_of<'c>(commit: &'c Commit, path: &str) -> Option<&'c File> {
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

/// The paths that a change touches. A rename touches its old path, and a copy does not.
pub fn touched_paths(file: &File) -> impl Iterator<Item = &str> {
    let vacated = file
        .old_path
        .as_deref()
        .filter(|_| file.status == Status::Renamed);
    [file.path.as_str()].into_iter().chain(vacated)
}

impl Names {
    fn move_to(&mut self, path: String, system: System) {
        self.bridged = bridged(&path);
        self.later.remove(&self.bridged);
        self.path = path;
        self.system = Some(system);
    }

    /// The path as this commit's system would spell it: with `trunk`, or without.
    fn spelling_in(&self, commit: &Commit) -> String {
        if self.system == Some(commit.system) {
            return self.path.clone();
        }
        let is_on_path =
            |file: &File| is_within(&self.path, &file.path) || is_within(&file.path, &self.path);
        if commit.files().any(is_on_path) {
            return self.path.clone();
        }
        let mut paths = commit.files().flat_map(touched_paths).flat_map(prefixes);
        if let Some(path) = paths.find(|path| bridged(path) == self.bridged) {
            return path.into();
        }
        let is_in_layout = |part| matches!(part, "trunk" | "branches" | "tags");
        if commit.system == System::Subversion && !self.path.split('/').any(is_in_layout) {
            return format!("trunk/{}", self.path);
        }
        self.path.clone()
    }

    /// What had a later path before it was renamed or deleted is another file.
    fn drop_vacated(&mut self, commit: &Commit) {
        if self.later.is_empty() {
            return;
        }
        for file in commit.files() {
            match (file.status, &file.old_path) {
                (Status::Deleted, _) => self.later.remove(&bridged(&file.path)),
                (Status::Renamed, Some(old_path)) => self.later.remove(&bridged(old_path)),
                _ => false,
            };
        }
    }

    fn are_touched_by(&self, file: &File) -> bool {
        touched_paths(file).any(|path| {
            let name = bridged(path);
            is_within(path, &self.path)
                || is_within(&name, &self.bridged)
                || self.later.contains(&name)
        })
    }
}
