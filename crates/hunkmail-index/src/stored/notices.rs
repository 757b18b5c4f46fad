//! How many notices an input has and how well they were understood, kept so that `status` loads no
//! record. Each copy counts, as it was read itself.

use hunkmail_facts::NoticeState;
use serde::{Deserialize, Serialize};

/// Counts of copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notices {
    /// With every line of their change.
    pub understood: u64,
    /// Read as a plain mail or a patch.
    pub unread: u64,
    /// Lacking lines of their change.
    pub lossy: u64,
}

impl Notices {
    /// All three sorts.
    pub fn total(&self) -> u64 {
        self.understood + self.unread + self.lossy
    }

    /// Adds another input's counts.
    pub fn include(&mut self, other: Notices) {
        self.understood += other.understood;
        self.unread += other.unread;
        self.lossy += other.lossy;
    }

    pub(crate) fn add(&mut self, understanding: NoticeState) {
        if let Some(count) = self.count_of(understanding) {
            *count += 1;
        }
    }

    /// An input that is gone has lost its counts before its copies.
    pub(crate) fn remove(&mut self, understanding: NoticeState) {
        if let Some(count) = self.count_of(understanding) {
            *count = count.saturating_sub(1);
        }
    }

    fn count_of(&mut self, understanding: NoticeState) -> Option<&mut u64> {
        match understanding {
            NoticeState::NoNotice => None,
            NoticeState::Understood => Some(&mut self.understood),
            NoticeState::Unread => Some(&mut self.unread),
            NoticeState::LostLines => Some(&mut self.lossy),
        }
    }
}
