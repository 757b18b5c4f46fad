//! A place is the part of a repository that is one branch in git.

use crate::paths::below;
use crate::timeline::{Commit, LineNumber};

use super::layout::{Layout, root_of};

/// A part of a line's tree that is one tree in git.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub line: LineNumber,
    /// Empty for the whole tree, or for all of it that is in no branch.
    pub root: String,
}

impl Place {
    /// Where the commit has this folder.
    pub fn of(folder: &str, commit: &Commit, layout: Layout) -> Place {
        let root = match root_of(folder) {
            Some(root) if layout.maps_folders(commit.system) => root.path,
            _ => "",
        };
        Place {
            line: commit.line,
            root: root.into(),
        }
    }

    /// What git calls one of the place's paths.
    pub fn inner<'p>(&self, path: &'p str) -> &'p str {
        match below(path, &self.root) {
            Some(rest) if !self.root.is_empty() => rest.strip_prefix('/').unwrap_or(rest),
            _ => path,
        }
    }
}
