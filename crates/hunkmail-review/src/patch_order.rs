//! The order in which changes are meant to be applied: that of commits, and of a posting's parts.

use hunkmail_engine::Handle;
use hunkmail_parse::Record;

use crate::related::neighbourhood::Member as Mail;
use crate::related::sketch::Sketch;
use crate::replies::discussion::Discussion;
use crate::versions::sorting::postings;
use hunkmail_commits::order::{OrderConstraint, in_order_with, one_after_another};

/// The records, oldest first.
pub fn in_commit_order(records: Vec<Record>) -> Vec<Record> {
    in_order_with(records, by_series)
}

fn by_series(records: &[Record]) -> Vec<OrderConstraint> {
    let mut parts = Vec::new();
    for (position, record) in records.iter().enumerate() {
        if record.series.is_some() {
            parts.push(Mail {
                handle: Handle(position as u64),
                id: record.id,
                sketch: Sketch::of(record),
                source: record.sources.first().cloned().map(Box::new),
            });
        }
    }
    let mut constraints = Vec::new();
    let discussion = Discussion::new(&mut parts);
    for posting in postings(&parts, &discussion) {
        let positions = posting
            .parts
            .values()
            .map(|part| parts[*part].handle.0 as usize);
        constraints.extend(one_after_another(positions));
    }
    constraints
}
