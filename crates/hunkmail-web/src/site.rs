//! What all requests share: the latest index, what is cached about it, and the scheduler.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use hunkmail_archive::Index;
use hunkmail_engine::Deadline;
use hunkmail_recover::TimelineCache;

use crate::counting::CountCache;
use crate::links::site_url::PublicUrl;
use crate::scheduling::scheduler::{Scheduler, TimeClass, TimeSlot};
use crate::scheduling::timed_archive::TimedArchive;

pub struct Site {
    pub address: SocketAddr,
    pub public_url: Option<PublicUrl>,
    pub scheduler: Scheduler,
    cached: Mutex<Arc<CachedIndex>>,
}

/// One state of the index, with what is remembered about it.
pub struct CachedIndex {
    pub index: Index,
    pub counts: CountCache,
    pub timeline: TimelineCache,
}

impl Site {
    pub fn new(index: Index, address: SocketAddr, public_url: Option<PublicUrl>) -> Site {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Site {
            address,
            public_url,
            scheduler: Scheduler::new(cores),
            cached: Mutex::new(CachedIndex::of(index)),
        }
    }

    /// Counts the front page's figures, so that the first visitor does not wait for them.
    pub fn warm_up(&self) {
        let cached = self.latest();
        let slot = TimeSlot::from_now(TimeClass::Medium, Deadline::NEVER);
        let archive = TimedArchive::new(&cached.index, slot);
        // If this fails, the first request tries again and reports it.
        let _ = cached.counts.overview(&archive);
    }

    /// What every link begins with.
    pub fn root(&self) -> &str {
        match &self.public_url {
            Some(url) => &url.path,
            None => "",
        }
    }

    /// If a newer index cannot be opened, the last good one goes on answering.
    pub fn latest(&self) -> Arc<CachedIndex> {
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        if !cached.index.is_current()
            && let Ok(index) = cached.index.reopen()
        {
            *cached = CachedIndex::of(index);
        }
        cached.clone()
    }
}

impl CachedIndex {
    fn of(index: Index) -> Arc<CachedIndex> {
        Arc::new(CachedIndex {
            index,
            counts: CountCache::default(),
            timeline: TimelineCache::default(),
        })
    }
}
