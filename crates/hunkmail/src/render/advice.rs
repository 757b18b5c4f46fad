//! Notes on a query that found nothing, or that may not say what was meant.

use std::time::{Duration, Instant};

use hunkmail_engine::Records;
use hunkmail_query::Query;
use hunkmail_review::{Hint, Remedy, advice_on_hits, advice_on_no_hits};

use crate::outcome::Outcome;
use crate::terminal::messages;

/// How long the searches that explain an empty result may take together.
const ADVICE_TIME: Duration = Duration::from_secs(2);

/// Says how the query was read, since that is the usual surprise, and which term emptied it.
pub fn report_no_match(archive: &Records, query: &Query) -> Outcome {
    messages::note(format!("no match for {query}"));
    print(advice_on_no_hits(
        archive,
        query,
        Instant::now() + ADVICE_TIME,
    ));
    Outcome::NoMatch
}

/// Hits can mislead too: those of `horn -lens` all have `-lens`.
pub fn report_likely_typos(query: &Query) {
    print(advice_on_hits(query));
}

fn print(hints: Vec<Hint>) {
    for Hint { reason, remedy } in hints {
        messages::hint(match remedy {
            Some(Remedy::Query(query)) => format!("{reason}; try: {query}"),
            Some(Remedy::Record(id)) => format!("{reason}; try: hunkmail show {id}"),
            None => reason,
        });
    }
}
