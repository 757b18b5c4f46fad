//! The hits of a search, counted by thread.

use std::collections::HashMap;

use hunkmail_parse::Id;

use crate::search::SearchCounts;

/// One thread that has hits.
#[derive(Clone, Copy, Debug)]
pub struct ThreadHits {
    /// The thread's id, which is that of its first record.
    pub thread: Id,
    /// How many of its records match.
    pub hits: usize,
}

/// The threads that a search found.
pub struct HitsByThread {
    /// In the order of their first hits.
    pub rows: Vec<ThreadHits>,
    /// The limit left some threads out.
    pub is_cut: bool,
    /// It counts records.
    pub counts: SearchCounts,
    limit: usize,
    positions: HashMap<Id, usize>,
}

impl HitsByThread {
    pub(crate) fn new(limit: Option<usize>) -> HitsByThread {
        HitsByThread {
            rows: Vec::new(),
            is_cut: false,
            counts: SearchCounts::default(),
            limit: limit.unwrap_or(usize::MAX),
            positions: HashMap::default(),
        }
    }

    pub(crate) fn count(&mut self, thread: Id) {
        if let Some(&position) = self.positions.get(&thread) {
            self.rows[position].hits += 1;
        } else if self.rows.len() < self.limit {
            self.positions.insert(thread, self.rows.len());
            self.rows.push(ThreadHits { thread, hits: 1 });
        } else {
            self.is_cut = true;
        }
    }
}
