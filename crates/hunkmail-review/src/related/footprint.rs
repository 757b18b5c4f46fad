//! Where in which version of a file a patch makes its changes.
//!
//! Two patches that change the same lines of the same version cannot both be applied. If one author
//! sends both, the later one is a rewrite of the earlier, whatever its title and its new lines are.

use hunkmail_parse::{File, Hunk, Status};
use serde::{Deserialize, Serialize};

/// Further hunks lengthen the last range.
const MOST_RANGES: usize = 16;
/// Changes so close get in each other's context.
const NEAR_LINES: u32 = 2;
/// git abbreviates a blob id to at least so many digits.
const BLOB_DIGITS: usize = 7;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Footprint {
    /// The diff does not say which version it was made from.
    Unknown,
    Creates,
    Edits {
        /// The start of the old blob id.
        base: u32,
        /// For each hunk, the old numbers of its first and last change.
        ranges: Vec<[u32; 2]>,
    },
}

impl Footprint {
    pub fn of(file: &File) -> Footprint {
        let digits = file.old_blob.as_ref().and_then(|id| id.get(..BLOB_DIGITS));
        let base = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let base = match (file.status, base) {
            (Status::Added, _) => return Footprint::Creates,
            (_, None | Some(0)) => return Footprint::Unknown,
            (_, Some(base)) => base,
        };
        let mut ranges = Vec::from_iter(file.hunks.iter().filter_map(changed_range));
        if let [_, .., [_, end]] = ranges[..]
            && ranges.len() > MOST_RANGES
        {
            ranges.truncate(MOST_RANGES);
            ranges[MOST_RANGES - 1][1] = end;
        }
        Footprint::Edits { base, ranges }
    }

    /// Whether both edit one version, so that the later one does not build on this.
    pub fn has_base_of(&self, later: &Footprint) -> bool {
        match (self, later) {
            (Footprint::Edits { base, .. }, Footprint::Edits { base: its, .. }) => base == its,
            _ => false,
        }
    }

    /// Whether the later one takes the place of at least half of these changes.
    pub fn is_covered_by(&self, later: &Footprint) -> bool {
        match (self, later) {
            (Footprint::Creates, Footprint::Creates) => true,
            (Footprint::Edits { ranges, .. }, Footprint::Edits { ranges: its, .. }) => {
                let is_covered = |own: &&[u32; 2]| its.iter().any(|other| are_near(**own, *other));
                let covered = ranges.iter().filter(is_covered).count();
                self.has_base_of(later) && covered > 0 && 2 * covered >= ranges.len()
            }
            _ => false,
        }
    }
}

fn changed_range(hunk: &Hunk) -> Option<[u32; 2]> {
    let mut range: Option<[u32; 2]> = None;
    let mut next_old = hunk.old_start;
    for line in hunk.lines() {
        if matches!(line.marker, '+' | '-') {
            range.get_or_insert([next_old; 2])[1] = next_old;
        }
        if let Some(number) = line.old_number {
            next_old = number.saturating_add(1);
        }
    }
    range
}

fn are_near(a: [u32; 2], b: [u32; 2]) -> bool {
    a[0] <= b[1].saturating_add(NEAR_LINES) && b[0] <= a[1].saturating_add(NEAR_LINES)
}
