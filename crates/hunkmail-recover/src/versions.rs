//! Which version of a file each change starts from, as the heads of the records tell.

use std::collections::{HashMap, HashSet};

use hunkmail_facts::{MIN_HASH_DIGITS, same_hash};
use hunkmail_parse::{File, Status};

use crate::cause::{Cause, Flaw};
use crate::paths::{bridged, prefixes};
use crate::system::System;
use crate::timeline::{Change, Commit, Step, Timeline};
use crate::tree::VersionId;
use crate::trees::{Effect, Trees, is_on_other_branch, keeps_content};

/// A new CVS file has this revision, unless it comes back from the dead or begins on a branch.
const FIRST_REVISION: &str = "1.1";

pub struct Version {
    pub step: Step,
    pub change: Change,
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

impl Version {
    pub fn file<'t>(&self, timeline: &'t Timeline) -> &'t File {
        timeline.commits[self.step].file(self.change)
    }

    /// The missing mail that may have changed its base before this change took it.
    pub fn gap(&self, timeline: &Timeline, versions: &[Version]) -> Option<Cause> {
        let Base::Preceding(base) = self.base else {
            return None;
        };
        let gap = timeline.gap_between(versions[base].step, self.step)?;
        match (&gap.flaw, self.file(timeline).from_revision) {
            (Flaw::RevisionsMissing { first, .. }, Some(copied)) if *first > copied => None,
            _ => Some(gap),
        }
    }
}

/// One version for each change. `after_each` sees the trees after each commit.
pub fn versions(timeline: &Timeline, mut after_each: impl FnMut(Step, &Trees)) -> Vec<Version> {
    let mut trees = Trees::new(timeline);
    let mut register = Register::new(timeline);
    for (step, commit) in timeline.commits.iter().enumerate() {
        for (&change, effect) in commit.changes.iter().zip(trees.advance(step)) {
            register.add(step, change, effect);
        }
        after_each(step, &trees);
    }
    register.versions
}

/// The versions so far, by every name that a later change may give them.
struct Register<'t> {
    timeline: &'t Timeline,
    versions: Vec<Version>,
    /// For each version, its CVS revision or blob id.
    names: Vec<Option<&'t str>>,
    by_name: HashMap<Name<'t>, VersionId>,
    deleted_in_cvs: HashSet<&'t str>,
    /// The files that were changed so far, and the folders that were added.
    mailed_paths: HashSet<&'t str>,
    /// The latest version at each bridged path, if the repository changed systems.
    by_bridged_path: Option<HashMap<String, VersionId>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Name<'t> {
    path: &'t str,
    /// A CVS revision, or the start of a blob id.
    name: &'t str,
}

impl<'t> Name<'t> {
    fn new(system: System, path: &'t str, name: &'t str) -> Name<'t> {
        let name = match system {
            System::Cvs => name,
            _ => name.get(..MIN_HASH_DIGITS).unwrap_or(name),
        };
        Name { path, name }
    }
}

impl<'t> Register<'t> {
    fn new(timeline: &'t Timeline) -> Register<'t> {
        let lines = &timeline.lines;
        let has_migrated = lines.iter().any(|line| line.system != lines[0].system);
        Register {
            timeline,
            versions: Vec::new(),
            names: Vec::new(),
            by_name: HashMap::new(),
            deleted_in_cvs: HashSet::new(),
            mailed_paths: HashSet::new(),
            by_bridged_path: has_migrated.then(HashMap::new),
        }
    }

    fn add(&mut self, step: Step, change: Change, effect: Effect) {
        let commit = &self.timeline.commits[step];
        let file = commit.file(change);
        let mut version = Version {
            step,
            change,
            base: Base::NoFile,
            displaced: None,
            is_first_mail: false,
        };
        let mut name = None;
        if let Effect::OnFile(standing) = effect {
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

    fn is_first_mail(&self, step: Step, file: &File) -> bool {
        let path = file.old_path.as_ref().unwrap_or(&file.path);
        let was_mailed = prefixes(path).any(|own| self.mailed_paths.contains(own));
        !was_mailed && self.timeline.gap_between(0, step).is_none()
    }

    fn base_of(&self, commit: &Commit, file: &'t File, standing: Option<VersionId>) -> Base {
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
        let by_name = self.by_name.get(&Name::new(commit.system, path, wanted));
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
    fn migrated(&self, commit: &Commit, path: &str, otherwise: Flaw) -> Base {
        if let Some(latest) = &self.by_bridged_path
            && let Some(&version) = latest.get(&bridged(path))
            && self.timeline.commits[self.versions[version].step].system != commit.system
        {
            return Base::Presumed(version, Flaw::Migrated);
        }
        Base::Unknown(otherwise)
    }

    fn name_after(&self, commit: &Commit, file: &'t File, base: &Base) -> Option<&'t str> {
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

    fn remember(&mut self, commit: &Commit, file: &'t File, name: Option<&'t str>) {
        let version = self.versions.len();
        let is_deleted = file.status == Status::Deleted;
        if let Some(name) = name {
            let name = Name::new(commit.system, &file.path, name);
            self.by_name.insert(name, version);
        }
        if is_deleted && commit.system == System::Cvs {
            self.deleted_in_cvs.insert(&file.path);
        }
        if let Some(latest) = &mut self.by_bridged_path
            && self.timeline.lines[commit.line].is_main()
            && !is_on_other_branch(commit, file)
        {
            if is_deleted {
                latest.remove(&bridged(&file.path));
            } else {
                latest.insert(bridged(&file.path), version);
            }
        }
    }
}
