//! Mirrors a list's web archive into a folder, downloading only what has changed.
//!
//! A server decides neither a file's name nor which host is asked. This crate is internal to
//! hunkmail, and its API may change in any release.

mod download;
mod error;
mod git;
mod http;
mod mirror;
mod month;
mod site;

pub use error::Error;
pub use http::Client;
pub use mirror::{Mirror, Summary};
pub use month::Month;

/// What a fetch has to say as it goes.
pub enum Event<'a> {
    /// A file's name, its place among the mirror's files, their number, and its bytes so far.
    Progress(&'a str, usize, usize, u64),
    /// The next try comes after this long, for this reason.
    Waiting(std::time::Duration, &'a Error),
    /// One file could not be fetched; the others still are.
    Failed(&'a Error),
}

type Report<'a> = dyn FnMut(Event) + 'a;
type Result<T, E = Error> = std::result::Result<T, E>;
