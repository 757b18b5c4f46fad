//! The records that show what has become of a patch, or what a commit was made from.

use std::collections::HashSet;

use hunkmail_commits::error::Result;
use hunkmail_engine::{Detail, Handle, Records};
use hunkmail_facts::Role;
use hunkmail_facts::times::landed_at;
use hunkmail_parse::Record;

use crate::findings::Findings;
use crate::ground::Ground;
use crate::landing::lookup::{Fate, Landings};

/// Why a patch is superseded, or why it is applied.
pub struct Evidence {
    /// What the two records have in common.
    pub ground: Ground,
    /// The head of the later mail, of the commit, or of the reply. For a commit, that of the patch.
    pub record: Record,
}

/// The evidence for each of the members at these positions.
pub(crate) fn evidence_at(
    archive: &Records,
    findings: &Findings,
    positions: &[usize],
) -> Result<Vec<Vec<Evidence>>> {
    let mut landings = Landings::new(archive);
    let fates = landings.fates(findings, positions.iter().copied())?;
    let mut all = Vec::new();
    for position in positions {
        let mut evidence = Vec::new();
        if let Some(proof) = findings.successor(*position) {
            evidence.extend(load(archive, proof.ground, proof.handle)?);
        }
        match fates.get(position) {
            Some(Fate::Landed(landed)) => {
                let mut commits = Vec::new();
                for landing in landed {
                    commits.extend(load(archive, landing.ground, landing.commit)?);
                }
                evidence.extend(each_commit_once(commits));
            }
            Some(Fate::SaidToBeApplied(reply)) => {
                evidence.extend(load(archive, Ground::Reply, *reply)?);
            }
            Some(Fate::PassedOver) | None => {}
        }
        let member = &findings.members[*position];
        if member.role == Role::Commit {
            for landing in landings.of_commits(&[member.handle])? {
                if !landing.is_passed_over {
                    evidence.extend(load(archive, landing.ground, landing.patch)?);
                }
            }
        }
        all.push(evidence);
    }
    Ok(all)
}

fn load(archive: &Records, ground: Ground, handle: Handle) -> Result<Option<Evidence>> {
    let record = archive.load(&[handle], Detail::Head)?.pop();
    Ok(record.map(|record| Evidence { ground, record }))
}

/// Oldest first. A commit may be there from its repository, and also as a notice.
fn each_commit_once(mut commits: Vec<Evidence>) -> Vec<Evidence> {
    commits.sort_by_key(|commit| (landed_at(&commit.record), commit.record.id));
    let mut revisions = HashSet::new();
    commits.retain(|commit| {
        let revision = commit.record.revision.clone();
        revision.is_none() || revisions.insert(revision)
    });
    commits
}
