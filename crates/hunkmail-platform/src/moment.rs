//! A file's times, in the form that an index stores.

use std::fs::Metadata;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

const NANOSECONDS_IN_SECOND: i128 = 1_000_000_000;

/// A time as Unix counts it. Unlike serde's form of a `SystemTime`, it may be before 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment {
    pub(crate) seconds: i64,
    pub(crate) nanoseconds: i64,
}

impl From<SystemTime> for Moment {
    fn from(time: SystemTime) -> Moment {
        let since_1970 = match time.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        Moment {
            seconds: since_1970.div_euclid(NANOSECONDS_IN_SECOND) as i64,
            nanoseconds: since_1970.rem_euclid(NANOSECONDS_IN_SECOND) as i64,
        }
    }
}

/// When the content was last written, or whatever time a tool has set.
pub fn modified(metadata: &Metadata) -> Moment {
    metadata.modified().unwrap_or(UNIX_EPOCH).into()
}

/// `None` on a file system that does not keep it.
pub fn created(metadata: &Metadata) -> Option<Moment> {
    Some(metadata.created().ok()?.into())
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::Moment;

    #[test]
    fn a_time_is_split_as_stat_splits_it() {
        let span = Duration::from_millis(1250);
        for (time, expected) in [
            (UNIX_EPOCH + span, (1, 250_000_000)),
            (UNIX_EPOCH - span, (-2, 750_000_000)),
        ] {
            let moment = Moment::from(time);
            assert_eq!((moment.seconds, moment.nanoseconds), expected);
        }
    }
}
