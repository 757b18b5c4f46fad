//! Candidates that were all found and ranked at once.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use hunkmail_engine::stored::order::Rank;
use hunkmail_engine::{Candidates, Error, Handle};

/// The higher score comes first, and then the smaller rank.
pub struct Scored {
    pub score: f32,
    pub rank: Rank,
    pub handle: Handle,
}

impl Ord for Scored {
    fn cmp(&self, other: &Scored) -> Ordering {
        let by_score = other.score.total_cmp(&self.score);
        by_score.then((self.rank, self.handle).cmp(&(other.rank, other.handle)))
    }
}

impl PartialOrd for Scored {
    fn partial_cmp(&self, other: &Scored) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scored {
    fn eq(&self, other: &Scored) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Scored {}

/// A heap, since a first page needs only the best few in order.
pub struct ByScore(BinaryHeap<Reverse<Scored>>);

impl ByScore {
    pub fn new(candidates: Vec<Scored>) -> ByScore {
        ByScore(candidates.into_iter().map(Reverse).collect())
    }
}

impl Candidates for ByScore {
    fn take(&mut self, count: usize) -> Result<Vec<Handle>, Error> {
        let mut handles = Vec::new();
        while handles.len() < count
            && let Some(Reverse(best)) = self.0.pop()
        {
            handles.push(best.handle);
        }
        Ok(handles)
    }
}
