//! The order of the commits in one push, which their dates do not reliably give.

use crate::mail::envelope::Envelope;
use crate::record::Record;

/// How a notice lists its commits.
#[derive(Clone, Copy)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

/// Numbers the commits of one notice, from the oldest on. A lone commit gets no number.
pub fn number_commits(records: &mut [Record], order: Order) {
    let count = records.len();
    if count < 2 {
        return;
    }
    for (at, record) in records.iter_mut().enumerate() {
        let position = match order {
            Order::OldestFirst => at + 1,
            Order::NewestFirst => count - at,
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
