//! Reports an error that ended a command, and decides its exit status.

use std::io;

use hunkmail_answers::Error as AnswerError;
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
        && hunkmail_platform::is_closed_pipe(error)
    {
        return Outcome::Success;
    }
    messages::notes(lines(error));
    match (as_history_error(error), as_recovery_error(error)) {
        (Some(HistoryError::NotFound(_)), _)
        | (_, Some(RecoveryError::NoFile { .. } | RecoveryError::FileNotMailed { .. })) => {
            Outcome::NoMatch
        }
        _ => Outcome::Failure,
    }
}

/// The cause, what there is to choose from, and what to do next.
pub fn lines(error: &anyhow::Error) -> Vec<String> {
    let (cause, hint) = match as_query_error(error) {
        Some(error) => (error.to_string(), Some(hints::FOR_QUERY)),
        None => (
            addresses::redact_in(format!("{error:#}")),
            hints::for_error(error),
        ),
    };
    let mut lines = Vec::from_iter(format!("error: {cause}").lines().map(String::from));
    if let Some(HistoryError::Ambiguous(_, records)) = as_history_error(error) {
        lines.extend(records.iter().take(MAX_CHOICES).map(record_line));
    }
    match as_recovery_error(error) {
        Some(RecoveryError::AmbiguousPath(_, paths)) => {
            lines.extend(
                paths
                    .iter()
                    .take(MAX_CHOICES)
                    .map(|path| format!("  {path}")),
            );
        }
        Some(RecoveryError::SeveralRepositories(repositories)) => {
            for (name, commits) in repositories {
                lines.push(format!("  {name} ({})", count(commits, "commit")));
            }
        }
        _ => {}
    }
    lines.extend(hint.map(|hint| format!("hint: {hint}")));
    lines
}

fn as_recovery_error(error: &anyhow::Error) -> Option<&RecoveryError> {
    match error.downcast_ref() {
        Some(AnswerError::Recovery(error)) => Some(error),
        _ => error.downcast_ref(),
    }
}

fn as_history_error(error: &anyhow::Error) -> Option<&HistoryError> {
    match as_recovery_error(error) {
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

fn record_line(record: &Record) -> String {
    let (day, title) = (label::day(record), label::title(record));
    let nature = label::nature_and_list(record);
    format!("  {} {day} {title} ({nature})", record.id)
}
