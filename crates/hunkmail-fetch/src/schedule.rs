//! Which volumes a run asks for, and in what order.
//!
//! A run with nothing new must not cost more as the archive ages. Yet a download may have been
//! faulty, and an old month may gain mail. So each run also looks at a few old volumes again.

use crate::item::Volume;
use crate::options::Removals;
use crate::state::Fetched;

const REVIEW_AFTER_SECONDS: i64 = 30 * 24 * 60 * 60;
/// How many doubts a run may fail to clear, before it leaves the others to later runs.
const FRUITLESS_TRIES: usize = 2;
const REVIEWS: usize = 1;

/// Why a volume would be asked for. The most pressing comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// It is new, or may have changed.
    Due,
    /// Its last download looked faulty.
    Doubted,
    /// It has not been asked for in a long time.
    Review,
    Settled,
}

impl Need {
    pub fn of(volume: &Volume, known: Option<&Fetched>, removals: Removals, now: i64) -> Need {
        let (Some(period), Some(known)) = (volume.period, known) else {
            return Need::Due;
        };
        let may_have_changed = volume.is_watched
            || !period.is_over_at(known.checked)
            || volume.announced != known.announced;
        if may_have_changed || removals == Removals::Accept {
            Need::Due
        } else if known.is_doubted() {
            Need::Doubted
        } else if now.saturating_sub(known.checked) > REVIEW_AFTER_SECONDS {
            Need::Review
        } else {
            Need::Settled
        }
    }
}

/// A volume's place in a run. One that keeps failing goes last, where it holds up no other.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    pub need: Need,
    pub last_failure: Option<i64>,
    pub last_check: Option<i64>,
}

/// What a run has spent on volumes that were not due.
#[derive(Default)]
pub struct Allowance {
    fruitless_tries: usize,
    reviews: usize,
}

impl Allowance {
    pub fn covers(&self, need: Need) -> bool {
        match need {
            Need::Due => true,
            Need::Doubted => self.fruitless_tries < FRUITLESS_TRIES,
            Need::Review => self.reviews < REVIEWS,
            Need::Settled => false,
        }
    }

    pub fn spend(&mut self, need: Need, was_fruitless: bool) {
        match need {
            Need::Doubted if was_fruitless => self.fruitless_tries += 1,
            Need::Review => self.reviews += 1,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::item::Nature;

    fn time(day: &str) -> i64 {
        let midnight = format!("2024-{day}T00:00:00Z");
        let time: chrono::DateTime<chrono::Utc> = midnight.parse().unwrap();
        time.timestamp()
    }

    #[test]
    fn a_month_settles_a_week_after_its_end_and_is_reviewed_a_month_later() {
        let url = "https://example.org/".parse().unwrap();
        let june = Volume::monthly("2024-06".parse().unwrap(), "mbox", url, Nature::Export);
        for (checked, doubted_since, now, expected) in [
            ("06-30", None, "12-01", Need::Due),
            ("07-07", None, "07-09", Need::Due),
            ("07-09", None, "07-10", Need::Settled),
            ("07-09", None, "08-10", Need::Review),
            ("07-09", Some("07-09"), "12-01", Need::Doubted),
            ("07-11", Some("07-09"), "07-12", Need::Settled),
        ] {
            let known = Fetched {
                checked: time(checked),
                doubted_since: doubted_since.map(time),
                ..Fetched::default()
            };
            let need = Need::of(&june, Some(&known), Removals::Refuse, time(now));
            assert_eq!(need, expected, "checked {checked}, now {now}");
        }
    }
}
