//! What ties a writer's name to one archive. Two archives of one name would withdraw each other's
//! records.
//!
//! The archive makes a new claim for each write, stores it, and only then hands it to the cluster.
//! So the cluster never has a later claim than the archive, unless a copy of the archive has written.

use serde::{Deserialize, Serialize};

/// One write of one archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NameClaim {
    /// Random, and the same in all claims of the archive and of its copies.
    archive: i64,
    writes: i64,
    /// Random. It tells apart two copies that have written equally often.
    nonce: i64,
}

impl NameClaim {
    /// For an archive that has never written.
    pub fn fresh() -> NameClaim {
        NameClaim {
            archive: fastrand::i64(..),
            writes: 0,
            nonce: 0,
        }
    }

    /// For the same archive's next write.
    pub fn next(self) -> NameClaim {
        NameClaim {
            archive: self.archive,
            writes: self.writes.saturating_add(1),
            nonce: fastrand::i64(..),
        }
    }

    /// Whether both are of one archive, or of copies of one.
    pub fn is_related_to(self, other: NameClaim) -> bool {
        self.archive == other.archive
    }

    pub(crate) fn follows(self, in_cluster: NameClaim) -> bool {
        self == in_cluster || (self.is_related_to(in_cluster) && self.writes > in_cluster.writes)
    }
}

#[cfg(test)]
mod tests {
    use super::NameClaim;

    #[test]
    fn only_the_archive_that_wrote_last_follows() {
        let first = NameClaim::fresh().next();
        let (second, of_copy) = (first.next(), first.next());
        assert!(second.follows(second) && second.follows(first));
        assert!(!first.follows(second) && !of_copy.follows(second));
        assert!(!NameClaim::fresh().next().next().follows(first));
    }
}
