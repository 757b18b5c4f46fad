//! Which version of a file each change starts from.

use std::ops::Index;

use hunkmail_facts::{MIN_HASH_DIGITS, same_hash};
use hunkmail_parse::{File, Status};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{FileTree, VersionId};
use super::trees::{TreeEffect, TreeWalk, is_on_other_branch, keeps_content};
use crate::paths::{prefixes, without_trunk};
use crate::timeline::cause::{Flaw, FlawInCommit};
use crate::timeline::commits::{FileInCommit, Timeline, TimelineCommit, TimelineStep};
use crate::timeline::system::System;

/// A new CVS file has this revision, unless it comes back from the dead or begins on a branch.
const FIRST_REVISION: &str = "1.1";

/// A timeline, with one version for each of its changes.
pub struct VersionHistory<'t> {
    pub timeline: &'t Timeline,
    pub versions: Vec<FileVersion<'t>>,
}

pub struct FileVersion<'t> {
    pub step: TimelineStep,
    pub commit: &'t TimelineCommit,
    /// The change that makes it, without its hunks.
    pub file: &'t File,
    pub place: FileInCommit,
    pub base: Base,
    /// The version that stood at its path, if the change says that it starts from another.
    pub displaced: Option<VersionId>,
    /// No earlier mail changes the file or makes a folder above it, and none is missing.
    pub is_first_mail: bool,
}

#[derive(Clone, PartialEq)]
pub enum Base {
    /// The change is not to a file.
    NoFile,
    /// The file is new.
    Empty,
    /// The version that stood at the path or at its origin. A missing mail may have changed it.
    Preceding(VersionId),
    /// The version with the CVS revision or the blob id that the change names.
    Named(VersionId),
    /// The version that may be the one meant, though nothing says so.
    Presumed(VersionId, Flaw),
    Unknown(Flaw),
}

impl Base {
    pub fn version(&self) -> Option<VersionId> {
        match self {
            Base::Preceding(version) | Base::Named(version) | Base::Presumed(version, _) => {
                Some(*version)
            }
            Base::NoFile | Base::Empty | Base::Unknown(_) => None,
        }
    }
}

impl<'t> VersionHistory<'t> {
    /// `after_each` sees each commit's tree.
    pub fn new(
        timeline: &'t Timeline,
        mut after_each: impl FnMut(TimelineStep, &FileTree),
    ) -> Self {
        let mut trees = TreeWalk::new(timeline);
        let mut register = VersionRegister::new(timeline);
        for (step, commit) in timeline.commits.iter().enumerate() {
            for (&place, effect) in commit.changes.iter().zip(trees.advance(step)) {
                register.add(step, place, effect);
            }
            after_each(step, trees.of_line(commit.line));
        }
        let versions = register.versions;
        VersionHistory { timeline, versions }
    }

    /// The missing mail that may have changed the version's base before its change took it.
    pub fn gap_before(&self, id: VersionId) -> Option<FlawInCommit> {
        let Base::Preceding(base) = self[id].base else {
            return None;
        };
        let gap = self.timeline.gap_between(self[base].step, self[id].step)?;
        match (&gap.flaw, self[id].file.from_revision) {
            (Flaw::RevisionsMissing { first, .. }, Some(copied)) if *first > copied => None,
            _ => Some(gap),
        }
    }
}

impl<'t> Index<VersionId> for VersionHistory<'t> {
    type Output = FileVersion<'t>;

    fn index(&self, id: VersionId) -> &FileVersion<'t> {
        &self.versions[id]
    }
}

/// The versions so far, by every name that a later change may give them.
struct VersionRegister<'t> {
    timeline: &'t Timeline,
    versions: Vec<FileVersion<'t>>,
    /// For each version, its CVS revision or blob id.
    names: Vec<Option<&'t str>>,
    by_name: FxHashMap<NamedVersion<'t>, VersionId>,
    deleted_in_cvs: FxHashSet<&'t str>,
    /// The files that were changed so far, and the folders that were added.
    mailed_paths: FxHashSet<&'t str>,
    /// The latest version at each path, if the repository changed systems.
    by_path_without_trunk: Option<FxHashMap<String, VersionId>>,
}

#[derive(PartialEq, Eq, Hash)]
struct NamedVersion<'t> {
    path: &'t str,
    /// A CVS revision, or the start of a blob id.
    name: &'t str,
}

impl<'t> NamedVersion<'t> {
    fn new(system: System, path: &'t str, name: &'t str) -> NamedVersion<'t> {
        let name = match system {
            System::Cvs => name,
            _ => name.get(..MIN_HASH_DIGITS).unwrap_or(name),
        };
        NamedVersion { path, name }
    }
}

