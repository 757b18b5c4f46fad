//! Which file is asked for, and what several requests can share.

use std::sync::{Arc, Mutex, PoisonError};

use hunkmail_sources::GitRepository;

use crate::error::Result;
use crate::replay::assessment::Strictness;
use crate::timeline::commits::Timeline;

/// Which file to recover.
pub struct FileRequest<'a> {
    /// With or without Subversion's `trunk`, or the end of one file's path.
    pub path: &'a str,
    /// Any name of a commit. The default is the latest.
    pub at: Option<&'a str>,
    /// Which repository is meant, if several have the path.
    pub repository: Option<&'a str>,
    /// Which lines are given.
    pub strictness: Strictness,
    /// Whether the lines' origins are wanted, which takes longer.
    pub blames: bool,
    /// The archive's repositories that are in reach.
    pub git: &'a [GitRepository],
    /// Requests to the same state of the archive may share it.
    pub cache: &'a TimelineCache,
}

/// The whole timeline that was needed last, with its repository's name.
#[derive(Default)]
pub struct TimelineCache(Mutex<Option<(String, Arc<Timeline>)>>);

impl TimelineCache {
    /// Nothing is locked while `build` runs, since other requests have deadlines of their own.
    pub(super) fn get_or_build(
        &self,
        repository: String,
        build: impl FnOnce() -> Result<Timeline>,
    ) -> Result<Arc<Timeline>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((name, timeline)) = &*lock()
            && *name == repository
        {
            return Ok(timeline.clone());
        }
        let timeline = Arc::new(build()?);
        *lock() = Some((repository, timeline.clone()));
        Ok(timeline)
    }
}
