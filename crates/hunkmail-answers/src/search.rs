//! What `search` gives besides its hits: their threads, and notes on a query that found nothing or
//! may not say what was meant.

use std::time::{Duration, Instant};

use hunkmail_engine::{Detail, Records, ThreadHits};
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_review::{Hint, Remedy, advice_on_hits, advice_on_no_hits};

use crate::error::{Error, Result};

/// How long the searches that explain an empty result may take together.
const ADVICE_TIME: Duration = Duration::from_secs(2);

/// Without hits: how the query was read, since that is the usual surprise, and which term emptied
/// it. Hits can mislead too: those of `horn -lens` all have `-lens`.
pub fn advice(records: &Records, query: &Query, has_hits: bool) -> Vec<String> {
    let mut lines = Vec::new();
    let hints = if has_hits {
        advice_on_hits(query)
    } else {
        lines.push(format!("no match for {query}"));
        advice_on_no_hits(records, query, Instant::now() + ADVICE_TIME)
    };
    for Hint { reason, remedy } in hints {
        lines.push(match remedy {
            Some(Remedy::Query(query)) => format!("hint: {reason}; try: {query}"),
            Some(Remedy::Record(id)) => format!("hint: {reason}; try: hunkmail show {id}"),
            None => format!("hint: {reason}"),
        });
    }
    lines
}

/// A thread is shown by its first record, whether or not that is a hit.
pub fn first_record(records: &Records, row: &ThreadHits) -> Result<Record> {
    let first = records.with_id(row.thread, Detail::Head)?;
    first.ok_or(Error::LostThread(row.thread))
}
