//! What an export recovered, and what it left out.

use std::collections::BTreeMap;

use hunkmail_parse::Status;

use super::replayed::Replayed;
use crate::repository::cause::{Cause, Flaw};
use crate::repository::paths::is_safe;
use crate::repository::timeline::Link;
use crate::repository::verdict::{Certainty, Standard};

/// A file here is a path that some commit changes. Copies in a copied folder share its fate.
pub struct ExportReport {
    /// The mailed commits.
    pub commits: usize,
    /// The references that the stream sets.
    pub references: Vec<String>,
    /// The files that are there at every commit which has them.
    pub recovered: usize,
    /// Those of them that are unproven at some commit.
    pub unproven: usize,
    /// The other files, by path.
    pub left_out: Vec<LeftOut>,
    /// The places where commits are missing, or may be.
    pub gaps: Vec<Cause>,
}

/// A file that some commits lack.
pub struct LeftOut {
    /// Its path.
    pub path: String,
    /// Why it first went missing.
    pub cause: Cause,
    /// How many versions it has.
    pub versions: usize,
    /// How many of them were written.
    pub written: usize,
}

#[derive(Default)]
struct Fate {
    versions: usize,
    written: usize,
    is_unproven: bool,
    cause: Option<Cause>,
}

impl ExportReport {
    pub(super) fn new(
        replayed: &Replayed,
        standard: Standard,
        references: Vec<String>,
    ) -> ExportReport {
        let mut gaps = Vec::new();
        for commit in &replayed.timeline.commits {
            if let Link::Gap(flaw) = &commit.link {
                gaps.push(commit.cause(flaw.clone()));
            }
        }
        let mut report = ExportReport {
            commits: replayed.timeline.commits.len(),
            references,
            recovered: 0,
            unproven: 0,
            left_out: Vec::new(),
            gaps,
        };
        for (path, fate) in fates(replayed, standard) {
            if let Some(cause) = fate.cause {
                report.left_out.push(LeftOut {
                    path: path.into(),
                    cause,
                    versions: fate.versions,
                    written: fate.written,
                });
            } else {
                report.recovered += 1;
                report.unproven += usize::from(fate.is_unproven);
            }
        }
        report
    }
}

fn fates<'t>(replayed: &Replayed<'t>, standard: Standard) -> BTreeMap<&'t str, Fate> {
    let Replayed {
        timeline, versions, ..
    } = *replayed;
    // A version stands until the commit before its path's next change, or to the end of its line.
    let mut replaced_at = vec![None; versions.len()];
    for version in versions {
        if let Some(before) = version.displaced.or(version.base.version())
            && version.file(timeline).status != Status::Copied
        {
            replaced_at[before].get_or_insert(version.step);
        }
    }

    let mut fates: BTreeMap<&str, Fate> = BTreeMap::new();
    for (id, version) in versions.iter().enumerate() {
        let Some(verdict) = &replayed.verdicts[id] else {
            continue;
        };
        let commit = &timeline.commits[version.step];
        let last = match replaced_at[id] {
            Some(step) => timeline.commits[step].parent,
            None => timeline.lines[commit.line].steps.last().copied(),
        };
        let path = &version.file(timeline).path;
        let mut at_last = verdict.at(timeline, version.step, last.unwrap_or(version.step));
        if !is_safe(path) {
            at_last = Certainty::Unknown(commit.cause(Flaw::UnsafePath));
        }
        let fate = fates.entry(path).or_default();
        fate.versions += 1;
        fate.written +=
            usize::from(is_safe(path) && verdict.certainty.shortfall(standard).is_none());
        fate.is_unproven |= at_last != Certainty::Known;
        if fate.cause.is_none() {
            fate.cause = at_last.shortfall(standard).cloned();
        }
    }
    fates
}
