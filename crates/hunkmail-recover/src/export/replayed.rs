//! A repository after its replay: all but the files' bytes.

use std::collections::{BTreeSet, HashSet};

use super::checkout::is_safe;
use super::log::Log;
use crate::cause::Flaw;
use crate::mailed::{REGULAR, SYMLINK};
use crate::timeline::{Step, Timeline};
use crate::tree::VersionId;
use crate::verdict::{Certainty, Verdict, View};
use crate::versions::Version;

const EXECUTABLE: u32 = 0o100755;

pub struct Replayed<'t> {
    pub timeline: &'t Timeline,
    pub versions: &'t [Version],
    /// For each version that is a file.
    pub verdicts: &'t [Option<Verdict>],
    /// The versions whose content git would refuse.
    pub refused: &'t HashSet<VersionId>,
    /// For each commit.
    pub logs: &'t [Log],
    /// The commits to write.
    pub picked: &'t BTreeSet<Step>,
}

impl Replayed<'_> {
    pub fn last_picked(&self) -> Step {
        self.picked.last().copied().unwrap_or_default()
    }

    /// What `cat` would say of the version, unless git cannot take it.
    pub fn certainty(&self, version: VersionId, view: View) -> Certainty {
        let flaw = match &self.verdicts[version] {
            None => Flaw::StartNotMailed,
            Some(_) if !is_safe(view.path) => Flaw::UnsafePath,
            Some(verdict) if verdict.lack.is_none() && self.refused.contains(&version) => {
                Flaw::UnsafeContent
            }
            Some(verdict) => return verdict.at(self.timeline, view),
        };
        Certainty::Unknown(self.timeline.commits[self.versions[version].step].cause(flaw))
    }

    /// One of the three modes that git gives a file.
    pub fn mode(&self, version: VersionId) -> u32 {
        match self.verdicts[version].as_ref().map(|verdict| verdict.mode) {
            Some(SYMLINK) => SYMLINK,
            Some(mode) if mode & 0o100 != 0 => EXECUTABLE,
            _ => REGULAR,
        }
    }
}
