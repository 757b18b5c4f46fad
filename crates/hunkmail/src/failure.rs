//! Reports an error with what to do next.

use std::io::{self, ErrorKind};

use hunkmail_fetch::Error as FetchError;
use hunkmail_history::Error as HistoryError;
use hunkmail_index::Error as IndexError;
use hunkmail_view::label;

use crate::Outcome;
use crate::terminal::{complain, note};

const MAX_CANDIDATES: usize = 30;

pub fn report(error: &anyhow::Error) -> Outcome {
    // The reader has seen enough, as with `| head`.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return Outcome::Success;
    }
    let history = error.downcast_ref::<HistoryError>();
    match (error.downcast_ref::<hunkmail_query::QueryError>(), history) {
        (Some(error), _) | (_, Some(HistoryError::Query(error))) => {
            complain("error", &error.message);
            error.pointer().lines().for_each(note);
            complain("hint", "`hunkmail search --help` lists the fields");
            return Outcome::Failure;
        }
        _ => complain("error", format_args!("{error:#}")),
    }
    match history {
        Some(HistoryError::Ambiguous(_, records)) => {
            for record in records.iter().take(MAX_CANDIDATES) {
                note(format_args!(
                    "  {} {} {} ({})",
                    record.id,
                    label::day(record),
                    label::title(record),
                    label::nature(record)
                ));
            }
        }
        Some(HistoryError::AmbiguousPath(_, paths)) => paths
            .iter()
            .take(MAX_CANDIDATES)
            .for_each(|path| note(format_args!("  {path}"))),
        _ => {}
    }
    hint(error)
        .into_iter()
        .for_each(|hint| complain("hint", hint));
    if matches!(history, Some(HistoryError::NotFound(_))) {
        Outcome::NoMatch
    } else {
        Outcome::Failure
    }
}

fn hint(error: &anyhow::Error) -> Option<&'static str> {
    match error.downcast_ref::<HistoryError>() {
        Some(HistoryError::Index(error)) => Some(index_hint(error)),
        Some(HistoryError::NotFound(_)) => Some(
            "give an id, r123, project:r123, a hash or a Message-ID; `hunkmail search` finds them",
        ),
        Some(HistoryError::Ambiguous(..)) => {
            Some("give one of these ids, more digits, or project:r123")
        }
        Some(HistoryError::AmbiguousPath(..)) => Some("give more of the path"),
        _ => error
            .downcast_ref()
            .map(index_hint)
            .or(error.downcast_ref().map(fetch_hint))
            .or(error.downcast_ref().map(io_hint)),
    }
}

fn index_hint(error: &IndexError) -> &'static str {
    match error {
        IndexError::Io { cause, .. } => io_hint(cause),
        IndexError::NoIndex(_) => {
            "add mail with `hunkmail index PATH` or `hunkmail fetch URL`, or name an archive with -C"
        }
        IndexError::Damaged(_) => "`hunkmail reindex` rebuilds it from the sources",
        IndexError::NewerFormat(_) => {
            "upgrade hunkmail, or rebuild the index for this release with `hunkmail reindex`"
        }
        IndexError::Write { .. } => {
            "the old index is whole; make room or fix the permissions, then run this again"
        }
        IndexError::Locked(_) => "try again later, or leave out --no-wait",
        IndexError::Settings { .. } => "correct that file",
        IndexError::SourceUnavailable(_) => {
            "the index is unchanged; bring the source back, or drop it with `hunkmail forget PATH`"
        }
        IndexError::SourceChanged(_) => "run `hunkmail index`",
        IndexError::NotListed(_) => {
            "`hunkmail status` lists the sources; to drop mail under data/, delete it and run `hunkmail index`"
        }
        IndexError::TimedOut => "narrow the query",
    }
}

pub fn fetch_hint(error: &FetchError) -> &'static str {
    match error {
        FetchError::Io { cause, .. } => io_hint(cause),
        FetchError::Foreign { .. } => "if you trust that site, fetch its URL",
        FetchError::Git { .. } => {
            "run this again, or fetch by month with --since, which needs no git"
        }
        _ if error.is_passing() => {
            "check the connection and any proxy, then run this again; it goes on where it stopped"
        }
        FetchError::BadUrl { .. } | FetchError::NoArchive { .. } => {
            "give one list's archive page or a link to an mbox; for mail on disk, use `hunkmail index PATH`"
        }
        _ => {
            "check the URL in a browser; if it needs a login, save the mail from there and use `hunkmail index PATH`"
        }
    }
}

fn io_hint(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "make room on that disk, then run this again"
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "check the permissions, or name another archive with -C"
        }
        ErrorKind::AddrInUse | ErrorKind::AddrNotAvailable => {
            "choose another address with --listen"
        }
        _ => "check the path, then run this again",
    }
}
