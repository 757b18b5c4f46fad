//! Keeps a whole timeline for the next question. Any file of a repository needs all of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::timeline::Timeline;
use hunkmail_commits::error::Result;

/// The whole timeline that was needed last. It holds for one state of the archive only.
#[derive(Default)]
pub struct TimelineMemory {
    kept: Mutex<Option<Kept>>,
}

struct Kept {
    repository: String,
    timeline: Arc<Timeline>,
}

impl TimelineMemory {
    /// Nothing is locked while `build` runs, since others have deadlines of their own.
    pub(crate) fn recall_or(
        &self,
        repository: &str,
        build: impl FnOnce() -> Result<Timeline>,
    ) -> Result<Arc<Timeline>> {
        if let Some(kept) = &*self.lock()
            && kept.repository == repository
        {
            return Ok(kept.timeline.clone());
        }
        let timeline = Arc::new(build()?);
        *self.lock() = Some(Kept {
            repository: repository.into(),
            timeline: timeline.clone(),
        });
        Ok(timeline)
    }

    fn lock(&self) -> MutexGuard<'_, Option<Kept>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
