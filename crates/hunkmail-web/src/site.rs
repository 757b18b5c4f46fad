//! What all requests share: the latest index, and the lanes in which they may use it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use hunkmail_index::Index;
use hunkmail_recover::TimelineMemory;

use crate::address::PublicUrl;
use crate::counting::Counts;
use crate::lanes::{Lane, Lanes, Slot};
use crate::turn::Turn;

pub struct Site {
    pub address: SocketAddr,
    pub public_url: Option<PublicUrl>,
    pub lanes: Lanes,
    snapshot: Mutex<Arc<Snapshot>>,
}

/// One state of the index, with what is remembered about it.
pub struct Snapshot {
    pub index: Index,
    pub counts: Counts,
    pub timeline: TimelineMemory,
}

impl Site {
    pub fn new(index: Index, address: SocketAddr, public_url: Option<PublicUrl>) -> Site {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Site {
            address,
            public_url,
            lanes: Lanes::new(cores),
            snapshot: Mutex::new(Snapshot::of(index)),
        }
    }

    /// Counts the front page's figures, so that the first visitor does not wait for them.
    pub fn warm_up(&self) {
        let snapshot = self.latest();
        let turn = Turn::new(&snapshot.index, Slot::from_now(Lane::Medium));
        // If this fails, the first request tries again and reports it.
        let _ = snapshot.counts.overview(&turn);
    }

    /// What every link begins with.
    pub fn root(&self) -> &str {
        match &self.public_url {
            Some(url) => &url.path,
            None => "",
        }
    }

    /// If a newer index cannot be opened, the last good one goes on answering.
    pub fn latest(&self) -> Arc<Snapshot> {
        let mut snapshot = self.snapshot.lock().unwrap_or_else(PoisonError::into_inner);
        if !snapshot.index.is_current()
            && let Ok(index) = Index::open(snapshot.index.archive())
        {
            *snapshot = Snapshot::of(index);
        }
        snapshot.clone()
    }
}

impl Snapshot {
    fn of(index: Index) -> Arc<Snapshot> {
        Arc::new(Snapshot {
            index,
            counts: Counts::default(),
            timeline: TimelineMemory::default(),
        })
    }
}
