//! Asks for a mirror's files of mail, the most urgent first, and notes how each ended.

use chrono::Utc;

use super::install::FileChange;
use super::refresh::{Refreshed, refresh};
use super::schedule::{Priority, RecheckBudget, Urgency};
use crate::error::{Error, Result};
use crate::event::{FetchEvent, QueuePosition};
use crate::listing::MailFile;
use crate::update::{FailureStreak, MirrorUpdate};

pub fn update(update: &mut MirrorUpdate, files: &[MailFile]) -> Result<()> {
    let mut queue: Vec<_> = files.iter().collect();
    queue.sort_by_cached_key(|file| priority_of(update, file));
    let fresh = queue.partition_point(|file| priority_of(update, file).is_fresh());
    let total = queue.len();
    let mut budget = RecheckBudget::default();
    let mut streak = FailureStreak::default();
    for number in 1..=total {
        let file = queue[number - 1];
        let urgency = priority_of(update, file).urgency;
        if streak.is_too_long() || !budget.covers(urgency) {
            match urgency {
                Urgency::Due | Urgency::Failed => update.summary.postponed += 1,
                _ => update.summary.unchanged += 1,
            }
            continue;
        }
        let refreshed = refresh(update, file, QueuePosition { number, total });
        budget.spend(
            urgency,
            !refreshed.as_ref().is_ok_and(Refreshed::is_progress),
        );
        match refreshed {
            Ok(refreshed) => {
                streak = FailureStreak::default();
                note_success(update, file, refreshed);
            }
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => {
                streak.add(&error);
                note_failure(update, file, &error);
                // A site may have lost its first years. Go on from the other end, so that the run
                // gives up only when they are all that is left.
                if let Some(rest) = queue.get_mut(number..fresh) {
                    rest.reverse();
                }
            }
        }
        update.save_state()?;
    }
    Ok(())
}

fn priority_of(update: &MirrorUpdate, file: &MailFile) -> Priority {
    let now = Utc::now().timestamp();
    let known = update.state.known(file, update.folder);
    let last_failure = update.state.failed.get(&file.name).copied();
    let mut urgency = Urgency::of(file, known, update.removals, now);
    if last_failure.is_some() {
        urgency = urgency.after_failure(file, update.removals, now);
    }
    Priority {
        urgency,
        last_failure,
        last_check: known.map(|known| known.checked),
    }
}

fn note_success(update: &mut MirrorUpdate, file: &MailFile, refreshed: Refreshed) {
    match refreshed.missing {
        Some(missing) if !missing.is_known => update.report_failure(&missing.error),
        missing => {
            if let Some(missing) = missing {
                let event = FetchEvent::StillLacking(&missing.error);
                update.client.report(event);
            }
            match refreshed.change {
                FileChange::Downloaded => update.summary.downloaded += 1,
                FileChange::Unchanged => update.summary.unchanged += 1,
            }
        }
    }
    let state = &mut update.state;
    if !refreshed.is_empty {
        state.withheld.remove(&file.name);
    }
    state.failed.remove(&file.name);
    state.files.remove(&file.name);
    state.files.remove(&file.other_name());
    state.files.insert(refreshed.name, refreshed.fetched);
}

fn note_failure(update: &mut MirrorUpdate, file: &MailFile, error: &Error) {
    let now = Utc::now().timestamp();
    update.state.failed.insert(file.name.clone(), now);
    if let Error::Withheld { .. } = error {
        let withheld = update.state.withheld.entry(file.name.clone());
        withheld.or_insert(now);
    }
    update.report_failure(error);
}
