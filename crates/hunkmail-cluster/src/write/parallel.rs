//! Keeps a few requests under way at once, so that neither side waits for the other.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use crate::error::Result;

/// More would only fill the cluster's queues, and the writer's memory.
const SENDERS: usize = 3;

/// Runs `send` for each batch, and hands its outcomes to `done` on this thread. It stops at the
/// first failure.
pub fn run<B: Sync, T: Send>(
    batches: &[B],
    send: impl Fn(&B) -> Result<T> + Sync,
    mut done: impl FnMut(T),
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let (outbox, outcomes) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..SENDERS.min(batches.len()) {
            let outbox = outbox.clone();
            let (next, send) = (&next, &send);
            scope.spawn(move || {
                while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                    let outcome = send(batch);
                    if outcome.is_err() {
                        next.store(batches.len(), Relaxed);
                    }
                    let _ = outbox.send(outcome);
                }
            });
        }
        drop(outbox);
        for outcome in outcomes {
            done(outcome?);
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::run;
    use crate::error::Error;

    #[test]
    fn each_batch_is_sent_once_and_one_failure_fails_all() {
        let batches = Vec::from_iter(0..50);
        let mut done = Vec::new();
        run(&batches, |batch| Ok(*batch), |batch| done.push(batch)).unwrap();
        done.sort_unstable();
        assert_eq!(done, batches);

        let send = |batch: &i32| {
            if *batch == 7 {
                Err(Error::Replaced)
            } else {
                Ok(())
            }
        };
        assert!(matches!(run(&batches, send, |()| {}), Err(Error::Replaced)));
    }
}
