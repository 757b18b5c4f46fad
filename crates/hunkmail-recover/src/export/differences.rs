//! Compares the files that git has with those that it must have at a mailed commit, and tells the
//! commit's own changes from all others.
//!
//! A mailed commit shows only what it did. Whatever else differs, such as a file that a missing mail
//! has put in doubt, is settled in commits of their own right before it.

use std::collections::{BTreeSet, HashMap};

use hunkmail_parse::Status;

use super::branches::BranchRoot;
use super::replayed::Replayed;
use crate::paths::{MAX_PATH_BYTES, below, is_within, joined, prefixes};
use crate::replay::assessment::{PathAtCommit, Strictness};
use crate::timeline::cause::FlawInCommit;
use crate::timeline::commits::{TimelineCommit, TimelineStep};
use crate::versions::history::Base;
use crate::versions::tree::{FileTree, TreeEntry, VersionId};

/// One path whose file changes on the way from the parent to a mailed commit.
pub struct FileDifference {
    /// As the repository spells it.
    pub path: String,
    /// What the parent has.
    pub had: Option<VersionId>,
    /// What the mailed commit starts from.
    pub start: Option<VersionId>,
    /// What it ends with.
    pub wanted: Option<VersionId>,
    /// Why the file is taken away before the commit, though no mail deletes it.
    pub dropped_for: Option<FlawInCommit>,
}

/// A file that is written now, and that a later mail refutes from the commit `since` on.
pub struct Expiry {
    pub since: TimelineStep,
    pub path: String,
}

#[derive(Default)]
pub struct Differences {
    pub files: Vec<FileDifference>,
    pub expiries: Vec<Expiry>,
}

/// What stood at the paths that a commit deletes or copies over, right before it.
pub struct ReplacedEntries<'a> {
    /// `None` where it deletes something that no earlier mail names.
    entries: HashMap<&'a str, Option<TreeEntry>>,
}

impl<'a> ReplacedEntries<'a> {
    pub fn by(commit: &'a TimelineCommit, before: &FileTree) -> ReplacedEntries<'a> {
        let mut entries = HashMap::new();
        for file in commit.files() {
            if file.status == Status::Deleted {
                entries.insert(file.path.as_str(), before.get(&file.path).cloned());
            } else if file.old_path.is_some()
                && let Some(entry) = before.get(&file.path)
            {
                entries.insert(file.path.as_str(), Some(entry.clone()));
            }
        }
        ReplacedEntries { entries }
    }
}

/// One mailed commit on one branch.
pub struct TreeComparison<'a> {
    pub replayed: &'a Replayed<'a>,
    pub step: TimelineStep,
    pub root: &'a BranchRoot,
    /// The repository's tree after the commit.
    pub tree: &'a FileTree,
    pub replaced: &'a ReplacedEntries<'a>,
    /// The files of the parent, by git's paths.
    pub parents_files: &'a FileTree,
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

struct ComparisonState<'a> {
    clearings: HashMap<&'a str, Clearing>,
    found: Differences,
}

impl<'a> TreeComparison<'a> {
    /// Looks at these files and folders only. The empty path is the whole tree.
    pub fn run(&self, paths: &BTreeSet<String>) -> Differences {
        let mut tops = BTreeSet::new();
        for path in paths {
            // A folder may have taken the place of a file.
            let mut above = prefixes(path)
                .filter(|own| is_within(own, &self.root.folder) || self.root.folder.is_empty());
            let file = above.find(|own| matches!(self.had_at(own), Some(TreeEntry::File(_))));
            tops.insert(file.unwrap_or(path));
        }
        let mut state = ComparisonState {
            clearings: self.clearings(),
            found: Differences::default(),
        };
        for &path in &tops {
            let mut above = prefixes(path).chain([""]);
            if !above.any(|folder| folder != path && tops.contains(folder)) {
                let (had, real) = (self.had_at(path), self.tree.at(path));
                let at = PathAtCommit {
                    step: self.step,
                    path,
                    copied: self.tree.copied_above(path),
                };
                self.compare(at, had.as_ref(), real.as_ref(), &mut state);
            }
        }
        state.found
    }

    fn had_at(&self, path: &str) -> Option<TreeEntry> {
        self.parents_files.at(self.root.inner(path))
    }

