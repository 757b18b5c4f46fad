//! Where in which version of a file a patch makes its changes.
//!
//! Two patches that change the same lines of the same version cannot both be applied. If one author
//! sends both, the later one is a rewrite of the earlier, whatever its title and its new lines are.

use std::cmp::Reverse;

use hunkmail_parse::{File, Hunk, Record, Status};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A rewrite may have grown, so that the file which it began with is no longer among its largest.
const MOST_FILES: usize = 6;
/// Further hunks lengthen the last range.
const MOST_RANGES: usize = 16;
/// Changes so close get in each other's context.
const NEAR_LINES: u32 = 2;
/// git abbreviates a blob id to at least so many digits.
const BLOB_DIGITS: usize = 7;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Footprint {
    /// A hash of the file's name and of the version that the diff was made from.
    #[serde(with = "postcard::fixint::le")]
    pub base: u32,
    /// For each hunk, the old numbers of its first and last change. None for a new file.
    ranges: Vec<[u32; 2]>,
}

impl Footprint {
    /// Those of the first few files, which must come largest first.
    pub fn of_largest(files: &[&File]) -> Vec<Option<Footprint>> {
        let largest = files.iter().copied().take(MOST_FILES);
        largest.map(Footprint::of).collect()
    }

    /// That of the file with the most changed lines.
    pub fn of_main_file(record: &Record) -> Option<Footprint> {
        Footprint::of(largest_files(record).first()?)
    }

    /// `None` if the diff does not say which version it was made from.
    fn of(file: &File) -> Option<Footprint> {
        let base = |blob: &str| xxh3_64_with_seed(blob.as_bytes(), file_hash(file)) as u32;
        if file.status == Status::Added {
            let (base, ranges) = (base(""), Vec::new());
            return Some(Footprint { base, ranges });
        }
        let blob = file.old_blob.as_ref()?.get(..BLOB_DIGITS)?;
        let mut ranges = Vec::from_iter(file.hunks.iter().filter_map(changed_range));
        let [_, end] = *ranges.last()?;
        if ranges.len() > MOST_RANGES {
            ranges.truncate(MOST_RANGES);
            ranges[MOST_RANGES - 1][1] = end;
        }
        let base = base(blob);
        Some(Footprint { base, ranges })
    }

    pub fn creates_file(&self) -> bool {
        self.ranges.is_empty()
    }

    /// Whether a later one with the same base takes the place of at least half of these changes.
    pub fn is_covered_by(&self, later: &Footprint) -> bool {
        let is_covered = |own: &&[u32; 2]| later.ranges.iter().any(|its| are_near(**own, *its));
        2 * self.ranges.iter().filter(is_covered).count() >= self.ranges.len()
    }
}

/// By the number of their changed lines.
pub(crate) fn largest_files(record: &Record) -> Vec<&File> {
    let mut files = Vec::from_iter(&record.files);
    files.sort_by_key(|file| Reverse(file.added + file.removed));
    files
}

/// A patch may say `src/lamp.c` where its commit says `lamp/trunk/src/lamp.c`.
pub(crate) fn file_hash(file: &File) -> u64 {
    let ending = match file.path.rmatch_indices('/').nth(1) {
        Some((slash, _)) => &file.path[slash + 1..],
        None => &file.path,
    };
    xxh3_64(ending.strip_prefix("trunk/").unwrap_or(ending).as_bytes())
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
