//! What changed between two versions of a series.

use hunkmail_engine::Records;
use hunkmail_review::range_diff::{Pair, range_diff};
use hunkmail_review::{Compared, Posting, Series, VersionComments};
use hunkmail_view::{RangeDiffJson, label};

use crate::error::{Error, Result};

/// All that `series --diff` tells.
pub struct VersionDifference<'a> {
    /// The earlier version.
    pub old: &'a Posting,
    /// The later one.
    pub new: &'a Posting,
    /// Their patches, side by side.
    pub pairs: Vec<Pair<'a>>,
    /// Those on the old version, if they were asked for.
    pub comments: Option<VersionComments<'a>>,
}

/// Which versions to compare, and how.
#[derive(Clone, Copy)]
pub struct DifferenceRequest {
    /// Their places in the series.
    pub compared: Compared,
    /// A version may lack parts.
    pub partial: bool,
    /// The comments on the old version are wanted.
    pub comments: bool,
}

impl<'a> VersionDifference<'a> {
    /// It keeps to the deadline of the records.
    pub fn of(
        records: &Records,
        series: &'a Series<'a>,
        wanted: DifferenceRequest,
    ) -> Result<Self> {
        let compared = wanted.compared;
        let [old, new] = [compared.old, compared.new].map(|index| &series.versions()[index]);
        for posting in [old, new] {
            // A part that the archive lacks would pass for dropped or added.
            if !posting.is_complete() && !wanted.partial {
                return Err(Error::IncompleteVersion(label::posting(posting)));
            }
        }
        let pairs = range_diff(series, compared, records.deadline())?;
        let mut comments = None;
        if wanted.comments {
            comments = Some(VersionComments::of(series, compared, &pairs));
        }
        Ok(VersionDifference {
            old,
            new,
            pairs,
            comments,
        })
    }

    /// A line on each side, which says what it has and lacks.
    pub fn notes(&self) -> [String; 2] {
        [
            format!("old: {}", label::posting(self.old)),
            format!("new: {}", label::posting(self.new)),
        ]
    }

    /// One object.
    pub fn json(&self) -> RangeDiffJson<'_> {
        let json = RangeDiffJson::new(self.old, self.new, &self.pairs);
        match &self.comments {
            Some(comments) => json.with_comments(comments),
            None => json,
        }
    }
}
