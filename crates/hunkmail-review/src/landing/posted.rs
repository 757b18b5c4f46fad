//! All the versions of the patches that lead to one commit.

use hunkmail_commits::error::{Error, Result};
use hunkmail_engine::{Handle, Records};
use hunkmail_parse::{Kind, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lookup::Landings;
use super::rule::Landing;
use crate::findings::Findings;
use crate::ground::Ground;
use crate::related::neighbourhood::Neighbourhood;

/// What a record's thread and a commit's story are both drawn from.
pub(crate) struct Background {
    /// Of the record's neighbourhood, and of those of the patches that landed as it.
    pub findings: Findings,
    /// Empty unless the record is a commit.
    pub posted: Vec<PostedVersion>,
}

pub(crate) struct PostedVersion {
    /// In the findings.
    pub position: usize,
    /// One that is tied only through a later version has `Likeness`.
    pub ground: Ground,
    pub has_landed: bool,
    pub same_lines: Option<usize>,
}

impl Background {
    pub fn of(archive: &Records, record: &Record) -> Result<Background> {
        let Some(handle) = archive.handle_of(record.id)? else {
            return Err(Error::NotFound(record.id.to_string()));
        };
        let mut landings = Vec::new();
        if record.kind == Kind::Commit {
            landings = Landings::new(archive).of_commits(&[handle])?;
        }
        let mut handles = Vec::from_iter(landings.iter().map(|landing| landing.patch));
        handles.push(handle);
        let findings = Findings::new(Neighbourhood::of_change(archive, &handles, &[])?);
        let posted = posted_versions(&findings, &landings);
        Ok(Background { findings, posted })
    }
}

/// Those that landed come first, and then their other versions from the newest back. The findings
/// must have the landings' patches.
fn posted_versions(findings: &Findings, landings: &[Landing]) -> Vec<PostedVersion> {
    let members = findings.members.iter().enumerate();
    let position_of: FxHashMap<Handle, usize> =
        members.map(|(at, member)| (member.handle, at)).collect();
    let mut landing_of = FxHashMap::default();
    let (mut landed, mut others) = (Vec::new(), Vec::new());
    for landing in landings {
        let position = position_of[&landing.patch];
        landing_of.insert(position, landing);
        if landing.is_passed_over {
            others.push(position);
        } else {
            landed.push(position);
            others.extend(findings.lineage.earlier(position));
        }
    }
    others.sort_unstable_by(|a, b| b.cmp(a));

    let mut versions = Vec::new();
    let mut seen = FxHashSet::default();
    for &position in landed.iter().chain(&others) {
        if seen.insert(position) {
            let landing = landing_of.get(&position);
            versions.push(PostedVersion {
                position,
                ground: landing.map_or(Ground::Likeness, |landing| landing.ground),
                same_lines: landing.map(|landing| landing.same_lines),
                has_landed: landed.contains(&position),
            });
        }
    }
    versions
}
