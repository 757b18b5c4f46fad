//! Finds commits among some records by a hash, where either side may be abbreviated.

use std::borrow::Borrow;

use hunkmail_facts::{MIN_HASH_DIGITS, same_hash};
use hunkmail_parse::{Record, Revision};

/// Among 20,000 commits, two are likely to begin with the same seven digits. So many never do.
const MOST_ALIKE: usize = 64;

/// The hashes of some records.
pub struct CommitsByHash<'a> {
    /// Sorted.
    commits: Vec<HashedCommit<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HashedCommit<'a> {
    /// The first digits. With these at hand, sorting and searching seldom reach into a record.
    start: u64,
    hash: &'a str,
    position: usize,
}

impl<'a> CommitsByHash<'a> {
    /// Answers are positions among these records.
    pub fn new(records: &'a [impl Borrow<Record>]) -> CommitsByHash<'a> {
        let mut commits = Vec::new();
        for (position, record) in records.iter().enumerate() {
            if let Some(hash) = hash_of(record.borrow())
                && let Some(start) = start_of(hash)
            {
                commits.push(HashedCommit {
                    start,
                    hash,
                    position,
                });
            }
        }
        commits.sort_unstable();
        CommitsByHash { commits }
    }

    /// The records that the hash may name.
    pub fn named(&self, hash: &str) -> impl Iterator<Item = usize> {
        let start = start_of(hash);
        let first = self.commits.partition_point(|own| Some(own.start) < start);
        self.commits[first..]
            .iter()
            .take(MOST_ALIKE)
            .take_while(move |own| Some(own.start) == start)
            .filter(|own| same_hash(hash, own.hash))
            .map(|own| own.position)
    }

    /// The records with this one's hash, which may include itself.
    pub fn same_as(&self, record: &Record) -> impl Iterator<Item = usize> {
        self.named(hash_of(record).unwrap_or_default())
    }
}

fn start_of(hash: &str) -> Option<u64> {
    let digits = hash.as_bytes().get(..MIN_HASH_DIGITS)?.iter();
    Some(digits.fold(0, |start, digit| start << 8 | u64::from(*digit)))
}

fn hash_of(record: &Record) -> Option<&str> {
    match &record.revision {
        Some(Revision::Hash(hash)) => Some(hash),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_that_begin_alike_are_told_apart() {
        let records = ["1234567bb", "1234567aa", "abcdef0"].map(|hash| {
            let mut record = Record::default();
            record.revision = Some(Revision::Hash(hash.into()));
            record
        });
        let commits = CommitsByHash::new(&records);
        for (hash, want) in [
            ("1234567bb", &[0][..]),
            ("1234567aa00", &[1]),
            ("1234567", &[1, 0]),
            ("abcdef012", &[2]),
            ("1234567c", &[]),
            ("123456", &[]),
        ] {
            assert_eq!(Vec::from_iter(commits.named(hash)), want, "{hash}");
        }
    }
}
