//! Which files a run asks for, and in what order.
//!
//! A run with nothing new must not cost more as the archive ages. Yet a download may have been
//! faulty, and an old month may gain mail. So each run also looks at a few old files again.

use crate::folder::state::FetchedFile;
use crate::listing::MailFile;
use crate::options::Removals;

const REVIEW_AFTER_SECONDS: i64 = 30 * 24 * 60 * 60;
/// How many doubts a run may fail to clear, before it leaves the others to later runs.
const FAILED_RECHECKS: usize = 2;
const REVIEWS: usize = 1;

/// Why a file would be asked for. The most pressing comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// It is new, or may have changed.
    Due,
    /// It is old, and its last download failed.
    Failed,
    /// Its last download looked faulty.
    Doubted,
    /// It has not been asked for in a long time.
    Review,
    Settled,
}

impl Urgency {
    pub fn of(
        file: &MailFile,
        known: Option<&FetchedFile>,
        removals: Removals,
        now: i64,
    ) -> Urgency {
        let (Some(period), Some(known)) = (file.period, known) else {
            return Urgency::Due;
        };
        let may_have_changed = file.is_watched
            || !period.is_over_at(known.checked)
            || file.announced != known.announced;
        if may_have_changed || removals == Removals::Accept {
            Urgency::Due
        } else if known.is_doubted() {
            Urgency::Doubted
        } else if now.saturating_sub(known.checked) > REVIEW_AFTER_SECONDS {
            Urgency::Review
        } else {
            Urgency::Settled
        }
    }

    /// What the urgency of a file becomes once its download has failed.
    pub fn after_failure(self, file: &MailFile, removals: Removals, now: i64) -> Urgency {
        let is_old = !file.is_watched && file.period.is_some_and(|all| all.is_over_at(now));
        if self == Urgency::Due && is_old && removals == Removals::Refuse {
            return Urgency::Failed;
        }
        self
    }
}

/// A file's place in a run. One that keeps failing goes last, where it holds up no other.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority {
    pub urgency: Urgency,
    pub last_failure: Option<i64>,
    pub last_check: Option<i64>,
}

impl Priority {
    /// Whether it is due, and has not failed. Those come before all others.
    pub fn is_fresh(&self) -> bool {
        self.urgency == Urgency::Due && self.last_failure.is_none()
    }
}

/// What a run has spent on files that were not due.
#[derive(Default)]
pub struct RecheckBudget {
    repeated_failures: usize,
    unresolved_doubts: usize,
    reviews: usize,
}

impl RecheckBudget {
    pub fn covers(&self, urgency: Urgency) -> bool {
        match urgency {
            Urgency::Due => true,
            Urgency::Failed => self.repeated_failures < FAILED_RECHECKS,
            Urgency::Doubted => self.unresolved_doubts < FAILED_RECHECKS,
            Urgency::Review => self.reviews < REVIEWS,
            Urgency::Settled => false,
        }
    }

    pub fn spend(&mut self, urgency: Urgency, was_in_vain: bool) {
        match urgency {
            Urgency::Failed if was_in_vain => self.repeated_failures += 1,
            Urgency::Doubted if was_in_vain => self.unresolved_doubts += 1,
            Urgency::Review => self.reviews += 1,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::listing::Endpoint;

    fn time(day: &str) -> i64 {
        let midnight = format!("2024-{day}T00:00:00Z");
        let time: chrono::DateTime<chrono::Utc> = midnight.parse().unwrap();
        time.timestamp()
    }

    #[test]
    fn a_month_settles_a_week_after_its_end_and_is_reviewed_a_month_later() {
        let url = "https://example.org/".parse().unwrap();
        let june = MailFile::monthly("2024-06".parse().unwrap(), "mbox", url, Endpoint::Export);
        for (checked, doubted_since, now, expected) in [
            ("06-30", None, "12-01", Urgency::Due),
            ("07-07", None, "07-09", Urgency::Due),
            ("07-09", None, "07-10", Urgency::Settled),
            ("07-09", None, "08-10", Urgency::Review),
            ("07-09", Some("07-09"), "12-01", Urgency::Doubted),
            ("07-11", Some("07-09"), "07-12", Urgency::Settled),
        ] {
            let known = FetchedFile {
                checked: time(checked),
                doubted_since: doubted_since.map(time),
                ..FetchedFile::default()
            };
            let urgency = Urgency::of(&june, Some(&known), Removals::Refuse, time(now));
            assert_eq!(urgency, expected, "checked {checked}, now {now}");
        }
    }
}
