//! What a fetch tells its caller, as it goes and at its end, since this crate prints nothing itself.

use std::time::Duration;

use crate::error::Error;

/// One thing that a fetch has to say.
pub enum FetchEvent<'a> {
    /// A file is being downloaded.
    Progress {
        /// The file's name in the mirror.
        name: &'a str,
        /// Its place among the mirror's files, from 1.
        number: usize,
        /// How many files the mirror has.
        total: usize,
        /// How much of the file has arrived.
        bytes: u64,
    },
    /// A request failed, and will be tried again.
    Waiting {
        /// The time until the next try.
        wait: Duration,
        /// Why the last try failed.
        cause: &'a Error,
    },
    /// Another process is fetching the same mirror, and this one waits for it.
    Queued,
    /// One file could not be fetched, or has lost mail on the server. The others still are fetched.
    Failed(&'a Error),
    /// The server lacks something, but that is usual or has been reported before, and is no failure.
    StillLacking(&'a Error),
}

/// How many of a mirror's files ended in each way.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct FetchSummary {
    pub downloaded: usize,
    pub unchanged: usize,
    pub failed: usize,
    /// The attachments that were downloaded besides.
    pub attachments: usize,
    /// They are missing too, and were not asked for because others had failed.
    pub postponed: usize,
}

/// Which of the mirror's files is being fetched.
#[derive(Clone, Copy)]
pub struct QueuePosition {
    pub number: usize,
    pub total: usize,
}

impl QueuePosition {
    pub fn progress(self, name: &str, bytes: u64) -> FetchEvent<'_> {
        FetchEvent::Progress {
            name,
            number: self.number,
            total: self.total,
            bytes,
        }
    }
}
