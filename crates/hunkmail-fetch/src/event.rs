//! What a fetch tells its caller as it goes, since this crate prints nothing itself.

use std::time::Duration;

use crate::error::Error;

/// One thing that a fetch has to say.
pub enum Event<'a> {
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
    /// One file could not be fetched; the others still are.
    Failed(&'a Error),
}

/// Receives the events.
pub type Report<'a> = dyn FnMut(Event) + 'a;
