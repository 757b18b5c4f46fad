//! A repository after its replay: all but the files' bytes.

use crate::repository::timeline::Timeline;
use crate::repository::verdict::Verdict;
use crate::repository::versions::Version;

pub struct Replayed<'t> {
    pub timeline: &'t Timeline,
    pub versions: &'t [Version],
    /// For each version that is a file.
    pub verdicts: &'t [Option<Verdict>],
    /// For each commit.
    pub messages: &'t [String],
}
