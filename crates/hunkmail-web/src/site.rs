//! What all requests share: the latest index, and the turns in which they may use it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use hunkmail_index::Index;
use tokio::sync::Semaphore;

use crate::PublicUrl;
use crate::failure::Failure;
use crate::pages::facets::Facets;

const MAX_WAIT: Duration = Duration::from_secs(20);

pub struct Site {
    pub address: SocketAddr,
    pub public_url: Option<PublicUrl>,
    snapshot: Mutex<Arc<Snapshot>>,
    quick: Lane,
    slow: Lane,
}

pub struct Snapshot {
    pub index: Index,
    /// Counting the whole archive is the costliest page, and the most visited.
    pub overview: OnceLock<Arc<Facets>>,
}

/// A number of requests that may run at once, each for so long.
struct Lane {
    turns: Arc<Semaphore>,
    time: Duration,
}

impl Site {
    pub fn new(index: Index, address: SocketAddr, public_url: Option<PublicUrl>) -> Site {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let lane = |turns, seconds| Lane {
            turns: Arc::new(Semaphore::new(turns)),
            time: Duration::from_secs(seconds),
        };
        let snapshot = Mutex::new(Arc::new(Snapshot {
            index,
            overview: OnceLock::new(),
        }));
        Site {
            address,
            public_url,
            snapshot,
            quick: lane(2 * cores, 1),
            slow: lane(cores.div_ceil(2), 10),
        }
    }

    /// What every link begins with.
    pub fn root(&self) -> String {
        self.public_url
            .as_ref()
            .map(|url| url.path.clone())
            .unwrap_or_default()
    }

    /// Work that overruns its short turn starts again among the slow, so it cannot hold up the rest.
    pub async fn run<T, W>(self: &Arc<Self>, work: W) -> Result<T, Failure>
    where
        T: Send + 'static,
        W: Fn(&Snapshot, Instant) -> Result<T, Failure> + Send + Sync + 'static,
    {
        let work = Arc::new(work);
        let first_try = work.clone();
        match self
            .run_in(&self.quick, move |snapshot, deadline| {
                first_try(snapshot, deadline)
            })
            .await
        {
            Err(Failure::TimedOut) => {
                self.run_slowly(move |snapshot, deadline| work(snapshot, deadline))
                    .await
            }
            done => done,
        }
    }

    pub async fn run_slowly<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Snapshot, Instant) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.run_in(&self.slow, work).await
    }

    async fn run_in<T: Send + 'static>(
        self: &Arc<Self>,
        lane: &Lane,
        work: impl FnOnce(&Snapshot, Instant) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let turn = tokio::time::timeout(MAX_WAIT, lane.turns.clone().acquire_owned())
            .await
            .map_err(|_| Failure::Busy)?;
        let (site, time) = (self.clone(), lane.time);
        // The turn moves along, since the work goes on even if the client hangs up.
        let task = tokio::task::spawn_blocking(move || {
            (work(&site.latest(), Instant::now() + time), turn).0
        });
        task.await.map_err(Failure::internal)?
    }

    /// If a newer index cannot be opened, the last good one goes on answering.
    fn latest(&self) -> Arc<Snapshot> {
        let mut snapshot = self.snapshot.lock().unwrap_or_else(PoisonError::into_inner);
        if !snapshot.index.is_current()
            && let Ok(index) = snapshot.index.archive().open()
        {
            *snapshot = Arc::new(Snapshot {
                index,
                overview: OnceLock::new(),
            });
        }
        snapshot.clone()
    }
}
