//! What an export's commits and its report are made from: the request, and the repository after its
//! replay, without the files' bytes.

use std::collections::{BTreeSet, HashSet};

use hunkmail_facts::people::Mailmap;

use super::branches::{BranchRoot, SubversionLayout, customary_root};
use super::checkout::is_safe;
use crate::replay::assessment::{Assessments, Certainty, PathAtCommit, Strictness};
use crate::replay::change::{REGULAR, SYMLINK};
use crate::timeline::cause::{Flaw, FlawInCommit};
use crate::timeline::commits::{Timeline, TimelineCommit, TimelineStep};
use crate::timeline::system::System;
use crate::versions::history::VersionHistory;
use crate::versions::tree::VersionId;

const EXECUTABLE: u32 = 0o100755;

/// What to export, and how.
pub struct ExportRequest<'a> {
    /// Query arguments that pick the commits to write. Their trees have the changes of all.
    pub filter: &'a [String],
    /// Which repository is meant, if the archive has several.
    pub repository: Option<&'a str>,
    /// What becomes of Subversion's folders.
    pub layout: SubversionLayout,
    /// Which files are written.
    pub strictness: Strictness,
    /// The authors' proper names and addresses.
    pub mailmap: &'a Mailmap,
}

/// What the author of a mailed commit wrote. A commit cannot go without it, so one that an archive
/// may have changed is marked rather than left out.
pub struct LogMessage {
    pub text: String,
    /// An archive may have changed it, or the author's name.
    pub may_be_altered: bool,
}

pub struct Replayed<'a> {
    pub request: &'a ExportRequest<'a>,
    pub timeline: &'a Timeline,
    pub history: &'a VersionHistory<'a>,
    pub assessments: Assessments<'a>,
    /// The versions whose content git would refuse.
    pub refused: HashSet<VersionId>,
    /// For each commit.
    pub logs: Vec<LogMessage>,
    /// The commits to write.
    pub picked: BTreeSet<TimelineStep>,
    pub last_picked: TimelineStep,
}

impl Replayed<'_> {
    /// What `cat` would say of the version, unless git cannot take it.
    pub fn certainty(&self, version: VersionId, at: PathAtCommit) -> Certainty {
        let flaw = match self.assessments.get(version) {
            None => Flaw::StartNotMailed,
            Some(_) if !is_safe(at.path) => Flaw::UnsafePath,
            Some(own) if own.lack.is_none() && self.refused.contains(&version) => {
                Flaw::UnsafeContent
            }
            Some(own) => return own.certainty(self.timeline, at),
        };
        Certainty::Unknown(self.history[version].commit.cause(flaw))
    }

    /// Why the version is not written there.
    pub fn shortfall(&self, version: VersionId, at: PathAtCommit) -> Option<FlawInCommit> {
        let certainty = self.certainty(version, at);
        certainty.shortfall(self.request.strictness).cloned()
    }

    /// One of the three modes that git gives a file.
    pub fn mode(&self, version: VersionId) -> u32 {
        match self.assessments.get(version).map(|own| own.mode) {
            Some(SYMLINK) => SYMLINK,
            Some(mode) if mode & 0o100 != 0 => EXECUTABLE,
            _ => REGULAR,
        }
    }

    /// Whether the commit's folders become branches and tags.
    pub fn maps_folders(&self, commit: &TimelineCommit) -> bool {
        self.request.layout == SubversionLayout::Branches && commit.system == System::Subversion
    }

    /// The branch in which the commit has this folder.
    pub fn root_of(&self, commit: &TimelineCommit, folder: &str) -> BranchRoot {
        let root = customary_root(folder).filter(|_| self.maps_folders(commit));
        BranchRoot {
            line: commit.line,
            folder: root.map_or("", |root| root.path).into(),
        }
    }
}
