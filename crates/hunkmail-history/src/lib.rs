//! Turns indexed mails back into history: references, links, threads, file logs and statistics.
//!
//! All of it is worked out when it is asked for, so the order in which mail was indexed cannot
//! matter. This crate is internal to hunkmail, and its API may change in any release.

mod links;
mod log;
mod mailmap;
mod order;
mod reference;
mod repeats;
mod series;
mod stats;
mod thread;
mod tree;

use hunkmail_parse::Record;

pub use links::{Link, Relationship, links};
pub use log::{FileLog, LogRequest, file_log};
pub use mailmap::Mailmap;
pub use order::in_commit_order;
pub use reference::resolve;
pub use repeats::{first_announcement, without_repeats};
pub use series::Posting;
pub use stats::{Grouping, Row, Tally};
pub use thread::Thread;
pub use tree::Entry;

/// Why a question about history has no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The index could not be read.
    #[error(transparent)]
    Index(#[from] hunkmail_index::Error),
    /// A path or a filter makes no valid query.
    #[error(transparent)]
    Query(#[from] hunkmail_query::QueryError),
    /// No record has this id, revision or Message-ID.
    #[error("nothing in the archive is named {0}")]
    NotFound(String),
    /// Different changes go by this name.
    #[error("{0} names {count} different records", count = .1.len())]
    Ambiguous(String, Vec<Record>),
    /// Different files end in this path.
    #[error("{0} is the end of {count} different paths", count = .1.len())]
    AmbiguousPath(String, Vec<String>),
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// When the mail was sent, as far as anything tells.
fn sent_at(record: &Record) -> i64 {
    record
        .sent
        .or(record.committed)
        .or(record.date)
        .map_or(i64::MAX, |date| date.timestamp())
}
