//! Which version of a series is meant, for the terminal and the site alike.
//!
//! Unless a version is named, it is the latest, whichever mail of the series was asked for. For a
//! commit it is the one that landed.
//!
//! A name such as `v2.1` is one posting. A plain number that several have is the one that was asked for if
//! that has it, and else the last of them.

use std::str::FromStr;

use rustc_hash::FxHashSet;

use crate::series::patches::Series;
use crate::versions::name::{BadVersionName, VersionName};

/// Why no version is the one that was meant.
#[derive(Debug, thiserror::Error)]
pub enum ChoiceError {
    /// The name that was given, and those that the series has.
    #[error("the series has no {0}, only {1}")]
    NoSuchVersion(VersionName, String),
    /// It is the first, or the only one with its number.
    #[error("there is no earlier posting to compare {0} with")]
    NothingEarlier(VersionName),
}

/// Two versions as a user writes them: `1..3`, `v1..`, `..2.1` or `3`.
#[derive(Clone, Copy)]
pub struct VersionRange {
    /// `None` for the one before the new.
    pub old: Option<VersionName>,
    /// `None` for the latest.
    pub new: Option<VersionName>,
}

/// Two indexes among a series' versions.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Compared {
    pub old: usize,
    pub new: usize,
}

impl FromStr for VersionRange {
    type Err = BadVersionName;

    fn from_str(text: &str) -> Result<VersionRange, BadVersionName> {
        let end = |text: &str| match text {
            "" => Ok(None),
            _ => text.parse().map(Some),
        };
        let (old, new) = text.split_once("..").unwrap_or(("", text));
        Ok(VersionRange {
            old: end(old)?,
            new: end(new)?,
        })
    }
}

impl Series<'_> {
    /// The index of the version to look at. It may lack parts.
    pub fn to_show(&self, name: Option<VersionName>) -> Result<usize, ChoiceError> {
        self.to_export(name, true)
    }

    /// The index of the version to export. It lacks parts only if `is_partial_allowed`, or if all
    /// that could be meant do. The caller then refuses it.
    pub fn to_export(
        &self,
        name: Option<VersionName>,
        is_partial_allowed: bool,
    ) -> Result<usize, ChoiceError> {
        let meant = match name {
            Some(name) => self.named(name)?,
            None if self.thread.is_of_commit => vec![self.asked],
            None => self.asked_and_later(),
        };
        let fits = |index: &&usize| self.versions()[**index].can_be_exported(is_partial_allowed);
        Ok(*meant.iter().rfind(fits).unwrap_or(&meant[meant.len() - 1]))
    }

    /// Without names, the last two versions. `2..2` is the last two with that number.
    pub fn to_compare(&self, range: VersionRange) -> Result<Compared, ChoiceError> {
        let best = |name| self.named(name).map(|meant| meant[meant.len() - 1]);
        let mut new = match range.new {
            Some(name) => best(name)?,
            None => self.versions().len() - 1,
        };
        let old = match range.old {
            Some(name) if best(name)? != new => Some(best(name)?),
            Some(name) => {
                let mut meant = self.named(name)?;
                meant.sort_unstable();
                new = meant.pop().unwrap_or(new);
                meant.pop()
            }
            None => new.checked_sub(1),
        };
        match old {
            Some(old) => Ok(Compared { old, new }),
            None => Err(ChoiceError::NothingEarlier(self.versions()[new].name())),
        }
    }

    /// The versions that the name may mean, the best last. There is at least one.
    fn named(&self, name: VersionName) -> Result<Vec<usize>, ChoiceError> {
        let mut meant = Vec::new();
        for (index, posting) in self.versions().iter().enumerate() {
            // `v2.1` was only `v2` until the resend came, and is again if that is forgotten.
            let repeat = posting.repeat.unwrap_or(1);
            if posting.version == name.number && name.repeat.is_none_or(|own| own == repeat) {
                meant.push(index);
            }
        }
        if meant.is_empty() {
            let names = self.versions().iter().map(|it| it.name().to_string());
            let known = names.collect::<Vec<_>>().join(", ");
            return Err(ChoiceError::NoSuchVersion(name, known));
        }
        meant.sort_by_key(|index| *index == self.asked);
        Ok(meant)
    }

    /// A series may go on with other patches once the first are merged. Such a version does not
    /// stand in for the one that was asked for, if a later one has its patches or it is a stranger's.
    fn asked_and_later(&self) -> Vec<usize> {
        let versions = self.versions();
        let mut carried_on = FxHashSet::default();
        for patch in versions[self.asked].patches() {
            carried_on.insert(patch);
            carried_on.extend(self.thread.later_versions(patch));
        }
        let carries_on =
            |index: usize| versions[index].patches().any(|at| carried_on.contains(&at));
        let opening = |index: usize| self.thread.sketch(versions[index].opening());
        let is_carried_on = (self.asked + 1..versions.len()).any(carries_on);

        let mut meant = vec![self.asked];
        for index in self.asked + 1..versions.len() {
            let is_own = opening(index).is_by_same_person(opening(self.asked));
            if carries_on(index) || (is_own && !is_carried_on) {
                meant.push(index);
            }
        }
        meant
    }
}
