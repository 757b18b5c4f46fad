//! What a commit may keep when a rebase gives it a new hash.
//!
//! An archive stores these hashes as keys, so a change here needs a new derivation version.

use std::cmp::Ordering;

use hunkmail_parse::{File, Kind, Record, Revision};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::people::Identity;

/// Only such a commit can be rebased.
pub fn has_hash(record: &Record) -> bool {
    record.kind == Kind::Commit && matches!(record.revision, Some(Revision::Hash(_)))
}

/// Hashes of what a commit's head says.
#[derive(Clone, Copy, Default)]
pub struct Fingerprint {
    /// The author, the author's date, the title and the paths, which a plain rebase all keeps.
    pub unedited: Option<u64>,
    /// The author and the title.
    pub title: Option<u64>,
    /// The author, the author's date and the paths.
    pub date: Option<u64>,
    /// Each file's blob ids before and after.
    pub blobs: Option<u64>,
    /// What `blobs` is for a commit that undoes this one.
    pub undoing_blobs: Option<u64>,
}

impl Fingerprint {
    /// Empty unless the record is a commit with a hash.
    pub fn of(record: &Record) -> Fingerprint {
        let mut fingerprint = Fingerprint::default();
        if !has_hash(record) {
            return fingerprint;
        }
        let paths: Vec<_> = record.files.iter().map(|file| &*file.path).collect();
        let paths = paths.join("\n");
        let hash = |text: String| Some(xxh3_64(text.as_bytes()));
        // That is the address, since a maintainer may correct the name.
        let who = Identity::of(&record.author).main_key();
        if let Some(title) = &record.title {
            fingerprint.title = hash(format!("title\n{who}\n{}", title.to_lowercase()));
        }
        if let Some(seconds) = authored_at(record) {
            fingerprint.date = hash(format!("date\n{who}\n{seconds}\n{paths}"));
            if let Some(title) = &record.title {
                let author = &record.author;
                fingerprint.unedited = hash(format!("{author}\n{seconds}\n{title}\n{paths}"));
            }
        }
        let (old, new) = (blobs(record, old_blob), blobs(record, new_blob));
        if let (Some(old), Some(new)) = (old, new) {
            fingerprint.blobs = hash(format!("blobs\n{old}\n{new}"));
            fingerprint.undoing_blobs = hash(format!("blobs\n{new}\n{old}"));
        }
        fingerprint
    }

    /// Those under which the commit is stored.
    pub fn hashes(self) -> impl Iterator<Item = u64> {
        [self.unedited, self.title, self.date, self.blobs]
            .into_iter()
            .flatten()
    }
}

/// A day alone is shared by too many commits.
pub fn authored_at(record: &Record) -> Option<i64> {
    let date = record.date?;
    date.has_time().then_some(date.timestamp())
}

/// The side for [`blobs`] that is before the change.
pub fn old_blob(file: &File) -> Option<&str> {
    file.old_blob.as_deref()
}

fn new_blob(file: &File) -> Option<&str> {
    file.new_blob.as_deref()
}

/// git abbreviates a blob id to seven digits or more. `None` unless every file has one.
pub fn blobs(record: &Record, side: fn(&File) -> Option<&str>) -> Option<String> {
    if record.files.is_empty() {
        return None;
    }
    record
        .files
        .iter()
        .map(|file| side(file)?.get(..7))
        .collect()
}

/// The sorted hashes of the unchanged lines in a whole record's hunks, less those such as `}`.
pub fn surroundings(record: &Record) -> Vec<u64> {
    let mut hashes = Vec::new();
    for hunk in record.files.iter().flat_map(|file| &file.hunks) {
        for line in hunk.lines() {
            if line.marker == ' ' && line.text.contains(char::is_alphanumeric) {
                hashes.push(xxh3_64(line.text.as_bytes()));
            }
        }
    }
    hashes.sort_unstable();
    hashes
}

/// A hash for each added and removed line with its path, in the order of the hashes.
pub struct ChangedLines {
    /// Those of the added lines.
    pub added: Vec<u64>,
    /// Those of the removed lines.
    pub removed: Vec<u64>,
}

impl ChangedLines {
    /// The record must be whole.
    pub fn of(record: &Record) -> ChangedLines {
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for file in &record.files {
            let seed = xxh3_64(file.path.as_bytes());
            let hash = |line: &str| xxh3_64_with_seed(line.as_bytes(), seed);
            for line in file.hunks.iter().flat_map(|hunk| hunk.lines()) {
                match line.marker {
                    '+' => added.push(hash(line.text)),
                    '-' => removed.push(hash(line.text)),
                    _ => {}
                }
            }
        }
        added.sort_unstable();
        removed.sort_unstable();
        ChangedLines { added, removed }
    }

    /// The number of changed lines.
    pub fn count(&self) -> usize {
        self.added.len() + self.removed.len()
    }

    /// `None` without lines.
    pub fn digest(&self) -> Option<u64> {
        (self.count() > 0)
            .then(|| xxh3_64_with_seed(&sum(&self.added).to_le_bytes(), sum(&self.removed)))
    }

    /// The digest of a commit that undoes this one.
    pub fn undoing_digest(&self) -> u64 {
        xxh3_64_with_seed(&sum(&self.removed).to_le_bytes(), sum(&self.added))
    }
}

/// How many lines two changes have in common. Both lists of hashes are sorted, and one that occurs
/// twice in each counts twice.
pub fn common_count(a: &[u64], b: &[u64]) -> usize {
    let (mut in_a, mut in_b, mut common) = (0, 0, 0);
    while in_a < a.len() && in_b < b.len() {
        match a[in_a].cmp(&b[in_b]) {
            Ordering::Less => in_a += 1,
            Ordering::Greater => in_b += 1,
            Ordering::Equal => (in_a, in_b, common) = (in_a + 1, in_b + 1, common + 1),
        }
    }
    common
}

fn sum(hashes: &[u64]) -> u64 {
    hashes.iter().fold(0, |sum, hash| sum.wrapping_add(*hash))
}
