//! All the versions of the patches that lead to one commit.

use hunkmail_engine::Handle;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rule::Landing;
use crate::findings::Findings;
use crate::ground::Ground;

pub(crate) struct PostedVersion {
    /// In the findings.
    pub position: usize,
    /// One that is tied only through a later version has `Likeness`.
    pub ground: Ground,
    pub has_landed: bool,
    pub same_lines: Option<usize>,
}

/// Those that landed come first, and then their other versions from the newest back. The findings
/// must have the landings' patches.
pub(crate) fn posted_versions(findings: &Findings, landings: &[Landing]) -> Vec<PostedVersion> {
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
