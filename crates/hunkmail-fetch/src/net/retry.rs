//! How often a failed request is tried again, and how long the server is left alone in between.

use std::time::Duration;

use crate::error::Result;
use crate::event::{Event, Report};

const MAX_TRIES: u32 = 4;
/// Each later wait is twice as long, unless the server names its own.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Repeats `attempt` while it fails in a way that may pass.
pub fn with_retries<T>(
    report: &mut Report,
    mut attempt: impl FnMut(&mut Report) -> Result<T>,
) -> Result<T> {
    let mut usual_wait = FIRST_WAIT;
    for _ in 1..MAX_TRIES {
        let cause = match attempt(report) {
            Err(error) if error.is_passing() => error,
            done => return done,
        };
        let wait = cause.asked_wait().unwrap_or(usual_wait);
        if wait > LONGEST_WAIT {
            return Err(cause);
        }
        report(Event::Waiting {
            wait,
            cause: &cause,
        });
        std::thread::sleep(wait);
        usual_wait *= 2;
    }
    attempt(report)
}
