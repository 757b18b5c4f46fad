//! When the work for a request is given up: at a set time, or as soon as nobody waits for it.
//!
//! Searches, patterns and runs of git all look at the same [`Deadline`], so it depends on nothing.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// The moment from which an answer is of no use. Once it has passed, it stays so.
#[derive(Clone, Debug)]
pub struct Deadline {
    time: Option<Instant>,
    is_cancelled: Option<Arc<AtomicBool>>,
}

/// Held by whoever waits for an answer. A server drops it with the rest of a request's future when
/// the client hangs up or cancels.
#[derive(Debug, Default)]
pub struct CancelOnDrop(Arc<AtomicBool>);

impl Deadline {
    /// For work that runs to its end.
    pub const NEVER: Deadline = Deadline {
        time: None,
        is_cancelled: None,
    };

    /// A deadline that passes with this one, or at this time if that is sooner.
    pub fn no_later_than(&self, time: Instant) -> Deadline {
        Deadline {
            time: Some(self.time.map_or(time, |own| own.min(time))),
            is_cancelled: self.is_cancelled.clone(),
        }
    }

    /// Whether the work is to stop.
    pub fn has_passed(&self) -> bool {
        if let Some(is_cancelled) = &self.is_cancelled
            && is_cancelled.load(Ordering::Relaxed)
        {
            return true;
        }
        self.time.is_some_and(|time| Instant::now() > time)
    }

    /// When it passes at the latest, for a library or a server that knows only the clock.
    pub fn time(&self) -> Option<Instant> {
        self.time
    }
}

impl CancelOnDrop {
    /// A deadline that passes when this is dropped.
    pub fn deadline(&self) -> Deadline {
        Deadline {
            time: None,
            is_cancelled: Some(self.0.clone()),
        }
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_deadline_passes_at_its_earliest_time_or_when_nobody_waits() {
        let past = Instant::now() - Duration::from_secs(1);
        let future = Instant::now() + Duration::from_secs(3600);
        let waiting = CancelOnDrop::default();
        let whole = waiting.deadline().no_later_than(future);
        assert!(whole.no_later_than(past).no_later_than(future).has_passed());
        assert!(!whole.has_passed());
        drop(waiting);
        assert!(whole.has_passed());
        assert!(!Deadline::NEVER.has_passed());
    }
}
