//! Shares the cores among requests, so that costly ones cannot hold up the rest.
//!
//! What a query costs is not known until it has run. So there are three classes of time, each with
//! room for a few requests at once. A request starts in the longest class that has room, so on an
//! idle server nothing is done twice. If it overruns, it starts again in the next. All its waiting
//! and all its tries come out of one budget, and its work stops when its client hangs up.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hunkmail_engine::{CancelOnDrop, Deadline};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::timeout_at;

use crate::failure::Failure;

const BUDGET: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeClass {
    Short,
    Medium,
    Long,
}

/// One try at a request.
pub struct TimeSlot {
    pub class: TimeClass,
    pub end: Instant,
    /// Passes when nobody waits for the answer any more.
    pub request: Deadline,
}

pub struct Scheduler {
    /// In the order of [`TimeClass`].
    rooms: [Arc<Semaphore>; 3],
}

struct Admission {
    class: TimeClass,
    permit: OwnedSemaphorePermit,
}

impl TimeClass {
    pub fn time(self) -> Duration {
        Duration::from_secs(match self {
            TimeClass::Short => 1,
            TimeClass::Medium => 3,
            TimeClass::Long => 10,
        })
    }

    fn next(self) -> Option<TimeClass> {
        match self {
            TimeClass::Short => Some(TimeClass::Medium),
            TimeClass::Medium => Some(TimeClass::Long),
            TimeClass::Long => None,
        }
    }
}

impl TimeSlot {
    pub fn from_now(class: TimeClass, request: Deadline) -> TimeSlot {
        let end = Instant::now() + class.time();
        TimeSlot {
            class,
            end,
            request,
        }
    }
}

impl Scheduler {
    pub fn new(cores: usize) -> Scheduler {
        let rooms = [2 * cores, cores, cores.div_ceil(2)];
        Scheduler {
            rooms: rooms.map(|room| Arc::new(Semaphore::new(room))),
        }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Fn(TimeSlot) -> Result<T, Failure> + Send + Sync + 'static,
    ) -> Result<T, Failure> {
        let end = Instant::now() + BUDGET;
        let waiting = CancelOnDrop::default();
        let work = Arc::new(work);
        let mut admission = match self.longest_with_room() {
            Some(admission) => admission,
            None => self.wait_for(TimeClass::Short, end).await?,
        };
        loop {
            let Admission { class, permit } = admission;
            let mut slot = TimeSlot::from_now(class, waiting.deadline());
            slot.end = slot.end.min(end);
            let work = work.clone();
            let task = spawn_blocking(move || {
                // The permit moves along, since the work takes a moment to stop if the client hangs up.
                let _permit = permit;
                work(slot)
            });
            let Ok(ended) = timeout_at(end.into(), task).await else {
                return Err(Failure::TimedOut);
            };
            match (ended.map_err(Failure::internal)?, class.next()) {
                (Err(Failure::TimedOut), Some(next)) => {
                    admission = self.wait_for(next, end).await?
                }
                (answer, _) => return answer,
            }
        }
    }

    fn room(&self, class: TimeClass) -> Arc<Semaphore> {
        self.rooms[class as usize].clone()
    }

    /// A class that others wait for has no room.
    fn longest_with_room(&self) -> Option<Admission> {
        for class in [TimeClass::Long, TimeClass::Medium] {
            if let Ok(permit) = self.room(class).try_acquire_owned() {
                return Some(Admission { class, permit });
            }
        }
        None
    }

    async fn wait_for(&self, class: TimeClass, end: Instant) -> Result<Admission, Failure> {
        match timeout_at(end.into(), self.room(class).acquire_owned()).await {
            Ok(Ok(permit)) => Ok(Admission { class, permit }),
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
    async fn work_stops_when_its_request_is_dropped() {
        let (sender, mut slots) = tokio::sync::mpsc::unbounded_channel();
        let until_given_up = move |slot: TimeSlot| -> Result<(), Failure> {
            sender.send(slot.class).unwrap();
            while !slot.request.has_passed() {
                std::thread::yield_now();
            }
            Err(Failure::TimedOut)
        };
        let request = tokio::spawn(async move { Scheduler::new(1).run(until_given_up).await });
        assert_eq!(slots.recv().await, Some(TimeClass::Long));
        request.abort();
        assert_eq!(slots.recv().await, None);
    }

    #[tokio::test]
    async fn a_cheap_request_passes_costly_ones_that_wait() {
        let scheduler = Arc::new(Scheduler::new(1));
        let class_of = |slot: TimeSlot| Ok(slot.class);
        assert_eq!(scheduler.run(class_of).await.ok(), Some(TimeClass::Long));

        let running = [scheduler.longest_with_room(), scheduler.longest_with_room()];
        let tries = Arc::new(Mutex::new(Vec::new()));
        let mut costly = Vec::new();
        for _ in 0..8 {
            let (scheduler, tries) = (scheduler.clone(), tries.clone());
            let overrun = move |slot: TimeSlot| -> Result<(), Failure> {
                tries.lock().unwrap().push(slot.class);
                Err(Failure::TimedOut)
            };
            costly.push(tokio::spawn(async move { scheduler.run(overrun).await }));
        }
        while tries.lock().unwrap().len() < 8 {
            yield_now().await;
        }
        assert_eq!(scheduler.run(class_of).await.ok(), Some(TimeClass::Short));
        assert_eq!(*tries.lock().unwrap(), [TimeClass::Short; 8]);

        drop(running);
        for request in costly {
            assert!(matches!(request.await, Ok(Err(Failure::TimedOut))));
        }
        assert_eq!(tries.lock().unwrap().len(), 8 * 3);
    }
}
