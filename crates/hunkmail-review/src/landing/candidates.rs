//! Finds the commits and patches that share a trace, and so are worth comparing.
//!
//! A patch is a candidate for a commit exactly if the commit is one for the patch. That is what
//! makes a landing the same from either end, and in any order of indexing.

use std::collections::hash_map::Entry;

use hunkmail_engine::{Error, Handle, Holder, Records, RelationKey};
use hunkmail_facts::Role;
use rustc_hash::FxHashMap;

use crate::related::neighbourhood::{Member, fetch_members};
use crate::related::sketch::Sketch;
use crate::related::traces::Trace;

/// A trace that more commits have, such as the title "Update translations", tells nothing. Without
/// this bound, the comparisons could grow as the square of the archive.
const MOST_COMMITS_WITH_A_TRACE: usize = 32;

/// Remembers what it has looked up. Its methods take many records, since an engine answers many
/// keys at once far faster than one by one.
pub(super) struct Candidates<'a> {
    archive: &'a Records,
    holders: FxHashMap<RelationKey, Vec<Handle>>,
    /// For a commit its patches, and for a patch its commits.
    found: FxHashMap<Handle, Vec<Handle>>,
}

impl<'a> Candidates<'a> {
    pub fn new(archive: &'a Records) -> Candidates<'a> {
        Candidates {
            archive,
            holders: FxHashMap::default(),
            found: FxHashMap::default(),
        }
    }

    /// Those of a record that has been looked up.
    pub fn of(&self, record: Handle) -> &[Handle] {
        self.found.get(&record).map_or(&[], Vec::as_slice)
    }

    /// Looks the records up, and returns the candidates of all of them.
    pub fn look_up(&mut self, records: &[Handle]) -> Result<Vec<Handle>, Error> {
        let mut new = records.to_vec();
        new.retain(|record| !self.found.contains_key(record));
        let members = fetch_members(self.archive, &new)?;
        self.add(&Vec::from_iter(&members))?;
        let all = records.iter().flat_map(|record| self.of(*record));
        Ok(distinct(all.copied().collect()))
    }

    /// Looks up records whose sketches are at hand.
    pub fn add(&mut self, records: &[&Member]) -> Result<(), Error> {
        self.fetch_shared(records.iter().map(|record| &record.sketch))?;
        for record in records {
            let mut candidates = Vec::new();
            for &trace in &record.traces {
                if self.holders(trace.in_commits()).len() <= MOST_COMMITS_WITH_A_TRACE {
                    candidates.extend(self.holders(far_key(record, trace)));
                }
            }
            self.found.insert(record.handle, distinct(candidates));
        }
        Ok(())
    }

    /// The patches whose landings may have changed, now that records with these sketches came or
    /// went.
    pub fn affected_by(&mut self, changed: &[Sketch]) -> Result<Vec<Handle>, Error> {
        self.fetch_shared(changed.iter())?;
        let mut traces = Vec::new();
        let mut patches = Vec::new();
        for sketch in changed {
            traces.extend(
                sketch
                    .traces
                    .iter()
                    .map(|trace| (*trace, sketch.role == Role::Commit)),
            );
        }
        let mut commits = Vec::new();
        // A commit may make a trace too common, or rare enough again, so no trace is left out here.
        for (trace, is_of_commit) in distinct(traces) {
            commits.extend(self.holders(trace.in_commits()));
            if is_of_commit {
                patches.extend(self.holders(trace.in_patches()));
            }
        }
        // A commit's choice also depends on the other commits of its candidates.
        patches = distinct(patches);
        commits.extend(self.look_up(&patches)?);
        patches.extend(self.look_up(&distinct(commits))?);
        Ok(distinct(patches))
    }

    /// Finds who has these records' traces on the other side. Where a patch has one of a commit's,
    /// it also finds the other commits that do.
    fn fetch_shared<'s>(
        &mut self,
        sketches: impl Iterator<Item = &'s Sketch> + Clone,
    ) -> Result<(), Error> {
        let mut keys = Vec::new();
        for sketch in sketches.clone() {
            keys.extend(sketch.traces.iter().map(|trace| far_key(sketch, *trace)));
        }
        self.fetch(keys)?;
        let mut keys = Vec::new();
        for commit in sketches.filter(|sketch| sketch.role == Role::Commit) {
            for trace in &commit.traces {
                if !self.holders(trace.in_patches()).is_empty() {
                    keys.push(trace.in_commits());
                }
            }
        }
        self.fetch(keys)
    }

    fn fetch(&mut self, keys: Vec<RelationKey>) -> Result<(), Error> {
        let mut new = Vec::new();
        for key in keys {
            if let Entry::Vacant(entry) = self.holders.entry(key) {
                entry.insert(Vec::new());
                new.push(key);
            }
        }
        if !new.is_empty() {
            for Holder { key, handle } in self.archive.holders(&new)? {
                self.holders.entry(key).or_default().push(handle);
            }
        }
        Ok(())
    }

    fn holders(&self, key: RelationKey) -> &[Handle] {
        self.holders.get(&key).map_or(&[], Vec::as_slice)
    }
}

/// The key under which the other side has the trace.
fn far_key(sketch: &Sketch, trace: Trace) -> RelationKey {
    match sketch.role {
        Role::Commit => trace.in_patches(),
        _ => trace.in_commits(),
    }
}

pub(super) fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
