//! Reports an error that ended a command, and decides its exit status.

use std::io::{self, ErrorKind};

use hunkmail_commits::Error as HistoryError;
use hunkmail_parse::Record;
use hunkmail_query::QueryError;
use hunkmail_recover::Error as RecoveryError;
use hunkmail_view::label;
use hunkmail_words::count;

use super::{addresses, hints};
use crate::outcome::Outcome;
use crate::terminal::messages;

const MAX_CHOICES: usize = 30;

pub fn error(error: &anyhow::Error) -> Outcome {
    // The reader has seen enough, as with `| head`.
    if let Some(error) = error.downcast_ref::<io::Error>()
        && error.kind() == ErrorKind::BrokenPipe
    {
        return Outcome::Success;
    }
    if let Some(error) = as_query_error(error) {
        report_bad_query(error);
        return Outcome::Failure;
    }

    messages::error(addresses::redact_in(format!("{error:#}")));
    let mut outcome = Outcome::Failure;
    match as_history_error(error) {
        Some(HistoryError::Ambiguous(_, records)) => list_records(records),
        Some(HistoryError::NotFound(_)) => outcome = Outcome::NoMatch,
        _ => {}
    }
    match error.downcast_ref() {
        Some(RecoveryError::AmbiguousPath(_, paths)) => list_paths(paths),
        Some(RecoveryError::SeveralRepositories(repositories)) => list_repositories(repositories),
        Some(RecoveryError::NoFile { .. } | RecoveryError::FileNotMailed { .. }) => {
            outcome = Outcome::NoMatch;
        }
        _ => {}
    }
    if let Some(hint) = hints::for_error(error) {
        messages::hint(hint);
    }
    outcome
}

fn as_history_error(error: &anyhow::Error) -> Option<&HistoryError> {
    match error.downcast_ref() {
        Some(RecoveryError::Lookup(error)) => Some(error),
        _ => error.downcast_ref(),
    }
}

fn as_query_error(error: &anyhow::Error) -> Option<&QueryError> {
    match as_history_error(error) {
        Some(HistoryError::Query(error)) => Some(error),
        _ => error.downcast_ref(),
    }
}

fn report_bad_query(error: &QueryError) {
    messages::error(&error.message);
    for line in error.pointer().lines() {
        messages::note(line);
    }
    messages::hint(hints::FOR_QUERY);
}

fn list_records(records: &[Record]) {
    for record in records.iter().take(MAX_CHOICES) {
        let day = label::day(record);
        let title = label::title(record);
        let nature = label::nature_and_list(record);
        messages::note(format!("  {} {day} {title} ({nature})", record.id));
    }
}

fn list_repositories(repositories: &[(String, usize)]) {
    for (name, commits) in repositories {
        messages::note(format!("  {name} ({})", count(commits, "commit")));
    }
}

fn list_paths(paths: &[String]) {
    for path in paths.iter().take(MAX_CHOICES) {
        messages::note(format!("  {path}"));
    }
}
