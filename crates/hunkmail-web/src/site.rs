//! What all requests share: the latest index, and the turns in which they may use it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use hunkmail_index::Index;
use hunkmail_query::Query;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::address::PublicUrl;
use crate::facets::Facets;
use crate::failure::Failure;

const QUICK_TURN: Duration = Duration::from_secs(1);
const SLOW_TURN: Duration = Duration::from_secs(10);
/// How long a request waits for its turn before it is turned away.
const MAX_WAIT: Duration = Duration::from_secs(20);

pub struct Site {
    pub address: SocketAddr,
    pub public_url: Option<PublicUrl>,
    snapshot: Mutex<Arc<Snapshot>>,
    quick: Lane,
    slow: Lane,
}

/// One state of the index, with what is remembered about it.
struct Snapshot {
    index: Index,
    /// Counting the whole archive is the costliest page, and the most visited.
    overview: OnceLock<Arc<Facets>>,
}

/// A number of requests that may run at once, each for so long.
struct Lane {
    permits: Arc<Semaphore>,
    time: Duration,
}

/// One request's use of the index.
pub struct Turn {
    snapshot: Arc<Snapshot>,
    pub deadline: Instant,
}

impl Site {
    pub fn new(index: Index, address: SocketAddr, public_url: Option<PublicUrl>) -> Site {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Site {
            address,
            public_url,
            snapshot: Mutex::new(Snapshot::of(index)),
            quick: Lane::new(2 * cores, QUICK_TURN),
            slow: Lane::new(cores.div_ceil(2), SLOW_TURN),
        }
    }

    /// Counts the front page's figures, so that the first visitor does not wait for them.
    pub fn warm_up(&self) {
        let turn = Turn {
            snapshot: self.latest(),
            deadline: Instant::now() + QUICK_TURN,
        };
        // If this fails, the first request tries again and reports it.
        let _ = turn.overview();
    }

    /// What every link begins with.
    pub fn root(&self) -> &str {
        match &self.public_url {
            Some(url) => &url.path,
            None => "",
        }
    }

    /// Work that overruns its quick turn starts again in a slow one, so it cannot hold up the rest.
    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl Fn(&Turn) -> Result<T, Failure> + Send + Sync + 'static,
    ) -> Result<T, Failure> {
        let first_try = Arc::new(work);
        let second_try = first_try.clone();
        match self.run_in(&self.quick, move |turn| first_try(turn)).await {
            Err(Failure::TimedOut) => self.run_slowly(move |turn| second_try(turn)).await,
            done => done,
        }
    }

    pub async fn run_slowly<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Turn) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.run_in(&self.slow, work).await
    }

    async fn run_in<T: Send + 'static>(
        self: &Arc<Self>,
        lane: &Lane,
        work: impl FnOnce(&Turn) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let Ok(permit) = timeout(MAX_WAIT, lane.permits.clone().acquire_owned()).await else {
            return Err(Failure::Busy);
        };
        let site = self.clone();
        let time = lane.time;
        let task = spawn_blocking(move || {
            // The permit moves along, since the work goes on even if the client hangs up.
            let _permit = permit;
            work(&Turn {
                snapshot: site.latest(),
                deadline: Instant::now() + time,
            })
        });
        task.await.map_err(Failure::internal)?
    }

    /// If a newer index cannot be opened, the last good one goes on answering.
    fn latest(&self) -> Arc<Snapshot> {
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
            overview: OnceLock::new(),
        })
    }
}

impl Lane {
    fn new(at_once: usize, time: Duration) -> Lane {
        Lane {
            permits: Arc::new(Semaphore::new(at_once)),
            time,
        }
    }
}

impl Turn {
    pub fn index(&self) -> &Index {
        &self.snapshot.index
    }

    /// The facets of the whole archive, which are counted once for each state of the index.
    pub fn overview(&self) -> Result<Arc<Facets>, Failure> {
        if let Some(overview) = self.snapshot.overview.get() {
            return Ok(overview.clone());
        }
        let everything = Query::parse("")?;
        let overview = Arc::new(Facets::count(self.index(), &everything, self.deadline)?);
        // Another request may have been quicker, with the same result.
        let _ = self.snapshot.overview.set(overview.clone());
        Ok(overview)
    }
}
