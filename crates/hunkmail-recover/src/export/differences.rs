//! Compares the files that git has with those that it must have at a mailed commit, and tells the
//! commit's own changes from all others.
//!
//! A mailed commit shows only what it did. Whatever else differs, such as a file that a missing mail
//! has put in doubt, is settled in commits of their own right before it.

use std::collections::{BTreeSet, HashMap};

use hunkmail_parse::Status;

use super::layout::Layout;
use super::place::Place;
use super::replayed::Replayed;
use crate::cause::Cause;
use crate::paths::{MAX_PATH_BYTES, below, is_within, joined, prefixes};
use crate::standard::Standard;
use crate::timeline::{Commit, Step};
use crate::tree::{Node, Tree, VersionId};
use crate::verdict::View;
use crate::versions::Base;

/// One path whose file changes on the way from the parent to a mailed commit.
pub struct Difference {
    /// As the repository spells it.
    pub path: String,
    /// What the parent has.
    pub had: Option<VersionId>,
    /// What the mailed commit starts from.
    pub start: Option<VersionId>,
    /// What it ends with.
    pub wanted: Option<VersionId>,
    /// Why the file is taken away before the commit, though no mail deletes it.
    pub dropped_for: Option<Cause>,
}

/// A file that is written now, and that a later mail refutes from the commit `since` on.
pub struct Expiry {
    pub since: Step,
    pub path: String,
}

#[derive(Default)]
pub struct Differences {
    pub files: Vec<Difference>,
    pub expiries: Vec<Expiry>,
}

/// What stood at the paths that a commit deletes or copies over, right before it.
pub struct Cleared<'a> {
    /// `None` where it deletes something that no earlier mail names.
    nodes: HashMap<&'a str, Option<Node>>,
}

impl<'a> Cleared<'a> {
    pub fn by(commit: &'a Commit, before: &Tree) -> Cleared<'a> {
        let mut nodes = HashMap::new();
        for file in commit.files() {
            if file.status == Status::Deleted {
                nodes.insert(file.path.as_str(), before.get(&file.path).cloned());
            } else if file.old_path.is_some()
                && let Some(node) = before.get(&file.path)
            {
                nodes.insert(file.path.as_str(), Some(node.clone()));
            }
        }
        Cleared { nodes }
    }
}

/// One mailed commit on one branch.
pub struct Comparison<'a> {
    pub replayed: &'a Replayed<'a>,
    pub standard: Standard,
    pub layout: Layout,
    pub step: Step,
    pub place: &'a Place,
    /// The repository's tree after the commit.
    pub tree: &'a Tree,
    pub cleared: &'a Cleared<'a>,
    /// The files of the parent, by git's paths.
    pub parents_files: &'a Tree,
    /// The parent is on the branch that this commit copies.
    pub is_copy_of_parent: bool,
    /// The paths that commits since the parent have changed, which are not on the branch.
    pub passed_over: &'a BTreeSet<String>,
}

/// What the commit does to all that stood at a path.
#[derive(Clone, Copy, PartialEq)]
enum Clearing {
    /// It deletes it, or copies something over it.
    Stated,
    /// It adds something there. A missing mail may have made room for that.
    Implied,
}

struct Walk<'a> {
    clearings: HashMap<&'a str, Clearing>,
    found: Differences,
}

impl<'a> Comparison<'a> {
    /// Looks at these files and folders only. The empty path is the whole tree.
    pub fn run(&self, paths: &BTreeSet<String>) -> Differences {
        let mut tops = BTreeSet::new();
        for path in paths {
            // A folder may have taken the place of a file.
            let mut above = prefixes(path)
                .filter(|own| is_within(own, &self.place.root) || self.place.root.is_empty());
            let file = above.find(|own| matches!(self.had_at(own), Some(Node::File(_))));
            tops.insert(file.unwrap_or(path));
        }
        let mut walk = Walk {
            clearings: self.clearings(),
            found: Differences::default(),
        };
        for &path in &tops {
            let mut above = prefixes(path).chain([""]);
            if !above.any(|folder| folder != path && tops.contains(folder)) {
                let (had, real) = (self.had_at(path), self.tree.at(path));
                let view = View {
                    step: self.step,
                    path,
                    copied: self.tree.copied_above(path),
                };
                self.compare(view, had.as_ref(), real.as_ref(), &mut walk);
            }
        }
        walk.found
    }

    fn had_at(&self, path: &str) -> Option<Node> {
        self.parents_files.at(self.place.inner(path))
    }

