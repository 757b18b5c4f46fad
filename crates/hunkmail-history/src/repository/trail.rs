//! Follows one path back through a timeline, across renames and copies of it or of its folders.
//!
//! It passes each commit once, so it ends however often a folder was replaced.

use std::collections::{BTreeSet, HashSet};

use hunkmail_parse::{File, Status};

use super::paths::{MAX_PATH_BYTES, below, bridged, is_within, prefixes};
use super::system::System;
use super::timeline::{Change, Commit, Step, Timeline};

/// Where a trail begins.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub path: &'a str,
    /// The system in which the path is spelled, if that is known.
    pub system: Option<System>,
    /// Later commits are passed over.
    pub last: Step,
    /// Go on with the origin of a rename or copy.
    pub follows: bool,
}

#[derive(Default)]
pub struct Trail {
    /// Newest first.
    pub stops: Vec<Stop>,
    /// Every path that the file or folder had on the way.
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
struct Names {
    path: String,
    bridged: String,
    system: Option<System>,
    /// Its later bridged paths. git's commits have no strict order, and a rename may be announced
    /// again after the commits that build on it.
    later: HashSet<String>,
}

pub fn trail(timeline: &Timeline, start: &Start) -> Trail {
    let mut trail = Trail::default();
    trail.paths.insert(start.path.into());
    let mut names = Names {
        path: start.path.into(),
        bridged: bridged(start.path),
        system: start.system,
        later: HashSet::new(),
    };
    // What was committed between a copy and the revision that it was made from is not in it.
    let mut last_number = None;
    let commits = timeline.commits.iter().enumerate();
    for (step, commit) in commits.take(start.last.saturating_add(1)).rev() {
        if last_number.is_some() && commit.number() > last_number {
            continue;
        }
        let path = names.spelling_in(commit);
        let mover = mover_of(commit, &path).filter(|_| start.follows);
        names.drop_vacated(commit);
        let mut changes = commit.changes.clone();
        changes.retain(|change| {
            let file = commit.file(*change);
            names.are_touched_by(file) || mover.is_some_and(|mover| std::ptr::eq(mover, file))
        });
        if changes.is_empty() {
            continue;
        }

        names.move_to(path.clone(), commit.system);
        trail.paths.insert(path.clone());
        if let Some(mover) = mover
            && let Some(origin) = origin(mover, &path)
        {
            if commit.system == System::Git {
                names.later.insert(names.bridged.clone());
                // With `a` to `b` and `b` to `c` in one commit, what was `b` before is now `c`.
                names.drop_vacated(commit);
            }
            last_number = mover.from_revision;
            trail.paths.insert(origin.clone());
            names.move_to(origin, commit.system);
        }
        trail.stops.push(Stop {
            step,
            changes,
            path,
        });
    }
    trail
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
