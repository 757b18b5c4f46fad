//! A repository after its replay: all but the files' bytes.

use std::collections::BTreeSet;

use crate::repository::timeline::{Step, Timeline};
use crate::repository::verdict::Verdict;
use crate::repository::versions::Version;

pub struct Replayed<'t> {
    pub timeline: &'t Timeline,
    pub versions: &'t [Version],
    /// For each version that is a file.
    pub verdicts: &'t [Option<Verdict>],
    /// For each commit.
    pub messages: &'t [String],
    /// The commits to write.
    pub picked: &'t BTreeSet<Step>,
}

impl Replayed<'_> {
    pub fn last_picked(&self) -> Step {
        self.picked.last().copied().unwrap_or_default()
    }
}
