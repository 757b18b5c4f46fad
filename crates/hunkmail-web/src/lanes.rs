//! Shares the cores among requests, so that costly ones cannot hold up the rest.
//!
//! Each lane has room for a few requests, for so long. A request starts in the longest lane that
//! has room, so on an idle server nothing is done twice. If it overruns, it starts again in the
//! next. All its waiting and all its tries come out of one budget.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::timeout_at;

use crate::failure::Failure;

const BUDGET: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lane {
    Short,
    Medium,
    Long,
}

/// One try at a request.
#[derive(Clone, Copy)]
pub struct Slot {
    pub lane: Lane,
    pub deadline: Instant,
}

pub struct Lanes {
    /// In the order of [`Lane`].
    rooms: [Arc<Semaphore>; 3],
}

struct Admission {
    lane: Lane,
    permit: OwnedSemaphorePermit,
}

impl Lane {
    fn time(self) -> Duration {
        Duration::from_secs(match self {
            Lane::Short => 1,
            Lane::Medium => 3,
            Lane::Long => 10,
        })
    }

    fn next(self) -> Option<Lane> {
        match self {
            Lane::Short => Some(Lane::Medium),
            Lane::Medium => Some(Lane::Long),
            Lane::Long => None,
        }
    }
}

impl Slot {
    pub fn from_now(lane: Lane) -> Slot {
        let deadline = Instant::now() + lane.time();
        Slot { lane, deadline }
    }
}

impl Lanes {
    pub fn new(cores: usize) -> Lanes {
        let rooms = [2 * cores, cores, cores.div_ceil(2)];
        Lanes {
            rooms: rooms.map(|room| Arc::new(Semaphore::new(room))),
        }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Fn(Slot) -> Result<T, Failure> + Send + Sync + 'static,
    ) -> Result<T, Failure> {
        let end = Instant::now() + BUDGET;
        let work = Arc::new(work);
        let mut admission = match self.longest_with_room() {
            Some(admission) => admission,
            None => self.wait_for(Lane::Short, end).await?,
        };
        loop {
            let Admission { lane, permit } = admission;
            let mut slot = Slot::from_now(lane);
            slot.deadline = slot.deadline.min(end);
            let work = work.clone();
            let task = spawn_blocking(move || {
                // The permit moves along, since the work goes on even if the client hangs up.
                let _permit = permit;
                work(slot)
            });
            let Ok(ended) = timeout_at(end.into(), task).await else {
                return Err(Failure::TimedOut);
            };
            match (ended.map_err(Failure::internal)?, lane.next()) {
                (Err(Failure::TimedOut), Some(next)) => {
                    admission = self.wait_for(next, end).await?
                }
                (answer, _) => return answer,
            }
        }
    }

    fn room(&self, lane: Lane) -> Arc<Semaphore> {
        self.rooms[lane as usize].clone()
    }

    /// A lane that others wait for has no room.
    fn longest_with_room(&self) -> Option<Admission> {
        for lane in [Lane::Long, Lane::Medium] {
            if let Ok(permit) = self.room(lane).try_acquire_owned() {
                return Some(Admission { lane, permit });
            }
        }
        None
    }

    async fn wait_for(&self, lane: Lane, end: Instant) -> Result<Admission, Failure> {
        match timeout_at(end.into(), self.room(lane).acquire_owned()).await {
            Ok(Ok(permit)) => Ok(Admission { lane, permit }),
            _ => Err(Failure::Busy),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use tokio::task::yield_now;

    use super::*;

    #[tokio::test]
    async fn a_cheap_request_passes_costly_ones_that_wait() {
        let lanes = Arc::new(Lanes::new(1));
        let lane_of = |slot: Slot| Ok(slot.lane);
        assert_eq!(lanes.run(lane_of).await.ok(), Some(Lane::Long));

        let running = [lanes.longest_with_room(), lanes.longest_with_room()];
        let tries = Arc::new(Mutex::new(Vec::new()));
        let mut costly = Vec::new();
        for _ in 0..8 {
            let (lanes, tries) = (lanes.clone(), tries.clone());
            let overrun = move |slot: Slot| -> Result<(), Failure> {
                tries.lock().unwrap().push(slot.lane);
                Err(Failure::TimedOut)
            };
            costly.push(tokio::spawn(async move { lanes.run(overrun).await }));
        }
        while tries.lock().unwrap().len() < 8 {
            yield_now().await;
        }
        assert_eq!(lanes.run(lane_of).await.ok(), Some(Lane::Short));
        assert_eq!(*tries.lock().unwrap(), [Lane::Short; 8]);

        drop(running);
        for request in costly {
            assert!(matches!(request.await, Ok(Err(Failure::TimedOut))));
        }
        assert_eq!(tries.lock().unwrap().len(), 8 * 3);
    }
}