    fn clearings(&self) -> HashMap<&'a str, Clearing> {
        let mut clearings = HashMap::new();
        for file in self.replayed.timeline.commits[self.step].files() {
            let path = file.path.as_str();
            if self.is_copy_of_parent && is_within(&self.place.root, path) {
                continue;
            }
            if file.status == Status::Added {
                clearings.entry(path).or_insert(Clearing::Implied);
            } else if file.status != Status::Modified {
                clearings.insert(path, Clearing::Stated);
            }
            if let (Status::Renamed, Some(old_path)) = (file.status, &file.old_path) {
                clearings.insert(old_path, Clearing::Stated);
            }
        }
        clearings
    }

    fn compare(&self, view: View, had: Option<&Node>, real: Option<&Node>, walk: &mut Walk) {
        if view.path.len() >= MAX_PATH_BYTES {
            return;
        }
        let (had_file, real_file) = (had.and_then(Node::file), real.and_then(Node::file));
        self.compare_files(view, had_file, real_file, walk);

        let commit = &self.replayed.timeline.commits[self.step];
        let is_own = |_: &&Tree| Place::of(view.path, commit, self.layout) == *self.place;
        let had = had.and_then(Node::folder);
        let real = real.and_then(Node::folder).filter(is_own);
        let entries = had.into_iter().chain(real).flat_map(Tree::entries);
        let names: BTreeSet<&str> = entries.map(|(name, _)| name).collect();
        for name in names {
            let below = View {
                step: view.step,
                path: &joined(view.path, name),
                copied: view.copied.max(real.and_then(Tree::copied)),
            };
            let had = had.and_then(|folder| folder.get(name));
            self.compare(below, had, real.and_then(|folder| folder.get(name)), walk);
        }
    }

    fn compare_files(
        &self,
        view: View,
        had: Option<VersionId>,
        real: Option<VersionId>,
        walk: &mut Walk,
    ) {
        let shortfall = real.and_then(|version| self.shortfall(version, view));
        let wanted = real.filter(|_| shortfall.is_none());
        if let Some(version) = wanted
            && let Some(verdict) = &self.replayed.verdicts[version]
            && let Some(refutation) = verdict.refutation_for(view)
        {
            walk.found.expiries.push(Expiry {
                since: refutation.since,
                path: view.path.into(),
            });
        }
        if had == wanted {
            return;
        }
        let start = match shortfall {
            Some(_) => None,
            None => self.start_of(view, had, wanted, &walk.clearings),
        };
        let dropped_for = match (had, start) {
            (Some(had), None) => shortfall.or_else(|| self.shortfall(had, view)),
            _ => None,
        };
        walk.found.files.push(Difference {
            path: view.path.into(),
            had,
            start,
            wanted,
            dropped_for,
        });
    }

    fn shortfall(&self, version: VersionId, view: View) -> Option<Cause> {
        let certainty = self.replayed.certainty(version, view);
        certainty.shortfall(self.standard).cloned()
    }

    /// What git must have at the path so that the commit's diff shows only what the commit did.
    fn start_of(
        &self,
        view: View,
        had: Option<VersionId>,
        wanted: Option<VersionId>,
        clearings: &HashMap<&str, Clearing>,
    ) -> Option<VersionId> {
        let Replayed {
            timeline, versions, ..
        } = self.replayed;
        let is_cleared = |how| prefixes(view.path).any(|own| clearings.get(own) == Some(&how));
        let is_stated = is_cleared(Clearing::Stated);
        let own = wanted.filter(|id| versions[*id].step == self.step);
        if let Some(own) = own
            && !is_stated
            && versions[own].file(timeline).status == Status::Modified
        {
            // Where only the result is known, the change cannot be shown.
            return self.base_of(own, view).or(wanted);
        }
        if !is_stated && !is_cleared(Clearing::Implied) {
            return wanted;
        }
        let is_passed_over = prefixes(view.path)
            .chain([""])
            .any(|own| self.passed_over.contains(own));
        if let Some(had) = had {
            let loose_link = timeline.loose_link_between(versions[had].step, self.step);
            let stood = is_stated || loose_link.is_none();
            if stood && !is_passed_over && self.shortfall(had, view).is_none() {
                return Some(had);
            }
        }
        self.start_of_replacement(view, wanted?, clearings)
    }

    /// If the commit puts `wanted` in the place of a file that git lacks, it must not seem to create it.
    fn start_of_replacement(
        &self,
        view: View,
        wanted: VersionId,
        clearings: &HashMap<&str, Clearing>,
    ) -> Option<VersionId> {
        let mut stated = prefixes(view.path).filter(|own| clearings.contains_key(own));
        let (top, node) = stated.find_map(|own| self.cleared.nodes.get_key_value(own))?;
        let former = match (node, below(view.path, top)?.strip_prefix('/')) {
            (None, _) => return Some(wanted),
            (Some(node), None) => node.file()?,
            (Some(node), Some(rest)) => node.folder()?.get(rest)?.file()?,
        };
        match self.shortfall(former, view) {
            None => Some(former),
            Some(_) => Some(wanted),
        }
    }

    /// The version that a change was made to, if it may be written.
    fn base_of(&self, version: VersionId, view: View) -> Option<VersionId> {
        let versions = self.replayed.versions;
        let (base, step) = match versions[version].base {
            Base::Preceding(base) => (base, self.step),
            Base::Named(base) => (base, versions[base].step),
            Base::Presumed(base, _) if self.standard == Standard::Guess => {
                (base, versions[base].step)
            }
            _ => return None,
        };
        let shortfall = self.shortfall(base, View { step, ..view });
        shortfall.is_none().then_some(base)
    }
}
