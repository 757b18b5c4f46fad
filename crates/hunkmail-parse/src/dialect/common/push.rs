//! The order of the commits in one push, which their dates do not reliably give.

use std::cmp::Ordering;
use std::collections::HashMap;

use crate::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Status};

/// How a notice lists its commits.
#[derive(Clone, Copy)]
pub enum CommitOrder {
    OldestFirst,
    NewestFirst,
}

impl CommitOrder {
    /// git log goes from the newest down, unless it was asked not to. Blob ids tell best, since
    /// dates can be rewritten.
    pub fn of_log(records: &[Record]) -> CommitOrder {
        if let Some(order) = order_by_blobs(records) {
            return order;
        }
        if records.first().and_then(landed_at) < records.last().and_then(landed_at) {
            CommitOrder::OldestFirst
        } else {
            CommitOrder::NewestFirst
        }
    }
}

/// Whether commits were saved from a terminal, and came in no mail.
pub fn is_saved_log(envelope: &Envelope) -> bool {
    envelope.subject.is_none() && envelope.from.label().is_none()
}

/// Numbers the commits of one notice, from the oldest on. A lone commit gets no number.
pub fn number_commits(records: &mut [Record], order: CommitOrder) {
    let count = records.len();
    if count < 2 {
        return;
    }
    for (at, record) in records.iter_mut().enumerate() {
        let position = match order {
            CommitOrder::OldestFirst => at + 1,
            CommitOrder::NewestFirst => count - at,
        };
        record.push_position = Some(position as u32);
    }
}

/// The place of a commit that has a notice of its own, from `02/05:` or `[2/5]` in the subject.
pub fn position_in_subject(envelope: &Envelope) -> Option<u32> {
    let words = envelope.subject.as_deref()?.split_whitespace();
    words.take(5).find_map(numerator)
}

fn numerator(word: &str) -> Option<u32> {
    let (position, total) = word.trim_matches(['[', ']', ':']).split_once('/')?;
    match (position.parse(), total.parse::<u32>()) {
        (Ok(position), Ok(_)) => Some(position),
        _ => None,
    }
}

/// Each file that two commits change has a vote.
fn order_by_blobs(records: &[Record]) -> Option<CommitOrder> {
    let mut last_seen = HashMap::new();
    let mut for_oldest_first = 0;
    let mut for_newest_first = 0;
    for file in records.iter().flat_map(|record| &record.files) {
        if file.new_blob.is_none() {
            continue;
        }
        let Some(above) = last_seen.insert(&file.path, file) else {
            continue;
        };
        if builds_on(file, above) {
            for_oldest_first += 1;
        }
        if builds_on(above, file) {
            for_newest_first += 1;
        }
    }
    match usize::cmp(&for_oldest_first, &for_newest_first) {
        Ordering::Greater => Some(CommitOrder::OldestFirst),
        Ordering::Less => Some(CommitOrder::NewestFirst),
        Ordering::Equal => None,
    }
}

fn builds_on(later: &File, earlier: &File) -> bool {
    later.status == Status::Modified && later.old_blob == earlier.new_blob
}

fn landed_at(record: &Record) -> Option<i64> {
    Some(record.committed.or(record.date)?.timestamp())
}

/// Gives each commit of a notice its own copy of the names that the notice has once.
pub fn name_project_and_branch(
    records: &mut [Record],
    project: Option<&str>,
    branch: Option<&str>,
    budget: &Budget,
) {
    for record in records {
        record.project = project.map(|name| budget.copy(name));
        if let Some(name) = branch {
            record.branch = Some(budget.copy(name));
        }
    }
}