impl<'t> VersionRegister<'t> {
    fn new(timeline: &'t Timeline) -> VersionRegister<'t> {
        let lines = &timeline.lines;
        let has_migrated = lines.iter().any(|line| line.system != lines[0].system);
        let changes = timeline.commits.iter().map(|own| own.changes.len()).sum();
        VersionRegister {
            timeline,
            versions: Vec::with_capacity(changes),
            names: Vec::with_capacity(changes),
            by_name: FxHashMap::default(),
            deleted_in_cvs: FxHashSet::default(),
            mailed_paths: FxHashSet::default(),
            by_path_without_trunk: has_migrated.then(FxHashMap::default),
        }
    }

    fn add(&mut self, step: TimelineStep, place: FileInCommit, effect: TreeEffect) {
        let commit = &self.timeline.commits[step];
        let file = commit.file(place);
        let mut version = FileVersion {
            step,
            commit,
            file,
            place,
            base: Base::NoFile,
            displaced: None,
            is_first_mail: false,
        };
        let mut name = None;
        if let TreeEffect::OnFile(standing) = effect {
            version.base = self.base_of(commit, file, standing);
            if version.base.version() != standing {
                version.displaced = standing;
            }
            name = self.name_after(commit, file, &version.base);
            version.is_first_mail =
                matches!(version.base, Base::Unknown(_)) && self.is_first_mail(step, file);
            self.remember(commit, file, name);
            self.mailed_paths.insert(&file.path);
        } else if file.status == Status::Added && commit.system != System::Cvs {
            // A recent svnlook shows the copy of a folder as a new one.
            self.mailed_paths.insert(&file.path);
        }
        self.names.push(name);
        self.versions.push(version);
    }

    fn is_first_mail(&self, step: TimelineStep, file: &File) -> bool {
        let path = file.old_path.as_ref().unwrap_or(&file.path);
        let was_mailed = prefixes(path).any(|own| self.mailed_paths.contains(own));
        !was_mailed && self.timeline.gap_between(0, step).is_none()
    }

    fn base_of(
        &self,
        commit: &TimelineCommit,
        file: &'t File,
        standing: Option<VersionId>,
    ) -> Base {
        if file.status == Status::Added {
            return Base::Empty;
        }
        let path = file.old_path.as_ref().unwrap_or(&file.path);
        let wanted = match commit.system {
            System::Cvs => file.old_revision.as_deref(),
            _ => file.old_blob.as_deref(),
        };
        let Some(wanted) = wanted else {
            return match standing {
                Some(standing) => Base::Preceding(standing),
                None => self.migrated(commit, path, Flaw::StartNotMailed),
            };
        };
        let has_wanted_name = |version: VersionId| match (commit.system, self.names[version]) {
            (_, None) => false,
            (System::Cvs, Some(name)) => name == wanted,
            (_, Some(name)) => same_hash(name, wanted),
        };
        let by_name = self
            .by_name
            .get(&NamedVersion::new(commit.system, path, wanted));
        let candidates = [standing, by_name.copied()];
        if let Some(named) = candidates
            .into_iter()
            .flatten()
            .find(|id| has_wanted_name(*id))
        {
            return Base::Named(named);
        }
        let not_mailed = Flaw::BaseNotMailed(wanted.into());
        match standing {
            None => self.migrated(commit, path, not_mailed),
            // A file that begins on a CVS branch has a revision such as `1.1.2.1`.
            Some(standing) if self.names[standing].is_none() && wanted.ends_with(".1") => {
                Base::Named(standing)
            }
            Some(standing) if self.names[standing].is_none() => {
                Base::Presumed(standing, not_mailed)
            }
            Some(_) => Base::Unknown(not_mailed),
        }
    }

    /// The file as the repository's earlier system last had it.
    fn migrated(&self, commit: &TimelineCommit, path: &str, otherwise: Flaw) -> Base {
        if let Some(latest) = &self.by_path_without_trunk
            && let Some(&version) = latest.get(&without_trunk(path))
            && self.versions[version].commit.system != commit.system
        {
            return Base::Presumed(version, Flaw::Migrated);
        }
        Base::Unknown(otherwise)
    }

    fn name_after(&self, commit: &TimelineCommit, file: &'t File, base: &Base) -> Option<&'t str> {
        if file.status == Status::Deleted {
            return None;
        }
        if let Some(name) = file.new_revision.as_ref().or(file.new_blob.as_ref()) {
            return Some(name);
        }
        if commit.system != System::Cvs {
            return self.names[base.version().filter(|_| keeps_content(file))?];
        }
        let is_first = file.status == Status::Added
            && commit.record().branch.is_none()
            && !self.deleted_in_cvs.contains(file.path.as_str());
        is_first.then_some(FIRST_REVISION)
    }

    fn remember(&mut self, commit: &TimelineCommit, file: &'t File, name: Option<&'t str>) {
        let version = self.versions.len();
        let is_deleted = file.status == Status::Deleted;
        if let Some(name) = name {
            let name = NamedVersion::new(commit.system, &file.path, name);
            self.by_name.insert(name, version);
        }
        if is_deleted && commit.system == System::Cvs {
            self.deleted_in_cvs.insert(&file.path);
        }
        if let Some(latest) = &mut self.by_path_without_trunk
            && self.timeline.lines[commit.line].is_main()
            && !is_on_other_branch(commit, file)
        {
            if is_deleted {
                latest.remove(&without_trunk(&file.path));
            } else {
                latest.insert(without_trunk(&file.path), version);
            }
        }
    }
}