    fn clearings(&self) -> HashMap<&'a str, Clearing> {
        let mut clearings = HashMap::new();
        for file in self.replayed.timeline.commits[self.step].files() {
            let path = file.path.as_str();
            if self.is_copy_of_parent && is_within(&self.root.folder, path) {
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

    fn compare(
        &self,
        at: PathAtCommit,
        had: Option<&TreeEntry>,
        real: Option<&TreeEntry>,
        state: &mut ComparisonState,
    ) {
        if at.path.len() >= MAX_PATH_BYTES {
            return;
        }
        let (had_file, real_file) = (
            had.and_then(TreeEntry::file),
            real.and_then(TreeEntry::file),
        );
        self.compare_files(at, had_file, real_file, state);

        let commit = &self.replayed.timeline.commits[self.step];
        let is_own = |_: &&FileTree| self.replayed.root_of(commit, at.path) == *self.root;
        let had = had.and_then(TreeEntry::folder);
        let real = real.and_then(TreeEntry::folder).filter(is_own);
        let entries = had.into_iter().chain(real).flat_map(FileTree::entries);
        let names: BTreeSet<&str> = entries.map(|(name, _)| name).collect();
        for name in names {
            let below = PathAtCommit {
                step: at.step,
                path: &joined(at.path, name),
                copied: at.copied.max(real.and_then(FileTree::copied)),
            };
            let had = had.and_then(|folder| folder.get(name));
            self.compare(below, had, real.and_then(|folder| folder.get(name)), state);
        }
    }

    fn compare_files(
        &self,
        at: PathAtCommit,
        had: Option<VersionId>,
        real: Option<VersionId>,
        state: &mut ComparisonState,
    ) {
        let shortfall = real.and_then(|version| self.replayed.shortfall(version, at));
        let wanted = real.filter(|_| shortfall.is_none());
        if let Some(version) = wanted
            && let Some(assessment) = self.replayed.assessments.get(version)
            && let Some(refutation) = assessment.refutation_for(at)
        {
            state.found.expiries.push(Expiry {
                since: refutation.since,
                path: at.path.into(),
            });
        }
        if had == wanted {
            return;
        }
        let start = match shortfall {
            Some(_) => None,
            None => self.start_of(at, had, wanted, &state.clearings),
        };
        let dropped_for = match (had, start) {
            (Some(had), None) => shortfall.or_else(|| self.replayed.shortfall(had, at)),
            _ => None,
        };
        state.found.files.push(FileDifference {
            path: at.path.into(),
            had,
            start,
            wanted,
            dropped_for,
        });
    }

    /// What git must have at the path so that the commit's diff shows only what the commit did.
    fn start_of(
        &self,
        at: PathAtCommit,
        had: Option<VersionId>,
        wanted: Option<VersionId>,
        clearings: &HashMap<&str, Clearing>,
    ) -> Option<VersionId> {
        let (timeline, versions) = (self.replayed.timeline, self.replayed.history);
        let is_cleared = |how| prefixes(at.path).any(|own| clearings.get(own) == Some(&how));
        let is_stated = is_cleared(Clearing::Stated);
        let own = wanted.filter(|id| versions[*id].step == self.step);
        if let Some(own) = own
            && !is_stated
            && versions[own].file.status == Status::Modified
        {
            // Where only the result is known, the change cannot be shown.
            return self.base_of(own, at).or(wanted);
        }
        if !is_stated && !is_cleared(Clearing::Implied) {
            return wanted;
        }
        let is_passed_over = prefixes(at.path)
            .chain([""])
            .any(|own| self.passed_over.contains(own));
        if let Some(had) = had {
            let possible_gap = timeline.possible_gap_between(versions[had].step, self.step);
            let stood = is_stated || possible_gap.is_none();
            if stood && !is_passed_over && self.replayed.shortfall(had, at).is_none() {
                return Some(had);
            }
        }
        self.start_of_replacement(at, wanted?, clearings)
    }

    /// If the commit puts `wanted` in the place of a file that git lacks, it must not seem to create it.
    fn start_of_replacement(
        &self,
        at: PathAtCommit,
        wanted: VersionId,
        clearings: &HashMap<&str, Clearing>,
    ) -> Option<VersionId> {
        let mut stated = prefixes(at.path).filter(|own| clearings.contains_key(own));
        let (top, entry) = stated.find_map(|own| self.replaced.entries.get_key_value(own))?;
        let former = match (entry, below(at.path, top)?.strip_prefix('/')) {
            (None, _) => return Some(wanted),
            (Some(entry), None) => entry.file()?,
            (Some(entry), Some(rest)) => entry.folder()?.get(rest)?.file()?,
        };
        match self.replayed.shortfall(former, at) {
            None => Some(former),
            Some(_) => Some(wanted),
        }
    }

    /// The version that a change was made to, if it may be written.
    fn base_of(&self, version: VersionId, at: PathAtCommit) -> Option<VersionId> {
        let versions = self.replayed.history;
        let (base, step) = match versions[version].base {
            Base::Preceding(base) => (base, self.step),
            Base::Named(base) => (base, versions[base].step),
            Base::Presumed(base, _) if self.replayed.request.strictness == Strictness::Guess => {
                (base, versions[base].step)
            }
            _ => return None,
        };
        let shortfall = self.replayed.shortfall(base, PathAtCommit { step, ..at });
        shortfall.is_none().then_some(base)
    }
}
