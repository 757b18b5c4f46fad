//! Asks the rule about the records of an archive, from the commit's end or from the patch's.
//!
//! The rule always speaks of a commit. A patch's landings are therefore those of its candidate
//! commits that name it.

use hunkmail_engine::{Detail, Error, Handle, Records};
use hunkmail_facts::Role;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{Candidates, distinct};
use super::comparison::{ComparedChange, made_at};
use super::replies::applied_by_reply;
pub(crate) use super::rule::Landing;
use super::rule::{self, CandidatePatch};
use crate::findings::Findings;
use crate::related::neighbourhood::Member;
use crate::related::sketch::Sketch;

/// So many whole records are in memory at a time.
const LOADED_AT_ONCE: usize = 256;

/// What has become of a patch.
pub(crate) enum Fate {
    /// As these commits. There are several if it was split, or went into several branches.
    Landed(Vec<Landing>),
    /// Another version or copy of it has landed.
    PassedOver,
    /// No commit of it is known, but this reply says that there is one.
    SaidToBeApplied(Handle),
}

/// The landings of an archive, worked out as they are asked for.
pub(crate) struct Landings<'a> {
    archive: &'a Records,
    candidates: Candidates<'a>,
}

impl<'a> Landings<'a> {
    pub fn new(archive: &'a Records) -> Landings<'a> {
        Landings {
            archive,
            candidates: Candidates::new(archive),
        }
    }

    /// The patches whose landings may have changed, now that records with these sketches came or
    /// went.
    pub fn affected_by(&mut self, changed: &[Sketch]) -> Result<Vec<Handle>, Error> {
        self.candidates.affected_by(changed)
    }

    /// The only commits that these patches can have landed as, in order.
    pub fn candidates_of(&mut self, patches: &[Handle]) -> Result<Vec<Handle>, Error> {
        self.candidates.look_up(patches)
    }

    /// The landings of each commit in turn: the main one, any that were squashed into it, and then
    /// the patches that it passed over.
    pub fn of_commits(&mut self, commits: &[Handle]) -> Result<Vec<Landing>, Error> {
        let patches = self.candidates.look_up(commits)?;
        let their_commits = self.candidates.look_up(&patches)?;
        let mut outlines = self.outlines(&patches)?;
        let in_time = self.commits_in_time(&their_commits, &outlines)?;
        outlines.extend(self.outlines(&in_time)?);
        let mut landings = Vec::new();
        for commit in commits.iter().filter_map(|commit| outlines.get(commit)) {
            let mut candidates = Vec::new();
            for patch in self.candidates.of(commit.handle) {
                let commits = self.candidates.of(*patch).iter();
                candidates.push(CandidatePatch {
                    patch: &outlines[patch],
                    commits: commits.filter_map(|commit| outlines.get(commit)).collect(),
                });
            }
            landings.extend(rule::landings(commit, &candidates));
        }
        Ok(landings)
    }

    /// The landings of each of the patches that leads to a commit. One that has landed is not also
    /// passed over.
    pub fn of_patches(
        &mut self,
        patches: &[Handle],
    ) -> Result<FxHashMap<Handle, Vec<Landing>>, Error> {
        let commits = self.candidates.look_up(patches)?;
        let asked: FxHashSet<&Handle> = patches.iter().collect();
        let mut by_patch: FxHashMap<Handle, Vec<Landing>> = FxHashMap::default();
        for landing in self.of_commits(&commits)? {
            if asked.contains(&landing.patch) {
                by_patch.entry(landing.patch).or_default().push(landing);
            }
        }
        for landings in by_patch.values_mut() {
            if landings.iter().any(|landing| !landing.is_passed_over) {
                landings.retain(|landing| !landing.is_passed_over);
            }
        }
        Ok(by_patch)
    }

    /// What has become of the members at these positions. One of which nothing has is left out.
    pub fn fates(
        &mut self,
        findings: &Findings,
        positions: impl Iterator<Item = usize>,
    ) -> Result<FxHashMap<usize, Fate>, Error> {
        let members = &findings.members;
        let mut positions: Vec<usize> = positions.collect();
        positions.retain(|at| members[*at].role != Role::Commit && !members[*at].traces.is_empty());
        let patches: Vec<&Member> = positions.iter().map(|at| &members[*at]).collect();
        self.candidates.add(&patches)?;
        let handles: Vec<Handle> = patches.iter().map(|patch| patch.handle).collect();
        let mut by_patch = self.of_patches(&handles)?;
        let replies = applied_by_reply(findings);

        let mut fates = FxHashMap::default();
        for position in positions {
            // A commit knows better than a reply which version it was made from.
            let fate = match (
                by_patch.remove(&members[position].handle),
                replies.get(&position),
            ) {
                (Some(landings), _) if landings[0].is_passed_over => Fate::PassedOver,
                (Some(landings), _) => Fate::Landed(landings),
                (None, Some(reply)) => Fate::SaidToBeApplied(members[*reply].handle),
                (None, None) => continue,
            };
            fates.insert(position, fate);
        }
        Ok(fates)
    }

    /// Those that are not too early for all of their patches. An old clean-up of the whole tree
    /// shares a line with many a patch, and is costly to read.
    fn commits_in_time(
        &self,
        commits: &[Handle],
        patches: &FxHashMap<Handle, ComparedChange>,
    ) -> Result<Vec<Handle>, Error> {
        let mut made = FxHashMap::default();
        for some in commits.chunks(LOADED_AT_ONCE) {
            for (commit, head) in some.iter().zip(self.archive.load(some, Detail::Head)?) {
                made.insert(commit, made_at(&head));
            }
        }
        let mut in_time = Vec::new();
        for patch in patches.values() {
            let own = self.candidates.of(patch.handle).iter();
            in_time.extend(own.filter(|commit| !rule::is_too_early(made[commit], patch)));
        }
        Ok(distinct(in_time))
    }

    fn outlines(&self, handles: &[Handle]) -> Result<FxHashMap<Handle, ComparedChange>, Error> {
        let mut outlines = FxHashMap::default();
        for some in handles.chunks(LOADED_AT_ONCE) {
            for (handle, record) in some.iter().zip(self.archive.load(some, Detail::Whole)?) {
                outlines.insert(*handle, ComparedChange::of(*handle, &record));
            }
        }
        Ok(outlines)
    }
}
