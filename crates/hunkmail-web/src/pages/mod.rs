//! The pages for people. Each has a file here, which gathers what its template shows.

mod diff;
pub mod feed;
pub mod fixed;
mod frame;
pub mod log;
pub mod record;
pub mod search;
