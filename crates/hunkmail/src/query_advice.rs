//! Notes on a query that found nothing, or that may not say what was meant.

use std::env;
use std::time::{Duration, Instant};

use clap::error::{ContextKind, ErrorKind};
use hunkmail_engine::Records;
use hunkmail_query::Query;
use hunkmail_review::{Hint, Remedy, advice_on_hits, advice_on_no_hits};

use crate::outcome::Outcome;
use crate::terminal::messages;

/// How long the searches that explain an empty result may take together.
const PATIENCE: Duration = Duration::from_secs(2);

/// Says how the query was read, since that is the usual surprise, and which term emptied it.
pub fn report_no_match(archive: &Records, query: &Query) -> Outcome {
    messages::note(format!("no match for {query}"));
    print(advice_on_no_hits(archive, query, Instant::now() + PATIENCE));
    Outcome::NoMatch
}

/// Hits can mislead too: those of `horn -lens` all have `-lens`.
pub fn report_slips(query: &Query) {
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

/// clap takes `-lens` for four short flags, and names only the first that it does not know.
pub fn report_word_taken_for_flags(error: &clap::Error) {
    let arguments: Vec<String> = env::args_os()
        .filter_map(|os| os.into_string().ok())
        .collect();
    let has_query = arguments
        .iter()
        .any(|name| name == "search" || name == "stats");
    let blamed = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    let Some(flag) = blamed else { return };
    if !has_query || error.kind() != ErrorKind::UnknownArgument {
        return;
    }
    for argument in &arguments {
        if argument.len() > flag.len() && argument.starts_with(&flag) && !flag.starts_with("--") {
            let word = &argument["-".len()..];
            messages::hint(format!(
                "to leave out what has {word}, write NOT {word}; to search for {argument}, put -- before it"
            ));
        }
    }
}
